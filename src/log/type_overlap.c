/* Regular types are cut in halves until their bounds decide, which takes few steps however large they are.
 * Irregular ones exhaust those steps, and are then listed as runs and sorted. */
#include "log/type_overlap.h"

#include <stdlib.h>

enum {
    MAX_STEPS = 4096,
    MAX_RUNS = 64 * 1024,
    FIRST_RUNS = 256,
};

/* Larger spans are no memory, and the sum of two must not overflow. */
static const uint64_t MAX_SPAN = UINT64_C(1) << 56;

struct search {
    int steps_left;
    int64_t shared;
};

struct range {
    int64_t low;
    int64_t high;
    unsigned owner;
};

static uint64_t length_of(struct range range)
{
    return (uint64_t)range.high - (uint64_t)range.low;
}

static struct range bounds_of(const struct type_block *block)
{
    int64_t last = offset_moved(block->offset, block->count - 1, block->stride);
    return (struct range){.low = offset_moved(block->stride < 0 ? last : block->offset, 1, block->child->low),
                          .high =
                              offset_moved(block->stride < 0 ? block->offset : last, 1, block->child->high)};
}

static bool are_apart(struct range first, struct range second)
{
    return first.high <= second.low || second.high <= first.low;
}

static bool is_solid(const struct type_block *block)
{
    return block->child->is_dense && (block->count == 1 || llabs(block->stride) <= block->child->size);
}

static struct type_block part_of(const struct type_block *block, size_t index)
{
    struct type_block part = block->child->blocks[index];
    part.offset = offset_moved(part.offset, 1, block->offset);
    return part;
}

// NOLINTBEGIN(misc-no-recursion): bounded by MAX_STEPS
static bool blocks_meet(struct search *search, struct type_block first, struct type_block second);

static bool parts_meet(struct search *search, struct type_block whole, struct type_block other)
{
    if (whole.count > 1) {
        struct type_block rest = whole;
        whole.count /= 2;
        rest.count -= whole.count;
        rest.offset = offset_moved(whole.offset, whole.count, whole.stride);
        return blocks_meet(search, whole, other) || blocks_meet(search, rest, other);
    }
    for (size_t i = 0; i < whole.child->block_count && search->steps_left >= 0; i++) {
        if (blocks_meet(search, part_of(&whole, i), other))
            return true;
    }
    return false;
}

/* With equal strides only the distance between two copies matters, and each distance has a pair that holds
 * one of the two first copies. */
static bool combs_meet(struct search *search, struct type_block first, struct type_block second)
{
    return blocks_meet(search, (struct type_block){first.child, first.offset, 1, 0}, second) ||
           blocks_meet(search, (struct type_block){second.child, second.offset, 1, 0}, first);
}

static bool blocks_meet(struct search *search, struct type_block first, struct type_block second)
{
    struct range left = bounds_of(&first);
    struct range right = bounds_of(&second);
    if (--search->steps_left < 0 || are_apart(left, right))
        return false;
    if (is_solid(&first) && is_solid(&second)) {
        search->shared = left.low > right.low ? left.low : right.low;
        return true;
    }
    if (first.count > 1 && second.count > 1 && first.stride == second.stride)
        return combs_meet(search, first, second);
    bool cuts_first = is_solid(&second) || (!is_solid(&first) && length_of(left) >= length_of(right));
    return cuts_first ? parts_meet(search, first, second) : parts_meet(search, second, first);
}

static bool block_meets_itself(struct search *search, struct type_block block)
{
    struct type_block one = {block.child, block.offset, 1, 0};
    struct type_block rest = {block.child, offset_moved(block.offset, 1, block.stride), block.count - 1,
                              block.stride};
    if (--search->steps_left < 0)
        return false;
    if (rest.count > 0 && blocks_meet(search, one, rest))
        return true;
    size_t parts = block.child->is_dense ? 0 : block.child->block_count;
    int64_t reach = INT64_MIN;
    for (size_t i = 0; i < parts && search->steps_left >= 0; i++) {
        struct type_block part = part_of(&one, i);
        struct range bounds = bounds_of(&part);
        if (block_meets_itself(search, part))
            return true;
        /* Most lists ascend, and then no part can meet an earlier one. */
        for (size_t earlier = 0; bounds.low < reach && earlier < i && search->steps_left >= 0; earlier++) {
            if (blocks_meet(search, part_of(&one, earlier), part))
                return true;
        }
        reach = bounds.high > reach ? bounds.high : reach;
    }
    return false;
}
// NOLINTEND(misc-no-recursion)

struct run_list {
    struct range *runs;
    size_t count;
    size_t room;
    int64_t origin;
    unsigned owner;
};

static bool add_run(const struct type_run *run, void *context)
{
    struct run_list *list = context;
    if (list->count == list->room) {
        size_t room = list->room ? 2 * list->room : FIRST_RUNS;
        struct range *runs = room <= MAX_RUNS ? realloc(list->runs, room * sizeof *runs) : NULL;
        if (!runs)
            return false;
        list->runs = runs;
        list->room = room;
    }
    int64_t low = offset_moved(list->origin, 1, run->offset);
    list->runs[list->count++] = (struct range){low, offset_moved(low, 1, run->length), list->owner};
    return true;
}

static int compare_starts(const void *left, const void *right)
{
    int64_t first = ((const struct range *)left)->low;
    int64_t second = ((const struct range *)right)->low;
    return (first > second) - (first < second);
}

/* With one owner, its runs are held against each other. */
static bool runs_meet(const struct type_data *const *owners, unsigned owner_count, int64_t *shared)
{
    struct run_list list = {0};
    bool is_whole = true;
    for (; list.owner < owner_count && is_whole; list.owner++) {
        const struct type_data *data = owners[list.owner];
        list.origin = data->origin;
        is_whole = type_map_walk(data->map, data->count, WALK_BYTES, add_run, &list);
    }
    bool is_found = false;
    if (is_whole && list.runs) {
        qsort(list.runs, list.count, sizeof *list.runs, compare_starts);
        int64_t reach[] = {INT64_MIN, INT64_MIN};
        for (const struct range *run = list.runs; run < list.runs + list.count && !is_found; run++) {
            is_found = run->low < reach[(run->owner + 1) % owner_count];
            reach[run->owner] = run->high > reach[run->owner] ? run->high : reach[run->owner];
            *shared = run->low;
        }
    }
    free(list.runs);
    return is_found;
}

static struct type_block block_of(const struct type_data *data)
{
    return (struct type_block){data->map, data->origin, data->count, data->map->extent};
}

static bool can_be_searched(const struct type_data *data)
{
    struct type_block block = block_of(data);
    return data->count > 0 && data->map->size > 0 && !data->map->lacks_places &&
           length_of(bounds_of(&block)) < MAX_SPAN && block.stride != INT64_MIN;
}

bool type_data_overlap(const struct type_data *first, const struct type_data *second, int64_t *shared)
{
    if (!can_be_searched(first) || !can_be_searched(second))
        return false;
    struct search search = {.steps_left = MAX_STEPS};
    if (!blocks_meet(&search, block_of(first), block_of(second)))
        return search.steps_left < 0 && runs_meet((const struct type_data *[]){first, second}, 2, shared);
    *shared = search.shared;
    return true;
}

bool type_data_overlaps_itself(const struct type_data *data, int64_t *shared)
{
    if (!can_be_searched(data))
        return false;
    struct search search = {.steps_left = MAX_STEPS};
    if (!block_meets_itself(&search, block_of(data)))
        return search.steps_left < 0 && runs_meet(&data, 1, shared);
    *shared = search.shared;
    return true;
}

bool type_data_holds(const struct type_data *data, int64_t byte)
{
    static const struct type_map ONE_BYTE = {.basic = BASIC_BYTE, .size = 1, .high = 1, .is_dense = true};
    struct search search = {.steps_left = MAX_RUNS};
    return can_be_searched(data) &&
           blocks_meet(&search, block_of(data), (struct type_block){&ONE_BYTE, byte, 1, 0});
}
