#include "probe/mpi/guard/mappings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "probe/recorder/pages.h"

enum {
    MAX_MAPPINGS = 64 * 1024,
    FRESH_TICKS = 1000 * 1000, /* about 10 ms; reading the list takes a twentieth of that */
    HEXADECIMAL = 16
};

static struct {
    struct mapping *mappings;
    size_t count;
    uint64_t read_at;
} known;

/* A line begins as "1000-2000 rw-p". */
static struct mapping parse(const char *line)
{
    char *rest = NULL;
    struct mapping mapping = {.low = strtoull(line, &rest, HEXADECIMAL), .protection = PROT_NONE};
    mapping.high = strtoull(rest + 1, &rest, HEXADECIMAL);
    mapping.is_main_stack = strstr(rest, " [stack]");
    bool is_device = strstr(rest, " /dev/") && !strstr(rest, " /dev/shm/") && !strstr(rest, " /dev/zero");
    if (strncmp(rest, " rw", strlen(" rw")) == 0 && !is_device)
        mapping.protection = PROT_READ | PROT_WRITE | (rest[strlen(" rw")] == 'x' ? PROT_EXEC : 0);
    return mapping;
}

static void read_mappings(void)
{
    if (!known.mappings)
        known.mappings = pages_reserve(MAX_MAPPINGS * sizeof *known.mappings);
    known.count = 0;
    FILE *maps = known.mappings ? fopen("/proc/self/maps", "re") : NULL;
    if (!maps)
        return;
    char *line = NULL;
    size_t size = 0;
    while (known.count < MAX_MAPPINGS && getline(&line, &size, maps) > 0)
        known.mappings[known.count++] = parse(line);
    free(line);
    fclose(maps);
    known.read_at = clock_ticks();
}

static int compare_with_mapping(const void *key, const void *element)
{
    uintptr_t address = *(const uintptr_t *)key;
    const struct mapping *mapping = element;
    return (address >= mapping->high) - (address < mapping->low);
}

static const struct mapping *find(uintptr_t address)
{
    if (known.count == 0)
        return NULL;
    return bsearch(&address, known.mappings, known.count, sizeof *known.mappings, compare_with_mapping);
}

const struct mapping *mapping_at(uintptr_t address)
{
    const struct mapping *mapping = find(address);
    if (mapping && clock_ticks() - known.read_at < FRESH_TICKS)
        return mapping;
    read_mappings();
    return find(address);
}
