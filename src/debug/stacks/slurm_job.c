#include "debug/stacks/slurm_job.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/text.h"
#include "base/text_list.h"
#include "debug/stacks/errand.h"
#include "debug/stacks/process_table.h"

enum {
    DECIMAL = 10,
    MILLISECONDS_PER_MINUTE = 60 * 1000
};
enum {
    FIELD_NAME,
    FIELD_ID,
    FIELD_USER,
    FIELD_STATE,
    FIELD_NODES,
    FIELDS
};

static int read_job(struct slurm_job *job, char *const *fields, uint64_t limit_ms, struct error *err)
{
    if (arrlen(fields) <= FIELD_STATE)
        return fail(err, "squeue's answer was not understood");
    if (strcmp(fields[FIELD_STATE], "RUNNING") != 0 || arrlen(fields) < FIELDS)
        return fail(err, "Slurm job %s is not running, but %s", fields[FIELD_NAME], fields[FIELD_STATE]);
    job->user = (uid_t)strtoul(fields[FIELD_USER], NULL, DECIMAL);
    if (geteuid() != 0 && geteuid() != job->user)
        return fail(err, "Slurm job %s is another user's; only its owner or root can read its stacks",
                    fields[FIELD_NAME]);
    char *nodes = errand_output((const char *[]){"scontrol", "show", "hostnames", fields[FIELD_NODES], NULL},
                                limit_ms, err);
    if (!nodes)
        return -1;
    job->id = text_copy(fields[FIELD_ID]);
    job->nodes = text_split(nodes, "\n");
    free(nodes);
    return 0;
}

/* The number of an array lists all its tasks, though it is also the id of one of them. */
int slurm_job_find(struct slurm_job *job, const char *name, bool is_exact, uint64_t limit_ms,
                   struct error *err)
{
    const char *query[] = {"squeue", "--noheader", "--states=all", "--format=%i %A %U %T %N", "--jobs",
                           name,     NULL};
    struct error cause = {"squeue does not list it"};
    char *listing = errand_output(query, limit_ms, &cause);
    char **rows = text_split(listing ? listing : "", "\n");
    free(listing);
    int result = fail(err, "Slurm job %s was not found (%s)", name, cause.text);
    char *example = NULL;
    FOR_EACH (row, rows) {
        char **fields = text_split(*row, " ");
        bool has_id = arrlen(fields) > FIELD_STATE && strcmp(fields[FIELD_ID], name) == 0;
        bool is_running = arrlen(fields) > FIELD_STATE && strcmp(fields[FIELD_STATE], "RUNNING") == 0;
        if (arrlen(rows) == 1 || (is_exact && has_id && result < 0))
            result = read_job(job, fields, limit_ms, err);
        else if (!is_exact && is_running && !example)
            example = text_copy(fields[FIELD_NAME]);
        texts_free(fields);
    }
    if (example)
        fail(err, "Slurm job %s has several parts; name one, such as %s", name, example);
    else if (!is_exact && arrlen(rows) > 1)
        fail(err, "no part of Slurm job %s is running", name);
    free(example);
    texts_free(rows);
    return result;
}

void slurm_job_free(struct slurm_job *job)
{
    free(job->id);
    texts_free(job->nodes);
    *job = (struct slurm_job){0};
}

char *slurm_step_of_srun(pid_t pid, const char *job, uint64_t limit_ms)
{
    static const char STEP[] = "StepId=";
    struct error err;
    char *listing =
        errand_output((const char *[]){"scontrol", "--oneliner", "show", "step", job, NULL}, limit_ms, &err);
    char **rows = text_split(listing ? listing : "", "\n");
    free(listing);
    const char *host = own_host_name();
    char *short_mark = text_format("SrunHost:Pid=%.*s:%d", (int)strcspn(host, "."), host, pid);
    char *long_mark = text_format("SrunHost:Pid=%s:%d", host, pid);
    char *step = NULL;
    FOR_EACH (row, rows) {
        char **fields = text_split(*row, " ");
        bool is_ours = texts_have(fields, short_mark) || texts_have(fields, long_mark);
        if (!step && is_ours && strncmp(fields[0], STEP, strlen(STEP)) == 0)
            step = text_copy(fields[0] + strlen(STEP));
        texts_free(fields);
    }
    free(short_mark);
    free(long_mark);
    texts_free(rows);
    return step;
}

char **slurm_command_prefix(const char *job, char *const *nodes, uint64_t limit_ms)
{
    static const char *const FIXED[] = {"srun",
                                        "--overlap",
                                        "--job-name=parlens",
                                        "--mpi=none",
                                        "--ntasks-per-node=1",
                                        "--mem=0",
                                        "--gres=none",
                                        "--cpu-bind=none",
                                        "--input=none",
                                        "--wait=0",
                                        "--kill-on-bad-exit=0",
                                        "--quiet"};
    char **words = NULL;
    for (size_t i = 0; i < COUNT_OF(FIXED); i++)
        arrput(words, text_copy(FIXED[i]));
    arrput(words, text_format("--jobid=%s", job));
    /* On a node that hangs, srun cannot withdraw its step. */
    arrput(words, text_format("--time=%" PRIu64, limit_ms / MILLISECONDS_PER_MINUTE + 1));
    arrput(words, text_format("--nodes=%td", arrlen(nodes)));
    arrput(words, text_format("--ntasks=%td", arrlen(nodes)));
    char *list = text_copy("--nodelist=");
    FOR_EACH (node, nodes)
        text_append(&list, "%s%s", node == nodes ? "" : ",", *node);
    arrput(words, list);
    return words;
}
