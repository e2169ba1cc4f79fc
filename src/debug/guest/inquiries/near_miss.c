/* The operation "near-miss" takes the "key" of a datum that nothing writes. Of those that are written, or
 * that an unfinished computation is to write, it lists the most similar first, as {"likeness", "datum",
 * "writer", "is_promised"}. The likeness is: row       it differs in one index, whose place is "position"
 *   shape     in several indices
 *   name      in the number of its indices
 *   instance  it is of another call or iteration
 *   spelling  it is of another declaration, with the same or nearly the same name
 * The tally has a member for each position of the first kind: {"below", "above"}, each with the "count" of
 * those on that side of the missing index, and their "least" and "greatest" index. */
#include "base/spelling.h"
#include "base/text.h"
#include "debug/guest/inquiries/listing.h"
#include "debug/guest/inquiries/selection.h"

enum likeness {
    LIKE_IN_ROW,
    LIKE_IN_SHAPE,
    LIKE_IN_NAME,
    LIKE_BUT_FOR_INSTANCE,
    LIKE_IN_SPELLING
};

static const char *const LIKENESSES[] = {"row", "shape", "name", "instance", "spelling"};

struct spread {
    int64_t count;
    int64_t least;
    int64_t greatest;
};

struct row {
    struct spread below;
    struct spread above;
};

struct miss_inquiry {
    struct guest *guest;
    const struct gate_datum *missing;
    bool *kinds;
    struct row *rows;                        /* by position */
    const struct gate_computation *promiser; /* whose outputs are being visited, or NULL */
    struct listing listing;
};

struct difference {
    enum likeness likeness;
    int64_t distance;
    size_t position; /* of the last index that differs */
};

static struct difference difference_of(const struct gate_datum *missing, const struct gate_datum *datum)
{
    struct difference difference = {0};
    size_t differing = 0;
    for (size_t i = 0; i < missing->name.index_count && i < datum->name.index_count; i++) {
        if (missing->name.indices[i] == datum->name.indices[i])
            continue;
        difference.distance += llabs((long long)missing->name.indices[i] - datum->name.indices[i]);
        difference.position = i;
        differing++;
    }
    if (datum->kind != missing->kind)
        difference.likeness = LIKE_IN_SPELLING;
    else if (datum->instance != missing->instance)
        difference.likeness = LIKE_BUT_FOR_INSTANCE;
    else if (datum->name.index_count != missing->name.index_count)
        difference.likeness = LIKE_IN_NAME;
    else
        difference.likeness = differing == 1 ? LIKE_IN_ROW : LIKE_IN_SHAPE;
    return difference;
}

static void spread_add(struct spread *spread, int64_t index)
{
    if (spread->count == 0 || index < spread->least)
        spread->least = index;
    if (spread->count == 0 || index > spread->greatest)
        spread->greatest = index;
    spread->count++;
}

static json_t *describe_miss(const struct miss_inquiry *inquiry, const struct gate_datum *datum,
                             struct difference difference)
{
    const struct gate_computation *writer = inquiry->promiser ? inquiry->promiser : datum->writer;
    return json_pack("{sssIsoso*sb}", "likeness", LIKENESSES[difference.likeness], "position",
                     (json_int_t)difference.position, "datum", describe_datum(inquiry->guest, datum, 0),
                     "writer", writer ? describe_computation(inquiry->guest, writer, false) : NULL,
                     "is_promised", inquiry->promiser != NULL);
}

static void offer(struct miss_inquiry *inquiry, const struct gate_datum *datum)
{
    const struct gate_datum *missing = inquiry->missing;
    if (!inquiry->kinds[datum->kind] || data_are_same(datum, missing))
        return;
    struct difference difference = difference_of(missing, datum);
    if (difference.likeness == LIKE_IN_ROW) {
        struct row *row = &inquiry->rows[difference.position];
        int32_t index = datum->name.indices[difference.position];
        spread_add(index < missing->name.indices[difference.position] ? &row->below : &row->above, index);
    }
    struct listing *listing = &inquiry->listing;
    listing_start_key(listing);
    listing_extend_key(listing, difference.likeness);
    listing_extend_key(listing, difference.distance);
    listing_extend_key(listing, inquiry->promiser != NULL);
    listing_extend_key_by_datum(listing, datum);
    if (listing_wants(listing))
        listing_add(listing, describe_miss(inquiry, datum, difference));
}

static void consider_datum(void *inquiry, const struct gate_datum *datum)
{
    if (datum->presence == GATE_STORED || datum->presence == GATE_GONE)
        offer(inquiry, datum);
}

static void consider_output(void *inquiry, const struct gate_part *part)
{
    offer(inquiry, part->datum);
}

static enum gate_verdict consider_computation(void *context, const struct gate_computation *computation)
{
    struct miss_inquiry *inquiry = context;
    struct gate *gate = guest_gate(inquiry->guest);
    inquiry->promiser = computation;
    gate->services->visit_parts(gate, computation, 1U << PART_OUTPUT, consider_output, inquiry);
    return GATE_GO_ON;
}

/* The caller frees the array. */
static bool *kinds_like(const struct gate *gate, unsigned kind)
{
    const struct gate_kind *own = &gate->data_kinds[kind];
    bool *kinds = allocate(gate->data_kind_count, sizeof *kinds);
    for (size_t i = 0; own->name && i < gate->data_kind_count; i++) {
        const struct gate_kind *other = &gate->data_kinds[i];
        kinds[i] = other->name && text_equal(own->source.function, other->source.function) &&
                   guess_offer(&(struct guess){.typed = own->name}, other->name);
    }
    kinds[kind] = true;
    return kinds;
}

static json_t *describe_spread(const struct spread *spread)
{
    if (spread->count == 0)
        return NULL;
    return json_pack("{sIsIsI}", "count", (json_int_t)spread->count, "least", (json_int_t)spread->least,
                     "greatest", (json_int_t)spread->greatest);
}

static void list_misses(struct miss_inquiry *inquiry)
{
    struct gate *gate = guest_gate(inquiry->guest);
    size_t index_count = inquiry->missing->name.index_count;
    inquiry->kinds = kinds_like(gate, inquiry->missing->kind);
    inquiry->rows = allocate(index_count + 1, sizeof *inquiry->rows);
    gate->services->visit_data(gate, inquiry->kinds, consider_datum, inquiry);
    visit_unfinished(inquiry->guest, consider_computation, inquiry);
    for (size_t i = 0; i < index_count; i++) {
        char *position = text_format("%zu", i);
        json_object_set_new(inquiry->listing.tally, position,
                            json_pack("{so*so*}", "below", describe_spread(&inquiry->rows[i].below), "above",
                                      describe_spread(&inquiry->rows[i].above)));
        free(position);
    }
    free(inquiry->rows);
    free(inquiry->kinds);
}

static int perform(struct guest *guest, const json_t *request, struct guest_answer *answer, struct error *err)
{
    struct selection selection;
    if (selection_read(&selection, guest, request, err) < 0)
        return -1;
    struct miss_inquiry inquiry = {
        .guest = guest, .missing = &selection.keyed, .listing = listing_begin(request)};
    if (selection.has_key && guest_gate(guest)->services->visit_data)
        list_misses(&inquiry);
    listing_end(&inquiry.listing, answer);
    selection_free(&selection);
    return 0;
}

const struct guest_operation NEAR_MISS_OPERATION = {"near-miss", perform};
