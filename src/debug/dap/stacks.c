#include "debug/dap/stacks.h"

#include <stdlib.h>

#include "base/text.h"
#include "debug/dap/paths.h"
#include "debug/language/rank_ranges.h"

enum {
    /* A frame's id is its thread's times this, plus its depth. It fits 31 bits for two million ranks. */
    MOST_FRAMES = 1000
};

int rank_of_frame(const struct adapter *adapter, const json_t *arguments)
{
    json_int_t rank = member_number(arguments, "frameId") / MOST_FRAMES - thread_of_rank(0);
    return rank >= 0 && rank < adapter->ranks ? (int)rank : -1;
}

json_t *dap_threads(struct adapter *adapter, const json_t *arguments, struct error *err)
{
    (void)arguments;
    (void)err;
    json_t *threads = json_array();
    for (int rank = 0; rank < adapter->ranks && !adapter->has_ended; rank++)
        json_array_append_new(
            threads, json_pack("{si so}", "id", thread_of_rank(rank), "name", json_sprintf("rank %d", rank)));
    return json_pack("{so}", "threads", threads);
}

/* One `where` serves for all ranks of a stop. */
static int take_stacks(struct adapter *adapter, struct error *err)
{
    if (adapter->stacks && !adapter->is_running)
        return 0;
    json_t *response = adapter_command(adapter, err, "where");
    if (!response)
        return -1;
    json_decref(adapter->stacks);
    adapter->stacks = json_incref(json_object_get(json_object_get(response, "data"), "stacks"));
    json_decref(response);
    return 0;
}

static const json_t *stack_of(const struct adapter *adapter, int rank)
{
    size_t index = 0;
    const json_t *stack = NULL;
    json_array_foreach (adapter->stacks, index, stack) {
        if (ranks_have(json_object_get(stack, "ranks"), rank))
            return stack;
    }
    return NULL;
}

static bool has_source(const json_t *frame)
{
    return text_in(frame, "file") && member_number(frame, "line") > 0;
}

static const char *function_of(const json_t *frame)
{
    return text_in(frame, "function") ? text_in(frame, "function") : "??";
}

static json_t *editor_frame(const struct adapter *adapter, const json_t *frame, json_int_t id)
{
    json_t *shown = json_pack("{sI ss si si}", "id", id, "name", function_of(frame), "line", 0, "column", 0);
    if (!has_source(frame)) {
        json_object_set_new(shown, "presentationHint", json_string("subtle"));
        return shown;
    }
    char *path = path_for_editor(adapter_setting(adapter, "sourceMap"), text_in(frame, "file"));
    json_object_set_new(shown, "source", json_pack("{ss ss}", "name", path_leaf(path), "path", path));
    json_object_set_new(shown, "line", json_integer(member_number(frame, "line") - 1 + adapter->first_line));
    json_object_set_new(shown, "column", json_integer(adapter->first_column));
    free(path);
    return shown;
}

/* An editor opens the first frame, so an MPI function, which has no source, is named in its caller's. */
static json_t *editor_frames(const struct adapter *adapter, int rank)
{
    const json_t *stack = stack_of(adapter, rank);
    const json_t *frames = json_object_get(stack, "frames");
    json_t *shown = json_array();
    for (size_t depth = 0; depth < json_array_size(frames) && depth < MOST_FRAMES; depth++) {
        json_int_t id = (json_int_t)thread_of_rank(rank) * MOST_FRAMES + (json_int_t)depth;
        json_array_append_new(shown, editor_frame(adapter, json_array_get(frames, depth), id));
    }
    const char *call = text_in(stack, "call");
    if (call && json_array_size(shown) > 0)
        json_object_set_new(json_array_get(shown, 0), "name",
                            json_sprintf("%s, in %s", function_of(json_array_get(frames, 0)), call));
    return shown;
}

json_t *dap_stack_trace(struct adapter *adapter, const json_t *arguments, struct error *err)
{
    int rank = adapter_rank_asked(adapter, arguments, err);
    if (rank < 0 || take_stacks(adapter, err) < 0)
        return NULL;
    json_t *frames = editor_frames(adapter, rank);
    size_t total = json_array_size(frames);
    size_t levels =
        member_number(arguments, "levels") > 0 ? (size_t)member_number(arguments, "levels") : total;
    json_t *page = json_array();
    for (size_t i = (size_t)member_number(arguments, "startFrame");
         i < total && json_array_size(page) < levels; i++)
        json_array_append(page, json_array_get(frames, i));
    json_decref(frames);
    return json_pack("{so sI}", "stackFrames", page, "totalFrames", (json_int_t)total);
}
