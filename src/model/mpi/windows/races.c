#include "model/mpi/windows/races.h"

#include "base/containers.h"

enum {
    LEAST_SIZE_TO_PRUNE = 64
};

struct comparison {
    struct race_search *search;
    const struct access_list *list;
    const struct access *access;
    int count;
};

static bool elements_differ(const struct access *first, const struct access *second)
{
    const struct type_map *one = first->data.map->only_element;
    const struct type_map *other = second->data.map->only_element;
    return one && other && one != other &&
           (one->size != other->size || BASIC_TYPES[one->basic].class != BASIC_TYPES[other->basic].class);
}

/* Under locks, atomics that fetch are how programs build their own synchronisation, and they mix operations
 * freely, as the standard's examples do. */
static bool atomics_conflict(const struct access *first, const struct access *second)
{
    if (first->rank == second->rank ||
        (second->epoch >= EPOCH_SHARED_LOCK && (first->fetches || second->fetches)))
        return false;
    return elements_differ(first, second) ||
           (first->operation && second->operation && first->operation != second->operation);
}

static bool conflict(const struct access *first, const struct access *second)
{
    if (!first->writes && !second->writes)
        return false;
    if (first->rank != second->rank &&
        (first->epoch == EPOCH_EXCLUSIVE_LOCK || second->epoch == EPOCH_EXCLUSIVE_LOCK))
        return false;
    return first->class != ACCESS_ATOMIC || second->class != ACCESS_ATOMIC || atomics_conflict(first, second);
}

static bool completes_before(const struct access *first, const struct access *second)
{
    return access_is_complete(first) &&
           (first->rank == second->rank ||
            clock_knows(second->start.clock, first->rank) >= first->completion->at.tick);
}

static struct fault_end end_of(const struct access *access)
{
    const struct type_map *element = access->data.map->only_element;
    return (struct fault_end){access->site, access->rank, access->operation,
                              element ? BASIC_TYPES[element->basic].name : NULL};
}

static void compare(struct race_search *search, const struct access *first, const struct access *second)
{
    int64_t shared = 0;
    if (!conflict(first, second) || completes_before(first, second) ||
        !type_data_overlap(&first->data, &second->data, &shared))
        return;
    bool are_atomic = first->class == ACCESS_ATOMIC && second->class == ACCESS_ATOMIC;
    struct window_fault fault = {.kind = are_atomic ? FAULT_MIXED_ACCUMULATES : FAULT_RACE,
                                 .job = search->job,
                                 .ends = {end_of(second), end_of(first)},
                                 .target = second->target,
                                 .low = shared,
                                 .epoch = second->epoch};
    if (first->read_at && second->read_at && first->rank != second->rank) {
        fault.kind = FAULT_LOST_UPDATE;
        fault.ends[1].site = first->read_at;
    }
    bool is_certain = first->rank == second->rank ? !first->completion || !access_may_be_flag(first) ||
                                                        !first->completion->has_left_origin
                                                  : !first->completion && !second->completion;
    if (is_certain)
        faults_add(search->faults, &fault);
    else
        hidden_order_suspect(search->order, first, second, &fault);
}

static bool compare_with_numbered(size_t number, void *context)
{
    struct comparison *comparison = context;
    compare(comparison->search, &comparison->list->accesses[number], comparison->access);
    return ++comparison->count < MAX_COMPARISONS;
}

static void compare_with_list(struct race_search *search, const struct access_list *list,
                              const struct access *access)
{
    const struct access *newest = &list->newest;
    if (newest->site && newest->low < access->high && access->low < newest->high)
        compare(search, newest, access);
    struct comparison comparison = {search, list, access, 0};
    if (!interval_tree_visit(&list->tree, access->low, access->high, compare_with_numbered, &comparison))
        search->was_cut_short = true;
}

/* Takes over the access's references. It replaces its rank's last one of the same extent. */
static void store(struct access_set *set, struct race_search *search, const struct access *access)
{
    struct access_list *list = &set->lists[access->class];
    size_t number =
        interval_tree_put(&list->tree, (struct interval){access->low, access->high, access->rank});
    if (number < arrlenu(list->accesses)) {
        access_release(&list->accesses[number]);
        list->accesses[number] = *access;
        return;
    }
    arrput(list->accesses, *access);
    set->size++;
    search->accesses++;
}

static void clear(struct access_set *set, struct race_search *search)
{
    for (struct access_list *list = set->lists; list < set->lists + ACCESS_CLASSES; list++) {
        FOR_EACH (access, list->accesses)
            access_release(access);
        ARRAY_CLEAR(list->accesses);
        interval_tree_clear(&list->tree);
        if (list->newest.site)
            access_release(&list->newest);
        list->newest.site = NULL;
    }
    search->accesses -= set->size;
    set->size = 0;
    set->size_before_pruning = 0;
    set->model_atomic.site = NULL;
    set->has_mixed_atomics = false;
}

/* Whether no access that is still to come can race with it. */
static bool is_settled(const struct race_search *search, const int *ranks, const struct access *access)
{
    if (!access_is_complete(access))
        return false;
    FOR_EACH (rank, access->epoch == EPOCH_EXCLUSIVE_LOCK ? NULL : ranks) {
        const struct actor *actor = search->actors[*rank];
        if (!actor || actor_knows(actor, access->rank) < access->completion->at.tick)
            return false;
    }
    return true;
}

static void prune_list(struct access_set *set, struct race_search *search, const int *ranks,
                       struct access_list *list)
{
    struct access *old = list->accesses;
    size_t kept = 0;
    FOR_EACH (access, old) {
        if (is_settled(search, ranks, access))
            access_release(access);
        else
            old[kept++] = *access;
    }
    if (kept == arrlenu(old))
        return;
    set->size -= arrlenu(old);
    search->accesses -= arrlenu(old);
    list->accesses = NULL;
    interval_tree_clear(&list->tree);
    for (size_t i = 0; i < kept; i++)
        store(set, search, &old[i]);
    arrfree(old);
}

static void keep_within_bounds(struct access_set *set, struct race_search *search, const int *ranks)
{
    if (set->era == ERA_OF_LOCKS && set->size >= set->size_before_pruning + LEAST_SIZE_TO_PRUNE) {
        for (struct access_list *list = set->lists; list < set->lists + ACCESS_CLASSES; list++)
            prune_list(set, search, ranks, list);
        set->size_before_pruning = 2 * set->size;
    }
    if (set->size > MAX_ACCESSES_PER_TARGET || search->accesses > MAX_ACCESSES) {
        clear(set, search);
        search->was_cut_short = true;
    }
}

/* A loop that goes through the target's memory in order makes one access. */
static bool extends(const struct access *access, const struct access *newest)
{
    const struct type_map *map = access->data.map;
    return newest->site == access->site && newest->high == access->low && newest->data.map == map &&
           map->is_dense && map->extent == map->size && newest->rank == access->rank &&
           newest->completion == access->completion && newest->start.clock == access->start.clock &&
           newest->heard_tick == access->heard_tick && newest->operation == access->operation &&
           newest->is_one_element == access->is_one_element && newest->read_at == access->read_at &&
           newest->heard_apart_tick == access->heard_apart_tick;
}

static void keep(struct access_set *set, struct race_search *search, const struct access *access)
{
    struct access *newest = &set->lists[access->class].newest;
    if (extends(access, newest)) {
        newest->data.count += access->data.count;
        newest->high = access->high;
        return;
    }
    if (newest->site)
        store(set, search, newest);
    *newest = access_retain(access);
}

static void notice_atomic(struct access_set *set, const struct access *access)
{
    struct access *model = &set->model_atomic;
    if (!model->site)
        *model = (struct access){.site = access->site, .data = access->data};
    if (!model->operation)
        model->operation = access->operation;
    set->has_mixed_atomics |=
        (access->operation && access->operation != model->operation) || elements_differ(model, access);
}

void access_set_add(struct access_set *set, struct race_search *search, const int *ranks, uint64_t era,
                    const struct access *access)
{
    if (era != set->era)
        clear(set, search);
    set->era = era;
    keep_within_bounds(set, search, ranks);
    if (access->class == ACCESS_ATOMIC)
        notice_atomic(set, access);
    compare_with_list(search, &set->lists[ACCESS_PUT], access);
    if (access->writes)
        compare_with_list(search, &set->lists[ACCESS_GET], access);
    if (access->class != ACCESS_ATOMIC || set->has_mixed_atomics)
        compare_with_list(search, &set->lists[ACCESS_ATOMIC], access);
    keep(set, search, access);
}

void access_set_free(struct access_set *set, struct race_search *search)
{
    clear(set, search);
    for (struct access_list *list = set->lists; list < set->lists + ACCESS_CLASSES; list++) {
        arrfree(list->accesses);
        interval_tree_free(&list->tree);
    }
}
