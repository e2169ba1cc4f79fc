/* Finds the name that was meant. Start with {.typed = name}, offer each candidate, and read `best`. */
#pragma once

#include <stdbool.h>

struct guess {
    const char *typed;
    const char *best; /* NULL while nothing is near; of equally near ones, the first */
    int typos;
    int offers;
};

/* Returns whether the candidate is now the best. */
bool guess_offer(struct guess *guess, const char *candidate);
