/* A failed MPI_File_open returns its error, and a program that ignores that goes on without a file. */
#pragma once

#include "probe/mpi/violation.h"
#include "probe/mpi/words.h"

struct failed_open {
    struct mark mark;
    struct words name;
    struct words error; /* in the library's words */
    uintptr_t variable;
    uint64_t left_bits; /* what the variable held afterwards: not every library sets it to MPI_FILE_NULL */
    bool is_null_ambiguous; /* a file has been closed since, which leaves MPI_FILE_NULL too */
    struct mark first_use;
    const char *first_user; /* the function; NULL while there is none */
};

/* The tables must not be held. */
void failed_opens_add(struct call *call);

/* The caller of these holds the tables. */
void failed_opens_notice_success(const struct call *call);
void failed_opens_notice_close(void);

/* The process's last failed open, if that is where these bits come from; else NULL. */
struct failed_open *failed_open_behind(uint64_t bits);
