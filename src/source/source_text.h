/* The lines of source files. Each file is read once. */
#pragma once

#include <stddef.h>
#include <time.h>

enum {
    SOURCE_FILE_SIZE_LIMIT = 16 * 1024 * 1024, /* a larger file gives no text */
    SOURCE_LINE_LIMIT = 400,                   /* bytes; a longer line is cut and ends in "..." */
};

struct source_text {
    char *bytes;
    char **lines; /* a vector of strings in `bytes`, without line endings or a byte-order mark */
    struct timespec modified;
    struct timespec created; /* the same as `modified` if the file system does not tell */
};

struct source_texts;

struct source_texts *source_texts_create(void);
void source_texts_destroy(struct source_texts *texts);

/* NULL unless `path` is a readable regular file within the size limit. Borrowed. */
const struct source_text *source_texts_get(struct source_texts *texts, const char *path);

/* A line's bytes, counting from 1, or NULL if there is no such line. Borrowed. */
const char *source_text_line(const struct source_text *text, int line);

/* A line as it is shown, printable and of limited length, or NULL. The caller frees it. */
char *source_text_excerpt(const struct source_text *text, int line);
