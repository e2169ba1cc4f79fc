/* cmocka, and seeded random numbers, so that a property test fails the same way every time. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* Before cmocka, whose fail() macro would take the name of ours. */
#include "base/error.h"

#include <cmocka.h>

#include "base/containers.h"

void random_seed(uint64_t seed);
uint64_t random_bits(void);
int random_below(int limit);

/* A new folder, which the caller passes to remove_folder(). */
char *make_folder(void);
void remove_folder(char *path);
