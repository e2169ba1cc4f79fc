/* The folders that hold site probes: the user's own, and the installation's, which an administrator may fill.
 * Beside each probe lies a record of what it was built for, which only people need. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

enum probe_state {
    PROBE_READY,
    PROBE_OF_OTHER_PARLENS,
    PROBE_OF_REPLACED_MPI,
    PROBE_OF_MISSING_MPI,
    PROBE_WITHOUT_RECORD,
};

struct probe_record {
    char *path;
    char *library; /* this and the next two are NULL without a record */
    char *version; /* as the library states it */
    char *mpicc;
    enum probe_state state;
};

/* The user's folder as an absolute path, or NULL if the user has no home. The caller frees it. */
char *probe_shelf_folder(void);

/* Names the user's folder to the loaders of jobs started from now on. */
void probe_shelf_export(void);

/* A link to the file from the user's folder, which every node sees. Returns NULL if it cannot be made. The
 * caller frees it. */
char *probe_shelf_link(const char *file);

/* Whether the loader would find a site probe for the library. */
bool probe_shelf_serves(const char *library);

/* A vector of the probes in both folders. */
struct probe_record *probe_shelf_list(void);
void probe_records_free(struct probe_record *records);

/* What it is for and, unless it is ready, why it is not used and what to do. The caller frees it. */
char *probe_record_describe(const struct probe_record *record);

/* Moves a finished probe to `record->path` in one step, so that no rank can load a part of one. */
int probe_shelf_put(const struct probe_record *record, const char *draft, struct error *err);
