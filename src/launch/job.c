#include "launch/job.h"

#include <errno.h>
#include <spawn.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/containers.h"
#include "base/exit_status.h"
#include "base/site_probe.h"
#include "base/text.h"
#include "launch/dismissal.h"
#include "launch/installation.h"
#include "launch/probes/probe_shelf.h"
#include "launch/slurm/srun_command.h"
#include "launch/spread/spread.h"
#include "log/ring.h"

enum {
    GIVE_UP_MS = 10000,
    CHECK_EVERY_MS = 5
};

static void extend_variable(const char *name, const char *addition)
{
    const char *present = getenv(name);
    char *value = present && present[0] ? text_format("%s:%s", present, addition) : text_copy(addition);
    setenv(name, value, true);
    free(value);
}

/* LD_PRELOAD is split at these, so a loader whose path has one is reached through a link. */
static const char PRELOAD_SEPARATORS[] = " :";

static char *link_on_this_node(const char *loader, const char *ring_folder, struct error *err)
{
    char *link = text_format("%s/%s", ring_folder, path_leaf(loader));
    if (!strpbrk(link, PRELOAD_SEPARATORS) && symlink(loader, link) == 0)
        return link;
    fail(err, "LD_PRELOAD cannot hold a space or a colon, and both %s and %s have one", loader, link);
    free(link);
    return NULL;
}

static char *path_to_preload(const char *loader, char *const *command, const char *ring_folder,
                             struct error *err)
{
    if (!strpbrk(loader, PRELOAD_SEPARATORS))
        return text_copy(loader);
    char *link = probe_shelf_link(loader);
    if (link && !strpbrk(link, PRELOAD_SEPARATORS))
        return link;
    free(link);
    if (command_may_span_nodes(command))
        tell_user("ranks on other hosts will go unrecorded, as LD_PRELOAD cannot hold the space or colon in "
                  "%s; set " PROBE_FOLDER_VARIABLE
                  " to a folder without one, which all nodes see and you can "
                  "write to",
                  loader);
    return link_on_this_node(loader, ring_folder, err);
}

static int prepare_environment(char *const *command, const char *ring_folder, struct error *err)
{
    char *loader = installed_library("loader");
    char *preload = NULL;
    if (access(loader, R_OK) < 0)
        fail(err, "this installation is incomplete: %s: %s", loader, strerror(errno));
    else
        preload = path_to_preload(loader, command, ring_folder, err);
    free(loader);
    if (!preload)
        return -1;
    extend_variable("LD_PRELOAD", preload);
    /* A program built with AddressSanitizer refuses to start behind any preloaded library. */
    extend_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
    setenv(RING_FOLDER_VARIABLE, ring_folder, true);
    free(preload);
    return 0;
}

void job_set_guard(bool guards_buffers)
{
    static const char GUARD_VARIABLE[] = "PARLENS_GUARD";
    if (guards_buffers)
        setenv(GUARD_VARIABLE, "1", true);
    else
        unsetenv(GUARD_VARIABLE);
}

int job_start(struct job_processes *job, char *const *command, const char *ring_folder,
              const sigset_t *signal_mask, struct error *err)
{
    if (prepare_environment(command, ring_folder, err) < 0)
        return EXIT_PARLENS_FAILED;
    spread_environment(command);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, signal_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    char **words = srun_export_variables(command);
    int problem = posix_spawnp(&job->command, command[0], NULL, &attributes, words, environ);
    texts_free(words);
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

/* A vector, parents before their children, that starts with this process. */
static pid_t *find_descendants(void)
{
    pid_t *family = NULL;
    arrput(family, getpid());
    process_tree_expand(&family);
    return family;
}

void job_dismiss(struct litter *litter)
{
    pid_t *family = find_descendants();
    for (ptrdiff_t i = 1; i < arrlen(family); i++)
        litter_collect(litter, family[i]);
    for (ptrdiff_t i = 1; i < arrlen(family); i++) {
        pid_t pid = family[i];
        /* Not killed yet, so that a rank's handler can finish without its output failing. */
        if (process_role(pid, litter) == ROLE_SPARE_LAUNCHER) {
            kill(pid, SIGSTOP);
        } else {
            kill(pid, SIGTERM);
            kill(pid, SIGCONT);
        }
    }
    arrfree(family);
}

static void kill_overdue(const struct litter *litter, uint64_t waited_ms)
{
    pid_t *family = find_descendants();
    bool workers_are_gone = true;
    for (ptrdiff_t i = 1; i < arrlen(family); i++)
        workers_are_gone &= process_role(family[i], litter) != ROLE_WORKER;
    const bool is_overdue[] = {[ROLE_WORKER] = waited_ms > RANK_GRACE_MS,
                               [ROLE_TIDY_LAUNCHER] = waited_ms > LAUNCHER_GRACE_MS,
                               [ROLE_SPARE_LAUNCHER] = workers_are_gone || waited_ms > LAUNCHER_GRACE_MS};
    for (ptrdiff_t i = 1; i < arrlen(family); i++) {
        if (is_overdue[process_role(family[i], litter)])
            kill(family[i], SIGKILL);
    }
    arrfree(family);
}

void job_await_end(struct job_processes *job, struct litter *litter)
{
    uint64_t start_ms = clock_milliseconds();
    while (job_reap(job)) {
        uint64_t waited_ms = clock_milliseconds() - start_ms;
        if (waited_ms > GIVE_UP_MS) {
            tell_user("a process of the job does not die even of SIGKILL; it may be stuck in a device or a "
                      "file system");
            break;
        }
        kill_overdue(litter, waited_ms);
        sleep_milliseconds(CHECK_EVERY_MS);
    }
    litter_remove(litter);
}
