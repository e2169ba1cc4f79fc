#include "base/rank_set.h"

#include <stdio.h>

#include "base/containers.h"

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
    ptrdiff_t at = first_not_below(*set, rank);
    if (at < arrlen(*set) && (*set)[at] == rank)
        return;
    arrput(*set, rank);
    memmove(*set + at + 1, *set + at, (size_t)(arrlen(*set) - 1 - at) * sizeof **set);
    (*set)[at] = rank;
}

void rank_set_add_all(int **set, const int *others)
{
    int *merged = NULL;
    ptrdiff_t next = 0;
    FOR_EACH (rank, others) {
        while (next < arrlen(*set) && (*set)[next] < *rank)
            arrput(merged, (*set)[next++]);
        next += next < arrlen(*set) && (*set)[next] == *rank;
        arrput(merged, *rank);
    }
    while (next < arrlen(*set))
        arrput(merged, (*set)[next++]);
    arrfree(*set);
    *set = merged;
}

char *rank_set_describe(const int *set)
{
    char *text = allocate(1, sizeof "ranks " + arrlenu(set) * sizeof ",-2147483648");
    char *end = stpcpy(text, arrlen(set) == 1 ? "rank " : "ranks ");
    ptrdiff_t first = 0;
    while (first < arrlen(set)) {
        ptrdiff_t last = first;
        while (last + 1 < arrlen(set) && set[last + 1] == set[last] + 1)
            last++;
        end += sprintf(end, "%s%d", first ? "," : "", set[first]);
        if (last > first)
            end += sprintf(end, "-%d", set[last]);
        first = last + 1;
    }
    return reallocate(text, (size_t)(end - text) + 1);
}
