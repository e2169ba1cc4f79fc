#include "model/checkpoint/checkpoint.h"

#include "model/checkpoint/parts.h"

static void code_checkpoint(struct coder *coder)
{
    code_within(coder, CHECKPOINT_FORMAT, 1, CHECKPOINT_FORMAT + 1);
    code_run(coder);
    code_open(coder);
    CODE(coder, coder->replay->mpi->datatype_values);
    CODE(coder, coder->replay->mpi->has_sessions);
    code_jobs(coder);
    code_mpi_processes(coder);
    code_sightings(coder);
    code_close(coder);
    code_open(coder);
    code_task_ranks(coder);
    code_close(coder);
}

uint8_t *checkpoint_of(const struct replay *live)
{
    struct coder coder = coder_for_writing(live);
    code_checkpoint(&coder);
    return coder_finish(&coder);
}

struct replay *replay_from_checkpoint(const uint8_t *checkpoint)
{
    if (!checkpoint)
        return NULL;
    struct replay *replay = replay_create();
    struct coder coder =
        coder_for_reading(replay, (struct cursor){checkpoint, checkpoint + arrlen(checkpoint)});
    code_checkpoint(&coder);
    coder_finish(&coder);
    if (!coder.has_failed)
        return replay;
    replay_destroy(replay);
    return NULL;
}
