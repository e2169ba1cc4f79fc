#include "launch/process_tree.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/proc.h"
#include "base/text.h"
#include "launch/launcher.h"

enum {
    PATH_SIZE = 64
};

struct relative {
    pid_t pid;
    pid_t parent;
};

struct identified_process process_identify(pid_t pid)
{
    struct proc_stat stat;
    return pid && proc_stat(pid, &stat) ? (struct identified_process){pid, stat.start_time}
                                        : (struct identified_process){0};
}

bool process_is_alive(struct identified_process process)
{
    struct proc_stat stat;
    return process.pid && proc_stat(process.pid, &stat) && stat.start_time == process.start_time &&
           stat.state != 'Z';
}

static void add_relative(pid_t pid, void *context)
{
    struct relative **everyone = context;
    arrput(*everyone, ((struct relative){pid, proc_parent(pid)}));
}

void process_tree_expand(pid_t **family)
{
    struct relative *everyone = NULL;
    proc_list("/proc", add_relative, &everyone);
    for (ptrdiff_t next = 0; next < arrlen(*family); next++) {
        FOR_EACH (other, everyone) {
            if (other->parent == (*family)[next])
                arrput(*family, other->pid);
        }
    }
    arrfree(everyone);
}

/* Returns false with errno set. */
static bool read_program(pid_t pid, char program[PATH_MAX])
{
    char link[PATH_SIZE];
    snprintf(link, sizeof link, "/proc/%d/exe", pid);
    ssize_t length = readlink(link, program, PATH_MAX - 1);
    program[length < 0 ? 0 : length] = '\0';
    return length >= 0;
}

/* Open MPI 5's launcher is a link to its daemon. */
static bool runs_launcher(pid_t pid)
{
    char name[PATH_MAX];
    return (read_program(pid, name) && is_launcher(name)) ||
           (proc_read(pid, "cmdline", name, sizeof name) > 0 && is_launcher(name));
}

struct launcher_process *launchers_below(void)
{
    pid_t *family = NULL;
    arrput(family, getpid());
    process_tree_expand(&family);
    struct launcher_process *launchers = NULL;
    for (ptrdiff_t i = 1; i < arrlen(family); i++) {
        pid_t parent = proc_parent(family[i]);
        FOR_EACH (launcher, launchers) {
            if (launcher->process.pid == parent)
                launcher->child = family[i];
        }
        if (runs_launcher(family[i]) && !runs_launcher(parent))
            arrput(launchers, ((struct launcher_process){process_identify(family[i]), 0}));
    }
    arrfree(family);
    return launchers;
}

pid_t process_launcher(pid_t pid, pid_t *child)
{
    pid_t launcher = 0;
    for (pid_t above = proc_parent(pid); above > 1; pid = above, above = proc_parent(pid)) {
        if (above == getpid())
            return launcher;
        if (!launcher && runs_launcher(above)) {
            launcher = above;
            *child = pid;
        }
    }
    return 0;
}

/* MPICH's launcher would blame the program for its ranks' deaths. Open MPI 4's can crash or hang, and leave
 * its files, if ranks die inside MPI_Finalize. */
enum process_role process_role(pid_t pid, const struct litter *litter)
{
    char program[PATH_MAX];
    /* A zombie has no program, and needs nothing more. */
    if (!read_program(pid, program))
        return errno == EACCES ? ROLE_WORKER : ROLE_SPARE_LAUNCHER;
    const char *name = path_leaf(program);
    if (strcmp(name, "mpiexec.hydra") == 0 || strcmp(name, "hydra_pmi_proxy") == 0 ||
        litter_covers_launcher(litter, pid))
        return ROLE_SPARE_LAUNCHER;
    bool is_daemon = strcmp(name, "orted") == 0 || strcmp(name, "prte") == 0 || strcmp(name, "prted") == 0;
    return is_daemon || is_launcher(name) ? ROLE_TIDY_LAUNCHER : ROLE_WORKER;
}
