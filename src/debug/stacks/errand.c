#include "debug/stacks/errand.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/containers.h"
#include "base/exit_status.h"
#include "base/text.h"

enum {
    POLL_MS = 10,
    /* srun needs a moment to withdraw its step. */
    GRACE_MS = 1000,
    READ_SIZE = 1 << 16
};

/* Slurm's commands take options from the environment, which may be that of another job. */
static bool is_slurm_option(const char *entry)
{
    static const char *const KEPT[] = {"SLURM_CONF", "SLURM_JWT=", "SLURM_CLUSTERS="};
    static const char *const DROPPED[] = {"SLURM_", "SLURMD_", "SRUN_", "SQUEUE_", "SCONTROL_"};
    for (size_t i = 0; i < COUNT_OF(KEPT); i++) {
        if (strncmp(entry, KEPT[i], strlen(KEPT[i])) == 0)
            return false;
    }
    for (size_t i = 0; i < COUNT_OF(DROPPED); i++) {
        if (strncmp(entry, DROPPED[i], strlen(DROPPED[i])) == 0)
            return true;
    }
    return false;
}

static void become_command(char *const *command, const char *folder, int output, int complaints)
{
    char **words = NULL;
    FOR_EACH (word, command)
        arrput(words, *word);
    arrput(words, NULL);
    char **environment = NULL;
    for (char **entry = environ; *entry; entry++) {
        if (!is_slurm_option(*entry))
            arrput(environment, *entry);
    }
    arrput(environment, NULL);
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(output, STDOUT_FILENO);
    dup2(complaints, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    if (words[0] && (!folder || chdir(folder) == 0))
        execvpe(words[0], words, environment);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", command[0], strerror(errno));
    _exit(EXIT_NOT_FOUND);
}

struct errand *errand_start(char *const *command, const char *folder, uint64_t limit_ms)
{
    int output[2] = {-1, -1};
    int complaints[2] = {-1, -1};
    bool has_pipes = pipe2(output, O_CLOEXEC) == 0 && pipe2(complaints, O_CLOEXEC) == 0;
    pid_t pid = has_pipes ? fork() : -1;
    if (pid == 0)
        become_command(command, folder, output[1], complaints[1]);
    struct errand *errand = NEW(struct errand);
    *errand = (struct errand){.name = text_printable(path_leaf(command[0])),
                              .pid = pid,
                              .start_ms = clock_milliseconds(),
                              .limit_ms = limit_ms,
                              .output.descriptor = output[0],
                              .complaints.descriptor = complaints[0],
                              .status = EXIT_NOT_EXECUTABLE};
    close(output[1]);
    close(complaints[1]);
    fcntl(output[0], F_SETFL, O_NONBLOCK);
    fcntl(complaints[0], F_SETFL, O_NONBLOCK);
    return errand;
}

static void close_stream(struct errand_stream *stream)
{
    if (stream->descriptor >= 0)
        close(stream->descriptor);
    stream->descriptor = -1;
}

void errand_destroy(struct errand *errand)
{
    close_stream(&errand->output);
    close_stream(&errand->complaints);
    arrfree(errand->output.bytes);
    arrfree(errand->complaints.bytes);
    free(errand->name);
    free(errand);
}

/* Reads no more than a pipe holds, so that endless output cannot outlast the time limit. */
static void read_stream(struct errand_stream *stream)
{
    if (stream->descriptor < 0)
        return;
    char bytes[READ_SIZE];
    ssize_t length = read(stream->descriptor, bytes, sizeof bytes);
    if (length == 0)
        close_stream(stream);
    for (ssize_t i = 0; i < length; i++) {
        if (bytes[i] != '\0')
            arrput(stream->bytes, bytes[i]);
    }
}

/* The end of the streams would not do: a shared ssh connection keeps them open. */
static bool is_over(struct errand *errand)
{
    int status = 0;
    if (errand->pid < 0)
        return true;
    if (waitpid(errand->pid, &status, WNOHANG) != 0) {
        errand->status = shell_status(status);
        return true;
    }
    uint64_t age_ms = clock_milliseconds() - errand->start_ms;
    if (age_ms >= errand->limit_ms + GRACE_MS && errand->is_late) {
        kill(-errand->pid, SIGKILL);
        return true;
    }
    if (age_ms >= errand->limit_ms && !errand->is_late) {
        errand->is_late = true;
        kill(-errand->pid, SIGTERM);
    }
    return false;
}

size_t errands_await(struct errand *const *errands)
{
    for (;;) {
        struct pollfd *streams = NULL;
        FOR_EACH (entry, errands) {
            struct errand *errand = *entry;
            bool has_ended = is_over(errand);
            read_stream(&errand->output);
            read_stream(&errand->complaints);
            if (has_ended) {
                arrput(errand->output.bytes, '\0');
                arrput(errand->complaints.bytes, '\0');
                arrfree(streams);
                return (size_t)(entry - errands);
            }
            arrput(streams, ((struct pollfd){.fd = errand->output.descriptor, .events = POLLIN}));
            arrput(streams, ((struct pollfd){.fd = errand->complaints.descriptor, .events = POLLIN}));
        }
        poll(streams, arrlenu(streams), POLL_MS);
        arrfree(streams);
    }
}

char *errand_problem(const struct errand *errand)
{
    if (errand->is_late)
        return text_format("no answer within %g s", (double)errand->limit_ms / MILLISECONDS_PER_SECOND);
    /* Banners and warnings come before the cause. */
    char *lines = text_copy(errand->complaints.bytes);
    const char *last = NULL;
    for (char *rest = lines; rest;) {
        const char *line = strsep(&rest, "\r\n");
        last = line[0] ? line : last;
    }
    char *problem = last ? text_printable(last)
                         : text_format("%s ended with status %d and no answer", errand->name, errand->status);
    free(lines);
    return problem;
}

char *errand_output(const char *const *words, uint64_t limit_ms, struct error *err)
{
    char **command = NULL;
    do
        arrput(command, text_copy(*words));
    while (*++words);
    struct errand **errands = NULL;
    arrput(errands, errand_start(command, NULL, limit_ms));
    struct errand *errand = errands[errands_await(errands)];
    char *output = errand->status == 0 && !errand->is_late ? text_copy(errand->output.bytes) : NULL;
    if (!output) {
        char *problem = errand_problem(errand);
        fail(err, "%s%s%s", errand->is_late ? errand->name : "", errand->is_late ? " gave " : "", problem);
        free(problem);
    }
    errand_destroy(errand);
    arrfree(errands);
    texts_free(command);
    return output;
}
