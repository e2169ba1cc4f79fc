#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/exit_status.h"
#include "base/text.h"
#include "base/text_file.h"
#include "debug/console/gdb_command.h"
#include "debug/console/interrupts.h"
#include "debug/console/own_command.h"
#include "debug/console/words.h"
#include "debug/link/child.h"
#include "debug/link/packet.h"

/* Returns the response if it is "ok". */
static json_t *ask(struct client *client, const char *line, struct error *err)
{
    json_t *response = client_ask(client, "command", line);
    if (packet_is(response, "response", "ok"))
        return response;
    char *reason = words_trim(member_text(response, "text"));
    fail(err, "%s", reason);
    free(reason);
    json_decref(response);
    return NULL;
}

static bool may_use_input(const struct client *client)
{
    return !client->plan->speaks_json && !client->has_script_as_input;
}

static void append_file(char **text, int file)
{
    char *path = text_format("/proc/self/fd/%d", file);
    char *contents = text_file_read(path);
    text_append(text, "%s", contents ? contents : "");
    free(contents);
    free(path);
}

/* For a tool, what gdb prints becomes the response. */
static int run_gdb(struct client *client, char *const *command, char **text, struct error *err)
{
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    int record = client->plan->speaks_json ? memfd_create("gdb", MFD_CLOEXEC) : -1;
    struct child_plan plan = {.words = command,
                              .streams = {may_use_input(client) ? STDIN_FILENO : nothing,
                                          record < 0 ? STDOUT_FILENO : record,
                                          record < 0 ? STDERR_FILENO : record}};
    display_finish_line(&client->display);
    struct child gdb = {0};
    int result = child_start(&gdb, &plan, err);
    child_await(&gdb, -1);
    /* A Ctrl-C meanwhile was meant for gdb. */
    interrupts_take();
    close(nothing);
    if (record >= 0) {
        append_file(text, record);
        close(record);
    }
    if (gdb.status == EXIT_NOT_FOUND)
        return fail(err, "gdb, or the command that reaches the rank's host, was not found; put it on PATH");
    return gdb.status == 0 ? result : fail(err, "gdb ended with status %d", gdb.status);
}

static int visit_process(struct client *client, const json_t *process, char *const *gdb_words, char **text,
                         struct error *err)
{
    json_int_t number = json_integer_value(packet_datum(process, "pid"));
    const char *host = json_string_value(packet_datum(process, "host"));
    if (number <= 0 || !host)
        return fail(err, "the job does not know that rank's process");
    char *pid = text_format("%lld", number);
    const char *chosen_shell = client->plan->remote_shell;
    struct gdb_visit visit = {
        .host = host,
        .pid = pid,
        .slurm_job = chosen_shell ? NULL : json_string_value(json_object_get(client->hello, "slurm_job")),
        .remote_shell =
            chosen_shell ? chosen_shell : json_string_value(json_object_get(client->hello, "remote_shell")),
        .gdb_words = gdb_words,
        .has_terminal = may_use_input(client) && isatty(STDIN_FILENO)};
    char **command = gdb_command(&visit, &client->plan->link, err);
    int result = command ? run_gdb(client, command, text, err) : -1;
    texts_free(command);
    free(pid);
    return result;
}

/* Or the other ranks would seem to stall on the one that gdb holds. */
static int pause_job(struct client *client, struct error *err)
{
    uint64_t stops = client->stops;
    if (client->is_running)
        json_decref(client_ask(client, "command", "pause"));
    if (client->is_running && !client_await_stop(client, stops))
        return fail(err, "the wait for the job to pause was given up");
    if (client->has_exited || !client_is_connected(client))
        return fail(err, "the job has ended, so it has no process to open");
    return 0;
}

/* A paused rank waits many frames below its MPI call. Returns the command that makes gdb select the program's
 * own frame, or NULL. */
static char *frame_choice(struct client *client, const char *rank)
{
    if (!text_equal(member_text(client->hello, "model"), "mpi"))
        return NULL;
    char *line = text_format("where on %s", rank);
    json_t *response = client_ask(client, "command", line);
    const json_t *stack = json_array_get(packet_datum(response, "stacks"), 0);
    const json_t *frame = json_array_get(json_object_get(stack, "frames"), 0);
    const char *file = path_leaf(member_text(frame, "file"));
    json_int_t number = json_integer_value(json_object_get(frame, "line"));
    bool is_compiled = number > 0 && !text_equal(strrchr(file, '.'), ".py");
    char *choice =
        is_compiled && !strpbrk(file, "'\n") ? text_format("frame function '%s':%lld", file, number) : NULL;
    json_decref(response);
    free(line);
    return choice;
}

static int visit_paused(struct client *client, const json_t *process, char *const *words, char **text,
                        struct error *err)
{
    char *choice = frame_choice(client, words[0]);
    char **gdb_words = NULL;
    if (choice)
        arrput(gdb_words, text_format("--eval-command=%s", choice));
    for (char *const *word = words + 1; *word; word++)
        arrput(gdb_words, text_copy(*word));
    arrput(gdb_words, NULL);
    int result = visit_process(client, process, gdb_words, text, err);
    texts_free(gdb_words);
    free(choice);
    return result;
}

static int open_rank(struct client *client, char *const *words, char **text, struct error *err)
{
    char *line = text_format("process %s", words[0]);
    json_t *process = client->has_exited ? NULL : ask(client, line, err);
    int result = -1;
    if ((process || client->has_exited) && pause_job(client, err) == 0)
        result = visit_paused(client, process, words, text, err);
    json_decref(process);
    free(line);
    return result;
}

static int gdb(struct client *client, const char *words, char **text, struct error *err)
{
    char **parts = NULL;
    bool is_balanced = words_split(words, &parts);
    arrput(parts, NULL);
    int result = 0;
    if (!is_balanced)
        result = fail(err, "a quote is left open");
    else if (!parts[0] || !parts[0][0] || parts[0][strspn(parts[0], "0123456789")])
        result = fail(err, "name one rank, as in `gdb 0`");
    else
        result = open_rank(client, parts, text, err);
    texts_free(parts);
    return result;
}

const struct own_command GDB_COMMAND = {
    .name = "gdb",
    .usage = "RANK [GDB-OPTION...]",
    .summary = "open a rank's process in gdb, and come back",
    .details = "A running job is paused first, and stays paused. Quit gdb to come back.\n"
               "For an MPI program gdb begins in the frame that makes the call.\n"
               "A rank on another host is reached with srun in a Slurm job, and else with ssh.\n"
               "  gdb 2\n"
               "  gdb 2 -batch -ex \"thread apply all backtrace\"\n",
    .run = gdb,
};
