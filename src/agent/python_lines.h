/* CPython's tables from instructions to lines. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Each returns how many lines below its function's first the instruction is. `position` is as the frame has
 * it: a byte in 3.9, and an instruction of two bytes since. */
typedef int python_line_decoder(const uint8_t *table, size_t size, int64_t position);

python_line_decoder python_3_9_line;
python_line_decoder python_3_10_line;
python_line_decoder python_3_11_line;
