#include "debug/console/dispatch.h"

#include <stdlib.h>

#include "base/text.h"
#include "debug/console/alias.h"
#include "debug/console/help.h"
#include "debug/console/own_command.h"
#include "debug/console/words.h"
#include "debug/link/packet.h"

static json_t *run_own(struct client *client, const struct own_command *command, const char *line)
{
    struct error err;
    char *text = text_copy("");
    int result = command->run(client, words_rest(line), &text, &err);
    json_t *response =
        result == 0 ? packet_response(0, "ok", text) : packet_answer(0, "error", "%s%s", text, err.text);
    free(text);
    return response;
}

/* Takes the root's response to `trace`. A trace that cannot be written is removed again. */
static json_t *open_trace_file(struct client *client, const char *line, json_t *response)
{
    struct error err;
    const char *name = json_string_value(packet_datum(response, "to"));
    if (!name || trace_files_open(&client->traces, name, line, &err) == 0)
        return response;
    char *removal = text_format("trace remove %lld", json_integer_value(packet_datum(response, "point")));
    json_decref(client_ask(client, "command", removal));
    free(removal);
    json_decref(response);
    return packet_answer(0, "error", "%s", err.text);
}

static json_t *run_at_root(struct client *client, const char *line)
{
    bool was_alive = !client->has_exited;
    json_t *response = client_ask(client, "command", line);
    bool is_accepted = packet_is(response, "response", "ok");
    if (is_accepted && words_begin_like(line, "trace"))
        return open_trace_file(client, line, response);
    if (is_accepted && (words_begin_like(line, "quit") || words_begin_like(line, "exit"))) {
        client->is_quitting = true;
        client->has_ended_job = was_alive;
    }
    return response;
}

/* The own command whose name the line cuts short, unless one of the root's begins so too. */
static const struct own_command *own_command_meant(struct client *client, const char *line)
{
    const struct own_command *const *command = OWN_COMMANDS;
    while (*command && !words_begin_like(line, (*command)->name))
        command++;
    if (!*command || words_after(line, (*command)->name))
        return *command;
    char *word = text_format("%.*s", (int)strcspn(line, BLANKS), line);
    json_t *response = client_ask(client, "complete", word);
    bool is_clear =
        packet_is(response, "response", "ok") && json_array_size(packet_datum(response, "words")) == 0;
    json_decref(response);
    free(word);
    return is_clear ? *command : NULL;
}

static json_t *run_expanded(struct client *client, const char *line)
{
    const struct own_command *command = own_command_meant(client, line);
    if (command)
        return run_own(client, command, line);
    const char *topic = words_after(line, "help");
    return topic ? help_on(client, topic) : run_at_root(client, line);
}

json_t *dispatch_command(struct client *client, const char *text)
{
    struct error err;
    char *line = words_trim(text);
    char *expanded = alias_expand(client->aliases, line, &err);
    json_t *response = expanded ? run_expanded(client, expanded) : packet_answer(0, "error", "%s", err.text);
    free(expanded);
    free(line);
    return response;
}

json_t *dispatch_line(struct client *client, const struct text_line *line)
{
    if (line->size > MOST_REQUEST_BYTES)
        return packet_answer(0, "bad-packet", "a line may have at most %d bytes", MOST_REQUEST_BYTES);
    if (strlen(line->text) < line->size)
        return packet_answer(0, "bad-packet", "the line has a NUL byte in it; commands are UTF-8 text");
    char first = line->text[strspn(line->text, BLANKS "\r\n")];
    return first && first != '#' ? dispatch_command(client, line->text) : NULL;
}

void dispatch_finish(struct client *client)
{
    if (client->is_quitting)
        client_await_closing(client);
}
