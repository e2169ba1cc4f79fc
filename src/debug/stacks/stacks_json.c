#include "debug/stacks/stacks_json.h"

#include "base/clock.h"
#include "base/containers.h"
#include "base/json_file.h"
#include "debug/stacks/stack_views.h"
#include "debug/stacks/stack_words.h"

enum {
    STACKS_FORMAT = 1,
    /* Enough for any interval, and few enough to hide the binary fraction. */
    DIGITS = 12
};

static json_t *number_or_null(json_int_t number)
{
    return number ? json_integer(number) : json_null();
}

json_t *json_from_frame(const struct stack_frame *frame)
{
    return json_pack("{ss ss? ss? so ss? ss? so}", "kind", FRAME_KIND_NAMES[frame->kind], "function",
                     frame->function, "file", frame->file, "line", number_or_null(frame->line), "text",
                     frame->text, "module", frame->module, "offset",
                     number_or_null((json_int_t)frame->offset));
}

json_t *json_from_missing(const struct missing_ranks *missing)
{
    json_t *list = json_array();
    FOR_EACH (entry, missing)
        json_array_append_new(
            list, json_pack("{so ss}", "ranks", json_from_ranks(entry->ranks), "reason", entry->reason));
    return list;
}

/* The root's children. */
static json_t *tree_to_json(const struct stack_tree *tree)
{
    json_t *children_at[MAX_TREE_DEPTH + 1] = {json_array()};
    size_t *order = stack_tree_walk(tree);
    FOR_EACH (index, order) {
        const struct stack_node *node = &tree->nodes[*index];
        if (*index == STACK_ROOT)
            continue;
        json_t *object = json_from_frame(&node->frame);
        children_at[node->depth] = json_array();
        json_object_set_new(object, "ranks", json_from_ranks(node->ranks));
        json_object_set_new(object, "children", children_at[node->depth]);
        json_array_append_new(children_at[node->depth - 1], object);
    }
    arrfree(order);
    return children_at[0];
}

static json_t *group_to_json(const struct job_stacks *job, const struct rank_group *group)
{
    const struct stack_tree *tree = &job->tree;
    json_t *stack = json_array();
    const char *call = NULL;
    size_t place = telling_node(tree, group->node);
    for (size_t node = group->node; node != STACK_ROOT; node = tree->nodes[node].parent) {
        const struct stack_frame *frame = &tree->nodes[node].frame;
        json_array_append_new(stack, json_from_frame(frame));
        if (frame->kind == FRAME_MPI && !call)
            call = frame->function;
    }
    char *message = words_for_group(job, group);
    json_t *object = json_pack(
        "{so sb ss ss ss? so? so}", "ranks", json_from_ranks(group->ranks), "outlier", group->is_outlier,
        "activity", ACTIVITY_NAMES[group->activity], "message", message, "call", call, "place",
        place == STACK_ROOT ? NULL : json_from_frame(&tree->nodes[place].frame), "stack", stack);
    free(message);
    return object;
}

static json_t *processes_to_json(const struct job_stacks *job)
{
    json_t *list = json_array();
    for (int rank = 0; rank < job->size; rank++) {
        const struct rank_home *home = job_home_of(job, rank);
        if (home)
            json_array_append_new(
                list, json_pack("{si ss si}", "rank", rank, "host", home->host, "pid", home->pid));
    }
    return list;
}

static json_t *job_to_json(const struct job_stacks *job, int samples)
{
    struct grouping grouping = grouping_make(job, samples);
    json_t *groups = json_array();
    FOR_EACH (group, grouping.groups)
        json_array_append_new(groups, group_to_json(job, group));
    char *verdict = words_for_verdict(job, &grouping);
    json_t *object =
        json_pack("{so si ss so so so so so so so}", "programs", json_from_texts(job->programs), "ranks",
                  job->size, "verdict", verdict, "outliers", json_from_ranks(grouping.outliers), "groups",
                  groups, "moving", json_from_ranks(grouping.moving), "missing",
                  json_from_missing(job->missing), "tree", tree_to_json(&job->tree), "other_threads",
                  tree_to_json(&job->other_threads), "processes", processes_to_json(job));
    free(verdict);
    grouping_free(&grouping);
    return object;
}

void stacks_as_json(FILE *out, const struct snapshot *snapshot, struct stack_view_style style)
{
    json_t *jobs = json_array();
    FOR_EACH (job, snapshot->jobs)
        json_array_append_new(jobs, job_to_json(job, snapshot->samples));
    json_t *silent = json_array();
    FOR_EACH (node, snapshot->silent_nodes)
        json_array_append_new(silent, json_pack("{ss ss}", "host", node->host, "reason", node->reason));
    json_t *document =
        json_pack("{si ss si sf so so}", "format", STACKS_FORMAT, "target", style.title, "samples",
                  snapshot->samples, "interval", (double)snapshot->interval_ms / MILLISECONDS_PER_SECOND,
                  "jobs", jobs, "missing_nodes", silent);
    json_dumpf(document, out, JSON_INDENT(1) | JSON_REAL_PRECISION(DIGITS));
    fputc('\n', out);
    json_decref(document);
}
