#include "model/mpi/datatypes.h"

#include <xxhash.h>

#include "base/containers.h"
#include "log/type_coding.h"
#include "model/mpi/violations.h"

enum {
    DATATYPE_HANDLE,
    DATATYPE_SIZE,
    DATATYPE_STREAM,
    DATATYPE_DEFINITION
};

/* A program may build a different datatype in every step. Past this many values, new ones have only a size.
 */
enum {
    MAX_KEPT_VALUES = 4 * 1024 * 1024
};

void datatype_define(struct mpi_model *model, struct mpi_thread *thread, const struct note *note)
{
    uint64_t *values = thread->arrays[ARRAY_TYPE_MAP];
    struct mark made_at = {(uint32_t)note_value(note, DATATYPE_STREAM),
                           (uint32_t)note_value(note, DATATYPE_DEFINITION)};
    struct datatype_key key = {run_note_text(model->run, note), note_value(note, DATATYPE_SIZE),
                               site_of_mark(model->run, made_at),
                               XXH3_64bits(values, arrlenu(values) * sizeof *values)};
    if (model->datatype_values > MAX_KEPT_VALUES && hmgeti(model->datatypes, key) < 0) {
        run_add_trouble(model->run,
                        "the run made so many different datatypes that later ones were not checked");
        key.map_hash = 0;
        values = NULL;
    }
    struct datatype *datatype = hmget(model->datatypes, key);
    if (!datatype) {
        datatype = NEW(struct datatype);
        *datatype =
            (struct datatype){key.name, key.size,
                              arrlen(values) ? type_map_decode(values, arrlenu(values)) : NULL, key.made_at};
        model->datatype_values += arrlenu(values);
        hmput(model->datatypes, key, datatype);
    }
    ARRAY_CLEAR(thread->arrays[ARRAY_TYPE_MAP]);
    handle_map_set(&thread->process->datatypes, note_value(note, DATATYPE_HANDLE), datatype);
    thread->process->epoch++;
}

void datatypes_destroy(struct mpi_model *model)
{
    for (ptrdiff_t i = 0; i < hmlen(model->datatypes); i++) {
        type_map_release(model->datatypes[i].value->map);
        free(model->datatypes[i].value);
    }
    hmfree(model->datatypes);
}
