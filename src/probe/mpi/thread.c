#include "probe/mpi/thread.h"

#include "probe/recorder/fate.h"

struct mpi_thread *_Atomic newest_thread;

void thread_reset(struct recorder *recorder)
{
    struct mpi_thread *thread = recorder->model_state;
    thread->depth = 0;
    if (thread->open[0].call.recorder)
        return;
    for (size_t depth = 0; depth < MAX_CALL_DEPTH; depth++)
        thread->open[depth].call.recorder = recorder;
    do
        thread->older = newest_thread;
    while (!atomic_compare_exchange_weak(&newest_thread, &thread->older, thread));
}

unsigned thread_live_depth(const struct mpi_thread *thread, const struct call_frame *new_frame)
{
    unsigned depth = 0;
    for (; depth < thread->depth; depth++) {
        const struct open_call *open = &thread->open[depth];
        if (open->call.frame <= new_frame ||
            open->call.frame->words[WORD_RETURN_ADDRESS] != open->return_address)
            break;
    }
    return depth;
}

void thread_close_abandoned_calls(struct recorder *recorder, unsigned depth)
{
    struct mpi_thread *thread = recorder->model_state;
    while (thread->depth > depth) {
        struct call *call = &thread->open[--thread->depth].call;
        if (call->has_entry)
            call_note(call, NOTE_FAILED, VALUES(FAILURE_UNCLEAR));
        call_leave(call);
    }
}

void thread_note_from_callback(enum mpi_note type, const uint64_t *values, size_t count, const char *text)
{
    struct recorder *recorder = fate_is_watched() ? thread_recorder : NULL;
    struct mpi_thread *thread = recorder ? recorder->model_state : NULL;
    if (!thread || thread->busy || thread->depth == 0)
        return;
    struct call *call = &thread->open[thread->depth - 1].call;
    thread_set_busy(thread, true);
    call_confirm(call);
    call_take_turn(call);
    ring_write_note(&recorder->ring, type, values, count, text);
    call_release_tables(call);
    thread_set_busy(thread, false);
}
