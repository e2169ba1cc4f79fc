/* Finds the name that was meant. Start with {.typed = name}, offer each candidate, and read `best`. */
#pragma once

struct luna_guess {
    const char *typed;
    const char *best; /* NULL while nothing is near; of equally near ones, the first */
    int typos;
    int offers;
};

void luna_guess_offer(struct luna_guess *guess, const char *candidate);
