#include "debug/console/json_input.h"

#include <string.h>
#include <unistd.h>

#include "debug/console/dispatch.h"
#include "debug/console/help.h"
#include "debug/console/interrupts.h"
#include "debug/console/words.h"
#include "debug/link/packet.h"

static json_t *answer_packet(struct client *client, const struct text_line *line)
{
    json_t *request = packet_read_request(line->text, line->size);
    if (!packet_is(request, "request", NULL))
        return request;
    const char *text = member_text(request, "text");
    json_t *response = packet_is(request, "request", "complete") ? help_complete(client, text)
                                                                 : dispatch_command(client, text);
    json_object_set_new(response, "id", json_integer(packet_id(request)));
    json_decref(request);
    return response;
}

static void answer(struct client *client, const struct text_line *line)
{
    char first = line->text[strspn(line->text, BLANKS)];
    bool is_packet = first == '{' || first == '[';
    json_t *response = is_packet ? answer_packet(client, line) : dispatch_line(client, line);
    if (response && !is_packet)
        json_object_set_new(response, "id", json_integer(0));
    if (response)
        display_show(&client->display, response, NULL);
    json_decref(response);
    dispatch_finish(client);
}

void json_input_serve(struct client *client)
{
    struct line_reader input = {.descriptor = STDIN_FILENO, .most_bytes = MOST_REQUEST_BYTES};
    while (client_is_connected(client)) {
        struct text_line line;
        if (interrupts_take() && client->is_running)
            link_request(client->link, "command", "pause");
        if (line_reader_take(&input, &line))
            answer(client, &line);
        else if (input.is_at_end)
            break;
        else if (client_wait(client, STDIN_FILENO))
            line_reader_fill(&input);
    }
    line_reader_free(&input);
}
