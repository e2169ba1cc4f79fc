/* In a job of several programs (MPMD), each finding says which ranks run which. */
#include "analysis/checks.h"
#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"

enum {
    MOST_PROGRAMS = 5
};

struct program {
    char *key;
    int *value; /* a rank set */
};

/* A table, in the order of their first ranks. Arguments may differ from rank to rank, and do not count. */
static struct program *programs_of(const struct mpi_model *model, const struct job *job)
{
    struct program *programs = NULL;
    sh_new_strdup(programs);
    const struct process **processes = job_list_processes(model, job);
    for (int rank = 0; rank < arrlen(processes); rank++) {
        const char *line = processes[rank] ? processes[rank]->command_line : NULL;
        if (!line)
            continue;
        char *path = text_format("%.*s", (int)strcspn(line, " "), line);
        int *ranks = shget(programs, path_leaf(path));
        rank_set_add(&ranks, rank);
        shput(programs, path_leaf(path), ranks);
        free(path);
    }
    arrfree(processes);
    return programs;
}

void name_programs(struct case_file *file)
{
    /* Among several jobs, a finding names its command lines already. */
    if (arrlen(file->mpi->jobs) != 1 || arrlen(file->diagnosis->findings) == 0)
        return;
    struct program *programs = programs_of(file->mpi, file->mpi->jobs[0]);
    char *list = NULL;
    for (ptrdiff_t i = 0; i < shlen(programs); i++) {
        if (i < MOST_PROGRAMS)
            text_append(&list, "%s%s on %s", list ? "; " : "", programs[i].key,
                        phrase_ranks(file, programs[i].value));
        arrfree(programs[i].value);
    }
    if (shlen(programs) > MOST_PROGRAMS)
        text_append(&list, "; and %td more", shlen(programs) - MOST_PROGRAMS);
    FOR_EACH (finding, shlen(programs) > 1 ? file->diagnosis->findings : NULL)
        sentences_add(&finding->notes, "Programs: %s.", list);
    free(list);
    shfree(programs);
}
