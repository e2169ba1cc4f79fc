#include "debug/console/gdb_command.h"

#include <sys/utsname.h>

#include "base/containers.h"
#include "base/text.h"
#include "base/text_list.h"
#include "debug/link/ssh_command.h"

static void add_words(char ***words, char *const *more)
{
    for (; *more; more++)
        arrput(*words, text_copy(*more));
}

static char **through_relay(const struct gdb_visit *visit, const struct link_plan *plan, struct error *err)
{
    const char *const options[][2] = {{"gdb", visit->pid},
                                      {"host", visit->host},
                                      {"slurm-job", visit->slurm_job},
                                      {"remote-shell", visit->remote_shell}};
    char **words = relay_words(plan);
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (options[i][1])
            arrput(words, text_format("--%s=%s", options[i][0], options[i][1]));
    }
    arrput(words, text_copy("--"));
    add_words(&words, visit->gdb_words);
    char **command =
        ssh_command(&(struct ssh_hop){plan->ssh_command, plan->ssh_host, visit->has_terminal}, words, err);
    texts_free(words);
    return command;
}

/* A step beside the job's own, which takes none of its resources. */
static char **srun_prefix(const struct gdb_visit *visit)
{
    char **words = text_split("srun --overlap --job-name=parlens --mpi=none --nodes=1 --ntasks=1 --mem=0 "
                              "--gres=none --cpu-bind=none --quiet",
                              " ");
    arrput(words, text_format("--jobid=%s", visit->slurm_job));
    arrput(words, text_format("--nodelist=%.*s", (int)strcspn(visit->host, "."), visit->host));
    if (visit->has_terminal)
        arrput(words, text_copy("--pty"));
    return words;
}

char **gdb_command(const struct gdb_visit *visit, const struct link_plan *plan, struct error *err)
{
    if (plan && plan->ssh_host)
        return through_relay(visit, plan, err);
    struct utsname system;
    uname(&system);
    bool is_here = text_equal(visit->host, system.nodename);
    char **words = !is_here && visit->slurm_job ? srun_prefix(visit) : NULL;
    add_words(&words, (char *[]){"gdb", "-q", "-p", NULL});
    arrput(words, text_copy(visit->pid));
    add_words(&words, visit->gdb_words);
    if (is_here || visit->slurm_job) {
        arrput(words, NULL);
        return words;
    }
    char **command =
        ssh_command(&(struct ssh_hop){visit->remote_shell, visit->host, visit->has_terminal}, words, err);
    texts_free(words);
    return command;
}
