#include "probe/mpi/guard/guard.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>

#include "probe/mpi/guard/side_stack.h"
#include "probe/mpi/guard/surroundings.h"
#include "probe/mpi/guard/watches.h"
#include "probe/mpi/pending/sampling.h"
#include "probe/mpi/requests.h"
#include "probe/recorder/pages.h"

enum {
    TRAP_FLAG = 1 << 8,
    FAULT_IS_WRITE = 1 << 1,
    SYSCALL_INSTRUCTION_BYTES = 2,
    TRAPPED_SYSTEM_CALL = 2, /* SYS_USER_DISPATCH */
    /* A site's headers may be older than its kernel. */
    SYSTEM_CALL_EXECVEAT = 322,
    SYSTEM_CALL_CLONE3 = 435,

    /* A step takes some 10 microseconds. Those between two MPI calls are few, or come from a stock that
     * refills slowly enough to leave the program most of the time. */
    FREE_STEPS = 200,
    MOST_STEPS = 200 * 1000,
    TICKS_PER_NEW_STEP = 4000,
};

/* What a thread needs open: nothing, the shared pages, or all. It is the number of kinds. */
enum need {
    NEEDS_NONE,
    NEEDS_SHARED,
    NEEDS_ALL
};

static struct {
    call_handler *inner;
    atomic_flag lock;
    _Atomic unsigned openers[PAGE_KINDS];
    _Atomic bool is_closed[PAGE_KINDS];
    bool is_paused[PAGE_KINDS]; /* until the next MPI call returns */
    bool has_signals;
    enum sharing sharing;
    uint64_t version;    /* of the holds that are watched */
    uint64_t generation; /* of the ranges */
    int64_t steps;
    uint64_t refilled_at;
    bool ran_out_of_steps;

    /* For judging an access, which needs more stack than a signal handler may have. */
    struct side_stack stack;
    const siginfo_t *fault;
    const ucontext_t *context;
    enum access_verdict verdict;
} guard = {.lock = ATOMIC_FLAG_INIT};

static __thread __attribute__((tls_model("initial-exec"))) struct {
    struct side_stack *stack;
    enum need need;
    bool is_in_call;
    bool traps_system_calls;
    uint64_t retried_in; /* the generation */
} self;

static void lock(void)
{
    while (atomic_flag_test_and_set(&guard.lock))
        __builtin_ia32_pause();
}

static void unlock(void)
{
    atomic_flag_clear(&guard.lock);
}

static void set_need(enum need need)
{
    for (unsigned kind = 0; kind < PAGE_KINDS; kind++)
        guard.openers[kind] += (unsigned)((kind < need) - (kind < self.need));
    self.need = need;
}

/* Opens and closes pages as the threads need them. It must run on a stack that is never closed. */
static void settle(void)
{
    for (enum page_kind kind = 0; kind < PAGE_KINDS; kind++) {
        /* Said first: a thread that enters MPI raises the count without the lock, and then looks here. */
        bool was_closed = atomic_exchange(&guard.is_closed[kind], true);
        bool is_closed = guard.openers[kind] == 0 && !guard.is_paused[kind] && ranges_exist(kind);
        if (is_closed && !was_closed)
            ranges_close(kind);
        else if (was_closed && !is_closed)
            ranges_open(kind);
        guard.is_closed[kind] = is_closed;
    }
}

static void lock_and_settle(void)
{
    lock();
    settle();
    unlock();
}

static void pause_all(void)
{
    guard.is_paused[PAGES_SHARED] = guard.is_paused[PAGES_WHOLE] = true;
    self.traps_system_calls = false;
}

static void step(ucontext_t *context, enum need need)
{
    set_need(need > self.need ? need : self.need);
    settle();
    context->uc_mcontext.gregs[REG_EFL] |= TRAP_FLAG;
}

static bool is_write(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_ERR] & FAULT_IS_WRITE;
}

static void judge(void)
{
    guard.verdict = watches_judge((uintptr_t)guard.fault->si_addr, is_write(guard.context), guard.context);
}

static bool on_fault(const siginfo_t *fault, ucontext_t *context)
{
    uintptr_t address = (uintptr_t)fault->si_addr;
    enum page_kind kind = ranges_kind_at(address);
    if (fault->si_code != SEGV_ACCERR)
        return false;
    if (kind == PAGE_KINDS || (unsigned)kind < self.need) {
        /* Another thread may have listed the pages anew since the fault. */
        bool is_retried = self.retried_in != guard.generation;
        self.retried_in = guard.generation;
        return is_retried;
    }
    step(context, kind == PAGES_WHOLE ? NEEDS_ALL : NEEDS_SHARED);
    if (watches_cover(address, is_write(context))) {
        step(context, NEEDS_ALL);
        guard.fault = fault;
        guard.context = context;
        side_stack_run(&guard.stack, judge);
        if (guard.verdict == ACCESS_BY_LIBRARY)
            pause_all();
    } else if (kind == PAGES_WHOLE) {
        ranges_drop(address);
    }
    if (--guard.steps <= 0) {
        guard.is_paused[kind] = true;
        guard.ran_out_of_steps = true;
    }
    return true;
}

static void on_signal(int number, siginfo_t *info, void *context);

/* These start a thread or a program, or change how signals arrive, so no trap may follow them. */
static bool ends_guarding(int system_call)
{
    switch (system_call) {
    case SYS_clone:
    case SYSTEM_CALL_CLONE3:
    case SYS_fork:
    case SYS_vfork:
    case SYS_execve:
    case SYSTEM_CALL_EXECVEAT:
    case SYS_exit:
    case SYS_rt_sigaction:
    case SYS_rt_sigprocmask:
    case SYS_rt_sigreturn:
    case SYS_sigaltstack:
    case SYS_mprotect:
        return true;
    default:
        return false;
    }
}

static bool on_system_call(const siginfo_t *info, ucontext_t *context)
{
    if (info->si_code != TRAPPED_SYSTEM_CALL)
        return false;
    context->uc_mcontext.gregs[REG_RIP] -= SYSCALL_INSTRUCTION_BYTES;
    context->uc_mcontext.gregs[REG_RAX] = info->si_syscall;
    if (!ends_guarding(info->si_syscall)) {
        step(context, NEEDS_ALL);
        return true;
    }
    pause_all();
    settle();
    context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    /* The program must not find our handler, and pass signals on to it. */
    if (info->si_syscall == SYS_rt_sigaction)
        surroundings_return_signals(on_signal);
    return true;
}

static bool on_step(const siginfo_t *info, ucontext_t *context)
{
    if (info->si_code != TRAP_TRACE)
        return false;
    context->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
    set_need(self.is_in_call ? NEEDS_ALL : NEEDS_NONE);
    settle();
    return true;
}

static void trap_system_calls_if_needed(void)
{
    surroundings_trap_system_calls(self.traps_system_calls && self.need != NEEDS_ALL);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    surroundings_trap_system_calls(false);
    lock();
    int saved_errno = errno;
    bool is_ours = number == SIGSEGV   ? on_fault(info, context)
                   : number == SIGTRAP ? on_step(info, context)
                                       : on_system_call(info, context);
    if (!is_ours) {
        pause_all();
        settle();
        surroundings_pass_signal(number, info);
    }
    errno = saved_errno;
    unlock();
    trap_system_calls_if_needed();
}

static void report_gap(const char *what)
{
    static atomic_flag is_said = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&is_said))
        ring_report_trouble(probe_host->ring_folder, "--guard %s", what);
}

static void lock_with_tables(bool is_threaded)
{
    if (is_threaded)
        turn_lock();
    lock();
}

static void unlock_with_tables(bool is_threaded)
{
    unlock();
    if (is_threaded)
        turn_unlock();
}

static void enter(void)
{
    self.is_in_call = true;
    self.traps_system_calls = false;
    surroundings_trap_system_calls(false);
    set_need(NEEDS_ALL);
    if (guard.is_closed[PAGES_SHARED] || guard.is_closed[PAGES_WHOLE])
        side_stack_run(self.stack, lock_and_settle);
    if (!thread_recorder)
        return;
    bool is_threaded = turns_are_threaded();
    lock_with_tables(is_threaded);
    watches_report(thread_recorder);
    if (guard.ran_out_of_steps)
        report_gap("left buffers unguarded for a while, because the data next to them was used too often");
    unlock_with_tables(is_threaded);
}

static void refill_steps(void)
{
    uint64_t earned = (clock_ticks() - guard.refilled_at) / TICKS_PER_NEW_STEP;
    guard.refilled_at += earned * TICKS_PER_NEW_STEP;
    guard.steps = earned < (uint64_t)(MOST_STEPS - guard.steps) ? guard.steps + (int64_t)earned : MOST_STEPS;
    guard.steps = guard.steps > FREE_STEPS ? guard.steps : FREE_STEPS;
}

/* The pages are open, as this thread is still in its call. */
static void prepare(void)
{
    watches_report(thread_recorder);
    if (requests_may_be_stale())
        holds_drop_all();
    bool has_changed = guard.version != holds_version;
    if (has_changed)
        watches_refresh();
    guard.version = holds_version;

    enum sharing sharing = SHARING_NONE;
    if (watched.count > 0) {
        surroundings_take_signals(on_signal);
        sharing = surroundings_allow_sharing();
    } else if (guard.has_signals && guard.openers[PAGES_SHARED] == 1) {
        surroundings_return_signals(on_signal);
    }
    guard.has_signals = watched.count > 0 || (guard.has_signals && guard.openers[PAGES_SHARED] > 1);
    if (has_changed || sharing != guard.sharing) {
        guard.generation++;
        if (!ranges_list(sharing))
            report_gap(
                sharing == SHARING_NONE
                    ? "watched only the pages that a buffer fills: more needs a program with one thread, "
                      "and Linux 5.11"
                    : "could not watch all parts of the pending buffers");
    }
    if (sharing != SHARING_NONE && (has_changed || guard.is_paused[PAGES_WHOLE]))
        surroundings_adapt_handlers();
    guard.sharing = sharing;
    guard.is_paused[PAGES_SHARED] = guard.is_paused[PAGES_WHOLE] = false;
    self.traps_system_calls = sharing != SHARING_NONE;
    if (watched.count > 0 && !surroundings_allow_signals()) {
        report_gap("cannot work in a thread that blocks SIGSEGV, SIGTRAP or SIGSYS, or has no signal stack");
        pause_all();
    }
    refill_steps();
}

static void leave(void)
{
    if (thread_recorder) {
        bool is_threaded = turns_are_threaded();
        lock_with_tables(is_threaded);
        prepare();
        unlock_with_tables(is_threaded);
    }
    self.is_in_call = false;
    set_need(NEEDS_NONE);
    if (ranges_exist(PAGES_SHARED) || ranges_exist(PAGES_WHOLE))
        side_stack_run(self.stack, lock_and_settle);
    trap_system_calls_if_needed();
}

static bool starts_mpi(unsigned function)
{
    return function == FUNCTION_MPI_Init || function == FUNCTION_MPI_Init_thread ||
           function == FUNCTION_MPI_Session_init;
}

static struct call_result guarded_call(unsigned entry, struct call_frame *frame)
{
    if (!self.stack)
        self.stack = pages_reserve(sizeof *self.stack);
    if (self.is_in_call || !self.stack)
        return guard.inner(entry, frame);
    enter();
    if (starts_mpi(entry / 2))
        surroundings_before_start();
    struct call_result result = guard.inner(entry, frame);
    int saved_errno = errno;
    if (starts_mpi(entry / 2))
        surroundings_after_start();
    leave();
    errno = saved_errno;
    return result;
}

call_handler *guard_wrap(call_handler *handler)
{
    const char *setting = getenv("PARLENS_GUARD");
    if (!setting || strcmp(setting, "1") != 0)
        return handler;
    sampling.takes_all = true;
    surroundings_stop_single_copy();
    guard.inner = handler;
    return guarded_call;
}
