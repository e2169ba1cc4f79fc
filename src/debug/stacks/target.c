#include "debug/stacks/target.h"

#include <fnmatch.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/text.h"
#include "base/text_list.h"
#include "debug/stacks/process_table.h"
#include "launch/program.h"

enum {
    DECIMAL = 10,
    FIRST_PROCESS = 1
};

static bool skip_prefix(const char **text, const char *prefix)
{
    bool has_prefix = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += has_prefix ? strlen(prefix) : 0;
    return has_prefix;
}

bool target_name_parse(struct target_name *name, const char *text)
{
    *name = (struct target_name){0};
    bool says_pid = skip_prefix(&text, "pid:");
    bool says_job = !says_pid && skip_prefix(&text, "job:");
    if (fnmatch("[1-9]*([0-9])?([_+]+([0-9]))?(.@(+([0-9])|batch))", text, FNM_EXTMATCH) != 0)
        return false;
    char *end = NULL;
    long number = strtol(text, &end, DECIMAL);
    if (number > INT_MAX)
        return false;
    if (!says_job && *end == '\0')
        name->pid = (pid_t)number;
    if (says_pid)
        return name->pid != 0;
    const char *dot = strchr(text, '.');
    name->slurm_job = text_format("%.*s", (int)strcspn(text, "."), text);
    name->slurm_step = dot ? text_copy(dot + 1) : NULL;
    return true;
}

void target_name_free(struct target_name *name)
{
    free(name->slurm_job);
    free(name->slurm_step);
}

void target_free(struct target *target)
{
    free(target->title);
    rank_selection_free(&target->selection);
    texts_free(target->slurm_jobs);
    slurm_job_free(&target->named);
    *target = (struct target){0};
}

static bool is_srun(const struct process_entry *process)
{
    return process && strcmp(process_name(process), "srun") == 0;
}

/* The tasks of a step are no descendants of its srun. Only the controller knows which step that is. */
static void add_step_of(struct target *target, const struct process_entry *srun, uint64_t limit_ms)
{
    char *step = slurm_step_of_srun(srun->pid, process_variable(srun, "SLURM_JOB_ID"), limit_ms);
    char *dot = step ? strchr(step, '.') : NULL;
    struct slurm_job job = {0};
    struct error err;
    if (dot)
        *dot = '\0';
    if (dot && slurm_job_find(&job, step, true, limit_ms, &err) == 0) {
        arrput(target->selection.launches, text_format("slurm %s.%s", job.id, dot + 1));
        texts_add_once(&target->slurm_jobs, job.id);
    }
    slurm_job_free(&job);
    free(step);
}

static void add_launch_of(struct target *target, const struct process_entry *process)
{
    texts_add_once(&target->selection.launches, process->launch);
    const char *slurm_job = process_variable(process, "SLURM_JOB_ID");
    if (slurm_job && fnmatch("+([0-9])", slurm_job, FNM_EXTMATCH) == 0)
        texts_add_once(&target->slurm_jobs, slurm_job);
}

static void select_family(struct target *target, const struct process_entry *table, pid_t pid,
                          uint64_t limit_ms)
{
    /* srun has a child of the same name. */
    FOR_EACH (process, table) {
        if (process->pid == pid && is_srun(process) && is_srun(process->parent))
            pid = process->parent->pid;
    }
    FOR_EACH (process, table) {
        if (!process_descends_from(process, pid))
            continue;
        if (process->launch && (!process->is_on_its_own || process_has_loaded_mpi(process)))
            add_launch_of(target, process);
        else if (is_srun(process) && !is_srun(process->parent))
            add_step_of(target, process, limit_ms);
    }
}

static int find_process(struct target *target, pid_t pid, uint64_t limit_ms, struct error *err)
{
    char *folder = text_format("/proc/%d", pid);
    struct stat status;
    bool exists = stat(folder, &status) == 0;
    free(folder);
    if (!exists)
        return fail(err, "there is no process %d on %s", pid, own_host_name());
    if (geteuid() != 0 && geteuid() != status.st_uid)
        return fail(err, "process %d is another user's; only its owner or root can read its stacks", pid);
    struct process_entry *table = process_table_read(status.st_uid);
    target->selection.user = status.st_uid;
    select_family(target, table, pid, limit_ms);
    process_table_free(table);
    if (!target->selection.launches)
        return fail(err, "process %d is no MPI rank, and has started none", pid);
    target->title = text_format("process %d", pid);
    return 0;
}

static int find_slurm_job(struct target *target, const struct target_name *name, uint64_t limit_ms,
                          struct error *err)
{
    char *squeue = program_find("squeue");
    bool has_slurm = squeue != NULL;
    free(squeue);
    if (!has_slurm)
        return fail(err, "a Slurm job cannot be looked up, as squeue is not on PATH");
    if (slurm_job_find(&target->named, name->slurm_job, false, limit_ms, err) < 0)
        return -1;
    const char *step = name->slurm_step;
    target->title = text_format("Slurm job %s%s%s", name->slurm_job, step ? "." : "", step ? step : "");
    target->selection.user = target->named.user;
    target->selection.slurm_job = text_copy(target->named.id);
    target->selection.slurm_step = text_copy(step);
    return 0;
}

int target_find(struct target *target, const struct target_name *name, uint64_t limit_ms, struct error *err)
{
    *target = (struct target){0};
    if (!name->slurm_job)
        return find_process(target, name->pid, limit_ms, err);
    /* The first process stands above every job. */
    if (name->pid <= FIRST_PROCESS)
        return find_slurm_job(target, name, limit_ms, err);
    struct error as_process;
    struct error as_job;
    if (find_process(target, name->pid, limit_ms, &as_process) == 0 ||
        find_slurm_job(target, name, limit_ms, &as_job) == 0)
        return 0;
    return fail(err, "%s, and %s", as_process.text, as_job.text);
}
