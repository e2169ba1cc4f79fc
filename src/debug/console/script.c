#include "debug/console/script.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/text.h"
#include "debug/console/dispatch.h"
#include "debug/console/interrupts.h"
#include "debug/console/own_command.h"
#include "debug/console/words.h"
#include "debug/link/packet.h"

enum {
    MOST_SCRIPT_DEPTH = 16
};

int script_open(struct script *script, const char *path, struct error *err)
{
    bool is_input = text_equal(path, "-");
    int descriptor = is_input ? STDIN_FILENO : open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) < 0)
        return fail(err, "cannot read the commands in %s: %s", path, strerror(errno));
    *script = (struct script){.name = text_copy(is_input ? "standard input" : path),
                              .lines = {.descriptor = descriptor, .most_bytes = MOST_REQUEST_BYTES}};
    if (!S_ISDIR(status.st_mode))
        return 0;
    script_close(script);
    return fail(err, "cannot read the commands in %s: it is a directory", path);
}

void script_close(struct script *script)
{
    if (script->name && script->lines.descriptor != STDIN_FILENO)
        close(script->lines.descriptor);
    line_reader_free(&script->lines);
    free(script->name);
    *script = (struct script){0};
}

/* Takes the response. */
static void report(struct script *script, struct client *client, json_t *response)
{
    char *place = text_format("%s:%u", script->name, script->lines.number);
    json_object_set_new(response, "id", json_integer(0));
    display_show(&client->display, response, place);
    client->refusals += !packet_is(response, "response", "ok");
    free(place);
    json_decref(response);
}

static void obey(struct script *script, struct client *client, const struct text_line *line)
{
    uint64_t stops = client->stops;
    json_t *response = dispatch_line(client, line);
    bool runs_on = json_is_true(json_object_get(response, "runs_on"));
    if (response)
        report(script, client, response);
    dispatch_finish(client);
    if (runs_on)
        client_await_stop(client, stops);
}

bool script_run(struct script *script, struct client *client)
{
    struct line_reader *lines = &script->lines;
    client->has_script_as_input |= lines->descriptor == STDIN_FILENO;
    client->script_depth++;
    while (client_is_connected(client) && !interrupts_are_pending() && !client->is_nested_too_deeply) {
        struct text_line line;
        if (line_reader_take(lines, &line))
            obey(script, client, &line);
        else if (lines->is_at_end)
            break;
        else if (client_wait(client, lines->descriptor))
            line_reader_fill(lines);
    }
    client->is_nested_too_deeply &= --client->script_depth > 1;
    if (lines->problem)
        report(script, client, packet_answer(0, "error", "cannot read on: %s", strerror(lines->problem)));
    return !interrupts_are_pending();
}

static int run_file(struct client *client, const char *path, struct error *err)
{
    struct script script = {0};
    if (script_open(&script, path, err) < 0)
        return -1;
    uint64_t refusals = client->refusals;
    bool is_whole = script_run(&script, client);
    script_close(&script);
    if (!is_whole)
        return fail(err, "%s was interrupted", path);
    if (client->refusals > refusals)
        return fail(err, "a command in %s was refused", path);
    return 0;
}

static int source(struct client *client, const char *words, char **text, struct error *err)
{
    (void)text;
    if (client->script_depth >= MOST_SCRIPT_DEPTH) {
        client->is_nested_too_deeply = true;
        return fail(err, "scripts may be nested %d deep; does one source itself?", MOST_SCRIPT_DEPTH);
    }
    char **parts = NULL;
    bool is_quoted = words_split(words, &parts) && arrlen(parts) == 1;
    const char *path = is_quoted ? parts[0] : words;
    int result = path[0] && !text_equal(path, "-")
                     ? run_file(client, path, err)
                     : fail(err, "name a file of commands, as in `source FILE`");
    texts_free(parts);
    return result;
}

const struct own_command SOURCE_COMMAND = {
    .name = "source",
    .usage = "FILE",
    .summary = "run the commands in a file",
    .details = "As with --batch, a command that sets the job going waits for the next stop, and a line that\n"
               "begins with # is a comment.\n",
    .run = source,
};
