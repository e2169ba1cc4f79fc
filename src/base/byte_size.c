#include "base/byte_size.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    BITS_PER_UNIT = 10
};

bool byte_size_parse(const char *text, uint64_t *bytes)
{
    static const char UNITS[] = "KMGT";
    char *rest = NULL;
    double size = strtod(text, &rest);
    if (rest == text || rest != text + strspn(text, "0123456789."))
        return false;
    const char *unit = *rest ? strchr(UNITS, toupper((unsigned char)*rest)) : NULL;
    if (unit) {
        size *= (double)((uint64_t)1 << BITS_PER_UNIT * (unit - UNITS + 1));
        rest += strcasecmp(rest + 1, "iB") == 0 ? strlen("Ki") : strlen("K");
    }
    if ((*rest && strcasecmp(rest, "B") != 0) || size >= (double)INT64_MAX)
        return false;
    *bytes = (uint64_t)size;
    return true;
}
