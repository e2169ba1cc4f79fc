/* The operation "evaluate" takes an "expression" and the numbers of some "pieces" of it (language/pieces.h).
 *
 * With a "pattern", the name in those pieces stands in turn for each datum that fits it and is on this rank;
 * the entries are {"datum", "values"}. Without one, the names are `rank` and the locals (locals.h) of each
 * computation at which the rank stands and which has them all; the entries are {"computation", "values"}.
 * With "anywhere" no computation is needed.
 *
 * "values" has {"value": VALUE} or {"problem": TEXT} for each piece, with up to "bytes" of a block; with
 * "whole" a larger one is a problem. The tally counts all "entries", less copies. */
#include "base/text.h"
#include "debug/guest/describe.h"
#include "debug/guest/inquiries/listing.h"
#include "debug/guest/inquiries/locals.h"
#include "debug/guest/inquiries/selection.h"
#include "debug/language/pieces.h"
#include "debug/language/value.h"

struct evaluation_inquiry {
    struct guest *guest;
    struct expression *expression;
    int64_t *pieces; /* a vector */
    size_t most_bytes;
    bool wants_whole;
    struct listing listing;

    /* What the names stand for at the moment. */
    const struct gate_datum *datum;
    const struct local *locals;
    bool lacks_local;
};

static int resolve_local(struct evaluation_inquiry *inquiry, const char *word, struct gate_value *value,
                         struct error *err)
{
    FOR_EACH (local, inquiry->locals) {
        if (!text_equal(local->word, word))
            continue;
        if (local->is_cut)
            return fail(
                err, "only the start of %s is left, as the fragment has gone on; print it by its name", word);
        *value = local->value;
        return value->type == GATE_UNSET ? fail(err, "%s has no value yet", word) : 0;
    }
    if (text_equal(word, "rank")) {
        *value = value_of_int(guest_gate(inquiry->guest)->rank);
        return 0;
    }
    inquiry->lacks_local = true;
    return fail(err, "there is no variable %s here", word);
}

static int resolve(void *context, size_t place, const struct pattern *name, struct gate_value *value,
                   size_t *indices_used, struct error *err)
{
    (void)place;
    struct evaluation_inquiry *inquiry = context;
    if (inquiry->datum) {
        *value = inquiry->datum->value;
        return 0;
    }
    *indices_used = 0;
    return resolve_local(inquiry, name->word, value, err);
}

static json_t *evaluate_pieces(struct evaluation_inquiry *inquiry)
{
    struct expression_scope scope = {resolve, inquiry};
    json_t *outcomes = json_array();
    FOR_EACH (piece, inquiry->pieces) {
        json_t *outcome = json_object();
        struct gate_value value;
        struct error err;
        if (expression_evaluate_piece(inquiry->expression, (int)*piece, scope, &value, &err) < 0)
            put_text(outcome, "problem", err.text);
        else if (inquiry->wants_whole && value.size > inquiry->most_bytes)
            put_text(outcome, "problem", "a large block would have to leave its rank; take a slice of it");
        else
            json_object_set_new(outcome, "value", value_to_json(&value, inquiry->most_bytes));
        value_free(&value);
        json_array_append_new(outcomes, outcome);
    }
    return outcomes;
}

static void evaluate_for_datum(void *context, const struct gate_datum *datum)
{
    struct evaluation_inquiry *inquiry = context;
    inquiry->datum = datum;
    if (datum->presence == GATE_STORED)
        tally_add(inquiry->listing.tally, "entries", 1);
    listing_start_key(&inquiry->listing);
    listing_extend_key_by_datum(&inquiry->listing, datum);
    if (!datum_is_here(inquiry->guest, datum) || !listing_wants(&inquiry->listing))
        return;
    /* What only some ranks know is left out, so that the entries of all holders fold. */
    struct gate_datum plain = {.kind = datum->kind,
                               .presence = GATE_STORED,
                               .name = datum->name,
                               .instance = datum->instance,
                               .value = datum->value,
                               .reads_left = -1};
    listing_add(&inquiry->listing,
                json_pack("{soso}", "datum", describe_datum(inquiry->guest, &plain, PREVIEW_BYTES), "values",
                          evaluate_pieces(inquiry)));
}

static void evaluate_for_computation(void *context, json_t *computation, const struct local *locals)
{
    struct evaluation_inquiry *inquiry = context;
    inquiry->locals = locals;
    inquiry->lacks_local = false;
    json_t *values = evaluate_pieces(inquiry);
    if (inquiry->lacks_local) {
        json_decref(values);
        return;
    }
    tally_add(inquiry->listing.tally, "entries", 1);
    listing_start_key(&inquiry->listing);
    /* Equal values fold, at whichever calls the ranks stand. */
    if (guest_gate(inquiry->guest)->model == GATE_MODEL_MPI)
        computation = NULL;
    listing_add(&inquiry->listing, json_pack("{sO*so}", "computation", computation, "values", values));
}

static int perform(struct guest *guest, const json_t *request, struct guest_answer *answer, struct error *err)
{
    const char *text = json_string_value(json_object_get(request, "expression"));
    struct expression *expression = expression_parse(text ? text : "", err);
    struct selection selection;
    if (!expression || selection_read(&selection, guest, request, err) < 0) {
        expression_destroy(expression);
        return -1;
    }
    struct evaluation_inquiry inquiry = {.guest = guest,
                                         .expression = expression,
                                         .pieces = key_from_json(json_object_get(request, "pieces")),
                                         .most_bytes =
                                             (size_t)json_integer_value(json_object_get(request, "bytes")),
                                         .wants_whole = json_is_true(json_object_get(request, "whole")),
                                         .listing = listing_begin(request)};
    if (selection.pattern)
        selection_visit_data(&selection, evaluate_for_datum, &inquiry);
    else if (json_is_true(json_object_get(request, "anywhere")))
        evaluate_for_computation(&inquiry, NULL, NULL);
    else
        visit_standing(guest, expression_names(expression), evaluate_for_computation, &inquiry);
    listing_end(&inquiry.listing, answer);
    arrfree(inquiry.pieces);
    selection_free(&selection);
    expression_destroy(expression);
    return 0;
}

const struct guest_operation EVALUATE_OPERATION = {"evaluate", perform};
