/* Where this copy of Parlens keeps its files. The caller frees each path, which need not exist. */
#pragma once

#define LIBRARY_FOLDER "lib/parlens"

char *installed_path(const char *relative);

/* The path of libparlens-NAME.so. */
char *installed_library(const char *name);
