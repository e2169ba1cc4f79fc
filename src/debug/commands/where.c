/* `where` for dataflow programs: what each rank has stopped at or is running, and its ancestors. */
#include "base/path.h"
#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/inspection/position.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/wording.h"

enum {
    MOST_SHOWN_STACKS = 32
};

/* An ancestor is JSON's null where steps are left out. */
static json_t *frame_of(const json_t *computation)
{
    if (!json_is_object(computation))
        return json_pack("{ss}", "function", "...");
    const char *file = member_text(computation, "file");
    return json_pack("{soso*sO*sO*}", "function", json_taking_text(computation_name(computation)), "file",
                     *file ? json_taking_text(path_absolute(file)) : NULL, "line",
                     json_object_get(computation, "line"), "sub", json_object_get(computation, "function"));
}

static json_t *frames_of(const json_t *computation)
{
    json_t *frames = json_pack("[o]", frame_of(computation));
    const json_t *ancestors = json_object_get(computation, "ancestors");
    for (size_t i = json_array_size(ancestors); i > 0; i--)
        json_array_append_new(frames, frame_of(json_array_get(ancestors, i - 1)));
    return frames;
}

static void append_frame(char **text, size_t depth, const json_t *frame)
{
    text_append(text, "  #%zu %s", depth, member_text(frame, "function"));
    if (*member_text(frame, "sub") && !text_equal(member_text(frame, "sub"), member_text(frame, "function")))
        text_append(text, " in %s", member_text(frame, "sub"));
    if (member_number(frame, "line") > 0 && *member_text(frame, "file"))
        text_append(text, " at %s:%d", path_leaf(member_text(frame, "file")),
                    (int)member_number(frame, "line"));
    text_append(text, "\n");
}

static void append_stack(char **text, const json_t *stack)
{
    char *ranks = ranks_words(json_object_get(stack, "ranks"));
    text_append(text, "%s: %s\n", ranks, member_text(stack, "state"));
    free(ranks);
    const json_t *frames = json_object_get(stack, "frames");
    for (size_t i = 0; i < json_array_size(frames); i++)
        append_frame(text, i, json_array_get(frames, i));
}

/* Fragments that differ only in their values have one stack. */
static void add_stack(json_t *stacks, const json_t *ranks, const json_t *computation)
{
    json_t *frames = frames_of(computation);
    const char *state = computation_state_words(computation);
    size_t place = 0;
    json_t *stack = NULL;
    json_array_foreach (stacks, place, stack) {
        if (json_equal(json_object_get(stack, "frames"), frames) &&
            text_equal(member_text(stack, "state"), state)) {
            json_object_set_new(stack, "ranks", ranks_union(json_object_get(stack, "ranks"), ranks));
            json_decref(frames);
            return;
        }
    }
    json_array_append_new(
        stacks, json_pack("{sossso}", "ranks", ranks_union(ranks, NULL), "state", state, "frames", frames));
}

static int run(struct invocation *invocation, struct error *err)
{
    if (*invocation->words)
        return fail(err, "`where` takes nothing but `on RANKS`; `info NAME` shows where a fragment is");
    json_t *position = position_ask(invocation->session, invocation->ranks, err);
    if (!position)
        return -1;
    json_t *stacks = json_array();
    json_t *idle = ranks_union(json_object_get(position, "answered"), NULL);
    size_t place = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(position, "items"), place, entry) {
        add_stack(stacks, json_object_get(entry, "ranks"), json_object_get(entry, "item"));
        json_t *rest = ranks_without(idle, json_object_get(entry, "ranks"));
        json_decref(idle);
        idle = rest;
    }
    size_t count = json_array_size(stacks);
    for (size_t i = 0; i < count && i < MOST_SHOWN_STACKS; i++)
        append_stack(&invocation->text, json_array_get(stacks, i));
    if (count > MOST_SHOWN_STACKS)
        text_append(&invocation->text, "and %zu more; choose with `on RANKS`\n", count - MOST_SHOWN_STACKS);
    if (json_array_size(idle) > 0) {
        json_array_append_new(stacks,
                              json_pack("{sOsss[]}", "ranks", idle, "state", "between fragments", "frames"));
        append_stack(&invocation->text, json_array_get(stacks, count));
    }
    json_object_set_new(invocation->data, "stacks", stacks);
    json_decref(idle);
    json_decref(position);
    return 0;
}

const struct debug_command WHERE_DEBUG_COMMAND = {
    .name = "where",
    .usage = "",
    .summary = "show the fragment at which each rank stands, and its ancestors",
    .details = "Those are the calls, loops and branches that have unfolded into it, the innermost first.\n"
               "  where on 0-3\n",
    .states = JOB_LIVE,
    .models = FOR_DATAFLOW,
    .run = run};
