#include "debug/link/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/exit_status.h"
#include "base/memory.h"

static _Noreturn void give_up(const char *action, const char *object, int status)
{
    tell_user("cannot %s %s: %s", action, object, strerror(errno));
    _exit(status);
}

static void enter_folder(const char *folder)
{
    char *path = realpath(folder, NULL);
    if (!path || chdir(path) < 0)
        give_up("enter", folder, EXIT_PARLENS_FAILED);
    setenv("PWD", path, true);
    free(path);
}

static _Noreturn void become(const struct child_plan *plan)
{
    if (plan->has_own_session) {
        setsid();
        signal(SIGPIPE, SIG_DFL);
    }
    for (int stream = 0; stream < (int)COUNT_OF(plan->streams); stream++)
        dup2(plan->streams[stream], stream);
    if (plan->folder)
        enter_folder(plan->folder);
    int input = plan->input_path ? open(plan->input_path, O_RDONLY | O_NOCTTY | O_CLOEXEC) : STDIN_FILENO;
    if (input < 0 || dup2(input, STDIN_FILENO) < 0)
        give_up("read", plan->input_path, EXIT_PARLENS_FAILED);
    if (plan->flag)
        setenv(plan->flag, "1", true);
    execvp(plan->words[0], plan->words);
    give_up("run", plan->words[0], errno == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
}

int child_start(struct child *child, const struct child_plan *plan, struct error *err)
{
    /* If it were ignored, as a parent may have left it, no child's status could be had. */
    signal(SIGCHLD, SIG_DFL);
    pid_t pid = fork();
    if (pid < 0)
        return fail(err, "cannot start %s: %s", plan->words[0], strerror(errno));
    if (pid == 0)
        become(plan);
    *child = (struct child){.pid = pid};
    return 0;
}

static bool reap(struct child *child, int options)
{
    int status = 0;
    if (!child->pid || child->has_ended)
        return true;
    pid_t reaped = waitpid(child->pid, &status, options);
    child->has_ended = reaped > 0 || (reaped < 0 && errno != EINTR);
    child->status = reaped > 0 ? shell_status(status) : EXIT_PARLENS_FAILED;
    return child->has_ended;
}

bool child_has_ended(struct child *child)
{
    return reap(child, WNOHANG);
}

bool child_await(struct child *child, int limit_ms)
{
    uint64_t start_ms = clock_milliseconds();
    while (!reap(child, limit_ms < 0 ? 0 : WNOHANG)) {
        if (limit_ms >= 0 && clock_milliseconds() - start_ms >= (uint64_t)limit_ms)
            return false;
        sleep_milliseconds(1);
    }
    return true;
}
