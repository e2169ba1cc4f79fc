/* The operation "writers" takes the "key" of a datum, and lists unfinished computations as links (links.h):
 * those that write it, then those that might, and then the others, by how near to it they write. A chain of
 * waits tends to go on among those, so one answer serves for many of its steps. A rank lists up to "share" of
 * them. "from" has the "key" at which the chain was before, if any. It counts all as "unfinished". */
#include "base/order.h"
#include "debug/guest/inquiries/links.h"
#include "debug/guest/inquiries/listing.h"
#include "debug/guest/inquiries/selection.h"

enum relation {
    WRITES_IT,
    MAY_WRITE_IT,
    WRITES_ITS_INSTANCE,
    WRITES_ANOTHER_INSTANCE,
    WRITES_BEHIND, /* on the side from which the chain has come */
    WRITES_NOTHING
};

struct nearness {
    enum relation relation;
    int64_t distance;
};

struct writer_inquiry {
    struct guest *guest;
    const struct gate_datum *wanted;
    int side_behind;         /* -1, 1, or 0 if it is not known */
    struct nearness *all;    /* a vector, from the first visit */
    struct nearness nearest; /* of the computation that is being visited */
    struct listing listing;
};

static int compare_nearness(const void *first_nearness, const void *second_nearness)
{
    const struct nearness *first = first_nearness;
    const struct nearness *second = second_nearness;
    int order = ORDER(first->relation, second->relation);
    return order ? order : ORDER(first->distance, second->distance);
}

static int side_of(const struct gate_datum *datum, const struct gate_datum *wanted)
{
    if (datum->instance != wanted->instance)
        return 0;
    for (size_t i = 0; i < datum->name.index_count && i < wanted->name.index_count; i++) {
        if (datum->name.indices[i] != wanted->name.indices[i])
            return ORDER(datum->name.indices[i], wanted->name.indices[i]);
    }
    return 0;
}

static struct nearness nearness_of(const struct gate_datum *wanted, const struct gate_part *part)
{
    const struct gate_datum *datum = part->datum;
    if (datum->instance != wanted->instance) {
        uint64_t apart = datum->instance > wanted->instance ? datum->instance - wanted->instance
                                                            : wanted->instance - datum->instance;
        return (struct nearness){WRITES_ANOTHER_INSTANCE, (int64_t)(apart / 2)};
    }
    bool is_range = part->kind == PART_MAY_WRITE;
    size_t count = datum->name.index_count;
    bool has_its_shape =
        count == wanted->name.index_count || (is_range && part->is_open && count < wanted->name.index_count);
    int64_t distance = has_its_shape ? 0 : 1;
    for (size_t i = 0; i < count && i < wanted->name.index_count; i++) {
        int64_t index = wanted->name.indices[i];
        int64_t first = datum->name.indices[i];
        int64_t last = is_range ? part->last[i] : first;
        distance += index < first ? first - index : 0;
        distance += index > last ? index - last : 0;
    }
    if (distance > 0)
        return (struct nearness){WRITES_ITS_INSTANCE, distance};
    return (struct nearness){is_range ? MAY_WRITE_IT : WRITES_IT, 0};
}

static void consider_part(void *context, const struct gate_part *part)
{
    struct writer_inquiry *inquiry = context;
    struct nearness nearness = nearness_of(inquiry->wanted, part);
    if (nearness.relation == WRITES_ITS_INSTANCE && inquiry->side_behind != 0 &&
        side_of(part->datum, inquiry->wanted) == inquiry->side_behind)
        nearness.relation = WRITES_BEHIND;
    if (compare_nearness(&nearness, &inquiry->nearest) < 0)
        inquiry->nearest = nearness;
}

static void find_nearest(struct writer_inquiry *inquiry, const struct gate_computation *computation)
{
    struct gate *gate = guest_gate(inquiry->guest);
    inquiry->nearest = (struct nearness){WRITES_NOTHING, 0};
    gate->services->visit_parts(gate, computation, 1U << PART_OUTPUT | 1U << PART_MAY_WRITE, consider_part,
                                inquiry);
}

static enum gate_verdict measure(void *context, const struct gate_computation *computation)
{
    struct writer_inquiry *inquiry = context;
    find_nearest(inquiry, computation);
    arrput(inquiry->all, inquiry->nearest);
    return GATE_GO_ON;
}

static bool is_near_enough(const struct writer_inquiry *inquiry)
{
    size_t most = inquiry->listing.most;
    return arrlenu(inquiry->all) <= most || compare_nearness(&inquiry->nearest, &inquiry->all[most - 1]) <= 0;
}

static enum gate_verdict consider(void *context, const struct gate_computation *computation)
{
    struct writer_inquiry *inquiry = context;
    struct listing *listing = &inquiry->listing;
    find_nearest(inquiry, computation);
    listing_start_key(listing);
    listing_extend_key(listing, inquiry->nearest.relation);
    listing_extend_key(listing, inquiry->nearest.distance);
    listing_extend_key_by_computation(listing, computation);
    /* No two entries are alike then, so their number tells whether any is left out. */
    listing_extend_key(listing, guest_gate(inquiry->guest)->rank);
    listing_extend_key(listing, json_integer_value(json_object_get(listing->tally, "unfinished")));
    tally_add(listing->tally, "unfinished", 1);
    if (is_near_enough(inquiry) && listing_wants(listing))
        listing_add(listing, describe_link(inquiry->guest, computation));
    return GATE_GO_ON;
}

static int perform(struct guest *guest, const json_t *request, struct guest_answer *answer, struct error *err)
{
    struct selection selection;
    if (selection_read(&selection, guest, request, err) < 0)
        return -1;
    struct writer_inquiry inquiry = {
        .guest = guest, .wanted = &selection.keyed, .listing = listing_begin(request)};
    json_int_t share = json_integer_value(json_object_get(request, "share"));
    if (share > 0 && (size_t)share < inquiry.listing.most)
        inquiry.listing.most = (size_t)share;
    struct selection from;
    if (selection_read(&from, guest, json_object_get(request, "from"), &(struct error){0}) == 0) {
        inquiry.side_behind = side_of(&from.keyed, &selection.keyed);
        selection_free(&from);
    }
    /* To describe one costs far more than to measure it, so all are measured first. */
    visit_unfinished(guest, measure, &inquiry);
    if (inquiry.all)
        qsort(inquiry.all, arrlenu(inquiry.all), sizeof *inquiry.all, compare_nearness);
    visit_unfinished(guest, consider, &inquiry);
    arrfree(inquiry.all);
    listing_end(&inquiry.listing, answer);
    selection_free(&selection);
    return 0;
}

const struct guest_operation WRITERS_OPERATION = {"writers", perform};
