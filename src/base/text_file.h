/* Small files, as a whole. */
#pragma once

#include "base/error.h"

/* The text up to the first NUL, or NULL if there is none to read. The caller frees it. */
char *text_file_read(const char *path);

int text_file_write(const char *path, const char *text, struct error *err);
