/* Finds which of many address ranges holds an address. Ranges may overlap. A zeroed index is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct range_index {
    struct indexed_range *ranges;
    bool sorted;
};

/* `end` is one past the last address. An empty range is ignored. */
void range_index_add(struct range_index *index, uint64_t start, uint64_t end, size_t value);

/* Of the ranges that hold `address`, takes the one that starts last, and of those the lowest value. */
bool range_index_find(struct range_index *index, uint64_t address, size_t *value);

void range_index_clear(struct range_index *index);
