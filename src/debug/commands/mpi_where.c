/* where, for an MPI program: the ranks' call stacks, merged into one tree. */
#include <stdio.h>

#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/language/rank_ranges.h"
#include "debug/mpi/stack_question.h"
#include "debug/mpi/standing.h"
#include "debug/session/wording.h"
#include "debug/stacks/stack_views.h"

static enum frame_kind kind_of(const json_t *frame)
{
    enum frame_kind kind = FRAME_PROGRAM;
    while (kind < FRAME_HELD && !text_equal(FRAME_KIND_NAMES[kind], member_text(frame, "kind")))
        kind++;
    return kind;
}

static size_t add_frame(struct stack_tree *tree, size_t parent, const json_t *told, const char *stop)
{
    enum frame_kind kind = kind_of(told);
    const char *function = member_text(told, "function");
    const char *file = member_text(told, "file");
    struct stack_frame frame = {.kind = kind, .line = (int)member_number(told, "line")};
    if (kind == FRAME_MPI && *stop) {
        frame.function = text_format("%s %s", stop_words(stop), function);
    } else if (kind != FRAME_PROGRAM) {
        frame.function = text_printable(function);
    } else if (*function && !frame.line) {
        frame.function = text_format("%s()", function);
    } else {
        frame.function = *function ? text_printable(function) : NULL;
        frame.file = *file ? text_printable(file) : NULL;
        frame.module = text_printable(member_text(told, "module"));
    }
    size_t node =
        tree->nodes[parent].depth < MAX_TREE_DEPTH ? stack_tree_child(tree, parent, &frame) : parent;
    stack_frame_free(&frame);
    return node;
}

static void add_stack(struct stack_tree *tree, const json_t *ranks, const json_t *item, int size)
{
    size_t node = STACK_ROOT;
    size_t place = 0;
    json_t *member = NULL;
    json_array_foreach (json_object_get(item, "frames"), place, member)
        node = add_frame(tree, node, member, member_text(item, "stop"));
    json_array_foreach (ranks, place, member) {
        json_int_t last = json_integer_value(json_array_get(member, 1));
        for (json_int_t rank = json_integer_value(json_array_get(member, 0)); rank <= last && rank < size;
             rank++)
            arrput(tree->nodes[node].usual, (int)rank);
    }
}

static json_t *stack_for_tools(json_t *ranks, const json_t *item)
{
    json_t *frames = json_array();
    json_t *stack = json_pack("{s:O, s:o}", "ranks", ranks, "frames", frames);
    size_t place = 0;
    json_t *frame = NULL;
    json_array_foreach (json_object_get(item, "frames"), place, frame) {
        if (kind_of(frame) == FRAME_MPI)
            json_object_set(stack, "call", json_object_get(frame, "function"));
        if (kind_of(frame) != FRAME_PROGRAM)
            continue;
        json_t *shown = json_copy(frame);
        json_object_del(shown, "kind");
        if (!member_number(frame, "line"))
            json_object_del(shown, "line");
        json_array_insert_new(frames, 0, shown);
    }
    const char *stop = member_text(item, "stop");
    json_object_set_new(stack, "state", json_string(*stop ? stop : "running"));
    return stack;
}

static void append_tree(char **text, struct stack_tree *tree)
{
    char *printed = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&printed, &size);
    if (!out)
        return;
    stack_tree_settle(tree);
    stack_tree_print(out, tree);
    fclose(out);
    text_append(text, "%s", printed);
    free(printed);
}

static void append_gap(char **text, const json_t *ranks, const char *reason)
{
    if (json_array_size(ranks) == 0)
        return;
    char *words = ranks_words(ranks);
    text_append(text, "no stack from %s: %s\n", words, reason);
    free(words);
}

static void append_unanswered(struct invocation *invocation, const json_t *answer, int size)
{
    json_t *wanted = invocation->ranks ? json_deep_copy(invocation->ranks) : ranks_range(0, size - 1);
    json_t *unanswered = ranks_without(wanted, json_object_get(answer, "answered"));
    append_gap(&invocation->text, unanswered, "ended, not yet started, or on a node that does not answer");
    json_decref(unanswered);
    json_decref(wanted);
}

static int where(struct invocation *invocation, struct error *err)
{
    if (*invocation->words)
        return fail(err, "`where` takes nothing but `on RANKS`, as in `where on 0-3`");
    struct debug_job *job = session_job(invocation->session);
    json_t *answer =
        ask_for_stacks(job, session_facilities(invocation->session)->fleet->replay->run, invocation->ranks);
    int size = job_size(job);
    struct stack_tree tree = stack_tree_create();
    json_t *stacks = json_array();
    char *gaps = NULL;
    size_t place = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(answer, "items"), place, entry) {
        json_t *ranks = json_object_get(entry, "ranks");
        const json_t *item = json_object_get(entry, "item");
        if (json_object_get(item, "missing")) {
            append_gap(&gaps, ranks, member_text(item, "missing"));
            continue;
        }
        add_stack(&tree, ranks, item, size > 0 ? size : MAX_RANKS);
        json_array_append_new(stacks, stack_for_tools(ranks, item));
    }
    append_tree(&invocation->text, &tree);
    text_append(&invocation->text, "%s", gaps ? gaps : "");
    if (size > 0)
        append_unanswered(invocation, answer, size);
    json_object_set_new(invocation->data, "stacks", stacks);
    free(gaps);
    stack_tree_free(&tree);
    json_decref(answer);
    return 0;
}

const struct debug_command MPI_WHERE_DEBUG_COMMAND = {
    .name = "where",
    .usage = "",
    .summary = "show the call stacks of all ranks, merged",
    .details = "It also shows ranks that are blocked in a call or busy in their own code.\n"
               "  where\n"
               "  where on 0-3\n",
    .states = JOB_LIVE,
    .models = FOR_MPI,
    .run = where,
    .question = &STACK_QUESTION,
};
