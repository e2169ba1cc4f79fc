/* The versioned JSON files of a run directory. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/error.h"

/* A stored run may come from anyone, so its text is made printable again. The first gives NULL unless the
 * member is a string; the second gives a vector of the member's strings. The caller frees both. */
char *json_text_member(const json_t *object, const char *key);
char **json_texts_member(const json_t *object, const char *key);

/* `texts` is a vector of printable strings. */
json_t *json_from_texts(char *const *texts);
json_t *json_from_ranks(const int *ranks);

/* The file appears whole or not at all. */
int json_file_save(const json_t *document, const char *path, struct error *err);

/* The same for a large file that people do not read. */
int json_file_save_compact(const json_t *document, const char *path, struct error *err);

/* Returns the document, whose "format" is at most `known_format`, or NULL. */
json_t *json_file_load(const char *path, int known_format, struct error *err);

/* The same, for a caller that can do without a damaged file but must not pass over a newer one. */
json_t *json_file_load_versioned(const char *path, int known_format, bool *is_newer, struct error *err);
