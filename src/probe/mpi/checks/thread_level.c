#include "probe/mpi/checks/thread_level.h"

#include <pthread.h>

#include "probe/mpi/error_handlers.h"
#include "probe/mpi/thread.h"
#include "probe/mpi/violation.h"
#include "probe/mpi/words.h"

static struct {
    int provided;
    int required;
    bool has_asked; /* with MPI_Init_thread */
    pthread_t main_thread;
    struct mark mark;
} start = {.provided = MPI_THREAD_MULTIPLE};

static struct recorder *_Atomic last_entrant;
static _Atomic bool is_reported;

void thread_level_set(struct call *call, int provided)
{
    start.provided = provided;
    start.has_asked = call_has(call, ROLE_THREAD_LEVEL);
    start.required = start.has_asked ? call_int(call, ROLE_THREAD_LEVEL) : MPI_THREAD_SINGLE;
    start.main_thread = pthread_self();
    start.mark = call_mark(call);
    last_entrant = call->recorder;
}

static const char *name_of_level(int level)
{
    if (level == MPI_THREAD_SINGLE)
        return "MPI_THREAD_SINGLE";
    if (level == MPI_THREAD_FUNNELED)
        return "MPI_THREAD_FUNNELED";
    return level == MPI_THREAD_SERIALIZED ? "MPI_THREAD_SERIALIZED" : "MPI_THREAD_MULTIPLE";
}

/* Besides those that the standard gives to every thread, these only read what never changes. */
static bool is_for_any_thread(const struct mpi_function *function)
{
    switch (function_index(function)) {
    case FUNCTION_MPI_Query_thread:
    case FUNCTION_MPI_Is_thread_main:
    case FUNCTION_MPI_Wtime:
    case FUNCTION_MPI_Wtick:
    case FUNCTION_MPI_Comm_rank:
    case FUNCTION_MPI_Comm_size:
    case FUNCTION_MPI_Get_processor_name:
    case FUNCTION_MPI_Get_address:
    case FUNCTION_MPI_Pcontrol:
    case FUNCTION_MPI_Abort:
        return true;
    default:
        return function->info.traits & TRAIT_ANYTIME;
    }
}

static struct words describe_start(void)
{
    if (start.required > start.provided)
        return words_of("asks for %s, but gets only %s", name_of_level(start.required),
                        name_of_level(start.provided));
    return words_of("%s %s", start.has_asked ? "provides" : "provides only", name_of_level(start.provided));
}

static struct words describe_fix(int needed, const char *otherwise)
{
    if (start.required >= needed)
        return words_of("test the level that MPI_Init_thread provides, and where it is below %s, %s.",
                        name_of_level(needed), otherwise);
    return words_of(
        "ask MPI_Init_thread for %s%s and test the level that it provides, or %s.", name_of_level(needed),
        needed == MPI_THREAD_SERIALIZED ? " (MPI_THREAD_MULTIPLE if calls may overlap)" : "", otherwise);
}

static __attribute__((cold)) void report_other_thread(struct call *call)
{
    if (atomic_exchange(&is_reported, true))
        return;
    struct words level = describe_start();
    struct words fix = describe_fix(MPI_THREAD_SERIALIZED, "leave MPI to the main thread");
    struct violation violation = {.kind = VIOLATION_THREAD_LEVEL,
                                  .places = {{.note = "called by another thread"}, {start.mark, level.text}},
                                  .fix = fix.text};
    violation_report(call, &violation, "%s is called by a thread other than the main one, which %s forbids",
                     call->function->info.name, name_of_level(start.provided));
}

static __attribute__((cold)) void report_overlap(struct call *call, const struct recorder *other,
                                                 const struct mpi_function *other_function)
{
    if (atomic_exchange(&is_reported, true))
        return;
    const struct shape *shape = __atomic_load_n(&other->sites.latest, __ATOMIC_RELAXED);
    bool is_placed = shape && shape->site.function == &other_function->info;
    struct mark other_mark = {other->ring.stream, is_placed ? shape->site.definition : 0};
    struct words level = describe_start();
    struct words fix = describe_fix(MPI_THREAD_MULTIPLE, "hold one lock around all MPI calls");
    struct violation violation = {.kind = VIOLATION_THREAD_LEVEL,
                                  .places = {{.note = NULL},
                                             {other_mark, "another thread is inside this call"},
                                             {start.mark, level.text}},
                                  .fix = fix.text};
    violation_report(call, &violation,
                     "%s is called while another thread is inside %s, which MPI_THREAD_SERIALIZED forbids",
                     call->function->info.name, other_function->info.name);
}

/* A thread is busy from before it counts a new call until after it has stored the function, so in this order
 * of reading, a call that had already returned is never taken for the open one. */
static const struct mpi_function *open_function_of(const struct recorder *recorder)
{
    const struct mpi_thread *thread = recorder->model_state;
    if (__atomic_load_n(&thread->depth, __ATOMIC_ACQUIRE) == 0 ||
        __atomic_load_n(&thread->busy, __ATOMIC_ACQUIRE))
        return NULL;
    return __atomic_load_n(&thread->open[0].call.function, __ATOMIC_ACQUIRE);
}

static void check_serialization(struct call *call)
{
    /* A call that an error handler has jumped out of looks open. */
    if (program_has_own_handler || last_entrant == call->recorder)
        return;
    const struct recorder *other = last_entrant;
    const struct mpi_function *function = other == call->recorder ? NULL : open_function_of(other);
    if (function && !is_for_any_thread(function))
        report_overlap(call, other, function);
    last_entrant = call->recorder;
}

/* Each session has a level of its own, and a callback runs on whichever thread the library likes. */
static bool is_judged(const struct call *call)
{
    const struct mpi_thread *thread = call->recorder->model_state;
    return mpi_world_is_open() && open_sessions == 0 && thread->depth == 1 && !is_reported;
}

void check_thread_level(struct call *call)
{
    if (start.provided == MPI_THREAD_MULTIPLE || !is_judged(call) || is_for_any_thread(call->function))
        return;
    if (start.provided == MPI_THREAD_SERIALIZED)
        check_serialization(call);
    else if (!pthread_equal(pthread_self(), start.main_thread))
        report_other_thread(call);
}

void check_finalizing_thread(struct call *call)
{
    if (!is_judged(call))
        return;
    /* mpi4py starts MPI on the thread that imports it, and ends it on the one that exits. */
    if (pthread_equal(pthread_self(), start.main_thread) ||
        library_kind_at(call->frame->words[WORD_RETURN_ADDRESS]) == LIBRARY_MPI4PY) {
        check_thread_level(call);
        return;
    }
    is_reported = true;
    struct violation violation = {
        .kind = VIOLATION_THREAD_LEVEL,
        .places = {{.note = "called by another thread"}, {start.mark, "its caller is the main thread"}},
        .fix = "join the other threads, then call MPI_Finalize on the thread that initialised MPI."};
    violation_report(call, &violation,
                     "MPI_Finalize is called by a thread other than the one that initialised MPI");
}
