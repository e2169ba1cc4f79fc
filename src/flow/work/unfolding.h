/* Decides which part of the graph unfolds next, so that it takes little memory.
 *
 * One worker at a time has the turn. It takes the earliest fragment in program order, which makes recursion
 * depth first. A kind is held back while its unfinished children fill its window, or the values that they
 * wrote wait in numbers for counted reads. Loops also have a quota in each round, so that a long producer
 * cannot keep its consumer from starting.
 *
 * A window is only a guess: the children may need later iterations. It is widened when nothing else can run.
 */
#pragma once

#include "flow/runtime.h"

enum {
    SLICE_ITERATIONS = 64 /* of a for-loop, at one time */
};

enum widening {
    WIDEN_NOT,
    WIDEN_GENTLY, /* up to a limit: this rank is idle, but others may not be */
    WIDEN_FULLY
};

struct unfolding *unfolding_create(size_t kind_count);
/* It must be empty. */
void unfolding_destroy(struct unfolding *unfolding);

/* From any thread. */
void unfolding_add(struct runtime *runtime, struct fragments fragments);
void unfolding_notice_finishes(struct unfolding *unfolding);
void unfolding_widen(struct runtime *runtime, enum widening widening);
bool unfolding_wants_worker(const struct unfolding *unfolding);
size_t unfolding_count(const struct unfolding *unfolding);
/* With those that no worker has looked at yet. */
size_t unfolding_count_all(struct unfolding *unfolding);

/* Returns false if there is nothing to do, or another worker has the turn. */
bool unfolding_begin_turn(struct runtime *runtime);
/* NULL if none may unfold now. */
struct fragment *unfolding_take(struct runtime *runtime);
/* For a debugger's step. The first is false while another worker has the turn. The second also takes what is
 * held back. */
bool unfolding_seize_turn(struct unfolding *unfolding);
struct fragment *unfolding_take_any(struct runtime *runtime);
void unfolding_count_spawn(struct unfolding *unfolding, const struct fragment *child);
/* After a fragment that was taken has run. `rest` is that fragment if it has iterations left, or else NULL.
 */
void unfolding_account(struct unfolding *unfolding, const struct parlens_flow_context *context, uint32_t kind,
                       unsigned iterations, struct fragment *rest);
void unfolding_end_turn(struct unfolding *unfolding, bool has_more);

/* While no other thread runs. The second is empty if the kind never unfolded here. */
struct fragments unfolding_take_all(struct unfolding *unfolding);
const struct trail *unfolding_latest(const struct unfolding *unfolding, size_t kind);
void unfolding_visit(const struct unfolding *unfolding, fragment_visitor *visit, void *context);

/* Tells of the ends that the worker has seen, if they are at least so many. */
static inline void unfolding_notice_ends(struct worker *worker, unsigned least)
{
    if (worker->unnoticed_ends >= least) {
        worker->unnoticed_ends = 0;
        unfolding_notice_finishes(worker->runtime->unfolding);
    }
}

/* For a child that ran on its maker's rank. */
static inline void unfolding_count_finish(struct worker *worker, uint32_t maker)
{
    BUMP(worker->kinds[maker].finished_children, 1);
    worker->unnoticed_ends++;
    unfolding_notice_ends(worker, SLICE_ITERATIONS);
}
