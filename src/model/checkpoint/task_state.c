/* What a checkpoint holds of processes that run tasks. */
#include "model/checkpoint/parts.h"

/* When reading, `known` is NULL. Returns the worker's rank, or NULL if the input is malformed. */
static struct task_rank *code_worker(struct coder *coder, const struct worker *known)
{
    struct stream *stream =
        run_find_stream(coder->replay->run, code_number(coder, known ? known->stream->number : 0));
    if (!coder_require(coder, stream && stream->model == MODEL_TASKS && !stream->model_state) || !stream)
        return NULL;
    struct worker *worker = task_worker_of(coder->replay->tasks, stream);
    CODE_WITHIN(coder, worker->statement, NO_STATEMENT, MAX_STATEMENTS);
    CODE(coder, worker->is_running);
    code_bytes(coder, &worker->entry);
    code_bytes(coder, &worker->notes);
    return stream->process->task_rank;
}

static void code_program(struct coder *coder, struct task_rank *rank)
{
    CODE_EACH (coder, statement, rank->statements) {
        code_open(coder);
        code_text(coder, &statement->name);
        code_text(coder, &statement->counter_name);
        code_site(coder, &statement->site);
        CODE_WITHIN(coder, statement->role, 0, TASK_ROLE_WHILE + 1);
        CODE(coder, statement->foresees);
        code_close(coder);
    }
    CODE_EACH (coder, declaration, rank->declarations) {
        code_open(coder);
        code_text(coder, &declaration->name);
        code_site(coder, &declaration->site);
        CODE_WITHIN(coder, declaration->hidden_indices, 0, NOTE_MAX_VALUES + 1);
        code_close(coder);
    }
}

/* When reading, `rank` is NULL, and its workers bring it. */
static void code_rank(struct coder *coder, struct task_rank *rank)
{
    struct worker *const *known = rank ? rank->workers : NULL;
    for (size_t i = 0, count = code_count(coder, arrlenu(known)); i < count; i++) {
        code_open(coder);
        rank = code_worker(coder, known ? known[i] : NULL);
        code_close(coder);
    }
    if (!coder_require(coder, rank != NULL) || !rank)
        return;
    CODE_WITHIN(coder, rank->ranks, 0, MAX_TASK_RANKS + 1);
    CODE_WITHIN(coder, rank->rank, rank->ranks ? 0 : -1, rank->ranks ? rank->ranks : INT32_MAX);
    CODE(coder, rank->has_ended);
    CODE_WITHIN(coder, rank->ending, 0, ENDING_RUNAWAY + 1);
    code_program(coder, rank);
}

void code_task_ranks(struct coder *coder)
{
    struct task_model *model = coder->replay->tasks;
    for (size_t i = 0, count = code_count(coder, arrlenu(model->ranks)); i < count; i++) {
        code_open(coder);
        code_rank(coder, coder->is_reading ? NULL : model->ranks[i]);
        code_close(coder);
    }
}
