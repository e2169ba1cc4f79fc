#include "probe/recorder/fate.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"
#include "probe/recorder/launch_identity.h"
#include "probe/recorder/recorder.h"

enum {
    /* Some runtimes use faults in their normal work. After this many they are left alone. */
    MAX_RECORDED_SIGNALS = 16,
    PEN_PATIENCE_MS = 1000,
    ONLY_SITE = 0,
};

static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGSYS};
static const int TERMINATIONS[] = {SIGTERM, SIGINT};

/* Two layers, so that a handler installed between them can pass a signal on without a loop. */
enum layer {
    LAYER_EARLY,
    LAYER_LATE,
    LAYER_COUNT
};

static struct {
    struct ring_writer ring;
    struct module_table modules;
    pid_t pid;
    void (*describe)(void);
    atomic_flag pen;
    _Atomic unsigned signal_count;
    struct sigaction previous[LAYER_COUNT][NSIG];
} fate = {.pen = ATOMIC_FLAG_INIT};

bool fate_is_watched(void)
{
    return fate.pid == getpid();
}

uint32_t fate_process_number(void)
{
    return fate.ring.stream;
}

void fate_mark_unrecorded(void)
{
    fate.ring.header->gave_up = true;
}

void fate_call_first(void (*describe)(void))
{
    fate.describe = describe;
}

static bool is_fault(int number)
{
    for (size_t i = 0; i < COUNT_OF(FAULTS); i++) {
        if (FAULTS[i] == number)
            return true;
    }
    return false;
}

static bool take_pen(void)
{
    if (!fate_is_watched())
        return false;
    for (unsigned waited = 0; atomic_flag_test_and_set(&fate.pen); waited++) {
        if (waited == PEN_PATIENCE_MS)
            return false;
        sleep_milliseconds(1);
    }
    return true;
}

static enum signal_sender sender_of(const siginfo_t *info)
{
    bool from_kernel = info->si_code > 0;
    if (from_kernel)
        return SENDER_OTHER;
    if (info->si_pid == fate.pid)
        return SENDER_SELF;
    return is_ancestor(info->si_pid) ? SENDER_LAUNCHER : SENDER_OTHER;
}

static bool record_signal(int number, const siginfo_t *info, void *context)
{
    if (fate.signal_count++ >= MAX_RECORDED_SIGNALS || !take_pen())
        return false;
    if (fate.describe && is_fault(number))
        fate.describe();
    const struct recorder *recorder = thread_recorder;
    const uint64_t values[] = {clock_nanoseconds(),
                               ONLY_SITE,
                               (uint64_t)number,
                               varint_from_signed(info->si_code),
                               info->si_code > 0 ? (uintptr_t)info->si_addr : 0,
                               sender_of(info),
                               (uint64_t)syscall(SYS_gettid),
                               recorder ? recorder->ring.stream : 0,
                               recorder ? recorder->entries : 0};
    /* The faulting instruction goes first and alone, as unwinding a smashed stack can fault again. */
    const size_t depths[] = {1, MAX_STACK_FRAMES};
    for (size_t i = 0; i < COUNT_OF(depths); i++) {
        struct stack stack;
        ucontext_t unspoiled = *(ucontext_t *)context;
        stack_of_signal(&stack, &unspoiled, depths[i]);
        site_write_stack(&fate.modules, &fate.ring, ONLY_SITE, &stack);
        ring_write_note(&fate.ring, NOTE_SIGNAL, values, COUNT_OF(values), NULL);
    }
    atomic_flag_clear(&fate.pen);
    ring_await_delivery(fate.ring.hub);
    return true;
}

/* A handler that means to die restores the default action before it returns, or raises the signal again. */
static void record_survival(int number)
{
    sigset_t pending;
    if (sigpending(&pending) == 0 && sigismember(&pending, number))
        return;
    struct sigaction current;
    if (sigaction(number, NULL, &current) == 0 && current.sa_handler != SIG_DFL && take_pen()) {
        ring_write_note(&fate.ring, NOTE_SURVIVED, NULL, 0, NULL);
        atomic_flag_clear(&fate.pen);
    }
}

static void on_signal(enum layer layer, int number, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    bool recorded = record_signal(number, info, context);
    errno = saved_errno;
    const struct sigaction *previous = &fate.previous[layer][number];
    if (previous->sa_handler == SIG_DFL) {
        /* Blocked until this handler returns, so a core dump shows the place of the fault. */
        sigaction(number, previous, NULL);
        raise(number);
        return;
    }
    if (previous->sa_flags & SA_SIGINFO)
        previous->sa_sigaction(number, info, context);
    else
        previous->sa_handler(number);
    if (recorded && number != SIGABRT)
        record_survival(number);
}

static void on_signal_early(int number, siginfo_t *info, void *context)
{
    on_signal(LAYER_EARLY, number, info, context);
}

static void on_signal_late(int number, siginfo_t *info, void *context)
{
    on_signal(LAYER_LATE, number, info, context);
}

static void get_in_front(enum layer layer, int number, bool only_of_default)
{
    struct sigaction action;
    sigaction(number, NULL, &action);
    bool is_ours = action.sa_sigaction == on_signal_early || action.sa_sigaction == on_signal_late;
    if (is_ours || action.sa_handler == SIG_IGN || (only_of_default && action.sa_handler != SIG_DFL))
        return;
    fate.previous[layer][number] = action;
    action.sa_sigaction = layer == LAYER_EARLY ? on_signal_early : on_signal_late;
    action.sa_flags |= SA_SIGINFO | SA_ONSTACK;
    sigaction(number, &action, NULL);
}

static void record_exit(int status, void *unused)
{
    (void)unused;
    if (!take_pen())
        return;
    if (fate.describe)
        fate.describe();
    struct stack stack;
    stack_of_caller(&stack);
    site_write_stack(&fate.modules, &fate.ring, ONLY_SITE, &stack);
    ring_write_note(&fate.ring, NOTE_EXIT, VALUES(clock_nanoseconds(), ONLY_SITE, (uint8_t)status), NULL);
    atomic_flag_clear(&fate.pen);
    ring_await_delivery(fate.ring.hub);
}

int fate_watch(struct ring_hub *hub, const char *ring_folder)
{
    if (ring_writer_open(&fate.ring, hub, ring_folder, 0, RING_MIN_LANE_SIZE) < 0)
        return -1;
    fate.pid = getpid();
    char key[LAUNCH_KEY_SIZE];
    launch_key(key);
    ring_write_note(&fate.ring, NOTE_PROCESS,
                    VALUES((uint64_t)fate.pid, (uint64_t)launch_rank() + 1, (uint64_t)launch_size() + 1),
                    key);
    for (size_t i = 0; i < COUNT_OF(FAULTS); i++)
        get_in_front(LAYER_EARLY, FAULTS[i], false);
    on_exit(record_exit, NULL);
    pthread_atfork(NULL, NULL, ring_close_life_pipe);
    return 0;
}

void fate_watch_again(void)
{
    static atomic_flag done = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&done))
        return;
    for (size_t i = 0; i < COUNT_OF(FAULTS); i++)
        get_in_front(LAYER_LATE, FAULTS[i], false);
    for (size_t i = 0; i < COUNT_OF(TERMINATIONS); i++)
        get_in_front(LAYER_LATE, TERMINATIONS[i], true);
}
