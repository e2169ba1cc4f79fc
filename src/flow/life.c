#include "flow/life.h"

#include <stdio.h>

#include "base/containers.h"
#include "base/error.h"
#include "flow/data/copies.h"
#include "flow/data/far_readers.h"
#include "flow/data/graveyard.h"
#include "flow/data/shards.h"
#include "flow/data/tombstones.h"
#include "flow/debug/admission.h"
#include "flow/evidence/evidence.h"
#include "flow/evidence/leftovers.h"
#include "flow/graph/value.h"
#include "flow/hooks.h"
#include "flow/net/outbox.h"
#include "flow/net/transport.h"
#include "flow/record/journal.h"
#include "flow/record/notes.h"
#include "flow/work/balance.h"
#include "flow/work/context.h"
#include "flow/work/holds.h"
#include "flow/work/placement.h"
#include "flow/work/post.h"
#include "flow/work/queues.h"
#include "flow/work/rest.h"
#include "flow/work/standstill.h"
#include "flow/work/termination.h"
#include "flow/work/threads.h"
#include "flow/work/unfolding.h"

static void create_workers(struct runtime *runtime)
{
    size_t tally_lines = (runtime_supplier_kind(runtime) + 1) * sizeof(struct kind_tally) / CACHE_LINE + 1;
    runtime->workers = allocate_aligned(runtime->worker_count + 1, sizeof *runtime->workers);
    FOR_EACH_WORKER (worker, runtime) {
        worker->runtime = runtime;
        worker->index = (unsigned)(worker - runtime->workers);
        worker->latest_run = ((uint64_t)runtime->rank * TASK_WORKERS_PER_RANK + worker->index) << SERIAL_BITS;
        worker->latest_instance = worker->latest_run;
        worker->kinds = allocate_aligned(tally_lines, CACHE_LINE);
    }
}

struct runtime *runtime_create(const struct runtime_setup *setup)
{
    const struct transport *transport = setup->transport;
    struct runtime *runtime = allocate_aligned(1, sizeof *runtime);
    runtime->program = setup->program;
    runtime->rank = transport ? transport->rank : 0;
    runtime->ranks = transport ? transport->ranks : 1;
    runtime->ranks_on_node = transport ? transport->ranks_on_node : 1;
    runtime->worker_count = setup->threads;
    runtime->graph_limit = setup->graph_limit;
    runtime->transport = runtime->ranks > 1 ? setup->transport : NULL;
    runtime->probe = setup->probe;
    runtime->guide = setup->guide;
    runtime->stays_after_hang = setup->stays_after_hang;
    create_workers(runtime);
    runtime->outboxes = outboxes_create(runtime->ranks);
    runtime->far_readers = allocate_aligned(1, CACHE_LINE);
    runtime->tombstones = tombstones_create(setup->program->declaration_count);
    runtime->graveyard = graveyard_create();
    runtime->store = store_create();
    runtime->copies = copies_create();
    runtime->unfolding = unfolding_create(setup->program->kind_count);
    runtime->post = post_create();
    runtime->rest = allocate_aligned(1, sizeof *runtime->rest);
    runtime->balance = balance_create();
    runtime->termination = termination_create();
    runtime->holds = holds_create();
    runtime->debugging = debugging_create();
    return runtime;
}

void runtime_destroy(struct runtime *runtime)
{
    debugging_destroy(runtime);
    holds_destroy(runtime->holds);
    free(runtime->termination);
    balance_destroy(runtime->balance);
    free(runtime->rest);
    free(runtime->post);
    unfolding_destroy(runtime->unfolding);
    copies_destroy(runtime->copies);
    store_destroy(runtime->store);
    graveyard_destroy(runtime->graveyard);
    tombstones_destroy(runtime->tombstones);
    free(runtime->far_readers);
    outboxes_destroy(runtime->outboxes);
    FOR_EACH_WORKER (worker, runtime) {
        for (size_t kind = 0; kind <= runtime_supplier_kind(runtime); kind++)
            arrfree(worker->kinds[kind].outputs);
        free(worker->kinds);
        arrfree(worker->results);
        arrfree(worker->ready.ordered);
    }
    free(runtime->workers);
    free(runtime);
    values_trim();
}

static void spawn_first(struct worker *worker, const struct parlens_flow_task *task)
{
    task_check(worker->runtime->program, task);
    struct fragment *fragment = fragment_create(task, NULL, NULL, 0);
    fragment->maker = NO_KIND;
    if (gate_is_armed(&worker->runtime->gate) && !hook_created(worker->runtime, fragment)) {
        fragment_destroy(fragment);
        return;
    }
    placement_dispatch(worker, fragment, 0);
    queues_publish(worker, false);
}

/* For a run that nobody records. */
static void tell_of_hang(const struct runtime *runtime, struct fragments waiting)
{
    const struct fragment *earliest = waiting.first;
    for (const struct fragment *fragment = waiting.first; fragment; fragment = fragment->next)
        earliest = fragment_precedes(fragment, earliest) ? fragment : earliest;
    if (!earliest)
        return;
    size_t missing = 0;
    while (fragment_arrival(earliest, missing))
        missing++;
    char text[KEY_TEXT_SIZE];
    tell_user(
        "the program hangs: on rank %u, %zu of its fragments will never run, and the first waits for %s. "
        "Start it with `parlens run` to learn why.",
        runtime->rank, waiting.count, key_text(runtime, fragment_input_key(earliest, missing), text));
}

static void write_evidence(struct worker *worker, struct fragments leftovers)
{
    const struct runtime *runtime = worker->runtime;
    if (runtime->ending == ENDING_FINISHED)
        evidence_of_use(worker);
    else if (runtime->ending == ENDING_HANG)
        evidence_of_hang(worker, leftovers);
    else if (runtime->ending == ENDING_RUNAWAY)
        evidence_of_runaway(worker, leftovers);
    for (size_t i = 0; i < runtime->program->declaration_count; i++) {
        if (tombstones_have_forgotten(runtime->tombstones, i))
            note_plain(worker, TASK_NOTE_FORGOTTEN, VALUES(i));
    }
    /* The job may be ended as soon as the last note is read. */
    fflush(NULL);
    note_plain(worker, TASK_NOTE_END, VALUES(runtime->ending));
}

static void explain_ending(struct worker *worker)
{
    struct runtime *runtime = worker->runtime;
    worker_end_idling(worker);
    runtime->leftovers = leftovers_collect(runtime);
    if (worker->ring)
        write_evidence(worker, runtime->leftovers);
    else if (runtime->ending == ENDING_HANG)
        tell_of_hang(runtime, runtime->leftovers);
    worker_begin_idling(worker);
}

enum task_ending runtime_run(struct runtime *runtime, const struct parlens_flow_task *first)
{
    struct worker *worker = &runtime->workers[0];
    current_worker = worker;
    journal_open(worker);
    journal_describe_program(worker);
    worker_end_idling(worker);
    hook_look_for_debugger(worker);
    if (runtime->rank == 0)
        spawn_first(worker, first);
    threads_run(runtime);
    post_finish(worker);

    bool stays = runtime->ending == ENDING_HANG && runtime->stays_after_hang;
    if (!stays)
        debugging_end(runtime);
    explain_ending(worker);
    if (stays)
        debugging_show_hang_for_ever(worker);
    while (runtime->leftovers.first)
        fragment_destroy(fragments_take(&runtime->leftovers));
    current_worker = NULL;
    return runtime->ending;
}
