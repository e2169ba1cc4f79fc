/*
 * What the C and C++ test programs share. Each program is correct until its first argument chooses a fault.
 * The marker comments, such as HERE, are explained in harness/cases.py.
 */
#pragma once

#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    TAG = 500,
    OTHER_TAG = 600,
    UNUSED_TAG = 999,
    /* So many ints that neither MPI buffers them. */
    LARGE = 1 << 20,
    /* Twice the time in which a deadlock is reported. */
    LONG_SECONDS = 2,
};

static const char *choice = "";
static int rank, ranks;

static inline bool chosen(const char *name)
{
    return strcmp(choice, name) == 0;
}

/* TAG, unless this fault was chosen. */
static inline int tag_unless(const char *fault)
{
    return chosen(fault) ? OTHER_TAG : TAG;
}

static inline void read_choice(int argc, char **argv)
{
    if (argc > 1)
        choice = argv[1];
}

static inline void find_rank(void)
{
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
}

static inline void start(int argc, char **argv)
{
    read_choice(argc, argv);
    MPI_Init(&argc, &argv);
    find_rank();
}

/* Checks a result, which shows that Parlens does not change what the program computes. */
#define REQUIRE(condition) require(condition, #condition)

static inline void require(bool holds, const char *condition)
{
    if (!holds) {
        fprintf(stderr, "rank %d: wrong result: expected %s\n", rank, condition);
        abort();
    }
}

/* With this fault, rank 0 waits for a message that rank 1 never sends, and so misses the next collective. */
static inline void stray_if(const char *fault)
{
    int value;
    if (rank == 0 && chosen(fault))
        MPI_Recv(&value, 1, MPI_INT, 1, UNUSED_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}
