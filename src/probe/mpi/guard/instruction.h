/* What must be known of an x86-64 instruction to judge its read. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether it may load a whole vector. Compilers and libc load vectors of which they use only a part. */
bool instruction_may_load_vector(const uint8_t *code);
