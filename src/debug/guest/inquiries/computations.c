/* The operation "computations" lists those that fit the "pattern", as links (links.h), and counts them by
 * state. With "unfinished" it leaves out those that are done, and with "state" all in another state. */
#include "base/text.h"
#include "debug/guest/inquiries/links.h"
#include "debug/guest/inquiries/listing.h"
#include "debug/guest/inquiries/selection.h"

static const char *const STATES[] = {
    [GATE_WAITING] = "waiting", [GATE_READY] = "ready",   [GATE_RUNNING] = "running",
    [GATE_HELD] = "held",       [GATE_BROKEN] = "broken", [GATE_DONE] = "done",
};

struct computation_inquiry {
    struct guest *guest;
    const struct pattern *pattern;
    const char *state;
    struct listing listing;
};

/* What a pause keeps is held to the runtime, but ready to the user. */
static const char *state_of(struct guest *guest, const struct gate_computation *computation)
{
    if (computation->progress != GATE_HELD)
        return STATES[computation->progress];
    json_t *description = describe_computation(guest, computation, false);
    bool is_held = json_object_get(description, "id") != NULL;
    json_decref(description);
    return STATES[is_held ? GATE_HELD : GATE_READY];
}

static enum gate_verdict consider(void *context, const struct gate_computation *computation)
{
    struct computation_inquiry *inquiry = context;
    if (!computation_fits(inquiry->guest, inquiry->pattern, computation))
        return GATE_GO_ON;
    const char *state = state_of(inquiry->guest, computation);
    tally_add(inquiry->listing.tally, state, 1);
    listing_start_key(&inquiry->listing);
    listing_extend_key_by_computation(&inquiry->listing, computation);
    if ((!inquiry->state || text_equal(inquiry->state, state)) && listing_wants(&inquiry->listing))
        listing_add(&inquiry->listing, describe_link(inquiry->guest, computation));
    return GATE_GO_ON;
}

static int perform(struct guest *guest, const json_t *request, struct guest_answer *answer, struct error *err)
{
    struct selection selection;
    if (selection_read(&selection, guest, request, err) < 0)
        return -1;
    struct computation_inquiry inquiry = {guest, selection.pattern,
                                          json_string_value(json_object_get(request, "state")),
                                          listing_begin(request)};
    struct gate *gate = guest_gate(guest);
    bool *kinds = computation_kinds_fitting(guest, selection.pattern);
    bool wants_done = !json_is_true(json_object_get(request, "unfinished"));
    if (gate->services->visit_computations)
        gate->services->visit_computations(gate, kinds, wants_done, consider, &inquiry);
    /* A thread that waits before a call is not inside it yet. */
    if (gate->waits_in_observer)
        guest_visit_stops(guest, consider, &inquiry);
    listing_end(&inquiry.listing, answer);
    free(kinds);
    selection_free(&selection);
    return 0;
}

const struct guest_operation COMPUTATIONS_OPERATION = {"computations", perform};
