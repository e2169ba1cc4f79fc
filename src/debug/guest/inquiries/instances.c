/* The operation "instances" takes the "pattern" of an exact name. For each instance of its declaration that
 * this rank knows, it lists {"datum", "likelihood"}: the DATUM that has the name there, with its "key" and in
 * the state "declared", and a number that is lower where the name is more likely meant. */
#include "debug/guest/inquiries/listing.h"
#include "debug/guest/inquiries/selection.h"

enum likelihood {
    OWED,   /* by a computation that has failed */
    WANTED, /* something waits for it */
    DECLARED
};

struct instance_inquiry {
    struct guest *guest;
    const struct pattern *pattern;
    bool *kinds;
    int32_t *indices; /* a vector, of the name */
    bool is_broken;   /* the computation whose parts are visited */
    struct {
        uint64_t key;
        enum likelihood value;
    } * listed;
    struct listing listing;
};

static void offer(struct instance_inquiry *inquiry, const struct gate_datum *datum,
                  enum likelihood likelihood)
{
    const struct pattern *pattern = inquiry->pattern;
    if (!inquiry->kinds[datum->kind] || (pattern->has_instance && pattern->instance != datum->instance))
        return;
    if (!pattern_fits_indices(pattern, &datum->name))
        likelihood = DECLARED;
    ptrdiff_t known = hmgeti(inquiry->listed, datum->instance);
    if (known >= 0 && inquiry->listed[known].value <= likelihood)
        return;
    hmput(inquiry->listed, datum->instance, likelihood);
    struct gate_datum named = {.kind = datum->kind,
                               .name = {datum->name.word, arrlenu(inquiry->indices), inquiry->indices},
                               .instance = datum->instance,
                               .scope = datum->scope,
                               .scope_size = datum->scope_size,
                               .reads_left = -1};
    listing_start_key(&inquiry->listing);
    listing_extend_key(&inquiry->listing, likelihood);
    listing_extend_key_by_datum(&inquiry->listing, &named);
    if (!listing_wants(&inquiry->listing))
        return;
    json_t *description = describe_datum(inquiry->guest, &named, 0);
    json_object_set_new(description, "key", datum_key(&named));
    listing_add(&inquiry->listing, json_pack("{sosi}", "datum", description, "likelihood", likelihood));
}

static void consider_datum(void *inquiry, const struct gate_datum *datum)
{
    offer(inquiry, datum, datum->presence == GATE_AWAITED ? WANTED : DECLARED);
}

static void consider_part(void *context, const struct gate_part *part)
{
    struct instance_inquiry *inquiry = context;
    if (part->kind == PART_OUTPUT)
        offer(inquiry, part->datum, inquiry->is_broken ? OWED : DECLARED);
    else
        consider_datum(inquiry, part->datum);
}

static enum gate_verdict consider_computation(void *context, const struct gate_computation *computation)
{
    struct instance_inquiry *inquiry = context;
    struct gate *gate = guest_gate(inquiry->guest);
    inquiry->is_broken = computation->progress == GATE_BROKEN;
    gate->services->visit_parts(gate, computation, 1U << PART_INPUT | 1U << PART_OUTPUT, consider_part,
                                inquiry);
    return GATE_GO_ON;
}

static int perform(struct guest *guest, const json_t *request, struct guest_answer *answer, struct error *err)
{
    struct selection selection;
    if (selection_read(&selection, guest, request, err) < 0)
        return -1;
    if (!selection.pattern) {
        selection_free(&selection);
        return fail(err, "the pattern is missing");
    }
    struct instance_inquiry inquiry = {.guest = guest,
                                       .pattern = selection.pattern,
                                       .kinds = data_kinds_fitting(guest, selection.pattern),
                                       .listing = listing_begin(request)};
    FOR_EACH (range, selection.pattern->ranges)
        arrput(inquiry.indices, range->first);
    selection_visit_kinds(&selection, consider_datum, &inquiry);
    visit_unfinished(guest, consider_computation, &inquiry);
    listing_end(&inquiry.listing, answer);
    hmfree(inquiry.listed);
    arrfree(inquiry.indices);
    free(inquiry.kinds);
    selection_free(&selection);
    return 0;
}

const struct guest_operation INSTANCES_OPERATION = {"instances", perform};
