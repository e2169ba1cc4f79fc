#include "debug/stacks/stack_words.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/containers.h"
#include "base/library_kind.h"
#include "base/rank_set.h"
#include "base/text.h"

enum {
    MOST_RANGES = 8,
    MOST_HOSTS = 8
};

char *words_for_ranks(const int *ranks)
{
    int *shown = NULL;
    int range_count = 0;
    for (ptrdiff_t i = 0; i < arrlen(ranks); i++) {
        range_count += i == 0 || ranks[i] != ranks[i - 1] + 1;
        if (range_count > MOST_RANGES)
            break;
        arrput(shown, ranks[i]);
    }
    char *words = rank_set_describe(shown);
    if (range_count > MOST_RANGES)
        text_append(&words, ",... (%td in all)", arrlen(ranks));
    arrfree(shown);
    return words;
}

char *words_for_frame(const struct stack_frame *frame)
{
    if (frame->kind == FRAME_REMARK || frame->kind == FRAME_HELD)
        return text_format("(%s)", frame->function);
    if (!frame->module)
        return text_copy(frame->function);
    char *words = frame->function ? text_format("%s() ", frame->function) : NULL;
    if (frame->file && frame->line)
        text_append(&words, "%s%s:%d", words ? "at " : "", path_leaf(frame->file), frame->line);
    else
        text_append(&words, "%s%s", words ? "in " : "", frame->module);
    if (frame->offset)
        text_append(&words, "+0x%" PRIx64, frame->offset);
    return words;
}

/* An installed program says more than the C library under it. */
static int worth_of(const struct stack_frame *frame)
{
    enum {
        NOTHING,
        MODULE,
        RUNTIME_FUNCTION,
        INSTALLED_FUNCTION,
        OWN_CODE
    };
    if (frame->kind != FRAME_LIBRARY)
        return frame->kind == FRAME_PROGRAM ? OWN_CODE : NOTHING;
    if (!frame->function || !frame->module)
        return MODULE;
    return library_kind_of(frame->module) == LIBRARY_PROGRAM ? INSTALLED_FUNCTION : RUNTIME_FUNCTION;
}

size_t telling_node(const struct stack_tree *tree, size_t node)
{
    size_t best = STACK_ROOT;
    for (; node != STACK_ROOT; node = tree->nodes[node].parent) {
        if (worth_of(&tree->nodes[node].frame) > worth_of(&tree->nodes[best].frame))
            best = node;
    }
    return best;
}

/* The function that the code at `caller` has called on the way to `node`, or NULL. */
static const struct stack_frame *callee_of(const struct stack_tree *tree, size_t caller, size_t node)
{
    const struct stack_frame *callee = NULL;
    for (; node != caller; node = tree->nodes[node].parent) {
        const struct stack_frame *frame = &tree->nodes[node].frame;
        if (frame->kind == FRAME_MPI)
            return frame;
        if (frame->kind == FRAME_LIBRARY && frame->function)
            callee = frame;
    }
    return callee;
}

char *words_for_place(const struct stack_tree *tree, size_t node)
{
    size_t caller = telling_node(tree, node);
    const struct stack_frame *own = &tree->nodes[caller].frame;
    const struct stack_frame *callee = callee_of(tree, caller, node);
    char *words =
        callee ? text_format("in %s%s", callee->function, callee->kind == FRAME_MPI ? "" : "()") : NULL;
    if (callee && own->file && own->line) {
        text_append(&words, " at %s:%d", path_leaf(own->file), own->line);
    } else if (caller != STACK_ROOT) {
        char *frame = words_for_frame(own);
        text_append(&words, "%s %s", callee ? ", called from" : "in", frame);
        free(frame);
    }
    return words ? words : text_copy("at an unknown place");
}

/* "waits in MPI_Recv at ring.c:14" */
static char *predicate(const struct stack_tree *tree, const struct rank_group *group)
{
    static const char *const VERBS[ACTIVITIES][2] = {
        [ACTIVITY_HELD] = {"is", "are"},
        [ACTIVITY_ASLEEP] = {"stands still", "stand still"},
        [ACTIVITY_BUSY] = {"is busy on one line,", "are busy on one line,"},
        [ACTIVITY_MOVING] = {"moves, mostly", "move, mostly"},
        [ACTIVITY_WAITING] = {"waits", "wait"},
        [ACTIVITY_UNKNOWN] = {"is", "are"},
    };
    const struct stack_node *node = &tree->nodes[group->node];
    char *words = text_copy(VERBS[group->activity][arrlen(group->ranks) > 1]);
    if (node->frame.kind == FRAME_HELD)
        text_append(&words, " %s", node->frame.function);
    if (node->frame.kind != FRAME_HELD || node->parent != STACK_ROOT) {
        char *place = words_for_place(tree, group->node);
        text_append(&words, " %s", place);
        free(place);
    }
    return words;
}

char *words_for_group(const struct job_stacks *job, const struct rank_group *group)
{
    char *words = words_for_ranks(group->ranks);
    words[0] = (char)toupper(words[0]);
    if (group->is_outlier)
        text_append(&words, arrlen(group->ranks) == 1 ? " is alone: it" : " are apart: they");
    char *doing = predicate(&job->tree, group);
    text_append(&words, " %s", doing);
    free(doing);
    return words;
}

/* Where two stacks end in the same words, the reader must be told where they part. */
static void append_parting(char **words, const struct stack_tree *tree, size_t first, size_t second)
{
    char *first_place = words_for_place(tree, first);
    char *second_place = words_for_place(tree, second);
    bool read_alike = strcmp(first_place, second_place) == 0 && tree->nodes[first].frame.kind != FRAME_HELD;
    free(first_place);
    free(second_place);
    if (!read_alike)
        return;
    while (stack_frames_equal(&tree->nodes[first].frame, &tree->nodes[second].frame) &&
           tree->nodes[first].depth > 1 && tree->nodes[second].depth > 1) {
        first = tree->nodes[first].parent;
        second = tree->nodes[second].parent;
    }
    char *own_way = words_for_frame(&tree->nodes[first].frame);
    char *usual_way = words_for_frame(&tree->nodes[second].frame);
    text_append(words, "; the call came from %s, not from %s", own_way, usual_way);
    free(own_way);
    free(usual_way);
}

char *words_for_verdict(const struct job_stacks *job, const struct grouping *grouping)
{
    if (!grouping->groups)
        return text_copy("No stack could be read.");
    const struct rank_group *first = &grouping->groups[0];
    const struct rank_group *largest = &arrlast(grouping->groups);
    ptrdiff_t count = arrlen(largest->ranks);
    char *doing = predicate(&job->tree, largest);
    char *words = NULL;
    if (first->is_outlier) {
        words = words_for_group(job, first);
        char *who = count == 1 ? words_for_ranks(largest->ranks) : text_format("%td ranks", count);
        text_append(&words, ", while %s %s", who, doing);
        append_parting(&words, &job->tree, first->node, largest->node);
        free(who);
    } else if (first != largest) {
        words = text_format("No rank stands out: there are %td groups", arrlen(grouping->groups));
    } else if (count == 1) {
        words = words_for_group(job, first);
    } else {
        words = text_format("%s %td ranks%s are alike: they %s", job->missing ? "The" : "All", count,
                            job->missing ? " that gave a stack" : "", doing);
    }
    text_append(&words, ".");
    free(doing);
    return words;
}

struct hosts_by_reason {
    char *key;
    char **value;
};

char **words_for_silent_nodes(const struct snapshot *snapshot)
{
    struct hosts_by_reason *reasons = NULL;
    FOR_EACH (node, snapshot->silent_nodes) {
        char **hosts = shget(reasons, node->reason);
        arrput(hosts, node->host);
        shput(reasons, node->reason, hosts);
    }
    char **sentences = NULL;
    for (ptrdiff_t i = 0; i < shlen(reasons); i++) {
        char **hosts = reasons[i].value;
        char *sentence = text_copy("nothing came from ");
        for (ptrdiff_t k = 0; k < arrlen(hosts) && k < MOST_HOSTS; k++)
            text_append(&sentence, "%s%s", k ? ", " : "", hosts[k]);
        if (arrlen(hosts) > MOST_HOSTS)
            text_append(&sentence, " and %td more", arrlen(hosts) - MOST_HOSTS);
        text_append(&sentence, ": %s", reasons[i].key);
        arrput(sentences, sentence);
        arrfree(hosts);
    }
    shfree(reasons);
    return sentences;
}

char **words_for_missing(const struct job_stacks *job)
{
    char **sentences = NULL;
    FOR_EACH (missing, job->missing) {
        char *ranks = words_for_ranks(missing->ranks);
        arrput(sentences, text_format("no stack from %s: %s", ranks, missing->reason));
        free(ranks);
    }
    return sentences;
}
