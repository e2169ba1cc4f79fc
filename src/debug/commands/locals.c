/* `locals`: the variables, inputs and outputs of what each rank stands at. */
#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/inspection/data.h"
#include "debug/inspection/formats.h"
#include "debug/inspection/inquiry.h"
#include "debug/inspection/position.h"
#include "debug/language/rank_ranges.h"
#include "debug/language/value.h"
#include "debug/session/wording.h"

enum {
    MOST_COMPUTATIONS = 32,
    MOST_LISTED_PARTS = 50
};

struct listing_of_locals {
    struct invocation *invocation;
    json_t *ranks; /* of the computation at hand */
    bool is_shown; /* past the first few, they only go into the data */
};

/* Takes the words. */
static void add_variable(const struct listing_of_locals *listing, const char *name, json_t *value,
                         char *words)
{
    json_array_append_new(json_object_get(listing->invocation->data, "variables"),
                          json_pack("{sOsssO?so}", "ranks", listing->ranks, "name", name, "value", value,
                                    "text", json_taking_text(words)));
}

/* Only the start of a block has come, so one that is stored is formatted where it is. */
static json_t *format_at_holder(struct session *session, const json_t *datum)
{
    char *name = datum_full_name(datum);
    json_t *request = inquiry_request("data", NULL, 1);
    json_object_update_new(request,
                           json_pack("{soss}", "pattern", json_taking_text(name), "state", "valued"));
    request_formats(session, request);
    json_t *found = data_find(session, request, NULL, &(struct error){0});
    const json_t *stored = json_array_get(json_object_get(found, "data"), 0);
    bool is_same = text_equal(member_text(stored, "name"), member_text(datum, "name"));
    json_t *formatted = is_same ? json_incref(json_object_get(stored, "formatted")) : NULL;
    json_decref(found);
    return formatted;
}

static char *part_words(const struct listing_of_locals *listing, json_t *datum)
{
    struct session *session = listing->invocation->session;
    const json_t *value = json_object_get(datum, "value");
    if (!value)
        return text_copy("not computed");
    datum_apply_format(session, datum);
    if (listing->is_shown && value_is_cut(value) && json_array_size(session_formats(session)) > 0)
        json_object_set_new(datum, "formatted", format_at_holder(session, datum));
    return shown_value_words(datum, LISTED_ELEMENTS);
}

static void tell_parts(const struct listing_of_locals *listing, const char *verb, const json_t *data)
{
    char **text = &listing->invocation->text;
    for (size_t i = 0; i < json_array_size(data) && i < MOST_LISTED_PARTS; i++) {
        json_t *datum = json_array_get(data, i);
        const char *parameter = member_text(datum, "parameter");
        char *name = datum_name(datum);
        char *words = part_words(listing, datum);
        if (listing->is_shown) {
            text_append(text, "  %s %s%s%s%s%s\n", verb, name, *parameter ? " as " : "", parameter,
                        json_object_get(datum, "value") ? " = " : ": ", words);
        }
        add_variable(listing, name, json_object_get(datum, "value"), words);
        free(name);
    }
    if (listing->is_shown && json_array_size(data) > MOST_LISTED_PARTS)
        text_append(text, "  and %zu more\n", json_array_size(data) - MOST_LISTED_PARTS);
}

static void tell_computation(const struct listing_of_locals *listing, const json_t *computation)
{
    char **text = &listing->invocation->text;
    if (listing->is_shown) {
        char *ranks = ranks_words(listing->ranks);
        char *words = computation_words(computation);
        text_append(text, "%s: %s\n", ranks, words);
        free(words);
        free(ranks);
    }
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(computation, "variables"), name, value) {
        char *words = value_words(value);
        if (listing->is_shown)
            text_append(text, "  %s = %s\n", name, words);
        add_variable(listing, name, value, words);
    }
    tell_parts(listing, "reads", json_object_get(computation, "inputs"));
    tell_parts(listing, "writes", json_object_get(computation, "outputs"));
}

static int run(struct invocation *invocation, struct error *err)
{
    if (*invocation->words)
        return fail(err, "`locals` takes nothing but `on RANKS`; `print NAME` shows one value");
    json_t *position = position_ask(invocation->session, invocation->ranks, err);
    if (!position)
        return -1;
    json_object_set_new(invocation->data, "variables", json_array());
    size_t place = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(position, "items"), place, entry) {
        struct listing_of_locals listing = {invocation, json_object_get(entry, "ranks"),
                                            place < MOST_COMPUTATIONS};
        tell_computation(&listing, json_object_get(entry, "item"));
    }
    if (place > MOST_COMPUTATIONS)
        text_append(&invocation->text, "and %zu more; choose with `on RANKS`\n", place - MOST_COMPUTATIONS);
    if (place == 0)
        text_append(&invocation->text, "No rank%s stands at a %s; a breakpoint stops it at one.\n",
                    invocation->ranks ? " of those" : "",
                    session_model(invocation->session) == FOR_MPI ? "call" : "fragment");
    json_decref(position);
    return 0;
}

const struct debug_command LOCALS_DEBUG_COMMAND = {
    .name = "locals",
    .usage = "",
    .summary = "show the variables of the fragment or call at which each rank stands",
    .details =
        "For a fragment they are the counters and parameters around it, and its inputs and outputs. For an "
        "MPI\n"
        "call they are its peer, tag, communicator, count, datatype and payload. `print` takes these names.\n"
        "  locals on 2\n",
    .states = JOB_LIVE,
    .models = FOR_ANY_MODEL,
    .run = run};
