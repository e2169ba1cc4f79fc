#include "model/tasks/hang.h"

#include "base/containers.h"

/* Overlapping ranges could link every key to every range. Past this work, a range stands for its whole name.
 */
enum {
    MOST_KEYS_TRIED = 10 * 1000 * 1000,
    NO_NODE = -1
};

/* A key that a node would or might write. */
struct supply {
    int key;
    int node;
};

struct building {
    struct hang *hang;
    struct supply *supplies; /* vectors */
    struct supply *members;  /* here `key` is the node of a set, and `node` a fragment that may write it */
    uint64_t keys_tried;
};

int hang_node_count(const struct hang *hang)
{
    return (int)(arrlen(hang->evidence->fragments) + arrlen(hang->keys) + arrlen(hang->sets));
}

int hang_node_of_key(const struct hang *hang, const struct missing_key *key)
{
    return (int)(arrlen(hang->evidence->fragments) + (key - hang->keys));
}

const struct fragment *hang_fragment_at(const struct hang *hang, int node)
{
    return node < arrlen(hang->evidence->fragments) ? &hang->evidence->fragments[node] : NULL;
}

const struct missing_key *hang_key_at(const struct hang *hang, int node)
{
    ptrdiff_t index = node - arrlen(hang->evidence->fragments);
    return index >= 0 && index < arrlen(hang->keys) ? &hang->keys[index] : NULL;
}

enum certainty hang_certainty_at(const struct hang *hang, int node)
{
    ptrdiff_t index = node - arrlen(hang->evidence->fragments) - arrlen(hang->keys);
    return index >= 0 ? hang->sets[index] : CERTAIN;
}

static int compare_reads(const void *first, const void *second)
{
    return key_compare(&(*(const struct fragment_key *const *)first)->key,
                       &(*(const struct fragment_key *const *)second)->key);
}

static void gather_missing_keys(struct hang *hang)
{
    FOR_EACH (input, hang->evidence->missing_inputs)
        arrput(hang->reads, input);
    if (hang->reads)
        qsort(hang->reads, arrlenu(hang->reads), sizeof(const struct fragment_key *), compare_reads);
    FOR_EACH (read, hang->reads) {
        if (!hang->keys || key_compare(&arrlast(hang->keys).key, &(*read)->key) != 0)
            arrput(hang->keys, ((struct missing_key){.key = (*read)->key, .reads = read}));
        arrlast(hang->keys).read_count++;
    }
}

/* The index of the first missing key that is not below this one. */
static ptrdiff_t lower_bound(const struct hang *hang, const struct data_key *key)
{
    ptrdiff_t low = 0;
    ptrdiff_t high = arrlen(hang->keys);
    while (low < high) {
        ptrdiff_t middle = low + (high - low) / 2;
        if (key_compare(&hang->keys[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void find_in_run(struct hang *hang, const struct key_run *run)
{
    uint32_t count = run->first.count;
    int32_t indices[NOTE_MAX_VALUES];
    struct data_key last = run->first;
    last.indices = memcpy(indices, run->first.indices, count * sizeof *indices);
    if (count > 0)
        indices[count - 1] = (int32_t)key_run_end(run);
    for (ptrdiff_t i = lower_bound(hang, &run->first);
         i < arrlen(hang->keys) && key_compare(&hang->keys[i].key, &last) <= 0; i++) {
        struct missing_key *missing = &hang->keys[i];
        if (missing->absence == ABSENT_FREED ||
            (count > 0 && !key_run_has_index(run, missing->key.indices[count - 1])))
            continue;
        missing->run = run;
        /* A key that was deleted in advance still goes to those who asked before that. */
        if (run->writer != NO_STATEMENT)
            missing->absence = run->is_freed ? ABSENT_FREED : ABSENT_UNDELIVERED;
    }
}

static void find_promises(struct building *building)
{
    struct hang *hang = building->hang;
    FOR_EACH (output, hang->evidence->promised_outputs) {
        ptrdiff_t index = lower_bound(hang, &output->key);
        struct missing_key *missing = index < arrlen(hang->keys) ? &hang->keys[index] : NULL;
        if (!missing || key_compare(&missing->key, &output->key) != 0 ||
            (missing->absence != ABSENT_UNWRITTEN && missing->absence != ABSENT_PROMISED))
            continue;
        missing->absence = ABSENT_PROMISED;
        arrput(building->supplies, ((struct supply){hang_node_of_key(hang, missing), output->fragment}));
    }
}

static int add_set(struct hang *hang, enum certainty certainty)
{
    arrput(hang->sets, certainty);
    return hang_node_count(hang) - 1;
}

/* If a promised key had another writer too, that would be an error of its own. */
static void foresee_key(struct building *building, struct missing_key *missing, int set)
{
    if (missing->absence != ABSENT_UNWRITTEN && missing->absence != ABSENT_FORESEEN)
        return;
    missing->absence = ABSENT_FORESEEN;
    arrput(building->supplies, ((struct supply){hang_node_of_key(building->hang, missing), set}));
}

/* Those with `count` indices. Returns the index of the first key that has more, or another name. */
static ptrdiff_t foresee_keys(struct building *building, const struct key_pattern *pattern, uint32_t count,
                              int set)
{
    struct hang *hang = building->hang;
    int32_t lowest[NOTE_MAX_VALUES];
    int32_t highest[NOTE_MAX_VALUES];
    for (uint32_t i = 0; i <= count; i++) {
        lowest[i] = i < pattern->lowest.count ? pattern->lowest.indices[i] : INT32_MIN;
        highest[i] = i < pattern->lowest.count ? pattern->highest[i] : INT32_MAX;
    }
    struct data_key first = {pattern->lowest.instance, pattern->lowest.declaration, count, lowest};
    struct data_key last = {first.instance, first.declaration, count, highest};
    for (ptrdiff_t i = lower_bound(hang, &first);
         i < arrlen(hang->keys) && key_compare(&hang->keys[i].key, &last) <= 0; i++) {
        building->keys_tried++;
        if (key_pattern_covers(pattern, &hang->keys[i].key))
            foresee_key(building, &hang->keys[i], set);
    }
    if (!pattern->is_open)
        return arrlen(hang->keys);
    for (uint32_t i = 0; i <= count; i++)
        lowest[i] = INT32_MIN;
    first.count++;
    return lower_bound(hang, &first);
}

static enum certainty certainty_of(const struct key_pattern *pattern)
{
    if (key_pattern_is_one_key(pattern))
        return CERTAIN;
    for (uint32_t i = 0; i < pattern->lowest.count; i++) {
        if (pattern->lowest.indices[i] == INT32_MIN && pattern->highest[i] == INT32_MAX)
            return VAGUE;
    }
    return pattern->is_open ? VAGUE : WITHIN_RANGE;
}

static int add_pattern(struct building *building, const struct key_pattern *pattern)
{
    const struct missing_key *keys = building->hang->keys;
    int set = add_set(building->hang, certainty_of(pattern));
    ptrdiff_t next = foresee_keys(building, pattern, pattern->lowest.count, set);
    while (keys && next < arrlen(keys) && keys_share_name(&keys[next].key, &pattern->lowest))
        next = foresee_keys(building, pattern, keys[next].key.count, set);
    return set;
}

static int compare_writes(const void *first, const void *second)
{
    return key_pattern_compare(&(*(const struct foreseen_write *const *)first)->pattern,
                               &(*(const struct foreseen_write *const *)second)->pattern);
}

/* Fragments that may write the same keys share a set. */
static void find_foreseen_writes(struct building *building)
{
    const struct foreseen_write **writes = NULL;
    FOR_EACH (write, building->hang->evidence->foreseen_writes)
        arrput(writes, write);
    if (writes)
        qsort(writes, arrlenu(writes), sizeof(const struct foreseen_write *), compare_writes);
    struct key_pattern latest = {0};
    int set = NO_NODE;
    FOR_EACH (write, writes) {
        struct key_pattern pattern = (*write)->pattern;
        if (building->keys_tried > MOST_KEYS_TRIED) {
            pattern.lowest.count = 0;
            pattern.is_open = true;
        }
        if (set == NO_NODE || key_pattern_compare(&latest, &pattern) != 0)
            set = add_pattern(building, &pattern);
        latest = pattern;
        arrput(building->members, ((struct supply){set, (*write)->fragment}));
    }
    arrfree(writes);
}

/* A fragment that unfolds the graph, and cannot tell into what, may write anything. */
static void find_unforeseen_writes(struct building *building, const struct task_job *job)
{
    struct hang *hang = building->hang;
    int set = NO_NODE;
    FOR_EACH (fragment, hang->evidence->fragments) {
        const struct statement *statement = task_job_statement(job, fragment_statement(fragment));
        if (fragment->state != FRAGMENT_WAITING || statement->role == TASK_ROLE_COMPUTE ||
            statement->foresees)
            continue;
        set = set == NO_NODE ? add_set(hang, VAGUE) : set;
        arrput(building->members, ((struct supply){set, (int)(fragment - hang->evidence->fragments)}));
    }
    FOR_EACH (missing, set == NO_NODE ? NULL : hang->keys)
        foresee_key(building, missing, set);
}

static void link_graph(const struct building *building)
{
    struct hang *hang = building->hang;
    FOR_EACH (fragment, hang->evidence->fragments)
        wait_graph_add(hang->graph, GATE_ALL, true);
    FOR_EACH (missing, hang->keys)
        wait_graph_add(hang->graph, missing->absence >= ABSENT_PROMISED ? GATE_ANY : GATE_ALL, false);
    FOR_EACH (set, hang->sets)
        wait_graph_add(hang->graph, GATE_ANY, false);
    FOR_EACH (missing, hang->keys) {
        for (size_t i = 0; i < missing->read_count; i++)
            wait_graph_link(hang->graph, missing->reads[i]->fragment, hang_node_of_key(hang, missing),
                            LINK_BLAMES);
    }
    FOR_EACH (supply, building->supplies)
        wait_graph_link(hang->graph, supply->key, supply->node, LINK_BLAMES);
    FOR_EACH (member, building->members)
        wait_graph_link(hang->graph, member->key, member->node, LINK_BLAMES);
    wait_graph_solve(hang->graph);
}

struct hang *hang_create(const struct task_job *job, const struct evidence *evidence)
{
    struct hang *hang = NEW(struct hang);
    *hang = (struct hang){.evidence = evidence, .graph = wait_graph_create()};
    struct building building = {.hang = hang};
    gather_missing_keys(hang);
    FOR_EACH (run, evidence->runs)
        find_in_run(hang, run);
    find_promises(&building);
    find_foreseen_writes(&building);
    find_unforeseen_writes(&building, job);
    link_graph(&building);
    arrfree(building.supplies);
    arrfree(building.members);
    return hang;
}

void hang_destroy(struct hang *hang)
{
    wait_graph_destroy(hang->graph);
    arrfree(hang->keys);
    arrfree(hang->reads);
    arrfree(hang->sets);
    free(hang);
}

bool *hang_mark_waiters(const struct hang *hang, const int *nodes)
{
    bool *waits = allocate((size_t)hang_node_count(hang) + 1, sizeof *waits);
    int *due = NULL;
    FOR_EACH (node, nodes) {
        waits[*node] = true;
        arrput(due, *node);
    }
    while (arrlen(due) > 0) {
        struct wait_walk walk = wait_graph_waiters(hang->graph, arrpop(due));
        for (int waiter = 0; wait_walk_next(&walk, &waiter); waits[waiter] = true) {
            if (!waits[waiter])
                arrput(due, waiter);
        }
    }
    arrfree(due);
    return waits;
}
