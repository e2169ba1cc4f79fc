/* The ranks with which members of a group are picked. */
#include <stdlib.h>

#include "probe/mpi/checks/arguments/rules.h"

static const char RANKS_OF_GROUP[] = "the ranks of the group";

enum range_part {
    RANGE_FIRST,
    RANGE_LAST,
    RANGE_STRIDE,
    RANGE_PARTS
};

static bool check_distinct(struct call *call, size_t count, int group_size)
{
    bool *is_taken = count > 1 ? calloc((size_t)group_size, sizeof *is_taken) : NULL;
    bool is_sound = true;
    for (size_t i = 0; is_taken && is_sound && i < count; i++) {
        int rank = call_int_at(call, ROLE_MEMBERS, i);
        if (is_taken[rank])
            is_sound =
                reject(call, "list each rank once.", "ranks[%zu] = %d, which is in the list twice", i, rank);
        is_taken[rank] = true;
    }
    free(is_taken);
    return is_sound;
}

bool check_members(struct call *call, const struct sides *sides)
{
    (void)sides;
    int count = call_int(call, ROLE_MEMBER_COUNT);
    const struct handle *group = call_live_handle(call, HANDLE_GROUP, ROLE_GROUP);
    bool translates = call_has(call, ROLE_OTHER_GROUP);
    if (!check_array(call, ROLE_MEMBERS, count))
        return false;
    if (!group)
        return true;
    for (size_t i = 0; i < (size_t)count; i++) {
        int rank = call_int_at(call, ROLE_MEMBERS, i);
        if (!(translates && rank == MPI_PROC_NULL) &&
            !check_index(call, ROLE_MEMBERS, i, rank, group->group_size, RANKS_OF_GROUP))
            return false;
    }
    return translates || check_distinct(call, (size_t)count, group->group_size);
}

static bool check_range(struct call *call, size_t index, int group_size)
{
    const int *range = (const int *)call_pointer(call, ROLE_MEMBER_RANGES) + index * RANGE_PARTS;
    int64_t first = range[RANGE_FIRST];
    int64_t stride = range[RANGE_STRIDE];
    if (stride == 0)
        return reject(call, "pass a stride of 1 for ranks that follow one another.",
                      "a stride of 0 in ranges[%zu]", index);
    int64_t steps = (range[RANGE_LAST] - first) / stride;
    int64_t last = first + (steps > 0 ? steps : 0) * stride;
    int64_t stray = first < 0 || first >= group_size ? first : last;
    return (stray >= 0 && stray < group_size) ||
           reject(call, "keep both ends of the range inside the group; the last one is included.",
                  "ranges[%zu] = {%d, %d, %d}, which holds %" PRId64 ", but %s are 0 to %d", index,
                  range[RANGE_FIRST], range[RANGE_LAST], range[RANGE_STRIDE], stray, RANKS_OF_GROUP,
                  group_size - 1);
}

bool check_member_ranges(struct call *call, const struct sides *sides)
{
    (void)sides;
    int count = call_int(call, ROLE_MEMBER_COUNT);
    const struct handle *group = call_live_handle(call, HANDLE_GROUP, ROLE_GROUP);
    if (!check_array(call, ROLE_MEMBER_RANGES, count))
        return false;
    for (size_t i = 0; group && i < (size_t)count; i++) {
        if (!check_range(call, i, group->group_size))
            return false;
    }
    return true;
}
