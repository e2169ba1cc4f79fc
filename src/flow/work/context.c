#include "flow/work/context.h"

#include "flow/data/routing.h"
#include "flow/graph/value.h"
#include "flow/hooks.h"
#include "flow/record/notes.h"
#include "flow/work/placement.h"
#include "flow/work/queues.h"
#include "flow/work/standstill.h"
#include "flow/work/unfolding.h"

static void check_name(const struct parlens_flow_program *program, struct parlens_flow_name name,
                       size_t indices)
{
    if (name.instance == 0 || name.declaration >= program->declaration_count)
        parlens_flow_fail("a key has a name that parlens_flow_declare() did not make");
    if (indices > PARLENS_FLOW_MAX_INDICES)
        parlens_flow_fail("a data fragment has %zu indices; the limit is %d", indices,
                          PARLENS_FLOW_MAX_INDICES);
}

static void check_keys(const struct parlens_flow_program *program, const struct parlens_flow_key *keys,
                       size_t count)
{
    if (count > PARLENS_FLOW_MAX_KEYS)
        parlens_flow_fail("a fragment has %zu inputs or outputs; the limit is %d", count,
                          PARLENS_FLOW_MAX_KEYS);
    for (size_t i = 0; i < count; i++)
        check_name(program, keys[i].name, keys[i].index_count);
}

void task_check(const struct parlens_flow_program *program, const struct parlens_flow_task *task)
{
    if (task->kind >= program->kind_count)
        parlens_flow_fail("a task is of kind %u, but the program has %zu kinds", task->kind,
                          program->kind_count);
    if (task->argument_size > PARLENS_FLOW_MAX_ARGUMENT_SIZE)
        parlens_flow_fail("a fragment has %zu bytes of arguments; the limit is %d", task->argument_size,
                          PARLENS_FLOW_MAX_ARGUMENT_SIZE);
    if (program->kinds[task->kind].role == PARLENS_FLOW_FOR && task->input_count + task->output_count > 0)
        parlens_flow_fail("a PARLENS_FLOW_FOR cannot have inputs or outputs");
    check_keys(program, task->inputs, task->input_count);
    check_keys(program, task->outputs, task->output_count);
}

const void *parlens_flow_arguments(const struct parlens_flow_context *context)
{
    return (const char *)context->fragment + context->fragment->arguments_offset;
}

const void *parlens_flow_kind_data(const struct parlens_flow_context *context)
{
    return context->kind->data;
}

int32_t parlens_flow_counter(const struct parlens_flow_context *context)
{
    return context->counter;
}

size_t parlens_flow_input_count(const struct parlens_flow_context *context)
{
    return context->fragment->input_count;
}

struct parlens_flow_value parlens_flow_input(const struct parlens_flow_context *context, size_t input)
{
    if (input >= context->fragment->input_count)
        parlens_flow_fail("input %zu is read, but the fragment has %u", input,
                          context->fragment->input_count);
    const struct input *source = fragment_arrival(context->fragment, input);
    return source ? source->arrival.value : (struct parlens_flow_value){0};
}

struct parlens_flow_name parlens_flow_declare(struct parlens_flow_context *context, unsigned declaration)
{
    size_t count = context->worker->runtime->program->declaration_count;
    if (declaration >= count)
        parlens_flow_fail("declaration %u is used, but the program has %zu", declaration, count);
    /* Any thread may foresee for a debugger, and no key has this instance. */
    if (context->foresight)
        return (struct parlens_flow_name){UINT64_MAX, declaration, 0};
    struct parlens_flow_name name = {++context->worker->latest_instance, declaration, context->lineage.rank};
    if (gate_is_armed(&context->worker->runtime->gate) && !context->is_foreseeing)
        hook_declared(context->worker, name);
    return name;
}

static void spawn(struct parlens_flow_context *context, const struct parlens_flow_task *task)
{
    struct worker *worker = context->worker;
    bool is_unfolding = context->kind->role != PARLENS_FLOW_COMPUTE;
    struct fragment *child = fragment_create(task, NULL, context->trail.bytes, context->trail.size);
    child->lineage = context->lineage;
    child->maker = is_unfolding ? context->fragment->kind : NO_KIND;
    child->origin = worker->runtime->rank;
    if (gate_is_armed(&worker->runtime->gate) && !hook_created(worker->runtime, child)) {
        fragment_destroy(child);
        return;
    }
    if (is_unfolding)
        unfolding_count_spawn(worker->runtime->unfolding, child);
    placement_dispatch(worker, child, placement_choose(context, task, child, false));
    /* A computation may go on for long. */
    if (!is_unfolding)
        queues_publish(worker, false);
}

void parlens_flow_spawn(struct parlens_flow_context *context, const struct parlens_flow_task *task)
{
    task_check(context->worker->runtime->program, task);
    if (context->is_foreseeing)
        return;
    worker_enter_runtime(context->worker);
    spawn(context, task);
    worker_enter_program(context->worker);
}

void parlens_flow_set(struct parlens_flow_context *context, size_t output, struct parlens_flow_value value,
                      int32_t reads)
{
    if (output >= context->fragment->output_count)
        parlens_flow_fail("output %zu is set, but the fragment has %u", output,
                          context->fragment->output_count);
    if (reads < PARLENS_FLOW_UNLIMITED)
        parlens_flow_fail("a value cannot be read %d times", reads);
    if (context->is_foreseeing) {
        value_release(value);
        return;
    }
    struct result *result = &context->worker->results[output];
    value_release(result->value);
    *result = (struct result){value, reads};
}

void parlens_flow_delete(struct parlens_flow_context *context, const struct parlens_flow_key *key)
{
    check_name(context->worker->runtime->program, key->name, key->index_count);
    if (context->is_foreseeing)
        return;
    union key_space space;
    key_pack(&space.key, key);
    struct stamp stamp = {.time = context->lineage.time + 1, .kind = context->fragment->kind};
    worker_enter_runtime(context->worker);
    routing_delete(context->worker, &space.key, &stamp);
    worker_enter_program(context->worker);
}

static void become(struct parlens_flow_context *context, const struct parlens_flow_task *task,
                   bool keeps_inputs)
{
    const struct fragment *fragment = context->fragment;
    task_check(context->worker->runtime->program, task);
    if (context->successor || context->kind->role == PARLENS_FLOW_FOR)
        parlens_flow_fail("a fragment can go on as one task only, and a PARLENS_FLOW_FOR as none");
    if (keeps_inputs && fragment->input_count + task->input_count > PARLENS_FLOW_MAX_KEYS)
        parlens_flow_fail("a fragment has more than %d inputs", PARLENS_FLOW_MAX_KEYS);
    if (context->is_foreseeing)
        return;
    worker_enter_runtime(context->worker);
    struct fragment *successor = fragment_create(task, keeps_inputs ? fragment : NULL,
                                                 fragment_ancestors(fragment), fragment->ancestors_size);
    successor->lineage = fragment->lineage;
    successor->lineage.parent = context->lineage.parent;
    successor->lineage.time = context->lineage.time;
    successor->maker = fragment->maker;
    successor->origin = fragment->origin;
    context->successor = successor;
    context->repeats = !keeps_inputs;
    context->successor_rank = placement_choose(context, task, successor, true);
    worker_enter_program(context->worker);
}

void parlens_flow_continue(struct parlens_flow_context *context, const struct parlens_flow_task *task)
{
    become(context, task, true);
}

void parlens_flow_repeat(struct parlens_flow_context *context, const struct parlens_flow_task *task)
{
    become(context, task, false);
}

void parlens_flow_may_write(struct parlens_flow_context *context, struct parlens_flow_name name,
                            const struct parlens_flow_range *ranges, size_t range_count, bool is_open)
{
    if (!context->is_foreseeing)
        return;
    /* No longer key can be written, so the first ranges say enough. */
    if (range_count > PARLENS_FLOW_MAX_INDICES)
        range_count = PARLENS_FLOW_MAX_INDICES;
    if (context->foresight) {
        context->foresight->hear(context->foresight, name, ranges, range_count, is_open);
        return;
    }
    uint64_t values[NOTE_MAX_VALUES];
    size_t count = 0;
    values[count++] = is_open;
    values[count++] = name.instance;
    values[count++] = name.declaration;
    for (size_t i = 0; i < range_count; i++) {
        values[count++] = varint_from_signed(ranges[i].first);
        values[count++] = varint_from_signed(ranges[i].last);
    }
    note_plain(context->worker, TASK_NOTE_MAY_WRITE, values, count);
}

int parlens_flow_rank(void)
{
    return current_worker ? (int)current_worker->runtime->rank : process_place.rank;
}

int parlens_flow_ranks(void)
{
    return current_worker ? (int)current_worker->runtime->ranks : process_place.ranks;
}

struct process_place process_place = {.ranks = 1};
