#include "source/range_index.h"

#include "base/containers.h"

struct indexed_range {
    uint64_t start;
    uint64_t end;
    uint64_t furthest_end; /* of this range and all before it; tells a backward search when to stop */
    size_t value;
};

void range_index_add(struct range_index *index, uint64_t start, uint64_t end, size_t value)
{
    if (start >= end)
        return;
    struct indexed_range range = {.start = start, .end = end, .value = value};
    arrput(index->ranges, range);
    index->sorted = false;
}

/* The search runs backwards, so the preferred range of those with one start goes last. */
static int compare_ranges(const void *left_range, const void *right_range)
{
    const struct indexed_range *left = left_range;
    const struct indexed_range *right = right_range;
    if (left->start != right->start)
        return left->start < right->start ? -1 : 1;
    if (left->value != right->value)
        return left->value > right->value ? -1 : 1;
    return 0;
}

static void sort_ranges(struct range_index *index)
{
    qsort(index->ranges, arrlenu(index->ranges), sizeof *index->ranges, compare_ranges);
    uint64_t furthest_end = 0;
    FOR_EACH (range, index->ranges) {
        if (range->end > furthest_end)
            furthest_end = range->end;
        range->furthest_end = furthest_end;
    }
    index->sorted = true;
}

static size_t count_starting_up_to(const struct range_index *index, uint64_t address)
{
    size_t low = 0;
    size_t high = arrlenu(index->ranges);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (index->ranges[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool range_index_find(struct range_index *index, uint64_t address, size_t *value)
{
    if (!index->ranges)
        return false;
    if (!index->sorted)
        sort_ranges(index);
    for (size_t left = count_starting_up_to(index, address); left > 0; left--) {
        const struct indexed_range *range = &index->ranges[left - 1];
        if (range->furthest_end <= address)
            break;
        if (address < range->end) {
            *value = range->value;
            return true;
        }
    }
    return false;
}

void range_index_clear(struct range_index *index)
{
    arrfree(index->ranges);
}
