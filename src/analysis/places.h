/* Turns sites into locations in the user's source, and folds the ranks that stand at the same one. */
#pragma once

#include "analysis/case_file.h"

/* Borrowed, and without ranks. `site` may be NULL, which gives an empty location. */
const struct location *place_of(struct case_file *file, const struct site *site);

/* The same for a site that is not the run's. The caller frees the result. */
struct location *place_resolve(struct case_file *file, const struct site *site);

/* Whether two sites are the same call on the same line, whoever their callers were. */
bool same_place(struct case_file *file, const struct site *first, const struct site *second);

/* Adds a rank to the list's location for this site and note, or to a new one, and returns its index.
 * A rank below zero is unknown and is left out. If the list is a finding's `locations`, and the run has
 * several jobs, the finding also gets a note that names the site's job. */
size_t locations_add(struct case_file *file, struct location **locations, const struct site *site, int rank,
                     const char *note);

/* Whether a site's stack has a frame in the program's own code, other than its start-up code. */
bool site_is_in_program(struct case_file *file, const struct site *site);

/* As frame_describe(). */
const char *phrase_place(struct case_file *file, const struct site *site);
