/* What the probes saw of the memory behind the calls' buffers. Equal sightings are one, across processes. */
#pragma once

#include "log/mpi_buffer_events.h"
#include "model/mpi/world.h"

/* All that a call and its further reaches have in common. It has no padding, so that it can be a key. */
struct sighting_setting {
    const struct site *site;
    const struct datatype *datatype; /* has a map with places */
    const uint64_t *values;          /* a vector: frame_value... for each frame, then holder_value... */
    size_t frame_count;              /* at most the site's */
    const char *module;              /* of REGION_STATIC, or NULL */
    const char *build_id;
    const struct site *allocated_at; /* may be NULL */
    int64_t overrun_block;           /* the size of the heap block that it overruns, or -1 */
    int64_t held_anchor;             /* the anchor that the holders were sought for */
    enum buffer_region region;
    enum buffer_purpose purpose;
};

struct sighting {
    struct sighting_setting setting;
    int64_t anchor;
    int64_t count; /* above zero, and the span does not overflow */
    int64_t step;
    int64_t steps;
};

struct buffer_notes {
    struct {
        struct sighting key;
        const struct mpi_process **value; /* a vector of those that saw it */
    } * sightings;
    struct {
        uint64_t key;
        uint64_t *value;
    } * values; /* by their hash */
    struct {
        uint64_t key;
        ptrdiff_t value;
    } * tracks; /* by process and track: its last sighting, or -1 */
};

/* For the notes from NOTE_FIRST_OF_BUFFERS on. Returns false if one is malformed. */
bool buffer_note_apply(struct mpi_model *model, struct mpi_thread *thread, const struct note *note);

void buffer_notes_destroy(struct buffer_notes *notes);
