#pragma once

#include <stdint.h>

#include "base/containers.h"

/* Adds to a sorted vector. It is quick for a number that belongs near the end. */
static inline void sorted_insert(uint64_t **numbers, uint64_t number)
{
    arrput(*numbers, number);
    uint64_t *place = &arrlast(*numbers);
    for (; place > *numbers && place[-1] > number; place--)
        *place = place[-1];
    *place = number;
}
