#include "agent/stack_sampler.h"

#include <elfutils/libdwfl.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/text.h"

enum {
    FIRST_PAUSE_US = 20,
    LONGEST_PAUSE_US = 2000,
    STOP_LIMIT_US =
        500 * 1000,         /* a thread has to get a processor before it can stop, also on a crowded node */
    STAT_PREFIX_SIZE = 128, /* enough for a thread's id, name and state */
};

struct module_identity {
    char *path;
    char *build_id;
    Dwarf_Addr bias;
};

struct known_module {
    Dwfl_Module *key;
    struct module_identity value;
};

struct stack_sampler {
    pid_t pid;
    Dwfl *dwfl;
    struct known_module *modules;
};

/* One request, handed to the tracing thread. */
struct sample {
    struct stack_sampler *sampler;
    pid_t thread;
    struct code_address *frames;
    size_t capacity;
    size_t count;
    struct error *err;
    int result;
    pid_t tracer;
};

/* Unwinding needs only .eh_frame. The standard search is slow and may ask a server. */
static int find_no_debug_file(Dwfl_Module *module, void **user_data, const char *name, Dwarf_Addr base,
                              const char *file, const char *link, GElf_Word checksum, char **found)
{
    (void)module, (void)user_data, (void)name, (void)base, (void)file, (void)link, (void)checksum,
        (void)found;
    return -1;
}

static const Dwfl_Callbacks CALLBACKS = {
    .find_elf = dwfl_linux_proc_find_elf,
    .find_debuginfo = find_no_debug_file,
};

/* Returns 0, an errno value, or -1 for an error of libdw's own. */
static int read_process(Dwfl *dwfl, pid_t pid)
{
    int status = dwfl_linux_proc_report(dwfl, pid);
    if (status == 0)
        status = dwfl_report_end(dwfl, NULL, NULL);
    if (status == 0)
        status = dwfl_linux_proc_attach(dwfl, pid, true);
    return status;
}

struct stack_sampler *stack_sampler_create(pid_t pid, struct error *err)
{
    struct stack_sampler *sampler = NEW(struct stack_sampler);
    sampler->pid = pid;
    sampler->dwfl = dwfl_begin(&CALLBACKS);
    int status = sampler->dwfl ? read_process(sampler->dwfl, pid) : -1;
    if (status == 0)
        return sampler;
    fail(err, "cannot inspect process %d: %s", pid, status > 0 ? strerror(status) : dwfl_errmsg(-1));
    stack_sampler_destroy(sampler);
    return NULL;
}

void stack_sampler_destroy(struct stack_sampler *sampler)
{
    if (!sampler)
        return;
    for (ptrdiff_t i = 0; i < hmlen(sampler->modules); i++) {
        free(sampler->modules[i].value.path);
        free(sampler->modules[i].value.build_id);
    }
    hmfree(sampler->modules);
    dwfl_end(sampler->dwfl);
    free(sampler);
}

static char *module_path(Dwfl_Module *module)
{
    static const char DELETED[] = " (deleted)";
    const char *name = dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    if (name[0] != '/')
        return text_copy("[vdso]"); /* libdw adds the process id, which would set equal stacks apart */
    size_t length = strlen(name);
    if (length > strlen(DELETED) && strcmp(name + length - strlen(DELETED), DELETED) == 0)
        length -= strlen(DELETED);
    return text_format("%.*s", (int)length, name);
}

static char *module_build_id(Dwfl_Module *module)
{
    const unsigned char *bytes = NULL;
    GElf_Addr address = 0;
    int length = dwfl_module_build_id(module, &bytes, &address);
    char *hex = text_copy("");
    for (int i = 0; i < length; i++)
        text_append(&hex, "%02x", bytes[i]);
    return hex;
}

static bool module_holds(Dwfl_Module *module, Dwarf_Addr address)
{
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    return dwfl_module_info(module, NULL, &start, &end, NULL, NULL, NULL, NULL) && start <= address &&
           address < end;
}

static struct code_address locate(struct stack_sampler *sampler, Dwarf_Addr address)
{
    Dwfl_Module *module = dwfl_addrmodule(sampler->dwfl, address);
    struct module_identity identity = {0};
    if (!module_holds(module, address) || !dwfl_module_getelf(module, &identity.bias))
        return (struct code_address){.module = "", .build_id = "", .offset = address};
    if (hmgeti(sampler->modules, module) >= 0) {
        identity = hmget(sampler->modules, module);
    } else {
        identity.path = module_path(module);
        identity.build_id = module_build_id(module);
        hmput(sampler->modules, module, identity);
    }
    return (struct code_address){
        .module = identity.path,
        .build_id = identity.build_id,
        .offset = address - identity.bias,
    };
}

static int add_frame(Dwfl_Frame *frame, void *argument)
{
    struct sample *sample = argument;
    Dwarf_Addr address = 0;
    bool is_exact = false;
    if (!dwfl_frame_pc(frame, &address, &is_exact))
        return DWARF_CB_ABORT;
    sample->frames[sample->count++] = locate(sample->sampler, is_exact ? address : address - 1);
    return sample->count < sample->capacity ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static int unwind(struct sample *sample)
{
    /* Many good stacks end in an error, so only an empty one is a failure. */
    dwfl_getthread_frames(sample->sampler->dwfl, sample->thread, add_frame, sample);
    if (sample->count == 0)
        return fail(sample->err, "cannot unwind thread %d: %s", sample->thread, dwfl_errmsg(-1));
    return (int)sample->count;
}

/* Sets `held_signal` if the thread stopped on its way to handle one. It only peeks at the thread's status,
 * because an exit status belongs to whoever waits for the process. */
static int wait_for_stop(pid_t thread, int *held_signal, struct error *err)
{
    useconds_t pause_us = FIRST_PAUSE_US;
    for (useconds_t waited_us = 0; waited_us < STOP_LIMIT_US; waited_us += pause_us) {
        siginfo_t status = {0};
        int outcome = waitid(P_PID, (id_t)thread, &status, WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL);
        if (outcome < 0 || (status.si_pid != 0 && status.si_code != CLD_TRAPPED))
            return fail(err, "thread %d has ended", thread);
        if (status.si_pid != 0) {
            bool is_our_stop = status.si_status >> CHAR_BIT == PTRACE_EVENT_STOP;
            *held_signal = is_our_stop ? 0 : status.si_status;
            return 0;
        }
        if (pause_us < LONGEST_PAUSE_US)
            pause_us *= 2;
        usleep(pause_us);
    }
    return fail(err, "thread %d is busy in the kernel and did not pause for its stack to be read", thread);
}

static int stop_and_unwind(struct sample *sample)
{
    pid_t thread = sample->thread;
    if (ptrace(PTRACE_SEIZE, thread, NULL, NULL) < 0 || ptrace(PTRACE_INTERRUPT, thread, NULL, NULL) < 0) {
        const char *hint =
            errno == EPERM ? " (a debugger holds it, or kernel.yama.ptrace_scope forbids it)" : "";
        return fail(sample->err, "cannot attach to thread %d: %s%s", thread, strerror(errno), hint);
    }
    int held_signal = 0;
    if (wait_for_stop(thread, &held_signal, sample->err) < 0)
        return -1;
    int result = unwind(sample);
    ptrace(PTRACE_DETACH, thread, NULL, (long)held_signal);
    return result;
}

static void *run_tracer(void *argument)
{
    struct sample *sample = argument;
    sample->tracer = (pid_t)syscall(SYS_gettid);
    sample->result = stop_and_unwind(sample);
    return NULL;
}

/* PTRACE_DETACH works only on a thread that has stopped. One that stops too late would stay stopped for good,
 * but the kernel lets go of it when its tracer ends. So every sample has a tracing thread of its own. */
static int trace_in_own_thread(struct sample *sample)
{
    /* A SIGCHLD handler must not run meanwhile: it could take the stop for news of a child. */
    sigset_t all_signals;
    sigset_t previous_signals;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_SETMASK, &all_signals, &previous_signals);
    pthread_t tracer;
    int status = pthread_create(&tracer, NULL, run_tracer, sample);
    if (status == 0) {
        pthread_join(tracer, NULL);
        /* The join returns a moment before the kernel lets go. */
        while (sample->result < 0 && syscall(SYS_tgkill, getpid(), sample->tracer, 0) == 0)
            sched_yield();
    } else {
        sample->result = fail(sample->err, "cannot start a thread to read a stack: %s", strerror(status));
    }
    pthread_sigmask(SIG_SETMASK, &previous_signals, NULL);
    return sample->result;
}

/* The state's letter as ps shows it, or 0 if the process has no such thread. */
static char thread_state(pid_t pid, pid_t thread)
{
    char *path = text_format("/proc/%d/task/%d/stat", pid, thread);
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return 0;
    char prefix[STAT_PREFIX_SIZE] = {0};
    size_t length = fread(prefix, 1, sizeof prefix - 1, file);
    fclose(file);
    /* The name before the state may itself hold parentheses. */
    const char *name_end = memrchr(prefix, ')', length);
    char state = 0;
    if (name_end)
        sscanf(name_end, ") %c", &state);
    return state;
}

int stack_sampler_take(struct stack_sampler *sampler, pid_t thread, struct code_address *frames,
                       size_t capacity, struct error *err)
{
    char state = thread_state(sampler->pid, thread);
    if (state == 0 || state == 'Z' || state == 'X')
        return fail(err, "thread %d of process %d has ended", thread, sampler->pid);
    if (state == 'D')
        return fail(err, "thread %d is in an uninterruptible wait, often for a disk or a file server",
                    thread);
    if (capacity == 0)
        return 0;
    struct sample sample = {
        .sampler = sampler,
        .thread = thread,
        .frames = frames,
        .capacity = capacity,
        .err = err,
    };
    return trace_in_own_thread(&sample);
}
