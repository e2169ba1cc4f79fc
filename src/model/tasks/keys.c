#include "model/tasks/keys.h"

#include "base/order.h"

static int compare_indices(const int32_t *first, const int32_t *second, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (first[i] != second[i])
            return ORDER(first[i], second[i]);
    }
    return 0;
}

bool keys_share_name(const struct data_key *first, const struct data_key *second)
{
    return first->declaration == second->declaration && first->instance == second->instance;
}

int key_compare(const struct data_key *first, const struct data_key *second)
{
    if (first->declaration != second->declaration)
        return ORDER(first->declaration, second->declaration);
    if (first->instance != second->instance)
        return ORDER(first->instance, second->instance);
    if (first->count != second->count)
        return ORDER(first->count, second->count);
    return compare_indices(first->indices, second->indices, first->count);
}

int64_t key_run_start(const struct key_run *run)
{
    return run->first.indices[run->first.count - 1];
}

int64_t key_run_end(const struct key_run *run)
{
    return key_run_start(run) + (run->length - 1) * run->stride;
}

bool key_run_has_index(const struct key_run *run, int64_t last_index)
{
    int64_t offset = last_index - key_run_start(run);
    return offset >= 0 && last_index <= key_run_end(run) && offset % run->stride == 0;
}

bool key_pattern_covers(const struct key_pattern *pattern, const struct data_key *key)
{
    const struct data_key *lowest = &pattern->lowest;
    if (!keys_share_name(lowest, key) || key->count < lowest->count ||
        (key->count > lowest->count && !pattern->is_open))
        return false;
    for (uint32_t i = 0; i < lowest->count; i++) {
        if (key->indices[i] < lowest->indices[i] || key->indices[i] > pattern->highest[i])
            return false;
    }
    return true;
}

bool key_pattern_is_one_key(const struct key_pattern *pattern)
{
    return !pattern->is_open &&
           compare_indices(pattern->lowest.indices, pattern->highest, pattern->lowest.count) == 0;
}

int key_pattern_compare(const struct key_pattern *first, const struct key_pattern *second)
{
    int order = key_compare(&first->lowest, &second->lowest);
    order = order ? order : compare_indices(first->highest, second->highest, first->lowest.count);
    return order ? order : ORDER(first->is_open, second->is_open);
}
