/* Finds the source files of one binary, and withholds any whose text could mislead.
 *
 * A file at its recorded path that is no newer than the binary is believed. A newer one has been edited,
 * unless it looks copied along with the binary: made anew within SOURCE_COPY_SECONDS of it, and fitting the
 * debug information. A missing file is sought around the binary and in the working directory; it must pass
 * the same test of time, and must always fit. */
#pragma once

#include "source/binary.h"
#include "source/place.h"
#include "source/source_text.h"

enum {
    SOURCE_COPY_SECONDS = 2
};

struct source_file {
    char *path;                     /* as recorded, even if the text was found elsewhere */
    const struct source_text *text; /* NULL if missing or not to be trusted */
    bool is_system_header;
};

struct source_finder;

/* Borrows `binary` and `texts`. */
struct source_finder *source_finder_create(struct binary *binary, const char *binary_path,
                                           struct source_texts *texts);
void source_finder_destroy(struct source_finder *finder);

/* From now on a newer file need only fit, as after a fresh checkout. Not for text that is shown: a small edit
 * may fit too. */
void source_finder_accept_newer(struct source_finder *finder);

/* The file of a place that has one. Borrowed: valid until the next call. */
const struct source_file *source_finder_find(struct source_finder *finder, const struct place *place);
