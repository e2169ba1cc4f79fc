/* Tells software that was installed, by a distribution, a site or a package manager, from the user's own. */
#pragma once

#include <stdbool.h>

/* For an executable or a shared library, by its path alone. */
bool path_is_installed(const char *path);

/* The same, but it also asks the file system for the marks of a package manager. */
bool module_is_installed(const char *path);

/* For a header, or for the source of a library that was linked statically. */
bool source_is_installed(const char *path);
