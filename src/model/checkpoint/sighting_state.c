/* What a checkpoint holds of the memory behind the calls' buffers. */
#include <xxhash.h>

#include "model/checkpoint/parts.h"
#include "model/mpi/buffer_notes.h"

static void code_interned_values(struct coder *coder, const uint64_t **interned)
{
    struct buffer_notes *notes = coder->replay->mpi->buffer_notes;
    uint64_t *values = (uint64_t *)*interned;
    code_values(coder, &values);
    if (!coder->is_reading || !values)
        return;
    uint64_t hash = XXH3_64bits(values, arrlenu(values) * sizeof *values);
    if (hmgeti(notes->values, hash) < 0)
        hmput(notes->values, hash, values);
    else
        arrfree(values);
    *interned = hmget(notes->values, hash);
}

static void code_setting(struct coder *coder, struct sighting_setting *setting)
{
    code_open(coder);
    code_call_site(coder, &setting->site);
    code_datatype(coder, &setting->datatype);
    code_interned_values(coder, &setting->values);
    CODE_WITHIN(coder, setting->frame_count, 0, arrlen(setting->values) / FRAME_VALUES + 1);
    code_text(coder, &setting->module);
    code_text(coder, &setting->build_id);
    code_site(coder, &setting->allocated_at);
    CODE(coder, setting->overrun_block);
    CODE(coder, setting->held_anchor);
    CODE_WITHIN(coder, setting->region, 0, REGION_KINDS);
    CODE_WITHIN(coder, setting->purpose, 0, PURPOSE_KINDS);
    coder_require(coder, setting->site && setting->frame_count <= arrlenu(setting->site->frames) &&
                             setting->datatype && setting->datatype->map);
    code_close(coder);
}

static void code_sighting(struct coder *coder, struct sighting *sighting, const struct mpi_process ***seers)
{
    code_setting(coder, &sighting->setting);
    CODE(coder, sighting->anchor);
    CODE(coder, sighting->count);
    CODE(coder, sighting->step);
    CODE(coder, sighting->steps);
    CODE_EACH (coder, process, *seers) {
        CODE_REFERENCE(coder, SHARED_PROCESS, *process);
        coder_require(coder, *process != NULL);
    }
    struct buffer_notes *notes = coder->replay->mpi->buffer_notes;
    if (!coder_require(coder, coder->is_reading && *seers && hmgeti(notes->sightings, *sighting) < 0))
        arrfree(*seers);
}

static void code_track(struct coder *coder, uint64_t *track, ptrdiff_t *sighting)
{
    CODE(coder, *track);
    CODE_WITHIN(coder, *sighting, -1, hmlen(coder->replay->mpi->buffer_notes->sightings));
}

void code_sightings(struct coder *coder)
{
    struct mpi_model *model = coder->replay->mpi;
    if (!code_number(coder, model->buffer_notes != NULL))
        return;
    if (!model->buffer_notes) {
        model->buffer_notes = NEW(struct buffer_notes);
        hmdefault(model->buffer_notes->tracks, -1);
    }
    code_open(coder);
    CODE_MAP(coder, model->buffer_notes->sightings, code_sighting);
    CODE_MAP(coder, model->buffer_notes->tracks, code_track);
    code_close(coder);
}
