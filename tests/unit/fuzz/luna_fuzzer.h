#pragma once

#include <stddef.h>
#include <stdint.h>

/* Loads the bytes as a LuNA program, and aborts if the result breaks a promise of ast.h. What follows the
 * first form feed is the file "b", which the program may include. Returns 0, as libFuzzer wants. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
