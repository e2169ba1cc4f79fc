/* Paths come from run directories and debug information, so they may name a pipe or a device. */
#pragma once

/* A descriptor for reading, or -1 if `path` is not a readable regular file. Never blocks on a pipe. */
int regular_file_open(const char *path);
