/* The print formats that the user has defined, each for the data that fit a pattern. */
#pragma once

#include "debug/session/session.h"

/* The session's array of {"pattern", "format"}, of which the last that fits counts. Commands may change it.
 */
json_t *session_formats(struct session *session);

/* Has the operation "data" apply them. */
void request_formats(struct session *session, json_t *request);

/* A DATUM's value, as its "formatted" has it if there is one. The caller frees it. */
char *shown_value_words(const json_t *datum, size_t most_elements);

/* Gives "formatted" to a DATUM that has all the bytes of its block, if a format fits it. */
void datum_apply_format(struct session *session, json_t *datum);

/* As datum_words(), after that. The caller frees it. */
char *formatted_datum_words(struct session *session, const json_t *datum);

enum {
    /* So many elements are shown of each block in a list. */
    LISTED_ELEMENTS = 8
};
