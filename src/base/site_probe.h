/* The probes that `parlens probe build` makes. A probe's file is named for the build of Parlens and the build
 * of the MPI library, so the loader finds it without reading any other, and never finds one that does not
 * fit. Nothing here allocates. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#define PROBE_FOLDER_VARIABLE "PARLENS_PROBE_DIR"
#define SITE_PROBE_PREFIX "libparlens-site-"

/* A hash of the probe's sources, which the build generates. */
extern const char PROBE_STAMP[];

/* Where the library's probe belongs in a folder. Returns false if the library cannot be read. */
bool site_probe_path(const char *folder, const char *library, char path[PATH_MAX]);

/* Finds the library's probe in the user's folder, which may be empty, or else in the installation's. */
bool site_probe_find(const char *user_folder, const char *installed_folder, const char *library,
                     char path[PATH_MAX]);

/* Says that no probe fits the library, and what to type. */
void site_probe_advise(const char *library, char *advice, size_t size);
