#include "analysis/tasks/task_case.h"

#include "base/containers.h"

struct task_case *task_cases(struct case_file *file)
{
    FOR_EACH (job, file->task_cases ? NULL : file->task_jobs)
        arrput(file->task_cases, ((struct task_case){file, job, evidence_read(job), false}));
    return file->task_cases;
}

void task_cases_free(struct task_case *cases)
{
    FOR_EACH (task_case, cases)
        evidence_destroy(task_case->evidence);
    arrfree(cases);
}

struct task_case *task_case_of(struct case_file *file, const struct process *process)
{
    FOR_EACH (task_case, process->task_rank ? task_cases(file) : NULL) {
        FOR_EACH (rank, task_case->job->ranks) {
            if (*rank == process->task_rank)
                return task_case;
        }
    }
    return NULL;
}

struct finding *task_case_explain(struct task_case *task_case, enum finding_id id, const char *outcome)
{
    struct case_file *file = task_case->file;
    task_case->is_explained = true;
    file->outcome = file->outcome ? file->outcome : outcome;
    return diagnosis_add_finding(file->diagnosis, id);
}
