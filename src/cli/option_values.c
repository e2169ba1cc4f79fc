#include "cli/option_values.h"

#include <stdlib.h>

#include "base/clock.h"

enum {
    DECIMAL = 10,
    MOST_SECONDS = 1000 * 1000 * 1000
};

bool parse_seconds(const struct arguments *arguments, size_t row, uint64_t *milliseconds)
{
    const char *text = arguments->values[row];
    if (!text)
        return true;
    char *end = NULL;
    double seconds = strtod(text, &end);
    if (*end || !(seconds * MILLISECONDS_PER_SECOND >= 1) || seconds > MOST_SECONDS) {
        usage_error(arguments->command, "--%s takes a positive number of seconds, not '%s'",
                    arguments->command->options[row].name, text);
        return false;
    }
    *milliseconds = (uint64_t)(seconds * MILLISECONDS_PER_SECOND);
    return true;
}

bool parse_count(const struct arguments *arguments, size_t row, int most, int *count)
{
    const char *text = arguments->values[row];
    if (!text)
        return true;
    char *end = NULL;
    long number = strtol(text, &end, DECIMAL);
    if (*end || number < 1 || number > most) {
        usage_error(arguments->command, "--%s takes a number from 1 to %d, not '%s'",
                    arguments->command->options[row].name, most, text);
        return false;
    }
    *count = (int)number;
    return true;
}
