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
    int place;
    bool changes_line;
    bool changes_place;
    size_t group; /* in a leader, the group's index plus one */
};

struct first_rank_by_place {
    char *key;
    int value;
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

static void follow_ranks(struct track *tracks, const struct stack_tree *tree)
{
    struct first_rank_by_place *places = NULL;
    sh_new_strdup(places);
    for (size_t i = 0; i < arrlenu(tree->nodes); i++) {
        if (!tree->nodes[i].seen)
            continue;
        size_t node = stack_tree_without_details(tree, i);
        char *key = place_key(&tree->nodes[node]);
        if (shgeti(places, key) < 0)
            shput(places, key, tree->nodes[i].seen[0]);
        int place = (int)shgeti(places, key);
        free(key);
        FOR_EACH (rank, tree->nodes[i].seen) {
            struct track *track = &tracks[*rank];
            if (!track->is_sampled)
                *track = (struct track){.is_sampled = true, .leader = *rank, .node = node, .place = place};
            track->changes_line |= track->node != node;
            track->changes_place |= track->place != place;
            tracks[leader_of(tracks, *rank)].leader = leader_of(tracks, places[place].value);
        }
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

struct tally {
    size_t node;
    ptrdiff_t usual_count;
    ptrdiff_t seen_count;
    int some_rank;
    const struct stack_frame *frame;
};

/* The ties are broken so that the order in which nodes answered does not show. */
static int compare_tallies(const void *first_tally, const void *second_tally)
{
    const struct tally *first = first_tally;
    const struct tally *second = second_tally;
    if (first->usual_count != second->usual_count)
        return first->usual_count > second->usual_count ? -1 : 1;
    if (first->seen_count != second->seen_count)
        return first->seen_count > second->seen_count ? -1 : 1;
    if (first->some_rank != second->some_rank)
        return first->some_rank - second->some_rank;
    return first->frame->line - second->frame->line;
}

static void locate_groups(struct rank_group *groups, const struct stack_tree *tree, struct track *tracks)
{
    size_t count = arrlenu(tree->nodes);
    struct tally *tallies = allocate(count, sizeof *tallies);
    for (size_t i = 0; i < count; i++) {
        const struct stack_node *node = &tree->nodes[i];
        struct tally *tally = &tallies[stack_tree_without_details(tree, i)];
        tallies[i].node = i;
        tallies[i].frame = &node->frame;
        if (node->seen && (tally->seen_count == 0 || node->seen[0] < tally->some_rank))
            tally->some_rank = node->seen[0];
        tally->usual_count += arrlen(node->usual);
        tally->seen_count += arrlen(node->seen);
    }
    qsort(tallies, count, sizeof *tallies, compare_tallies);
    for (size_t i = 0; i < count; i++) {
        if (tallies[i].seen_count == 0)
            continue;
        struct rank_group *group = &groups[tracks[leader_of(tracks, tallies[i].some_rank)].group - 1];
        if (group->node == STACK_ROOT)
            group->node = tallies[i].node;
        else
            arrput(group->other_nodes, tallies[i].node);
    }
    free(tallies);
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

struct grouping grouping_make(const struct job_stacks *job, int samples)
{
    struct grouping grouping = {0};
    struct track *tracks = allocate((size_t)job->size, sizeof *tracks);
    follow_ranks(tracks, &job->tree);
    for (int rank = 0; rank < job->size; rank++) {
        if (!tracks[rank].is_sampled)
            continue;
        struct track *leader = &tracks[leader_of(tracks, rank)];
        if (!leader->group) {
            arrput(grouping.groups, (struct rank_group){0});
            leader->group = arrlenu(grouping.groups);
        }
        arrput(grouping.groups[leader->group - 1].ranks, rank);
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
