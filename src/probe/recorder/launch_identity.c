#include "probe/recorder/launch_identity.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/carried_settings.h"
#include "base/proc.h"

enum {
    COMMAND_LINE_SIZE = 4096,
    DECIMAL = 10
};

static int first_number(const char *const *variables)
{
    for (; *variables; variables++) {
        const char *value = getenv(*variables);
        if (value)
            return (int)strtol(value, NULL, DECIMAL);
    }
    return -1;
}

/* Innermost launcher first: mpiexec may run inside a Slurm job. */
int launch_rank(void)
{
    return first_number(
        (const char *[]){"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMI_ID", "PMIX_RANK", "SLURM_PROCID", NULL});
}

int launch_size(void)
{
    return first_number((const char *[]){"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", NULL});
}

static const char *option_value(const char *words, ssize_t length, const char *option)
{
    for (const char *word = words; word < words + length; word += strlen(word) + 1) {
        if (strcmp(word, option) == 0 && word + strlen(word) + 1 < words + length)
            return word + strlen(word) + 1;
    }
    return NULL;
}

/* MPICH's launcher names its job only on the command line of the proxy that starts the ranks. */
static bool hydra_key(char key[LAUNCH_KEY_SIZE])
{
    /* With MPIEXEC_PORT_RANGE one job after another has the same port. */
    const char *stamp = getenv(LAUNCH_STAMP_VARIABLE);
    for (pid_t pid = getppid(); pid > 1; pid = proc_parent(pid)) {
        char words[COMMAND_LINE_SIZE];
        ssize_t length = proc_read(pid, "cmdline", words, sizeof words);
        const char *address = option_value(words, length, "--control-port");
        const char *group = option_value(words, length, "--pgid");
        if (address && group) {
            snprintf(key, LAUNCH_KEY_SIZE, "hydra %.128s %.32s %.48s", address, group, stamp ? stamp : "");
            return true;
        }
    }
    return false;
}

void launch_key(char key[LAUNCH_KEY_SIZE])
{
    const char *pmix = getenv("PMIX_NAMESPACE");
    const char *slurm_job = getenv("SLURM_JOB_ID");
    const char *slurm_step = getenv("SLURM_STEP_ID");
    /* Open MPI 4's namespace is a 16-bit hash, but it also draws this number for each job. */
    const char *draw = getenv("OMPI_MCA_orte_precondition_transports");
    key[0] = '\0';
    if ((getenv("PMI_FD") || getenv("PMI_PORT")) && hydra_key(key))
        return;
    if (pmix)
        snprintf(key, LAUNCH_KEY_SIZE, "pmix %s %s", pmix, draw ? draw : "");
    /* A step of one task may be a shell, in which each program is a job of its own. */
    else if (slurm_job && slurm_step && launch_size() != 1)
        snprintf(key, LAUNCH_KEY_SIZE, "slurm %s.%s", slurm_job, slurm_step);
}

bool is_ancestor(pid_t pid)
{
    for (pid_t ancestor = getppid(); ancestor > 0; ancestor = proc_parent(ancestor)) {
        if (ancestor == pid)
            return true;
    }
    return false;
}
