/* Line editing, history and completion, by libedit. Events appear above the line that is being typed. */
#pragma once

#include "debug/console/client.h"
#include "debug/link/line_reader.h"

#define PROMPT "(parlens) "

struct editor;

/* Whether this build has libedit. */
extern const bool EDITOR_IS_BUILT;

/* NULL if the terminal cannot do it, or this build has no libedit. */
struct editor *editor_create(struct client *client);
/* Accepts NULL. */
void editor_destroy(struct editor *editor);

/* Returns false at Ctrl-C, at the end of input, or when the link has ended. */
bool editor_read(struct editor *editor, struct text_line *line);
