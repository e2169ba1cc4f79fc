#include "launch/job.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/containers.h"
#include "base/exit_status.h"
#include "base/proc.h"
#include "base/text.h"
#include "launch/installation.h"
#include "log/ring.h"

/* Ranks get about the time that launchers give them. A launcher then gets more, to delete its files. */
enum {
    RANK_GRACE_MS = 1000,
    LAUNCHER_GRACE_MS = 5000,
    GIVE_UP_MS = 10000,
    CHECK_EVERY_MS = 2,
    PATH_SIZE = 64
};

struct relative {
    pid_t pid;
    pid_t parent;
};

static void extend_variable(const char *name, const char *addition)
{
    const char *present = getenv(name);
    char *value = present && present[0] ? text_format("%s:%s", present, addition) : text_copy(addition);
    setenv(name, value, true);
    free(value);
}

static int prepare_environment(const char *ring_folder, struct error *err)
{
    static const char PRELOAD_SEPARATORS[] = " :";
    char *loader = installed_library("loader");
    char *link = text_format("%s/%s", ring_folder, path_leaf(loader));
    bool needs_link = strpbrk(loader, PRELOAD_SEPARATORS) != NULL;
    int result = 0;
    if (access(loader, R_OK) < 0) {
        result = fail(err, "this installation is incomplete: %s: %s", loader, strerror(errno));
    } else if (needs_link && (strpbrk(link, PRELOAD_SEPARATORS) || symlink(loader, link) < 0)) {
        result =
            fail(err, "LD_PRELOAD cannot hold a space or a colon, and both %s and %s have one", loader, link);
    } else {
        extend_variable("LD_PRELOAD", needs_link ? link : loader);
        /* A program built with AddressSanitizer refuses to start behind any preloaded library. */
        extend_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
        setenv(RING_FOLDER_VARIABLE, ring_folder, true);
    }
    free(link);
    free(loader);
    return result;
}

int job_start(struct job_processes *job, char *const *command, const char *ring_folder,
              const sigset_t *signal_mask, struct error *err)
{
    if (prepare_environment(ring_folder, err) < 0)
        return EXIT_PARLENS_FAILED;
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, signal_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int problem = posix_spawnp(&job->command, command[0], NULL, &attributes, command, environ);
    posix_spawnattr_destroy(&attributes);
    if (!problem)
        return 0;
    if (problem == ENOENT)
        fail(err, "cannot run %s: its interpreter is missing; check its #! line, also for a CRLF ending",
             command[0]);
    else
        fail(err, "cannot run %s: %s%s", command[0], strerror(problem),
             problem == ENOEXEC ? "; a script must start with a #! line" : "");
    return problem == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE;
}

bool job_reap(struct job_processes *job)
{
    for (;;) {
        int status = 0;
        pid_t child = waitpid(-1, &status, WNOHANG);
        if (child <= 0)
            return child == 0;
        if (child == job->command) {
            job->wait_status = status;
            job->has_ended = true;
        }
    }
}

static void add_relative(pid_t pid, void *context)
{
    struct relative **everyone = context;
    arrput(*everyone, ((struct relative){pid, proc_parent(pid)}));
}

/* A vector, parents before their children, that starts with this process. */
static struct relative *find_descendants(void)
{
    struct relative *everyone = NULL;
    struct relative *family = NULL;
    proc_list("/proc", add_relative, &everyone);
    arrput(family, ((struct relative){getpid(), 0}));
    for (ptrdiff_t next = 0; next < arrlen(family); next++) {
        FOR_EACH (other, everyone) {
            if (other->parent == family[next].pid)
                arrput(family, *other);
        }
    }
    arrfree(everyone);
    return family;
}

static bool runs_program(pid_t pid, const char *const *name_parts, size_t count)
{
    char link[PATH_SIZE];
    char program[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/%d/exe", pid);
    if (readlink(link, program, sizeof program - 1) < 0)
        return false;
    for (size_t i = 0; i < count; i++) {
        if (strstr(path_leaf(program), name_parts[i]))
            return true;
    }
    return false;
}

/* MPICH's launcher has no files to delete, and would blame the program for its ranks' deaths. */
static bool is_best_killed(pid_t pid)
{
    static const char *const NAMES[] = {"mpiexec.hydra", "hydra_pmi_proxy"};
    return runs_program(pid, NAMES, COUNT_OF(NAMES));
}

static bool cleans_up(pid_t pid)
{
    static const char *const NAMES[] = {"orte", "prte", "mpirun", "mpiexec", "srun"};
    return runs_program(pid, NAMES, COUNT_OF(NAMES));
}

void job_dismiss(bool group_was_signalled)
{
    struct relative *family = find_descendants();
    for (ptrdiff_t i = 1; i < arrlen(family); i++) {
        pid_t pid = family[i].pid;
        bool knows_already = group_was_signalled && getpgid(pid) == getpgrp();
        if (is_best_killed(pid))
            kill(pid, SIGKILL);
        else if (!knows_already || !cleans_up(pid))
            kill(pid, SIGTERM);
        kill(pid, SIGCONT);
    }
    arrfree(family);
}

static void kill_descendants(bool spare_launchers)
{
    struct relative *family = find_descendants();
    for (ptrdiff_t i = 1; i < arrlen(family); i++) {
        if (!spare_launchers || !cleans_up(family[i].pid))
            kill(family[i].pid, SIGKILL);
    }
    arrfree(family);
}

void job_await_end(struct job_processes *job)
{
    uint64_t start_ms = clock_milliseconds();
    while (job_reap(job)) {
        uint64_t waited_ms = clock_milliseconds() - start_ms;
        if (waited_ms > GIVE_UP_MS) {
            tell_user("a process of the job does not die even of SIGKILL; it may be stuck in a device or a "
                      "file system");
            return;
        }
        if (waited_ms > RANK_GRACE_MS)
            kill_descendants(waited_ms <= LAUNCHER_GRACE_MS);
        sleep_milliseconds(CHECK_EVERY_MS);
    }
}
