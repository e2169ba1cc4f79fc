#include "base/spelling.h"

#include <string.h>

enum {
    LONGEST_WORD = 64,
    MOST_TYPOS = 2
};

static size_t least(size_t first, size_t second)
{
    return first < second ? first : second;
}

size_t edit_distance(const char *first, const char *second)
{
    size_t row[LONGEST_WORD + 1];
    size_t length = strnlen(second, LONGEST_WORD);
    for (size_t k = 0; k <= length; k++)
        row[k] = k;
    for (size_t i = 0; first[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t k = 1; k <= length; k++) {
            size_t replaced = diagonal + (first[i] != second[k - 1]);
            diagonal = row[k];
            row[k] = least(replaced, least(row[k], row[k - 1]) + 1);
        }
    }
    return row[length];
}

void suggest(const char *typed, const char *candidate, const char **best)
{
    size_t distance = edit_distance(typed, candidate);
    if (distance <= MOST_TYPOS && (!*best || distance < edit_distance(typed, *best)))
        *best = candidate;
}
