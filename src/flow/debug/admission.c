#include "flow/debug/admission.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "flow/debug/debugging.h"
#include "flow/debug/events.h"
#include "flow/debug/recollection.h"
#include "flow/debug/services.h"
#include "flow/hooks.h"
#include "flow/work/standstill.h"

enum {
    HUNG_NAP_MICROSECONDS = 50 * 1000
};

static const struct {
    enum gate_role role;
    const char *name; /* for a kind that has none */
} ROLES[] = {
    [PARLENS_FLOW_COMPUTE] = {GATE_ROLE_COMPUTE, "fragment"}, [PARLENS_FLOW_CALL] = {GATE_ROLE_CALL, "call"},
    [PARLENS_FLOW_BRANCH] = {GATE_ROLE_BRANCH, "branch"},     [PARLENS_FLOW_FOR] = {GATE_ROLE_FOR, "for"},
    [PARLENS_FLOW_WHILE] = {GATE_ROLE_WHILE, "while"},
};

struct debugging *debugging_create(void)
{
    return NEW(struct debugging);
}

void debugging_destroy(struct runtime *runtime)
{
    struct debugging *debugging = runtime->debugging;
    FOR_EACH_WORKER (worker, runtime)
        recollection_destroy(worker->recollection);
    free((void *)runtime->gate.interests);
    free((void *)runtime->gate.data_interests);
    free(debugging->kinds);
    free(debugging->data_kinds);
    free(debugging->traits);
    free(debugging);
}

static struct gate_source source_of(struct parlens_flow_source source)
{
    return (struct gate_source){source.function, source.file, source.line};
}

static void list_kinds(const struct runtime *runtime)
{
    const struct parlens_flow_program *program = runtime->program;
    struct debugging *debugging = runtime->debugging;
    debugging->kinds = allocate(program->kind_count, sizeof *debugging->kinds);
    debugging->traits = allocate(program->kind_count, sizeof *debugging->traits);
    for (size_t i = 0; i < program->kind_count; i++) {
        const struct parlens_flow_kind *kind = &program->kinds[i];
        struct kind_traits *traits = &debugging->traits[i];
        traits->is_counted =
            kind->counter_name || kind->role == PARLENS_FLOW_FOR || kind->role == PARLENS_FLOW_WHILE;
        if (runtime->guide)
            traits->guided = runtime->guide->traits_of(kind->data);
        debugging->kinds[i] =
            (struct gate_kind){kind->name ? kind->name : ROLES[kind->role].name, traits->guided.label,
                               ROLES[kind->role].role, source_of(kind->source)};
    }
}

static void list_data_kinds(const struct runtime *runtime)
{
    const struct parlens_flow_program *program = runtime->program;
    struct gate_kind *kinds = allocate(program->declaration_count + 1, sizeof *kinds);
    for (size_t i = 0; i < program->declaration_count; i++) {
        const struct parlens_flow_declaration *declaration = &program->declarations[i];
        kinds[i] = (struct gate_kind){.name = declaration->name ? declaration->name : "datum",
                                      .source = source_of(declaration->source)};
    }
    runtime->debugging->data_kinds = kinds;
}

/* No other thread looks at any of this before the guest has come. */
static void fill_in_gate(struct runtime *runtime)
{
    list_kinds(runtime);
    list_data_kinds(runtime);
    if (runtime->guide)
        runtime->guide->expect_debugger(events_manner_of);
    FOR_EACH_WORKER (worker, runtime)
        worker->recollection = recollection_create(runtime);
    struct gate *gate = &runtime->gate;
    gate->model = GATE_MODEL_DATAFLOW;
    gate->rank = (int)runtime->rank;
    gate->ranks = (int)runtime->ranks;
    gate->kinds = runtime->debugging->kinds;
    gate->kind_count = runtime->program->kind_count;
    gate->data_kinds = runtime->debugging->data_kinds;
    gate->data_kind_count = runtime->program->declaration_count;
    gate->services = &FLOW_GATE_SERVICES;
    gate->interests = allocate(gate->kind_count, sizeof *gate->interests);
    gate->data_interests = allocate(gate->data_kind_count + 1, sizeof *gate->data_interests);
}

void hook_look_for_debugger(struct worker *worker)
{
    struct runtime *runtime = worker->runtime;
    struct debugging *debugging = runtime->debugging;
    if (PEEK(debugging->is_called_for) || !runtime->probe || !runtime->probe->is_debugger_called_for() ||
        atomic_exchange(&debugging->is_called_for, true))
        return;
    fill_in_gate(runtime);
    /* The guest may look at the graph before it lets this thread go on. */
    bool is_at_work = PEEK(worker->whereabouts) == WORKER_IN_RUNTIME;
    if (is_at_work)
        worker_enter_program(worker);
    debugging->has_guest = runtime->probe->admit_debugger(&runtime->gate);
    if (is_at_work)
        worker_enter_runtime(worker);
}

void debugging_end(struct runtime *runtime)
{
    if (runtime->debugging->has_guest)
        runtime->gate.leave(&runtime->gate);
}

void debugging_show_hang_for_ever(struct worker *worker)
{
    struct runtime *runtime = worker->runtime;
    for (;;) {
        hook_look_for_debugger(worker);
        /* A debugger that lets the run go on is told again that it cannot. */
        if (gate_is_armed(&runtime->gate) && !runtime->gate.is_paused)
            hook_stuck(runtime);
        usleep(HUNG_NAP_MICROSECONDS);
    }
}
