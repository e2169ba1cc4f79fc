#include "base/spelling.h"

#include <stdbool.h>
#include <string.h>
#include <strings.h>

/* Any short name is near every other, so it takes this many letters to allow a typo. */
enum {
    LETTERS_FOR_ONE_TYPO = 3,
    LETTERS_FOR_TWO_TYPOS = 6,
};

enum {
    MOST_OFFERS = 10000 /* so that a huge generated program gets its errors quickly */
};

/* A typo adds, drops or changes a letter, or swaps two. Case does not count. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as there are typos
static bool is_within(const char *first, const char *second, int typos)
{
    while (*first && strncasecmp(first, second, 1) == 0) {
        first++;
        second++;
    }
    if (!*first || !*second)
        return strlen(first) + strlen(second) <= (size_t)typos;
    if (typos == 0)
        return false;
    if (first[0] == second[1] && first[1] == second[0] && is_within(first + 2, second + 2, typos - 1))
        return true;
    return is_within(first + 1, second + 1, typos - 1) || is_within(first + 1, second, typos - 1) ||
           is_within(first, second + 1, typos - 1);
}

static int typos_allowed(const char *typed, const char *candidate)
{
    size_t length = strlen(typed) > strlen(candidate) ? strlen(typed) : strlen(candidate);
    return (length >= LETTERS_FOR_ONE_TYPO) + (length >= LETTERS_FOR_TWO_TYPOS);
}

bool guess_offer(struct guess *guess, const char *candidate)
{
    if (guess->offers >= MOST_OFFERS)
        return false;
    guess->offers++;
    int allowed = typos_allowed(guess->typed, candidate);
    for (int typos = 0; typos <= allowed && (!guess->best || typos < guess->typos); typos++) {
        if (is_within(guess->typed, candidate, typos)) {
            guess->best = candidate;
            guess->typos = typos;
            return true;
        }
    }
    return false;
}
