/* How one process ended, by its own evidence and the agent's. */
#pragma once

#include "model/mpi/world.h"

enum ending_kind {
    ENDING_NONE,       /* it has not ended, or it ended well */
    ENDING_BAD_STATUS, /* a failing exit status, which is the program's to give */
    ENDING_UNTIMELY,   /* the library stopped it for a call outside MPI's lifetime */
    ENDING_DISMISSED,  /* the launcher asked it to terminate */
    ENDING_KILLED,     /* by a signal that left no evidence of who sent it */
                       /* From here on, its own doing. */
    ENDING_FAULT,      /* a signal of its own making */
    ENDING_ABORT,      /* MPI_Abort */
    ENDING_MPI_ERROR,
    ENDING_NO_FINALIZE,
    ENDING_NO_INIT,    /* while its fellows waited in MPI_Init */
    ENDING_LEFT_TASKS, /* it exited while its dataflow run was going */
};

struct ending {
    enum ending_kind kind;
    const struct process *process;
    const struct mpi_process *mpi; /* NULL if it made no MPI call */
    int rank;
    int signal; /* 0 if unknown or none */
    uint64_t time;
    const struct site *site; /* the best that is known of where; may be NULL */
    bool is_inside_mpi;
};

struct ending ending_of(const struct run *run, const struct process *process);

/* Whether one launcher started both, and so kills the one when the other fails. */
bool same_launch(const struct process *first, const struct process *second);

/* Whether its launcher has asked it to terminate. */
bool was_dismissed(const struct process *process);

/* Open MPI dies so when it writes to a rank that is gone. */
bool died_of_broken_pipe(const struct ending *ending);
