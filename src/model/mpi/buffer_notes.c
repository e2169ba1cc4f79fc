#include "model/mpi/buffer_notes.h"

#include <xxhash.h>

#include "base/containers.h"
#include "model/mpi/datatypes.h"
#include "model/mpi/violations.h"

enum {
    MAX_SIGHTINGS = 256 * 1024,
    ADDRESS_BITS = 56
};

static bool is_distance(int64_t distance)
{
    return distance > -((int64_t)1 << ADDRESS_BITS) && distance < (int64_t)1 << ADDRESS_BITS;
}

static const uint64_t *intern_values(struct buffer_notes *notes, const uint64_t *values, size_t count)
{
    uint64_t hash = XXH3_64bits(values, count * sizeof *values);
    uint64_t *kept = hmget(notes->values, hash);
    if (!kept && count > 0) {
        memcpy(arraddnptr(kept, count), values, count * sizeof *values);
        hmput(notes->values, hash, kept);
    }
    return kept;
}

static bool read_setting(struct mpi_model *model, struct mpi_thread *thread, const struct note *note,
                         struct sighting_setting *setting)
{
    const struct open_call *call = mpi_thread_call(thread);
    const struct stream *stream = thread->stream;
    const uint64_t *values = note->values;
    if (!call || note->count < SIGHTING_VALUES || values[SIGHTING_REGION] >= REGION_KINDS ||
        values[SIGHTING_PURPOSE] >= PURPOSE_KINDS || !is_distance((int64_t)values[SIGHTING_BLOCK_SIZE]) ||
        values[SIGHTING_FRAMES] > (note->count - SIGHTING_VALUES) / FRAME_VALUES)
        return false;
    struct mark allocation = {stream->number, (uint32_t)values[SIGHTING_ALLOCATED_AT]};
    *setting = (struct sighting_setting){
        .site = call->operation.site,
        .datatype = datatype_of(thread->process, values[SIGHTING_DATATYPE]),
        .values = intern_values(model->buffer_notes, values + SIGHTING_VALUES, note->count - SIGHTING_VALUES),
        .frame_count = values[SIGHTING_FRAMES],
        .allocated_at = site_of_mark(model->run, allocation),
        .overrun_block = (int64_t)values[SIGHTING_BLOCK_SIZE] - 1,
        .held_anchor = varint_to_signed(values[SIGHTING_ANCHOR]),
        .region = (enum buffer_region)values[SIGHTING_REGION],
        .purpose = (enum buffer_purpose)values[SIGHTING_PURPOSE]};
    if (setting->region == REGION_STATIC && values[SIGHTING_MODULE] < arrlenu(stream->modules)) {
        setting->module = stream->modules[values[SIGHTING_MODULE]].path;
        setting->build_id = stream->modules[values[SIGHTING_MODULE]].build_id;
    }
    return setting->site && setting->frame_count <= arrlenu(setting->site->frames) && setting->datatype &&
           setting->datatype->map;
}

/* Returns its index, or -1 if it cannot be judged. */
static ptrdiff_t add_sighting(struct buffer_notes *notes, const struct mpi_process *process,
                              const struct sighting_setting *setting, const struct note *note)
{
    struct sighting sighting = {*setting, varint_to_signed(note_value(note, SIGHTING_ANCHOR)),
                                (int64_t)note_value(note, SIGHTING_COUNT),
                                varint_to_signed(note_value(note, SIGHTING_STEP)),
                                (int64_t)note_value(note, SIGHTING_STEPS)};
    int64_t low = 0;
    int64_t high = 0;
    int64_t swept = 0;
    if (setting->datatype->map->lacks_places ||
        !type_map_span(setting->datatype->map, sighting.count, &low, &high) || !is_distance(low) ||
        !is_distance(high) || !is_distance(sighting.anchor) || sighting.steps < 0 ||
        __builtin_mul_overflow(sighting.step, sighting.steps, &swept) || !is_distance(swept))
        return -1;
    if (hmgeti(notes->sightings, sighting) < 0) {
        if (hmlen(notes->sightings) >= MAX_SIGHTINGS && setting->overrun_block < 0)
            return -1;
        hmput(notes->sightings, sighting, NULL);
    }
    ptrdiff_t index = hmgeti(notes->sightings, sighting);
    const struct mpi_process ***processes = &notes->sightings[index].value;
    if (!*processes || arrlast(*processes) != process)
        arrput(*processes, process);
    return index;
}

bool buffer_note_apply(struct mpi_model *model, struct mpi_thread *thread, const struct note *note)
{
    if (note_value(note, SIGHTING_TRACK) >= MAX_BUFFER_TRACKS)
        return false;
    if (model->history)
        return true;
    if (!model->buffer_notes) {
        model->buffer_notes = NEW(struct buffer_notes);
        hmdefault(model->buffer_notes->tracks, -1);
    }
    struct buffer_notes *notes = model->buffer_notes;
    uint64_t track =
        (uint64_t)thread->process->process->number * MAX_BUFFER_TRACKS + note_value(note, SIGHTING_TRACK);
    struct sighting_setting setting;
    if (note->type == NOTE_SIGHTING) {
        bool is_usable = read_setting(model, thread, note, &setting);
        ptrdiff_t index = is_usable ? add_sighting(notes, thread->process, &setting, note) : -1;
        hmput(notes->tracks, track, index);
    } else if (hmget(notes->tracks, track) >= 0) {
        setting = notes->sightings[hmget(notes->tracks, track)].key.setting;
        add_sighting(notes, thread->process, &setting, note);
    }
    return true;
}

void buffer_notes_destroy(struct buffer_notes *notes)
{
    if (!notes)
        return;
    for (ptrdiff_t i = 0; i < hmlen(notes->sightings); i++)
        arrfree(notes->sightings[i].value);
    for (ptrdiff_t i = 0; i < hmlen(notes->values); i++)
        arrfree(notes->values[i].value);
    hmfree(notes->sightings);
    hmfree(notes->values);
    hmfree(notes->tracks);
    free(notes);
}
