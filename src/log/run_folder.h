/* A run directory: its files, and the manifest that says what was run. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

enum {
    RUN_FORMAT = 1
};

struct run_folder {
    char *path;
    char *manifest_path;
    char *events_path;
    char *sources_path;
    char *findings_path;
    char *lint_path;
    char *assertions_path;

    /* From the manifest. Empty or NULL if it is damaged. */
    char **command; /* a vector */
    char *started;  /* ISO 8601, in UTC */
    char *host;
    char *ring_folder;             /* on that host, while the run lasts */
    bool is_new;                   /* this run made the directory */
    int requested_ranks;           /* 0 unless Parlens chose the launcher */
    struct error manifest_problem; /* empty if there is none */
};

/* Makes the directory and its parents. An existing one must be empty. `command` ends with NULL. */
struct run_folder *run_folder_create(const char *path, char *const *command, int requested_ranks,
                                     const char *ring_folder, struct error *err);

/* Fails for a directory that is missing, foreign or newer. */
struct run_folder *run_folder_open(const char *path, struct error *err);
void run_folder_destroy(struct run_folder *folder);

/* Removes a directory in which no job was ever recorded. */
void run_folder_discard(const struct run_folder *folder);
