/* Shows packets, as their text or as JSON lines. Zeroed, it shows text. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

struct display {
    bool speaks_json;
    bool is_in_mid_line; /* the program has left a line unfinished */
    int problem;         /* the errno with which standard output failed, or 0 */
    /* Called before anything is shown, to take away the line that is being typed; or NULL. */
    void (*make_room)(void *editor);
    void *editor;
};

/* `place` is where a refused command stands in a script, or NULL. */
void display_show(struct display *display, const json_t *packet, const char *place);

/* Goes to the start of a line. */
void display_finish_line(struct display *display);
