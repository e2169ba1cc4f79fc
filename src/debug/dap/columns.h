/* Editors count columns in UTF-16 code units. The text is valid UTF-8. */
#pragma once

#include <stddef.h>

size_t units_of(const char *text);

/* Of the whole characters within the text's first units. */
size_t bytes_of_units(const char *text, size_t units);
