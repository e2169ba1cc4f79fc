/* The operation "supply" writes the datum with the "key" and the "scope", and gives it the "value". */
#include "debug/guest/inquiries/listing.h"
#include "debug/guest/inquiries/selection.h"
#include "debug/language/value.h"

static int supply(const struct selection *selection, const json_t *request, struct error *err)
{
    struct gate *gate = guest_gate(selection->guest);
    if (!gate->services->supply)
        return fail(err, "this program has no data fragments to supply");
    const json_t *value = json_object_get(request, "value");
    struct gate_datum datum = selection->keyed;
    datum.value = value_from_json(value);
    datum.scope = bytes_from_json(json_object_get(request, "scope"), &datum.scope_size);
    const char *refusal = "the key or the value is missing";
    if (selection->has_key && datum.value.type != GATE_UNSET && !value_is_cut(value))
        refusal = gate->services->supply(gate, &datum);
    value_free(&datum.value);
    free((void *)datum.scope);
    return refusal ? fail(err, "%s", refusal) : 0;
}

static int perform(struct guest *guest, const json_t *request, struct guest_answer *answer, struct error *err)
{
    struct selection selection;
    if (selection_read(&selection, guest, request, err) < 0)
        return -1;
    int status = supply(&selection, request, err);
    selection_free(&selection);
    if (status < 0)
        return -1;
    struct listing listing = listing_begin(request);
    tally_add(listing.tally, "supplied", 1);
    listing_end(&listing, answer);
    return 0;
}

const struct guest_operation SUPPLY_OPERATION = {"supply", perform};
