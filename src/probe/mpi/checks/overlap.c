#include "probe/mpi/checks/overlap.h"

#include "log/type_overlap.h"
#include "probe/recorder/hash.h"

enum {
    ANSWER_BITS = 8
};

/* An irregular type is costly to search, and a loop asks about it again and again. The maps are retained, so
 * that their addresses stay theirs. */
struct answer {
    const struct type_map *maps[2];
    int64_t counts[2];
    int64_t distance;
    int64_t shared;
    bool overlaps;
};

static struct answer answers[1 << ANSWER_BITS];

/* The first data has the origin 0. Without a second map it is held against itself. */
static const struct answer *answer_for(const struct type_data *first, const struct type_data *second)
{
    uint64_t hash = hash_step(hash_step(0, (uintptr_t)first->map), (uintptr_t)second->map);
    hash = hash_step(hash_step(hash, (uint64_t)first->count), (uint64_t)second->origin);
    struct answer *answer = &answers[hash_index(hash, ANSWER_BITS)];
    if (answer->maps[0] == first->map && answer->maps[1] == second->map &&
        answer->counts[0] == first->count && answer->counts[1] == second->count &&
        answer->distance == second->origin)
        return answer;
    type_map_release(answer->maps[0]);
    type_map_release(answer->maps[1]);
    *answer = (struct answer){.maps = {type_map_retain(first->map), type_map_retain(second->map)},
                              .counts = {first->count, second->count},
                              .distance = second->origin};
    answer->overlaps = second->map ? type_data_overlap(first, second, &answer->shared)
                                   : type_data_overlaps_itself(first, &answer->shared);
    return answer;
}

bool buffers_overlap_at(const struct buffer_use *first, const struct buffer_use *second, uintptr_t *shared)
{
    if (first->high <= second->low || second->high <= first->low)
        return false;
    const struct answer *answer = answer_for(
        &(struct type_data){first->map, first->count, 0},
        &(struct type_data){second->map, second->count, (int64_t)(second->address - first->address)});
    *shared = first->address + (uintptr_t)answer->shared;
    return answer->overlaps;
}

bool buffer_overlaps_itself(const struct buffer_use *use)
{
    if (use->map->is_dense && (use->count == 1 || use->map->extent >= use->map->size))
        return false;
    return answer_for(&(struct type_data){use->map, use->count, 0}, &(struct type_data){0})->overlaps;
}
