#include "debug/mpi/stack_question.h"

#include <unistd.h>

#include "base/library_kind.h"
#include "base/text.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/wording.h"
#include "debug/stacks/frame_folding.h"
#include "debug/stacks/node_snapshot.h"
#include "debug/stacks/process_table.h"

enum {
    NO_RANK = -1
};

static void add_item(json_t *folded, json_t *ranks, json_t *item)
{
    json_t *part =
        json_pack("{s:[{s:O, s:o}], s:o}", "items", "ranks", ranks, "item", item, "answered", ranks);
    fold_equal_items(folded, part);
    json_decref(part);
}

static json_t *frame_to_json(enum frame_kind kind, const char *function, const char *file, int line)
{
    return json_pack("{s:s, s:s*, s:s*, s:i}", "kind", FRAME_KIND_NAMES[kind], "function", function, "file",
                     file, "line", line);
}

static json_t *item_of_stop(const json_t *computation)
{
    const json_t *told = json_object_get(computation, "frames");
    json_t *frames = json_array();
    for (size_t i = json_array_size(told); i-- > 0;) {
        const json_t *frame = json_array_get(told, i);
        const char *function = json_string_value(json_object_get(frame, "function"));
        const char *file = json_string_value(json_object_get(frame, "file"));
        if (!function_starts_fortran(function, file))
            json_array_append_new(
                frames, frame_to_json(FRAME_PROGRAM, function, file, (int)member_number(frame, "line")));
    }
    json_array_append_new(frames, frame_to_json(FRAME_MPI, member_text(computation, "name"), NULL, 0));
    return json_pack("{s:o, s:s}", "frames", frames, "stop", member_text(computation, "state"));
}

static void add_stops(json_t *answer, struct desk *desk, const json_t *ranks)
{
    json_t *operation = json_pack("{s:s}", "op", "position");
    json_t *positions = desk_ask_guests(desk, operation, ranks);
    size_t place = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(positions, "items"), place, entry) {
        const json_t *computation = json_object_get(entry, "item");
        if (!text_equal(member_text(computation, "state"), "running"))
            add_item(answer, json_incref(json_object_get(entry, "ranks")), item_of_stop(computation));
    }
    json_decref(positions);
    json_decref(operation);
}

/* A guest tells none of these, and its stacks must merge with the sampled ones. */
static bool is_left_out(const struct stack_frame *frame, bool is_innermost)
{
    enum library_kind kind = frame->module ? library_kind_of(frame->module) : LIBRARY_PROGRAM;
    return kind == LIBRARY_PARLENS || (kind == LIBRARY_RUNTIME && !is_innermost) ||
           function_starts_fortran(frame->function, frame->file);
}

static json_t *item_of_sample(const struct stack_tree *tree, size_t end)
{
    json_t *frames = json_array();
    for (size_t node = end; node != STACK_ROOT; node = tree->nodes[node].parent) {
        const struct stack_frame *frame = &tree->nodes[node].frame;
        if (is_left_out(frame, node == end))
            continue;
        enum frame_kind kind = frame->kind == FRAME_LIBRARY ? FRAME_PROGRAM : frame->kind;
        json_t *told = frame_to_json(kind, frame->function, frame->file, frame->line);
        if (!frame->function && !frame->file)
            json_object_set_new(told, "module", json_string(frame->module));
        json_array_insert_new(frames, 0, told);
    }
    return json_pack("{s:o}", "frames", frames);
}

static void add_samples(json_t *answer, const struct job_stacks *job)
{
    for (size_t node = STACK_ROOT; node < arrlenu(job->tree.nodes); node++) {
        FOR_EACH (rank, job->tree.nodes[node].usual)
            add_item(answer, ranks_range(*rank, *rank), item_of_sample(&job->tree, node));
    }
    FOR_EACH (missing, job->missing) {
        FOR_EACH (rank, missing->ranks)
            add_item(answer, ranks_range(*rank, *rank),
                     json_pack("{s:o}", "missing", json_of_text(missing->reason)));
    }
}

static int rank_on_node(const struct watched_process *process, const struct process_entry *table,
                        const json_t *corrections)
{
    size_t place = 0;
    json_t *pair = NULL;
    json_array_foreach (corrections, place, pair) {
        if (json_integer_value(json_array_get(pair, 0)) == process->number)
            return (int)json_integer_value(json_array_get(pair, 1));
    }
    FOR_EACH (entry, table) {
        if (entry->pid == process->life.pid)
            return entry->rank;
    }
    return NO_RANK;
}

static bool is_at_hand(const struct watched_process *process)
{
    return !process->has_ended && process->life.pid > 0;
}

static size_t count_at_hand(const struct agent *agent)
{
    size_t count = 0;
    FOR_EACH (process, agent->processes)
        count += is_at_hand(*process);
    return count;
}

static json_t *answer_with_stacks(struct desk *desk, const json_t *body, const json_t *ranks)
{
    json_t *answer = json_pack("{s:[], s:[], s:[], s:i}", "items", "answered", "errors", "more", 0);
    add_stops(answer, desk, ranks);
    /* Reading the node's table of processes takes far longer than asking the guests. */
    if (ranks_count(json_object_get(answer, "answered")) == count_at_hand(desk_agent(desk)))
        return answer;

    struct snapshot snapshot = {0};
    struct job_stacks *job = snapshot_job(&snapshot, "");
    struct process_entry *table = process_table_read(getuid());
    FOR_EACH (process, desk_agent(desk)->processes) {
        int rank = is_at_hand(*process) ? rank_on_node(*process, table, json_object_get(body, "corrections"))
                                        : NO_RANK;
        if (rank >= 0 && ranks_have(ranks, rank) && !ranks_have(json_object_get(answer, "answered"), rank))
            job_add_home(job, (struct rank_home){rank, (*process)->life.pid, NULL});
    }
    process_table_free(table);
    snapshot_sample_once(&snapshot);
    add_samples(answer, job);
    snapshot_free(&snapshot);
    return answer;
}

const struct question STACK_QUESTION = {"stacks", answer_with_stacks, fold_equal_items};

static int rank_at_root(const struct debug_job *job, const struct process *process)
{
    const struct mpi_process *mpi = process->model_state;
    int rank = mpi && mpi->rank >= 0 ? mpi->rank : process->launch_rank;
    const struct process *owner = rank >= 0 ? job_process(job, rank) : NULL;
    return !owner || owner == process ? rank : NO_RANK;
}

/* A node takes its launcher's word for a rank, so the question has only the processes for which that is
 * wrong.
 */
json_t *ask_for_stacks(struct debug_job *job, const struct run *run, const json_t *ranks)
{
    json_t *corrections = json_array();
    FOR_EACH (process, run->processes) {
        int rank = rank_at_root(job, *process);
        if (!(*process)->end.happened && (rank < 0 || rank != (*process)->launch_rank))
            json_array_append_new(corrections, json_pack("[I, i]", (json_int_t)(*process)->number, rank));
    }
    return job_ask(job, &STACK_QUESTION, json_pack("{s:o}", "corrections", corrections), ranks);
}
