#include "debug/console/conversation.h"

#include <stdio.h>
#include <unistd.h>

#include "debug/console/dispatch.h"
#include "debug/console/editor.h"
#include "debug/console/interrupts.h"
#include "debug/link/packet.h"

static void leave_prompt(void *has_prompt)
{
    if (*(bool *)has_prompt)
        putchar('\n');
    fflush(stdout);
    *(bool *)has_prompt = false;
}

/* Where there is no editor, the terminal itself edits the line. */
static bool read_plain_line(struct client *client, struct line_reader *input, struct text_line *line)
{
    bool has_prompt = false;
    client->display.make_room = leave_prompt;
    client->display.editor = &has_prompt;
    bool has_line = false;
    while (!(has_line = line_reader_take(input, line)) && !input->is_at_end && !interrupts_are_pending() &&
           client_is_connected(client)) {
        if (!has_prompt) {
            display_finish_line(&client->display);
            fputs(PROMPT, stdout);
            fflush(stdout);
            has_prompt = true;
        }
        if (client_wait(client, STDIN_FILENO))
            line_reader_fill(input);
    }
    if (!has_line)
        leave_prompt(&has_prompt);
    client->display.make_room = NULL;
    client->display.editor = NULL;
    return has_line;
}

static void show(struct client *client, json_t *response)
{
    if (response)
        display_show(&client->display, response, NULL);
    json_decref(response);
}

void conversation_hold(struct client *client)
{
    struct editor *editor = editor_create(client);
    struct line_reader input = {.descriptor = STDIN_FILENO, .most_bytes = MOST_REQUEST_BYTES};
    while (client_is_connected(client)) {
        struct text_line line;
        if (interrupts_take()) {
            show(client, client->is_running ? client_ask(client, "command", "pause") : NULL);
        } else if (editor ? editor_read(editor, &line) : read_plain_line(client, &input, &line)) {
            show(client, dispatch_line(client, &line));
            dispatch_finish(client);
        } else if (!interrupts_are_pending()) {
            break;
        }
    }
    line_reader_free(&input);
    editor_destroy(editor);
}
