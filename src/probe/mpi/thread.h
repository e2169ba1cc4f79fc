/* The MPI calls that one thread is inside of. There are several when a callback calls MPI. */
#pragma once

#include "probe/mpi/sides.h"

struct open_call {
    struct call call; /* kept here, not on the stack, so that it can be closed after a longjmp */
    uintptr_t return_address;
};

enum {
    MEMO_USES = MAX_BUFFER_ARGUMENTS
};

enum routine_kind {
    ROUTINE_BLOCKING, /* a transfer or a collective */
    ROUTINE_NONBLOCKING,
    ROUTINE_WAIT, /* for all of its requests */
};

/* A call that may be repeated by the short way of routine.h. */
struct routine {
    uint64_t epoch; /* of the handles; 0 if there is no such call */
    uint16_t entry;
    uint8_t kind;
    uint8_t word_count;
    int8_t request_word; /* of a nonblocking call */
    uintptr_t words[FRAME_WORDS];
};

/* What the inspection of a shape's last call found. */
struct memo {
    struct routine routine;
    uint64_t epoch; /* of the handles; 0 if the next call must be inspected */
    uintptr_t buffer_arguments[MAX_BUFFER_ARGUMENTS];
    struct buffer_list buffers;
    struct buffer_use uses[MEMO_USES];
    struct sides sides;
};

struct mpi_thread {
    volatile bool busy; /* in the probe's own code: a call from a signal handler must pass unrecorded */
    unsigned depth;
    struct open_call open[MAX_CALL_DEPTH];
    struct memo memos[MAX_SHAPES];
    struct mpi_thread *older;
    uint64_t polls_seen_by_debugger; /* for the guest's thread alone */
};

/* The list of all, which only grows. One whose thread has ended is in no call. */
extern struct mpi_thread *_Atomic newest_thread;

static inline void memo_forget(struct memo *memo)
{
    memo->epoch = 0;
    memo->routine.epoch = 0;
}

static inline void thread_set_busy(struct mpi_thread *thread, bool busy)
{
    atomic_signal_fence(memory_order_seq_cst);
    thread->busy = busy;
    atomic_signal_fence(memory_order_seq_cst);
}

/* For a recorder that has just been given to this thread. */
void thread_reset(struct recorder *recorder);

/* How many open calls are still on the stack below a new one. An error handler may have thrown past the
 * others. */
unsigned thread_live_depth(const struct mpi_thread *thread, const struct call_frame *new_frame);

/* Ends the calls above `depth` as failed. */
void thread_close_abandoned_calls(struct recorder *recorder, unsigned depth) __attribute__((noinline));

/* For the probe's own callbacks: writes a note on the innermost call, if there is one. */
void thread_note_from_callback(enum mpi_note type, const uint64_t *values, size_t count, const char *text);
