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
    if (rank_set_has(*set, rank))
        return;
    ptrdiff_t at = first_not_below(*set, rank);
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

bool rank_set_includes(const int *set, const int *others)
{
    FOR_EACH (rank, others) {
        if (!rank_set_has(set, *rank))
            return false;
    }
    return true;
}

void ranks_gather(int **ranks, const int *more)
{
    FOR_EACH (rank, more)
        arrput(*ranks, *rank);
}

static int compare_ranks(const void *first, const void *second)
{
    return *(const int *)first - *(const int *)second;
}

void ranks_settle(int **ranks)
{
    int *set = *ranks;
    if (arrlen(set) == 0)
        return;
    qsort(set, arrlenu(set), sizeof *set, compare_ranks);
    size_t count = 1;
    for (size_t i = 1; i < arrlenu(set); i++) {
        if (set[i] != set[count - 1])
            set[count++] = set[i];
    }
    arrsetlen(*ranks, count);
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
