#include "debug/stacks/rank_search.h"

#include <sys/stat.h>

#include "base/containers.h"
#include "base/proc.h"
#include "base/text.h"
#include "base/text_list.h"

enum {
    LINE_SIZE = 256,
    DECIMAL = 10
};

struct rank_by_name {
    char *key;
    struct found_rank value;
};

void rank_selection_free(struct rank_selection *selection)
{
    texts_free(selection->launches);
    free(selection->slurm_job);
    free(selection->slurm_step);
}

static bool is_selected(const struct process_entry *process, const struct rank_selection *selection)
{
    if (process->launch && texts_have(selection->launches, process->launch))
        return true;
    if (!selection->slurm_job || !text_equal(process_variable(process, "SLURM_JOB_ID"), selection->slurm_job))
        return false;
    const char *step = process_variable(process, "SLURM_STEP_ID");
    return !selection->slurm_step || strcmp(step ? step : "batch", selection->slurm_step) == 0;
}

/* Nodes that are containers can see each other's processes. A rank may have a container of its own, so what
 * counts is the host name of the daemon that started it. */
static bool is_on_this_node(const struct process_entry *process)
{
    while (process->parent && text_equal(process->parent->world, process->world))
        process = process->parent;
    char *path = text_format("/proc/%d/ns/uts", proc_parent(process->pid));
    struct stat theirs;
    struct stat ours;
    bool differs = !process->is_on_its_own && stat(path, &theirs) == 0 &&
                   stat("/proc/self/ns/uts", &ours) == 0 && theirs.st_ino != ours.st_ino;
    free(path);
    return !differs;
}

static uint64_t resident_pages(const struct process_entry *process)
{
    char sizes[LINE_SIZE];
    const char *second =
        proc_read(process->pid, "statm", sizes, sizeof sizes) > 0 ? strchr(sizes, ' ') : NULL;
    return second ? strtoull(second, NULL, DECIMAL) : 0;
}

/* A rank's wrappers and children have its variables too. The rank is the topmost that has loaded MPI. Where
 * none has, as with a static link, it is the largest. */
static bool is_likelier(struct found_rank candidate, struct found_rank holder)
{
    if (candidate.uses_mpi != holder.uses_mpi)
        return candidate.uses_mpi;
    if (candidate.uses_mpi && process_descends_from(holder.process, candidate.process->pid))
        return true;
    if (candidate.uses_mpi && process_descends_from(candidate.process, holder.process->pid))
        return false;
    return resident_pages(candidate.process) > resident_pages(holder.process);
}

static void consider(struct rank_by_name **ranks, const struct process_entry *process)
{
    struct found_rank candidate = {process, process_has_loaded_mpi(process)};
    if (process->is_on_its_own && !candidate.uses_mpi)
        return;
    char *name = text_format("%d %s", process->rank, process->world);
    if (shgeti(*ranks, name) < 0 || is_likelier(candidate, shget(*ranks, name)))
        shput(*ranks, name, candidate);
    free(name);
}

static void add_lead(struct node_findings *findings, const char *host)
{
    char *printable = text_printable(host);
    if (printable)
        texts_add_once(&findings->leads, printable);
    free(printable);
}

struct node_findings rank_search(const struct process_entry *table, const struct rank_selection *selection)
{
    struct node_findings findings = {0};
    struct rank_by_name *ranks = NULL;
    sh_new_strdup(ranks);
    FOR_EACH (process, table) {
        if (!is_selected(process, selection))
            continue;
        size_t host_word = process_remote_host_word(process);
        if (host_word > 0) {
            add_lead(&findings, process->words[host_word]);
            findings.remote_shell = process;
        } else if (!process->is_launcher && is_on_this_node(process)) {
            consider(&ranks, process);
        }
    }
    for (ptrdiff_t i = 0; i < shlen(ranks); i++)
        arrput(findings.ranks, ranks[i].value);
    shfree(ranks);
    FOR_EACH (rank, findings.ranks) {
        char *host = process_launcher_host(rank->process);
        add_lead(&findings, host);
        free(host);
    }
    return findings;
}

void node_findings_free(struct node_findings *findings)
{
    arrfree(findings->ranks);
    texts_free(findings->leads);
}
