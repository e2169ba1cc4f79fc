#include "base/rank_set.h"

#include "base/containers.h"
#include "base/text.h"

static ptrdiff_t first_not_below(const int *set, int rank)
{
    ptrdiff_t low = 0;
    ptrdiff_t high = arrlen(set);
    while (low < high) {
        ptrdiff_t middle = low + (high - low) / 2;
        if (set[middle] < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool rank_set_has(const int *set, int rank)
{
    ptrdiff_t at = first_not_below(set, rank);
    return at < arrlen(set) && set[at] == rank;
}

void rank_set_add(int **set, int rank)
{
    if (rank_set_has(*set, rank))
        return;
    ptrdiff_t at = first_not_below(*set, rank);
    arrput(*set, rank);
    memmove(*set + at + 1, *set + at, (size_t)(arrlen(*set) - 1 - at) * sizeof **set);
    (*set)[at] = rank;
}

void rank_set_add_all(int **set, const int *others)
{
    FOR_EACH (rank, others)
        rank_set_add(set, *rank);
}

char *rank_set_describe(const int *set)
{
    char *text = text_copy(arrlen(set) == 1 ? "rank " : "ranks ");
    ptrdiff_t first = 0;
    while (first < arrlen(set)) {
        ptrdiff_t last = first;
        while (last + 1 < arrlen(set) && set[last + 1] == set[last] + 1)
            last++;
        text_append(&text, "%s%d", first ? "," : "", set[first]);
        if (last > first)
            text_append(&text, "-%d", set[last]);
        first = last + 1;
    }
    return text;
}
