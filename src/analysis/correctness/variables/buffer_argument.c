#include "analysis/correctness/variables/buffer_argument.h"

#include <string.h>

#include "base/memory.h"

/* The first stem in the name counts. The buffer that is sent is always the first argument. */
static const struct {
    const char *stem;
    int received;
} FAMILIES[] = {
    {"sendrecv_replace", 0}, {"sendrecv", 5}, {"send", 0},     {"recv", 0},      {"bcast", 0},
    {"reduce", 1},           {"scan", 1},     {"scatterv", 4}, {"alltoallv", 4}, {"alltoallw", 4},
    {"scatter", 3},          {"gather", 3},   {"alltoall", 3},
};

int buffer_argument_position(const char *function, enum buffer_purpose purpose)
{
    for (size_t i = 0; function && i < COUNT_OF(FAMILIES); i++) {
        if (strcasestr(function, FAMILIES[i].stem))
            return purpose == PURPOSE_RECEIVE ? FAMILIES[i].received : 0;
    }
    return -1;
}
