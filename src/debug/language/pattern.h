/* Names with ranges and wildcards.
 *
 *   x[3][*]  x[0..9]  x[2*4+1]  x[5..]   an index is a constant expression, a range of two, or *
 *   x[3][...]                            and any further indices, or none
 *   x                                    with any indices, or none; x[] has none
 *   MPI_I*                               * in the word stands for any characters
 *   solve.x  x@7                         only as declared or called in that sub; only that instance
 *   0->1  *->1:7                         message[0][1][*] and message[*][1][7]
 *   ring.c:41  41                        whatever is at that line; a file is matched by the end of its path
 *   "my ring.c":41
 *
 * A pattern never changes, so any number of threads may use it. */
#pragma once

#include "base/containers.h"
#include "base/error.h"
#include "gate/terms.h"

struct index_range {
    int32_t first;
    int32_t last;
};

struct pattern {
    char *word; /* NULL for a line */
    char *sub;  /* or NULL */
    bool has_instance;
    uint64_t instance;
    struct index_range *ranges; /* a vector */
    bool is_open;               /* further indices may follow */
    char *file;                 /* NULL for any */
    int line;                   /* 0 for a name */
};

/* Reads one from the start of the text, and moves past it and the blanks after it. */
struct pattern *pattern_read(const char **text, struct error *err);
/* The same inside an expression, where there are no lines, * multiplies, and the name ends before an index
 * that is not constant. */
struct pattern *pattern_read_operand(const char **text, struct error *err);
/* Whether the text begins as 0->1 does. */
bool pattern_starts_channel(const char *text);
/* The whole text must be one. */
struct pattern *pattern_parse(const char *text, struct error *err);
void pattern_destroy(struct pattern *pattern);

/* In a form that parses to the same. The caller frees it. */
char *pattern_words(const struct pattern *pattern);
/* x[3][4]. The caller frees it. */
char *name_words(const struct gate_name *name);

/* For the kind's name or its label; by the word and the sub, or by the line. */
bool pattern_fits_word(const struct pattern *pattern, const char *word, const struct gate_source *source);

/* It has no wildcard and no range, and no further indices may follow: x[3] and x[] are, but x is not. */
bool pattern_is_exact(const struct pattern *pattern);

static inline bool pattern_fits_indices(const struct pattern *pattern, const struct gate_name *name)
{
    size_t range_count = arrlenu(pattern->ranges);
    if (name->index_count < range_count || (name->index_count > range_count && !pattern->is_open))
        return false;
    for (size_t i = 0; i < range_count; i++) {
        if (name->indices[i] < pattern->ranges[i].first || name->indices[i] > pattern->ranges[i].last)
            return false;
    }
    return true;
}
