/* Where this copy of Parlens keeps its libraries. */
#pragma once

/* The path of libparlens-NAME.so, whether or not it exists. The caller frees it. */
char *installed_library(const char *name);
