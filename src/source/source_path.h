/* The paths of source files. The caller frees every result. */
#pragma once

#include <stdbool.h>

/* Joins a file name from debug information to its compile directory, which may be NULL, and removes "." and
 * "..". The result is relative only if the build hid its directory, as -ffile-prefix-map does. */
char *source_path_join(const char *compile_directory, const char *name);

/* The folder that holds a file once symbolic links are followed. */
char *source_path_real_folder(const char *path);

bool source_path_is_system_header(const char *path);
