/* Compares sequences of basic elements without expanding them, by polynomial hashes of their prefixes. Equal
 * sequences always compare equal; unequal ones may do so with a chance of their length in 2^61.
 *
 * Two basic types match if they have one representation, as MPI_LONG and MPI_INT64_T do here. */
#pragma once

#include "log/type_map.h"

/* `count` items of a known datatype. */
struct signature {
    const struct type_map *map;
    int64_t count;
};

enum {
    SIGNATURES_AGREE = -1
};

/* For a map that is being made. */
void signature_prepare(struct type_map *map);

/* These give INT64_MAX on overflow. */
int64_t signature_elements(struct signature signature);
int64_t signature_bytes(struct signature signature);

/* The first element at which two signatures differ, or SIGNATURES_AGREE if one begins with the other. */
int64_t signature_first_difference(struct signature first, struct signature second);

/* The basic type of an element that the signature has. */
const struct type_map *signature_element(struct signature signature, int64_t index);
