#include "debug/stacks/groups.h"

#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"

const char *const ACTIVITY_NAMES[ACTIVITIES] = {
    [ACTIVITY_HELD] = "held",     [ACTIVITY_ASLEEP] = "asleep",   [ACTIVITY_BUSY] = "busy",
    [ACTIVITY_MOVING] = "moving", [ACTIVITY_WAITING] = "waiting", [ACTIVITY_UNKNOWN] = "unknown",
};

enum {
    /* How many times an outlier the largest group must be; and where both move, so that they may have missed
     * each other by chance. */
    MINORITY = 2,
    MINORITY_IF_BOTH_MOVE = 16
};

/* What the samples of one rank show. */
struct track {
    bool is_sampled;
    int leader;  /* a rank of the same group; the forest of a union-find */
    size_t node; /* of some sample */
    ptrdiff_t place;
    bool changes_line;
    bool changes_place;
    bool meets_majority;
    size_t group; /* in a leader, the group's index */
};

struct place {
    int *ranks; /* those of each sample there, so with repeats */
    ptrdiff_t steady_count;
};

struct place_by_key {
    char *key;
    struct place value;
};

static int leader_of(struct track *tracks, int rank)
{
    while (tracks[rank].leader != rank) {
        tracks[rank].leader = tracks[tracks[rank].leader].leader;
        rank = tracks[rank].leader;
    }
    return rank;
}

static char *place_key(const struct stack_node *node)
{
    const struct stack_frame *frame = &node->frame;
    return text_format("%zu\n%s\n%s", node->parent, frame->function ? frame->function : "",
                       frame->module ? frame->module : "");
}

static struct place_by_key *follow_ranks(struct track *tracks, const struct stack_tree *tree)
{
    struct place_by_key *places = NULL;
    sh_new_strdup(places);
    for (size_t i = 0; i < arrlenu(tree->nodes); i++) {
        if (!tree->nodes[i].seen)
            continue;
        size_t node = stack_tree_without_details(tree, i);
        char *key = place_key(&tree->nodes[node]);
        if (shgeti(places, key) < 0)
            shput(places, key, (struct place){0});
        ptrdiff_t place = shgeti(places, key);
        free(key);
        ranks_gather(&places[place].value.ranks, tree->nodes[i].seen);
        FOR_EACH (rank, tree->nodes[i].seen) {
            struct track *track = &tracks[*rank];
            if (!track->is_sampled)
                *track = (struct track){.is_sampled = true, .leader = *rank, .node = node, .place = place};
            track->changes_line |= track->node != node;
            track->changes_place |= track->place != place;
        }
    }
    return places;
}

/* A latecomer to the place where most ranks stay must not draw in those that it has left behind. */
static void mark_majority(struct track *tracks, struct place_by_key *places, const int *sampled)
{
    FOR_EACH (rank, sampled) {
        if (tracks[*rank].is_sampled && !tracks[*rank].changes_place)
            places[tracks[*rank].place].value.steady_count++;
    }
    for (ptrdiff_t i = 0; i < shlen(places); i++) {
        if (2 * places[i].value.steady_count < arrlen(sampled) || places[i].value.steady_count < 2)
            continue;
        FOR_EACH (rank, places[i].value.ranks)
            tracks[*rank].meets_majority = true;
    }
}

static void join_ranks(struct track *tracks, const struct stack_tree *tree)
{
    struct place_by_key *places = follow_ranks(tracks, tree);
    mark_majority(tracks, places, tree->nodes[STACK_ROOT].ranks);
    for (ptrdiff_t i = 0; i < shlen(places); i++) {
        int companions[2] = {-1, -1};
        FOR_EACH (rank, places[i].value.ranks) {
            int *companion = &companions[tracks[*rank].meets_majority];
            if (*companion >= 0)
                tracks[leader_of(tracks, *rank)].leader = leader_of(tracks, *companion);
            *companion = *rank;
        }
        arrfree(places[i].value.ranks);
    }
    shfree(places);
}

static enum activity activity_of(const struct job_stacks *job, const struct track *track, int rank,
                                 int samples)
{
    enum frame_kind kind = job->tree.nodes[track->node].frame.kind;
    if (track->changes_line)
        return ACTIVITY_MOVING;
    if (kind == FRAME_HELD)
        return ACTIVITY_HELD;
    if (samples == 1)
        return ACTIVITY_UNKNOWN;
    if (kind == FRAME_MPI)
        return ACTIVITY_WAITING;
    return rank_set_has(job->busy, rank) ? ACTIVITY_BUSY : ACTIVITY_ASLEEP;
}

static void describe_group(struct rank_group *group, const struct job_stacks *job, const struct track *tracks,
                           int samples)
{
    ptrdiff_t counts[ACTIVITIES] = {0};
    ptrdiff_t steady_count = 0;
    FOR_EACH (rank, group->ranks) {
        counts[activity_of(job, &tracks[*rank], *rank, samples)]++;
        steady_count += !tracks[*rank].changes_place;
    }
    group->activity = ACTIVITY_MOVING;
    for (enum activity activity = 0; activity < ACTIVITIES; activity++) {
        if (2 * counts[activity] > arrlen(group->ranks))
            group->activity = activity;
    }
    if (counts[ACTIVITY_UNKNOWN] > 0)
        group->activity = ACTIVITY_UNKNOWN;
    group->is_steady = 2 * steady_count > arrlen(group->ranks);
}

struct group_node {
    size_t group;
    size_t node;
};

/* How many of a group's ranks were at a node. */
struct tally {
    struct group_node key;
    ptrdiff_t usual_count;
    ptrdiff_t seen_count;
    int lowest_rank;
};

/* The ties are broken so that the order in which nodes answered does not show. */
static int compare_tallies(const void *first_tally, const void *second_tally, void *tree)
{
    const struct tally *first = first_tally;
    const struct tally *second = second_tally;
    if (first->usual_count != second->usual_count)
        return first->usual_count > second->usual_count ? -1 : 1;
    if (first->seen_count != second->seen_count)
        return first->seen_count > second->seen_count ? -1 : 1;
    if (first->lowest_rank != second->lowest_rank)
        return first->lowest_rank - second->lowest_rank;
    return stack_tree_compare(tree, first->key.node, second->key.node);
}

static struct tally *tally_nodes(const struct stack_tree *tree, struct track *tracks)
{
    struct tally *by_key = NULL;
    for (size_t i = 0; i < arrlenu(tree->nodes); i++) {
        FOR_EACH (rank, tree->nodes[i].seen) {
            struct group_node key = {tracks[leader_of(tracks, *rank)].group,
                                     stack_tree_without_details(tree, i)};
            if (hmgeti(by_key, key) < 0)
                hmputs(by_key, ((struct tally){.key = key, .lowest_rank = *rank}));
            struct tally *tally = hmgetp(by_key, key);
            tally->usual_count += rank_set_has(tree->nodes[i].usual, *rank);
            tally->seen_count++;
            if (*rank < tally->lowest_rank)
                tally->lowest_rank = *rank;
        }
    }
    struct tally *tallies = NULL;
    for (ptrdiff_t i = 0; i < hmlen(by_key); i++)
        arrput(tallies, by_key[i]);
    hmfree(by_key);
    return tallies;
}

static void locate_groups(struct rank_group *groups, const struct stack_tree *tree, struct track *tracks)
{
    struct tally *tallies = tally_nodes(tree, tracks);
    if (tallies)
        qsort_r(tallies, arrlenu(tallies), sizeof *tallies, compare_tallies, (void *)tree);
    FOR_EACH (tally, tallies) {
        struct rank_group *group = &groups[tally->key.group];
        if (group->node == STACK_ROOT)
            group->node = tally->key.node;
        else
            arrput(group->other_nodes, tally->key.node);
    }
    arrfree(tallies);
}

static bool waits(const struct rank_group *group, const struct stack_tree *tree)
{
    return group->is_steady && tree->nodes[group->node].frame.kind == FRAME_MPI;
}

static bool stands_out(const struct rank_group *group, const struct rank_group *largest,
                       const struct stack_tree *tree)
{
    ptrdiff_t count = arrlen(group->ranks);
    if (waits(largest, tree) && !waits(group, tree))
        return true;
    bool both_move = !group->is_steady && !largest->is_steady;
    return count * (both_move ? MINORITY_IF_BOTH_MOVE : MINORITY) <= arrlen(largest->ranks);
}

/* Smaller groups first. Among equals, those outside MPI, for which the others may be waiting. */
static int compare_sizes(const void *first_group, const void *second_group, void *tree)
{
    const struct rank_group *first = first_group;
    const struct rank_group *second = second_group;
    if (arrlen(first->ranks) != arrlen(second->ranks))
        return arrlen(first->ranks) < arrlen(second->ranks) ? -1 : 1;
    int order = waits(first, tree) - waits(second, tree);
    return order != 0 ? order : first->ranks[0] - second->ranks[0];
}

static int compare_suspicion(const void *first_group, const void *second_group, void *tree)
{
    const struct rank_group *first = first_group;
    const struct rank_group *second = second_group;
    int order = second->is_outlier - first->is_outlier;
    if (order == 0)
        order = (second->activity == ACTIVITY_HELD) - (first->activity == ACTIVITY_HELD);
    if (order == 0)
        order = waits(first, tree) - waits(second, tree);
    return order != 0 ? order : compare_sizes(first, second, tree);
}

static void pick_outliers(struct rank_group *groups, const struct stack_tree *tree)
{
    size_t others = arrlenu(groups) - 1;
    qsort_r(groups, arrlenu(groups), sizeof *groups, compare_sizes, (void *)tree);
    for (size_t i = 0; i < others; i++)
        groups[i].is_outlier = stands_out(&groups[i], &groups[others], tree);
    qsort_r(groups, others, sizeof *groups, compare_suspicion, (void *)tree);
}

static struct rank_group *gather_groups(struct track *tracks, int size)
{
    struct rank_group *groups = NULL;
    for (int rank = 0; rank < size; rank++) {
        if (tracks[rank].is_sampled && leader_of(tracks, rank) == rank) {
            tracks[rank].group = arrlenu(groups);
            arrput(groups, (struct rank_group){0});
        }
    }
    for (int rank = 0; groups && rank < size; rank++) {
        if (!tracks[rank].is_sampled)
            continue;
        struct rank_group *group = &groups[tracks[leader_of(tracks, rank)].group];
        arrput(group->ranks, rank);
    }
    return groups;
}

struct grouping grouping_make(const struct job_stacks *job, int samples)
{
    struct grouping grouping = {0};
    struct track *tracks = allocate((size_t)job->size, sizeof *tracks);
    join_ranks(tracks, &job->tree);
    grouping.groups = gather_groups(tracks, job->size);
    for (int rank = 0; rank < job->size; rank++) {
        if (tracks[rank].changes_line)
            arrput(grouping.moving, rank);
    }
    FOR_EACH (group, grouping.groups)
        describe_group(group, job, tracks, samples);
    if (grouping.groups) {
        locate_groups(grouping.groups, &job->tree, tracks);
        pick_outliers(grouping.groups, &job->tree);
    }
    FOR_EACH (group, grouping.groups) {
        if (group->is_outlier)
            ranks_gather(&grouping.outliers, group->ranks);
    }
    ranks_settle(&grouping.outliers);
    free(tracks);
    return grouping;
}

void grouping_free(struct grouping *grouping)
{
    FOR_EACH (group, grouping->groups) {
        arrfree(group->ranks);
        arrfree(group->other_nodes);
    }
    arrfree(grouping->groups);
    arrfree(grouping->outliers);
    arrfree(grouping->moving);
}
