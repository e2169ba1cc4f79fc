#include "debug/link/relay.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "debug/link/line_reader.h"
#include "debug/link/packet.h"

static void forward_requests(struct link *link, struct line_reader *input)
{
    line_reader_fill(input);
    for (struct text_line line; line_reader_take(input, &line);) {
        json_t *packet = packet_read_request(line.text, line.size);
        if (packet_is(packet, "request", NULL))
            link_forward(link, packet);
        else
            link_tell(link, json_incref(packet));
        json_decref(packet);
    }
}

void relay_serve(struct link *link)
{
    struct line_reader input = {.descriptor = STDIN_FILENO, .most_bytes = MOST_REQUEST_BYTES};
    for (bool is_closed = false; !is_closed && !input.is_at_end && !ferror(stdout);) {
        json_t *packet = link_take(link);
        if (packet) {
            char *line = packet_to_text(packet);
            puts(line);
            fflush(stdout);
            free(line);
            is_closed = packet_is(packet, "event", "closed");
            json_decref(packet);
        }
        if (link_wait(link, STDIN_FILENO, packet ? 0 : -1))
            forward_requests(link, &input);
    }
    line_reader_free(&input);
}
