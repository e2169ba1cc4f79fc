#include "probe/mpi/guard/surroundings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "base/proc.h"

/* Linux 5.11's syscall user dispatch, which older headers lack. */
enum {
    SET_DISPATCH = 59,
    DISPATCH_ON = 1,
    RESTORER_BYTES = 16,
};

enum {
    LINKS_OF_EMPTY_FOLDER = 2,
    MAX_STATUS = 4096,
    HEXADECIMAL = 16
};

static const char OWN_THREADS[] = "/proc/self/task";
static const int SIGNALS[] = {SIGSEGV, SIGTRAP, SIGSYS};

static struct {
    long threads_before_start;
    long library_threads;
    bool has_deaf_thread; /* one that a fault would kill */
    struct sigaction previous[NSIG];
} process;

static __thread __attribute__((tls_model("initial-exec"))) struct {
    bool is_dispatched;
    volatile char traps; /* the kernel reads it */
} thread;

void surroundings_stop_single_copy(void)
{
    static const char *const SETTINGS[][2] = {
        {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"},
        {"OMPI_MCA_smsc", "^cma,knem,xpmem"},
        {"UCX_MAX_RNDV_RAILS", "0"},
        {"FI_SHM_DISABLE_CMA", "1"},
        {"MPIR_CVAR_CH4_CMA_ENABLE", "0"},
        {"MPIR_CVAR_CH4_XPMEM_ENABLE", "0"},
    };
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++)
        setenv(SETTINGS[i][0], SETTINGS[i][1], true);
}

/* -1 if it is unknown. */
static long count_threads(void)
{
    struct stat folder;
    return stat(OWN_THREADS, &folder) == 0 ? (long)folder.st_nlink - LINKS_OF_EMPTY_FOLDER : -1;
}

void surroundings_before_start(void)
{
    process.threads_before_start = count_threads();
}

static void note_if_deaf(pid_t id, void *context)
{
    (void)context;
    static const char FIELD[] = "SigBlk:";
    char status[MAX_STATUS];
    const char *mask = proc_read(id, "status", status, sizeof status) > 0 ? strstr(status, FIELD) : NULL;
    if (mask && strtoull(mask + strlen(FIELD), NULL, HEXADECIMAL) & (1U << (SIGSEGV - 1)))
        process.has_deaf_thread = true;
}

void surroundings_after_start(void)
{
    process.library_threads += count_threads() - process.threads_before_start;
    proc_list(OWN_THREADS, note_if_deaf, NULL);
}

bool surroundings_allow_signals(void)
{
    sigset_t blocked;
    stack_t stack;
    bool are_allowed = pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && sigaltstack(NULL, &stack) == 0 &&
                       stack.ss_flags == 0;
    for (size_t i = 0; i < COUNT_OF(SIGNALS) && are_allowed; i++)
        are_allowed = !sigismember(&blocked, SIGNALS[i]);
    return are_allowed;
}

void surroundings_take_signals(signal_handler *handler)
{
    struct sigaction ours = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigfillset(&ours.sa_mask);
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        struct sigaction previous;
        if (sigaction(SIGNALS[i], &ours, &previous) == 0 && previous.sa_sigaction != handler)
            process.previous[SIGNALS[i]] = previous;
    }
}

void surroundings_return_signals(signal_handler *handler)
{
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        struct sigaction current;
        if (sigaction(SIGNALS[i], NULL, &current) == 0 && current.sa_sigaction == handler)
            sigaction(SIGNALS[i], &process.previous[SIGNALS[i]], NULL);
    }
}

void surroundings_pass_signal(int number, const siginfo_t *info)
{
    sigaction(number, &process.previous[number], NULL);
    /* A fault comes again by itself. Any other signal is delivered once this handler has returned. */
    if (number != SIGSEGV || info->si_code <= 0)
        raise(number);
}

enum sharing surroundings_allow_sharing(void)
{
    if (count_threads() != process.library_threads + 1)
        return SHARING_NONE;
    /* Only the return from a signal handler is exempt. */
    struct sigaction ours;
    if (!thread.is_dispatched && sigaction(SIGSYS, NULL, &ours) == 0)
        thread.is_dispatched = prctl(SET_DISPATCH, (long)DISPATCH_ON, ours.sa_restorer, (long)RESTORER_BYTES,
                                     &thread.traps) == 0;
    if (!thread.is_dispatched)
        return SHARING_NONE;
    return process.has_deaf_thread ? SHARING_STACK : SHARING_ALL;
}

void surroundings_adapt_handlers(void)
{
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) != 0 || action.sa_handler == SIG_DFL ||
            action.sa_handler == SIG_IGN || number == SIGSEGV || number == SIGTRAP || number == SIGSYS)
            continue;
        action.sa_flags |= SA_ONSTACK;
        for (size_t i = 0; i < COUNT_OF(SIGNALS); i++)
            sigdelset(&action.sa_mask, SIGNALS[i]);
        sigaction(number, &action, NULL);
    }
}

void surroundings_trap_system_calls(bool is_on)
{
    thread.traps = (char)is_on;
}
