/* One intercepted call, and the steps from which each kind's recording is made:
 *
 *     call_enter(call);  call_invoke(call);  call_note(call, ...);  call_leave(call);
 *
 * The entry is written before the library is called, so the call that hangs or crashes is on record. */
#pragma once

#include "probe/mpi/function.h"
#include "probe/recorder/turns.h"

/* Room that a call may use and that outlives it, so that a loop does not allocate. */
struct scratch {
    void *memory;
    size_t size;
};

struct call {
    const struct mpi_function *function;
    struct call_frame *frame;
    void *target;
    struct recorder *recorder;
    struct scratch scratch;
    struct call_result result;
    uint64_t start_tick; /* of a poll whose entry is held back */

    uint16_t entry; /* as the loader numbers it */
    bool has_entry;
    bool holds_lock;
};

typedef void call_recorder(struct call *call);

/* For the recorders of frequent calls. Stores are the cost here, as they queue behind the library's own
 * stores to shared memory, and each function call makes several. */
#define HOT __attribute__((hot, flatten))

#define CALL_HANDLE(type, call, role) ((type)call_word(call, role))

static inline bool call_has(const struct call *call, unsigned role)
{
    return call->function->word_of[role] != NO_WORD;
}

static inline bool call_is(const struct call *call, enum mpi_trait trait)
{
    return call->function->info.traits & trait;
}

static inline uintptr_t call_word(const struct call *call, unsigned role)
{
    return call->frame->words[call->function->word_of[role]];
}

static inline int call_int(const struct call *call, unsigned role)
{
    return (int)call_word(call, role);
}

/* An int, or an MPI_Count in a large-count function. */
static inline int64_t call_count(const struct call *call, unsigned role)
{
    return call_is(call, TRAIT_LARGE_COUNT) ? (int64_t)call_word(call, role) : call_int(call, role);
}

/* Likewise, in an array. */
static inline int64_t call_count_at(const struct call *call, unsigned role, size_t index)
{
    if (call_is(call, TRAIT_LARGE_COUNT))
        return ((const MPI_Count *)call_word(call, role))[index];
    return ((const int *)call_word(call, role))[index];
}

static inline void *call_pointer(const struct call *call, unsigned role)
{
    return (void *)call_word(call, role);
}

static inline void call_replace(struct call *call, unsigned role, uintptr_t word)
{
    call->frame->words[call->function->word_of[role]] = word;
}

static inline bool call_succeeded(const struct call *call)
{
    return (int)call->result.word == MPI_SUCCESS;
}

static inline bool call_has_wildcard(const struct call *call)
{
    if (!call_has(call, FIELD_SOURCE) || call_int(call, FIELD_SOURCE) == MPI_PROC_NULL)
        return false;
    return call_int(call, FIELD_SOURCE) == MPI_ANY_SOURCE || call_int(call, FIELD_RECEIVE_TAG) == MPI_ANY_TAG;
}

/* Whether it touches objects that threads share. */
static inline bool call_is_ordered(const struct call *call)
{
    return call->function->info.kind > KIND_QUERY;
}

/* Gives the call the use of the process's tables, until it invokes the library or ends. */
static inline void call_hold_tables(struct call *call)
{
    if (turns_are_threaded() && !call->holds_lock) {
        turn_lock();
        call->holds_lock = true;
    }
}

static inline void call_release_tables(struct call *call)
{
    if (call->holds_lock) {
        call->holds_lock = false;
        turn_unlock();
    }
}

static inline void call_take_turn(struct call *call)
{
    if (turns_are_threaded() && call_is_ordered(call)) {
        call_hold_tables(call);
        turn_take(call->recorder);
    }
}

static inline __attribute__((always_inline)) void call_note(struct call *call, enum mpi_note type,
                                                            const uint64_t *values, size_t count)
{
    call_take_turn(call);
    ring_write_note(&call->recorder->ring, type, values, count, NULL);
}

/* Writes a list of any length as NOTE_ARRAYs, and an empty one not at all. */
struct array_writer {
    struct call *call;
    size_t count;
    uint64_t values[NOTE_MAX_VALUES];
};

void array_begin(struct array_writer *array, struct call *call, enum mpi_array kind);
void array_put(struct array_writer *array, uint64_t value);
void array_end(struct array_writer *array);

struct mark call_mark_afresh(struct call *call) __attribute__((noinline));

/* The call's own place. It must have been entered. */
static inline struct mark call_mark(struct call *call)
{
    const struct shape *latest = call->recorder->sites.latest;
    if (!latest || latest->site.frame != call->frame)
        return call_mark_afresh(call);
    return (struct mark){call->recorder->ring.stream, latest->site.definition};
}

/* Writes the entry of a call that changes something. */
void call_enter(struct call *call);

/* The same for a repeat of the expected shape, while MPI is open and no other thread calls it. */
static inline void call_enter_routine(struct call *call)
{
    struct recorder *recorder = call->recorder;
    recorder->progress++;
    recorder->sites.latest = recorder->sites.latest->successor;
    recorder_write_entry(recorder, recorder->sites.latest, clock_ticks());
    call->has_entry = true;
}

/* For a query or a poll: writes the entry, unless this thread has made the same call since it last changed
 * anything and `is_news` is false. Then `has_entry` stays false, and call_leave() only counts the call. */
void call_enter_idle(struct call *call, bool is_news);

/* An idle call turned out to change something: writes its entry if that was held back. Returns whether it
 * was. */
bool call_confirm(struct call *call);

void call_invoke(struct call *call);
void call_leave(struct call *call);

/* At least `size` bytes, or NULL. */
void *call_scratch(struct call *call, size_t size);
