#include "kernels.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    CACHE_LINE = 64,
    CHECKSUM_PRIME = 262139,
    DECIMAL = 10
};
static const double NANOSECONDS_PER_SECOND = 1e9;

double *allocate_cells(size_t count)
{
    double *cells = aligned_alloc(CACHE_LINE, count * sizeof *cells);
    if (!cells) {
        perror("allocate_cells");
        exit(EXIT_FAILURE);
    }
    return cells;
}

int checksum(const double *cells, size_t count, int piece)
{
    uint64_t sum = 0;
    for (size_t cell = 0; cell < count; cell++) {
        uint64_t bits;
        memcpy(&bits, &cells[cell], sizeof bits);
        sum += bits * (2 * (cell + (size_t)piece) + 1);
    }
    return (int)(sum % CHECKSUM_PRIME);
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / NANOSECONDS_PER_SECOND;
}

void print_result(int sum, double seconds)
{
    printf("%d\ncompute seconds %.6f\n", sum, seconds);
}

int size_argument(int argc, char **argv, int position)
{
    long size = position < argc ? strtol(argv[position], NULL, DECIMAL) : 0;
    if (size < 1 || size > INT_MAX) {
        fprintf(stderr, "%s: argument %d must be a positive number\n", argv[0], position);
        exit(EXIT_FAILURE);
    }
    return (int)size;
}
