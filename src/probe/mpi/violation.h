/* How a check inside the probe reports what it has proven. The model folds violations of one kind at one
 * place into one finding, keeps the first one's words, and adds the ranks. */
#pragma once

#include "probe/mpi/call.h"

struct violation_place {
    struct mark mark;
    const char *note; /* what happens there; may be NULL */
};

struct violation {
    enum violation_kind kind;
    struct violation_place places[MAX_VIOLATION_PLACES]; /* the guiltiest first; unused ones are zero */
    const char *detail;                                  /* sentences; may be NULL */
    const char *fix;                                     /* starts in lower case, ends in a full stop */
    uint64_t count;                                      /* 0 stands for 1 */
    /* For one that is reported before the library is called: void if the call returns an error. */
    bool is_excusable;
    bool is_aliasing; /* two of the call's buffers share memory */
};

/* How many this thread has written. */
extern __thread unsigned thread_violations __attribute__((tls_model("initial-exec")));

/* The message names the cause and no rank, as in "MPI_Send is given the count -1". If the first place has no
 * mark, it is the call's. */
void violation_report(struct call *call, const struct violation *violation, const char *format, ...)
    __attribute__((cold, format(printf, 3, 4)));

/* The same for a thread that is in no call. */
void violation_write(struct recorder *recorder, const struct violation *violation, const char *message);
