/* Reads the notes on windows into steps. */
#include "model/mpi/windows/windows.h"

#include "base/containers.h"
#include "base/text.h"
#include "model/mpi/communicators.h"
#include "model/mpi/datatypes.h"
#include "model/mpi/history/history.h"
#include "model/mpi/history/records.h"
#include "model/mpi/shapes.h"
#include "model/mpi/windows/epoch_counts.h"
#include "model/mpi/windows/standing.h"
#include "model/mpi/windows/step.h"

static const struct mpi_shape *shape_of(const struct mpi_thread *thread, const struct open_call *call)
{
    return thread->shapes[call->shape];
}

static struct use_key use_key_of(const struct mpi_thread *thread, const struct open_call *call)
{
    return (struct use_key){thread->process, (uint64_t)shape_field(shape_of(thread, call), FIELD_WINDOW)};
}

/* Valid until another thread's is asked for. */
static struct window_caller *caller_of(struct windows *windows, struct mpi_thread *thread)
{
    ptrdiff_t index = windows->last_caller;
    if (index < hmlen(windows->callers) && windows->callers[index].key == thread)
        return &windows->callers[index].value;
    index = hmgeti(windows->callers, thread);
    if (index < 0) {
        index = hmlen(windows->callers);
        hmput(windows->callers, thread, (struct window_caller){0});
    }
    windows->last_caller = index;
    return &windows->callers[index].value;
}

static struct window_use use_of(struct windows *windows, const struct mpi_thread *thread,
                                const struct open_call *call)
{
    struct use_key key = use_key_of(thread, call);
    ptrdiff_t index = windows->last_use;
    if (index >= hmlen(windows->uses) || memcmp(&windows->uses[index].key, &key, sizeof key) != 0)
        index = hmgeti(windows->uses, key);
    if (index < 0)
        return (struct window_use){0};
    windows->last_use = index;
    return windows->uses[index].value;
}

/* Its window is NULL if that is not followed, or if the target is none of its members. */
static struct window_step begin_step(struct windows *windows, const struct mpi_thread *thread,
                                     const struct open_call *call, enum step_kind kind)
{
    const struct mpi_shape *shape = shape_of(thread, call);
    struct window_use use = use_of(windows, thread, call);
    struct window_step step = {
        .kind = kind, .window = use.window, .site = shape->site, .member = use.member, .target = ALL_MEMBERS};
    int64_t target = shape_field(shape, FIELD_DESTINATION);
    if (!use.window || !shape_has(shape, FIELD_DESTINATION))
        return step;
    if (target >= 0 && target < arrlen(use.window->ranks))
        step.target = (int)target;
    else
        step.window = NULL;
    return step;
}

/* NULL unless the members are sure to agree on which window the call makes. */
static struct window *window_being_made(struct windows *windows, const struct operation *maker)
{
    const struct communicator *parent = maker->comm;
    if (!parent || maker->site->kind != KIND_COLLECTIVE || parent->is_uncertain || parent->mismatch ||
        communicator_is_inter(parent))
        return NULL;
    return window_made_by(windows, parent, maker->ordinal);
}

static bool take_memory(struct windows *windows, const struct operation *maker, const struct note *note)
{
    uint64_t flavour = note_value(note, 0);
    int64_t size = (int64_t)note_value(note, 1);
    int64_t unit = (int64_t)note_value(note, 2);
    if (flavour > FLAVOUR_DYNAMIC || size < 0 || unit <= 0)
        return false;
    struct window *window = window_being_made(windows, maker);
    if (!window)
        return true;
    struct window_member *member = &window->members[maker->member];
    member->made_at = maker->site;
    member->size = size;
    member->unit = unit;
    window->flavour = (enum window_flavour)flavour;
    if (flavour == FLAVOUR_SHARED && arrlen(window->ranks) > 1)
        hidden_order_give_up(window->search->order);
    return true;
}

static void take_handle(struct mpi_model *model, struct mpi_thread *thread, const struct operation *maker,
                        uint64_t handle)
{
    struct use_key key = {thread->process, handle};
    struct window *window = window_being_made(model->windows, maker);
    if (!window || window->members[maker->member].is_bound) {
        (void)hmdel(model->windows->uses, key);
        model->windows->has_unfollowed_window = true;
        return;
    }
    window->members[maker->member].is_bound = true;
    hmput(model->windows->uses, key, ((struct window_use){window, maker->member}));
    history_add_window_step(thread->process, (struct window_step){.kind = STEP_OF_MAKING, .window = window});
}

static bool extend_group(struct window_caller *caller, const struct window *window, const struct note *note)
{
    for (size_t i = 1; i < note->count; i++) {
        if (note->values[i] >= arrlenu(window->ranks) || arrlen(caller->group) >= arrlen(window->ranks))
            return false;
        arrput(caller->group, (int)note->values[i]);
    }
    return true;
}

static bool take_action(struct mpi_model *model, struct mpi_thread *thread, const struct open_call *call,
                        const struct note *note)
{
    struct windows *windows = model->windows;
    struct window_step step = begin_step(windows, thread, call, STEP_OF_ACTION);
    uint64_t action = note_value(note, SYNC_AT_ACTION);
    struct window *window = use_of(windows, thread, call).window;
    if (window && action == ACTION_DOUBT) {
        window->has_unrecorded_epochs = true;
        window_doubt(window);
    }
    if (!step.window || action == ACTION_DOUBT || action >= ACTION_LIMIT)
        return true;
    if (action == ACTION_GROUP)
        return extend_group(caller_of(windows, thread), step.window, note);
    step.action = (enum window_action)action;
    if (action == ACTION_ATTACH || action == ACTION_DETACH) {
        step.address = (int64_t)note_value(note, 1);
        step.size = (int64_t)note_value(note, 2);
    } else {
        step.assertions = (unsigned)note_value(note, SYNC_AT_ASSERTIONS);
        step.epoch = (enum access_epoch)(note_value(note, SYNC_AT_LOCK) % EPOCH_LIMIT);
    }
    if (action == ACTION_POST || action == ACTION_START) {
        struct window_caller *caller = caller_of(windows, thread);
        step.group = caller->group;
        caller->group = NULL;
        epoch_counts_add(&step);
    } else if (action == ACTION_FREE) {
        (void)hmdel(windows->uses, use_key_of(thread, call));
    }
    history_add_window_step(thread->process, step);
    return true;
}

static void take_access(struct windows *windows, struct mpi_thread *thread, const struct open_call *call,
                        const struct note *note)
{
    struct window_use use = use_of(windows, thread, call);
    if (!use.window)
        return;
    int64_t *last = &use.window->members[use.member].last_displacement;
    *last = (int64_t)((uint64_t)*last + (uint64_t)varint_to_signed(note_value(note, 0)));
    struct window_caller *caller = caller_of(windows, thread);
    caller->has_access = true;
    caller->displacement = *last;
    caller->epoch = (enum access_epoch)(note_value(note, 1) % EPOCH_LIMIT);
}

static bool take_live_action(struct mpi_thread *thread, struct open_call *call, const struct note *note)
{
    const struct mpi_shape *shape = shape_of(thread, call);
    int64_t target =
        shape_has(shape, FIELD_DESTINATION) ? shape_field(shape, FIELD_DESTINATION) : ALL_MEMBERS;
    return window_standing_apply(thread->process, (uint64_t)shape_field(shape, FIELD_WINDOW), target,
                                 &call->operation, note);
}

bool window_note_apply(struct mpi_model *model, struct mpi_thread *thread, const struct note *note)
{
    struct open_call *call = mpi_thread_call(thread);
    if (!call)
        return false;
    /* A history that trails the run must follow a window from its making, which may be long before its use.
     */
    if (note->type == NOTE_WINDOW_MEMORY && thread->process->job)
        thread->process->job->needs_clocks = true;
    if (!model->history)
        return note->type != NOTE_WINDOW_ACTION || take_live_action(thread, call, note);
    /* Without steps, no window would ever be closed. */
    if (!thread->process->track || !thread->process->track->job->has_clocks)
        return true;
    if (!model->windows)
        model->windows = NEW(struct windows);
    switch (note->type) {
    case NOTE_WINDOW_MEMORY:
        return take_memory(model->windows, &call->operation, note);
    case NOTE_WINDOW_MADE:
        take_handle(model, thread, &call->operation, note_value(note, 0));
        return true;
    case NOTE_WINDOW_ACTION:
        return take_action(model, thread, call, note);
    default:
        take_access(model->windows, thread, call, note);
        return true;
    }
}

/* Only MPI_Fetch_and_op and MPI_Compare_and_swap have no target datatype, and only the latter no operation.
 */
static void describe_access(struct window_step *step, struct mpi_process *process,
                            const struct mpi_shape *shape)
{
    bool is_single = !shape_has(shape, FIELD_TARGET_DATATYPE);
    enum mpi_field type_field = is_single ? FIELD_DATATYPE : FIELD_TARGET_DATATYPE;
    const struct datatype *datatype = datatype_of(process, (uint64_t)shape_field(shape, type_field));
    step->map = datatype ? datatype->map : NULL;
    step->count = is_single ? 1 : shape_field(shape, FIELD_TARGET_COUNT);
    step->fetches = is_single || shape_has(shape, FIELD_RECEIVE_DATATYPE);
    if (!is_single && !shape_has(shape, FIELD_OPERATION)) {
        step->class = step->fetches ? ACCESS_GET : ACCESS_PUT;
        step->writes = !step->fetches;
        return;
    }
    const char *operation =
        shape_has(shape, FIELD_OPERATION)
            ? handle_map_get(&process->reductions, (uint64_t)shape_field(shape, FIELD_OPERATION))
            : NULL;
    step->class = ACCESS_ATOMIC;
    step->writes = !text_equal(operation, "MPI_NO_OP");
    step->operation = step->writes ? operation : NULL;
}

/* Its window is NULL if the call has no access to follow. */
static struct window_step access_step_of(struct windows *windows, struct mpi_thread *thread,
                                         const struct open_call *call)
{
    struct window_caller *caller = caller_of(windows, thread);
    struct window_step step = begin_step(windows, thread, call, STEP_OF_ACCESS);
    if (!caller->has_access || call->has_failed || step.target == ALL_MEMBERS)
        step.window = NULL;
    caller->has_access = false;
    step.displacement = caller->displacement;
    step.epoch = caller->epoch;
    describe_access(&step, thread->process, shape_of(thread, call));
    if (call->is_faulty)
        step.map = NULL;
    return step;
}

/* An access counts only now: the library may have refused it, and told the program. */
void window_call_leave(struct mpi_model *model, struct mpi_thread *thread, struct open_call *call)
{
    if (!model->windows || call->operation.site->kind != KIND_ONE_SIDED)
        return;
    struct window_step step = access_step_of(model->windows, thread, call);
    if (step.window)
        history_add_window_step(thread->process, step);
}

int window_step_take(struct mpi_model *model, struct actor *actor, struct window_step *step, bool must_pass)
{
    if (actor->has_lost_clock)
        hidden_order_give_up(step->window->search->order);
    if (step->kind == STEP_OF_ACCESS)
        return access_step_take(model->windows, actor, step, must_pass);
    if (step->kind == STEP_OF_ACTION)
        return action_step_take(model->windows, actor, step, must_pass);
    step->window->search->actors[actor->process->rank] = actor;
    return NOBODY_AWAITED;
}

void window_step_release(struct window_step *step)
{
    if (step->kind == STEP_OF_ACTION)
        arrfree(step->group);
}

static void abandon_open_access(struct windows *windows, struct mpi_thread *thread)
{
    const struct open_call *call = mpi_thread_call(thread);
    if (!call || call->operation.site->kind != KIND_ONE_SIDED)
        return;
    struct window_step step = access_step_of(windows, thread, call);
    if (!step.window)
        return;
    access_step_abandon(windows, &step);
    /* It may have been a signal. */
    hidden_order_give_up(step.window->search->order);
}

void windows_finish(struct mpi_model *model)
{
    struct windows *windows = model->windows;
    if (!windows)
        return;
    for (ptrdiff_t i = 0; i < hmlen(windows->callers); i++)
        abandon_open_access(windows, windows->callers[i].key);
    hmfree(windows->uses);
    while (hmlen(windows->open) > 0)
        window_close(windows, windows->open[0].value);
    FOR_EACH (search, windows->searches) {
        bool misses_order =
            windows->has_unfollowed_window || history_misses_order(model->history, (*search)->job);
        struct fault_entry *unproven = NULL;
        hidden_order_judge((*search)->order, misses_order ? &unproven : &windows->faults);
        windows->has_unproven_races |= unproven != NULL;
        faults_free(unproven);
    }
}
