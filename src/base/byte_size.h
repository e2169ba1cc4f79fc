#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Reads a size such as 4096, 500M, 1.5g or 2GiB, in which each unit is 1024 of the one before. */
bool byte_size_parse(const char *text, uint64_t *bytes);
