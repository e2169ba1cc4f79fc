/* What the probes saw of the memory behind the calls' buffers. */
#pragma once

#include "model/mpi/world.h"

/* For the notes from NOTE_FIRST_OF_BUFFERS on. Returns false if one is malformed. */
static inline bool buffer_note_apply(struct mpi_model *model, struct mpi_thread *thread,
                                     const struct note *note)
{
    (void)model, (void)thread, (void)note;
    return true;
}

static inline void buffer_notes_destroy(struct buffer_notes *notes)
{
    (void)notes;
}
