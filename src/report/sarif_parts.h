/* The small objects of a SARIF log. `root` is a source root. */
#pragma once

#include <jansson.h>

#include "analysis/diagnosis.h"

/* Appends text so that a viewer finds no placeholder and no link in it. */
void sarif_append_literal(char **message, const char *text);

/* Appends a link to the related location with this id. */
void sarif_append_link(char **message, const char *label, int id);

/* A message object that shows the text as it is. */
json_t *sarif_message(const char *text);

/* The value of originalUriBaseIds. */
json_t *sarif_base_ids(const char *root);

/* A location. A frame without a source file is placed in its binary. `text` and `note` may be NULL. */
json_t *sarif_location(const char *root, const struct frame *frame, const char *text, const char *note);

json_t *sarif_stack(const char *root, const struct frame *frames, const char *note);
