#include "agent/stack_sampler.h"

#include <elfutils/libdwfl.h>
#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "agent/python_stack.h"
#include "base/clock.h"
#include "base/containers.h"
#include "base/text.h"

enum {
    PAUSE_US = 50,
    /* A thread has to get a processor before it can stop, also on a crowded node. */
    STOP_LIMIT_MS = 500,
    STAT_PREFIX_SIZE = 128, /* enough for a thread's id, name and state */
    /* The kernel's own ERESTARTNOHAND: make the call again, unless a signal handler runs first. */
    RESTART_UNLESS_HANDLED = 514,
    /* ERESTARTSYS to ERESTART_RESTARTBLOCK: what a call that was asleep returns to a tracer. */
    FIRST_RESTART_CODE = 512,
    LAST_RESTART_CODE = 516,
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
    struct module_files *files;   /* may be NULL */
    struct python_reader *python; /* may be NULL */
};

/* What the tracing thread is handed. */
struct batch {
    struct stack_request *requests;
    size_t count;
    struct stack_request **asked; /* to pause, which they have not done yet */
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

static struct module_file shared_file(const struct stack_sampler *sampler, const char *name)
{
    return sampler->files ? module_files_find(sampler->files, sampler->pid, name) : (struct module_file){0};
}

static int find_elf(Dwfl_Module *module, void **user_data, const char *name, Dwarf_Addr base, char **found,
                    Elf **elf)
{
    struct module_file file = shared_file(*user_data, name);
    if (!file.elf)
        return dwfl_linux_proc_find_elf(module, user_data, name, base, found, elf);
    /* This only counts one more user. */
    *elf = elf_begin(-1, ELF_C_READ_MMAP_PRIVATE, file.elf);
    return -1;
}

static const Dwfl_Callbacks CALLBACKS = {
    .find_elf = find_elf,
    .find_debuginfo = find_no_debug_file,
};

static int adopt_module(Dwfl_Module *module, void **user_data, const char *name, Dwarf_Addr base,
                        void *sampler)
{
    (void)module, (void)name, (void)base;
    *user_data = sampler;
    return DWARF_CB_OK;
}

/* Returns 0, an errno value, or -1 for an error of libdw's own. */
static int read_process(struct stack_sampler *sampler)
{
    int status = dwfl_linux_proc_report(sampler->dwfl, sampler->pid);
    if (status == 0)
        status = dwfl_report_end(sampler->dwfl, NULL, NULL);
    if (status == 0)
        status = (int)dwfl_getmodules(sampler->dwfl, adopt_module, sampler, 0);
    if (status == 0)
        status = dwfl_linux_proc_attach(sampler->dwfl, sampler->pid, true);
    return status;
}

struct stack_sampler *stack_sampler_create(pid_t pid, struct error *err)
{
    return stack_sampler_create_sharing(pid, NULL, err);
}

struct stack_sampler *stack_sampler_create_sharing(pid_t pid, struct module_files *files, struct error *err)
{
    struct stack_sampler *sampler = NEW(struct stack_sampler);
    sampler->pid = pid;
    sampler->files = files;
    sampler->dwfl = dwfl_begin(&CALLBACKS);
    int status = sampler->dwfl ? read_process(sampler) : -1;
    if (status == 0)
        return sampler;
    fail(err, "cannot inspect process %d: %s", pid, status > 0 ? strerror(status) : dwfl_errmsg(-1));
    stack_sampler_destroy(sampler);
    return NULL;
}

void stack_sampler_read_scripts(struct stack_sampler *sampler)
{
    sampler->python = python_reader_create(sampler->dwfl, sampler->pid);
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
    python_reader_destroy(sampler->python);
    dwfl_end(sampler->dwfl);
    free(sampler);
}

static char *module_path(const struct stack_sampler *sampler, Dwfl_Module *module)
{
    static const char DELETED[] = " (deleted)";
    const char *name = dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    if (name[0] != '/')
        return text_copy("[vdso]"); /* libdw adds the process id, which would set equal stacks apart */
    struct module_file file = shared_file(sampler, name);
    if (file.elf)
        return text_copy(file.path);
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
        identity.path = module_path(sampler, module);
        identity.build_id = module_build_id(module);
        hmput(sampler->modules, module, identity);
    }
    return (struct code_address){
        .module = identity.path,
        .build_id = identity.build_id,
        .offset = address - identity.bias,
    };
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

static int add_frame(Dwfl_Frame *frame, void *argument)
{
    struct stack_request *request = argument;
    Dwarf_Addr address = 0;
    bool is_exact = false;
    if (!dwfl_frame_pc(frame, &address, &is_exact))
        return DWARF_CB_ABORT;
    arrput(request->frames, locate(request->sampler, is_exact ? address : address - 1));
    return arrlenu(request->frames) < request->capacity ? DWARF_CB_OK : DWARF_CB_ABORT;
}

/* The script's frames take the place of all from the interpreter's innermost to its outermost. */
static void put_in_script_frames(struct stack_request *request, uint64_t thread_pointer)
{
    const struct code_address *native = request->frames;
    ptrdiff_t first = 0;
    ptrdiff_t end = arrlen(native);
    while (first < end && !is_python_interpreter(native[first].module))
        first++;
    while (first < end && !is_python_interpreter(native[end - 1].module))
        end--;
    if (first == end)
        return;
    struct code_address *script =
        python_reader_frames(request->sampler->python, thread_pointer, request->capacity);
    if (!script)
        return;
    arrdeln(request->frames, first, end - first);
    arrinsn(request->frames, first, arrlen(script));
    memcpy(request->frames + first, script, arrlenu(script) * sizeof *script);
    arrfree(script);
    if (arrlenu(request->frames) > request->capacity)
        arrsetlen(request->frames, request->capacity);
}

/* Linux lets these few calls fail with EINTR after any stop, though no handler ran; see signal(7). */
static void resume_broken_wait(pid_t thread, const struct user_regs_struct *registers)
{
    static const uint64_t CALLS[] = {
        SYS_epoll_wait,   SYS_epoll_pwait, SYS_rt_sigtimedwait, SYS_semop,   SYS_semtimedop,
        SYS_io_getevents, SYS_read,        SYS_recvfrom,        SYS_recvmsg, SYS_write,
        SYS_sendto,       SYS_sendmsg,     SYS_accept,          SYS_accept4};
    if ((int64_t)registers->rax != -EINTR)
        return;
    for (size_t i = 0; i < COUNT_OF(CALLS); i++) {
        if (registers->orig_rax == CALLS[i])
            ptrace(PTRACE_POKEUSER, thread, offsetof(struct user, regs.rax), (long)-RESTART_UNLESS_HANDLED);
    }
}

/* The registers know better than /proc, where a thread that an earlier pause woke still counts as running. */
static void note_sleep(struct stack_request *request, const struct user_regs_struct *registers)
{
    int64_t error = -(int64_t)registers->rax;
    bool was_broken_off = error == EINTR || (error >= FIRST_RESTART_CODE && error <= LAST_RESTART_CODE);
    if ((int64_t)registers->orig_rax < 0 || !was_broken_off)
        return;
    if (request->state == 'R')
        request->state = 'S';
    request->waits_on_futex = registers->orig_rax == SYS_futex;
    /* pthread_join() waits for the kernel to clear the thread's id. */
    if (request->waits_on_futex && !(registers->rsi & FUTEX_PRIVATE_FLAG))
        request->joined_thread = (pid_t)registers->rdx;
}

static bool ask_to_pause(struct stack_request *request)
{
    request->state = thread_state(request->sampler->pid, request->thread);
    if (request->state == 0 || request->state == 'Z' || request->state == 'X')
        request->outcome = STACK_THREAD_ENDED;
    else if (request->state == 'D')
        request->outcome = STACK_UNINTERRUPTIBLE;
    else if (request->capacity == 0)
        request->outcome = STACK_TAKEN;
    else if (ptrace(PTRACE_SEIZE, request->thread, NULL, NULL) < 0 ||
             ptrace(PTRACE_INTERRUPT, request->thread, NULL, NULL) < 0)
        request->outcome = errno == ESRCH ? STACK_THREAD_ENDED : STACK_DENIED;
    else
        request->outcome = STACK_NO_PAUSE;
    return request->outcome == STACK_NO_PAUSE;
}

/* Returns false if the thread has yet to pause. It only peeks at the thread's status, because an exit status
 * belongs to whoever waits for the process. */
static bool serve_if_paused(struct stack_request *request)
{
    pid_t thread = request->thread;
    siginfo_t status = {0};
    int result = waitid(P_PID, (id_t)thread, &status, WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL);
    if (result == 0 && status.si_pid == 0)
        return false;
    if (result < 0 || status.si_code != CLD_TRAPPED) {
        request->outcome = STACK_THREAD_ENDED;
        return true;
    }
    struct user_regs_struct registers = {0};
    ptrace(PTRACE_GETREGS, thread, NULL, &registers);
    note_sleep(request, &registers);
    resume_broken_wait(thread, &registers);
    /* Many good stacks end in an error, so only an empty one is a failure. */
    dwfl_getthread_frames(request->sampler->dwfl, thread, add_frame, request);
    if (request->sampler->python)
        put_in_script_frames(request, registers.fs_base);
    request->outcome = request->frames ? STACK_TAKEN : STACK_UNREADABLE;
    /* It may have stopped on its way to handle a signal. */
    bool is_our_stop = status.si_status >> CHAR_BIT == PTRACE_EVENT_STOP;
    ptrace(PTRACE_DETACH, thread, NULL, is_our_stop ? 0L : (long)status.si_status);
    return true;
}

static bool serve_paused(struct batch *batch)
{
    ptrdiff_t before = arrlen(batch->asked);
    for (ptrdiff_t i = before - 1; i >= 0; i--) {
        if (serve_if_paused(batch->asked[i]))
            arrdelswap(batch->asked, i);
    }
    return arrlen(batch->asked) < before;
}

static void *run_tracer(void *argument)
{
    struct batch *batch = argument;
    batch->tracer = (pid_t)syscall(SYS_gettid);
    uint64_t last_progress_ms = clock_milliseconds();
    for (size_t next = 0; next < batch->count || arrlen(batch->asked) > 0;) {
        bool is_late = clock_milliseconds() - last_progress_ms >= STOP_LIMIT_MS;
        if (serve_paused(batch)) {
            last_progress_ms = clock_milliseconds();
            continue;
        }
        if (next < batch->count) {
            struct stack_request *request = &batch->requests[next++];
            if (ask_to_pause(request))
                arrput(batch->asked, request);
            last_progress_ms = clock_milliseconds();
        } else if (is_late) {
            break;
        }
        usleep(PAUSE_US);
    }
    return NULL;
}

/* PTRACE_DETACH works only on a thread that has stopped. One that stops too late would stay stopped for good,
 * but the kernel lets go of it when its tracer ends. So every batch has a tracing thread of its own. */
void stack_sampler_take_all(struct stack_request *requests, size_t count)
{
    struct batch batch = {.requests = requests, .count = count};
    for (size_t i = 0; i < count; i++)
        requests[i].outcome = STACK_UNREADABLE;
    /* A SIGCHLD handler must not run meanwhile: it could take the stop for news of a child. Nor may Ctrl-Z
     * stop the tracer while it holds a thread. */
    sigset_t all_signals;
    sigset_t previous_signals;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_SETMASK, &all_signals, &previous_signals);
    pthread_t tracer;
    if (pthread_create(&tracer, NULL, run_tracer, &batch) == 0) {
        pthread_join(tracer, NULL);
        /* The join returns a moment before the kernel lets go. */
        while (syscall(SYS_tgkill, getpid(), batch.tracer, 0) == 0)
            sched_yield();
    }
    pthread_sigmask(SIG_SETMASK, &previous_signals, NULL);
    arrfree(batch.asked);
}

int stack_sampler_take(struct stack_sampler *sampler, pid_t thread, struct code_address *frames,
                       size_t capacity, struct error *err)
{
    static const char *const PROBLEMS[] = {
        [STACK_THREAD_ENDED] = "has ended",
        [STACK_UNINTERRUPTIBLE] = "is in an uninterruptible wait, often for a disk or a file server",
        [STACK_DENIED] = "cannot be traced (a debugger holds it, or kernel.yama.ptrace_scope forbids it)",
        [STACK_NO_PAUSE] = "is busy in the kernel and did not pause for its stack to be read",
        [STACK_UNREADABLE] = "has a stack that cannot be read",
    };
    struct stack_request request = {.sampler = sampler, .thread = thread, .capacity = capacity};
    stack_sampler_take_all(&request, 1);
    if (request.outcome != STACK_TAKEN)
        return fail(err, "thread %d of process %d %s", thread, sampler->pid, PROBLEMS[request.outcome]);
    int count = (int)arrlen(request.frames);
    for (int i = 0; i < count; i++)
        frames[i] = request.frames[i];
    arrfree(request.frames);
    return count;
}
