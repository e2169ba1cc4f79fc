#include "analysis/job_names.h"

#include "base/containers.h"
#include "base/text.h"

enum {
    MOST_NAMES = 5
};

static const char JOB_LABEL[] = "Job: ";

void name_job_of_site(struct case_file *file, struct finding *finding, const struct site *site)
{
    if (site && site->command_line && file->has_several_jobs)
        sentences_add(&finding->notes, "%s%s", JOB_LABEL, site->command_line);
}

void gather_job_names(struct finding *finding)
{
    char *names = NULL;
    int count = 0;
    for (ptrdiff_t i = 0; i < arrlen(finding->notes);) {
        char *note = finding->notes[i];
        if (strncmp(note, JOB_LABEL, strlen(JOB_LABEL)) != 0) {
            i++;
            continue;
        }
        if (count++ < MOST_NAMES)
            text_append(&names, "%s%s", names ? "; " : "", note + strlen(JOB_LABEL));
        free(note);
        arrdel(finding->notes, i);
    }
    if (count > MOST_NAMES)
        text_append(&names, "; and %d more", count - MOST_NAMES);
    if (names)
        arrins(finding->notes, 0, text_format("%s%s", count == 1 ? JOB_LABEL : "Jobs: ", names));
    free(names);
}
