#include "log/segments.h"

#include <dirent.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/sorted_numbers.h"
#include "base/text.h"

enum {
    DECIMAL = 10
};

char *segment_path(const char *log_path, uint64_t number)
{
    return number == FIRST_SEGMENT ? text_copy(log_path) : text_format("%s.%" PRIu64, log_path, number);
}

/* FIRST_SEGMENT for a file that is no later segment. */
static uint64_t number_in_name(const char *name, const char *log_name)
{
    const char *dot = strrchr(name, '.');
    uint64_t number = dot ? strtoull(dot + 1, NULL, DECIMAL) : FIRST_SEGMENT;
    char *expected = segment_path(log_name, number);
    bool is_segment = strcmp(name, expected) == 0;
    free(expected);
    return is_segment ? number : FIRST_SEGMENT;
}

uint64_t *later_segments(const char *log_path)
{
    const char *log_name = path_leaf(log_path);
    char *folder = text_format("%.*s.", (int)(log_name - log_path), log_path);
    DIR *listing = opendir(folder);
    free(folder);
    if (!listing)
        return NULL;
    uint64_t *numbers = NULL;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        uint64_t number = number_in_name(entry->d_name, log_name);
        if (number != FIRST_SEGMENT)
            sorted_insert(&numbers, number);
    }
    closedir(listing);
    return numbers;
}

void segment_remove(const char *log_path, uint64_t number)
{
    char *path = segment_path(log_path, number);
    unlink(path);
    free(path);
}
