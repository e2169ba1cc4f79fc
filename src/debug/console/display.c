#include "debug/console/display.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "debug/link/packet.h"

void display_finish_line(struct display *display)
{
    if (display->is_in_mid_line)
        putchar('\n');
    fflush(stdout);
    display->is_in_mid_line = false;
}

static void show_text(struct display *display, const json_t *packet, const char *place)
{
    const char *text = member_text(packet, "text");
    if (!text[0])
        return;
    if (display->make_room)
        display->make_room(display->editor);
    bool ends_line = text[strlen(text) - 1] == '\n';
    if (packet_is(packet, "event", "output")) {
        bool is_error = text_equal(json_string_value(packet_datum(packet, "stream")), "stderr");
        fputs(text, is_error ? stderr : stdout);
        if (!is_error || display->make_room)
            display->is_in_mid_line = !ends_line;
        return;
    }
    display_finish_line(display);
    bool is_refusal = packet_is(packet, "response", NULL) && !packet_is(packet, "response", "ok");
    if (is_refusal && place)
        fprintf(stderr, "parlens: %s: ", place);
    fprintf(is_refusal ? stderr : stdout, "%s%s", text, ends_line ? "" : "\n");
}

void display_show(struct display *display, const json_t *packet, const char *place)
{
    if (display->speaks_json) {
        char *line = packet_to_text(packet);
        puts(line);
        free(line);
    } else {
        show_text(display, packet, place);
    }
    fflush(stdout);
    if (ferror(stdout) && !display->problem)
        display->problem = errno;
}
