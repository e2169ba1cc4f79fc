/* Writes the run directory of an imagined job, which `parlens report --reanalyse` reads like any other. */
#include <stdio.h>
#include <stdlib.h>

#include "base/exit_status.h"
#include "imagined_job.h"
#include "log/event_file.h"
#include "log/run_folder.h"

enum {
    ARGUMENT_FOLDER = 1,
    ARGUMENT_PATTERN,
    ARGUMENT_FINALE,
    ARGUMENT_RANKS,
    ARGUMENT_STEPS,
    ARGUMENT_COUNT
};

enum {
    LARGEST_NUMBER = 1000 * 1000,
    DECIMAL = 10
};

/* 0 if it is no number in range. */
static int number_in(const char *text)
{
    char *end = NULL;
    long number = strtol(text, &end, DECIMAL);
    return *end || number < 0 || number > LARGEST_NUMBER ? 0 : (int)number;
}

static int explain_usage(void)
{
    fprintf(stderr, "usage: generate-run DIR PATTERN FINALE RANKS STEPS\npatterns:");
    for (const struct pattern *pattern = PATTERNS; pattern->name; pattern++)
        fprintf(stderr, " %s", pattern->name);
    fprintf(stderr, "\nfinales:");
    for (const struct finale *finale = FINALES; finale->name; finale++)
        fprintf(stderr, " %s", finale->name);
    fprintf(stderr, "\nranks: 2 to %d; steps: 1 to %d\n", LARGEST_NUMBER, LARGEST_NUMBER);
    return EXIT_USAGE;
}

static void append(void *writer, enum lane lane, const struct batch *batch)
{
    struct error err;
    if (event_writer_append(writer, lane, batch, &err) < 0) {
        tell_user("%s", err.text);
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    if (argc != ARGUMENT_COUNT)
        return explain_usage();
    struct job_script script = {pattern_named(argv[ARGUMENT_PATTERN]), finale_named(argv[ARGUMENT_FINALE]),
                                number_in(argv[ARGUMENT_RANKS]), number_in(argv[ARGUMENT_STEPS])};
    if (!script.pattern || !script.finale || script.ranks < 2 || script.steps < 1)
        return explain_usage();

    struct error err;
    struct run_folder *folder = run_folder_create(argv[ARGUMENT_FOLDER], argv, 0, "", &err);
    struct event_writer *writer = folder ? event_writer_create(folder->events_path, &err) : NULL;
    int status = writer ? EXIT_SUCCESS : EXIT_FAILURE;
    if (writer)
        imagine_job(&script, append, writer);
    else
        tell_user("%s", err.text);
    event_writer_destroy(writer);
    run_folder_destroy(folder);
    return status;
}
