#include "probe/mpi/routine.h"

#include "probe/recorder/python.h"

void routine_learn(struct call *call, enum routine_kind kind)
{
    const struct mpi_function *function = call->function;
    /* A script's stack must be read at each call, and so must a handle that is passed by its address. */
    if (python_is_present || function->handle_pointer_word != NO_WORD || function->changes_handles ||
        !mpi_world_is_open())
        return;
    struct mpi_thread *thread = call->recorder->model_state;
    struct routine *routine = &thread->memos[call->recorder->sites.latest->id].routine;
    routine->epoch = handles_epoch;
    routine->entry = call->entry;
    routine->kind = kind;
    routine->word_count = function->word_count;
    routine->request_word = function->word_of[ROLE_NEW_REQUEST];
    for (size_t word = 0; word < function->word_count; word++)
        routine->words[word] = call->frame->words[word];
}
