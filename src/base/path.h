#pragma once

/* The path from the root, with its symbolic links kept. It need not exist. The caller frees it. */
char *path_absolute(const char *path);

/* Makes a folder and its parents, if they are missing. Returns -1 with errno set. */
int path_make_folders(const char *path);
