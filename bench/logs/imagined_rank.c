#include "imagined_rank.h"

#include <xxhash.h>

#include "base/containers.h"
#include "log/type_coding.h"

/* Frames in scripts need no binary to have a file and a line. */
static const char *const CALLERS[] = {"exchange\nimagined.c", "step\nimagined.c", "solve\nimagined.c",
                                      "main\nimagined.c"};
static const char *const OPERATIONS[] = {"MPI_SUM",    "MPI_MAX",    "MPI_MIN",     "MPI_PROD", "MPI_LAND",
                                         "MPI_BAND",   "MPI_LOR",    "MPI_BOR",     "MPI_LXOR", "MPI_BXOR",
                                         "MPI_MAXLOC", "MPI_MINLOC", "MPI_REPLACE", "MPI_NO_OP"};
static const struct call_site INIT = {"MPI_Init", KIND_INIT, 0, 1};

void bytes_add_note(uint8_t **bytes, unsigned type, const uint64_t *values, size_t count, const char *text)
{
    uint8_t *out = arraddnptr(*bytes, note_size_bound(count, text));
    size_t end = (size_t)(note_encode(out, type, values, count, text) - *bytes);
    arrsetlen(*bytes, end);
}

void rank_note(struct imagined_rank *rank, unsigned type, const uint64_t *values, size_t count)
{
    bytes_add_note(&rank->lanes[LANE_EVENTS], type, values, count, NULL);
}

uint64_t rank_define_site(struct imagined_rank *rank, const struct call_site *site)
{
    FOR_EACH (known, rank->sites) {
        if (*known == site)
            return (uint64_t)(known - rank->sites);
    }
    uint64_t id = arrlenu(rank->sites);
    uint64_t values[SITE_FIRST_PAIR + 2 * COUNT_OF(CALLERS)] = {id, site->kind, site->traits};
    for (size_t frame = 0; frame < COUNT_OF(CALLERS); frame++) {
        values[SITE_FIRST_PAIR + 2 * frame] = frame + 1;
        values[SITE_FIRST_PAIR + 2 * frame + 1] = frame == 0 ? site->line : frame;
    }
    bytes_add_note(&rank->lanes[LANE_EVENTS], NOTE_SITE, values, COUNT_OF(values), site->function);
    arrput(rank->sites, site);
    return id;
}

static uint64_t define_shape(struct imagined_rank *rank, uint64_t site_id, const uint64_t *fields,
                             size_t count)
{
    uint64_t hash = XXH3_64bits_withSeed(fields, count * sizeof *fields, site_id);
    ptrdiff_t known = hmgeti(rank->shapes, hash);
    if (known >= 0)
        return rank->shapes[known].value;
    if (hmlen(rank->shapes) == MAX_SHAPES)
        hmfree(rank->shapes);
    uint64_t values[SHAPE_FIRST_PAIR + 2 * FIELD_LIMIT] = {hmlenu(rank->shapes), site_id};
    for (size_t i = 0; i < count; i++)
        values[SHAPE_FIRST_PAIR + i] = fields[i];
    rank_note(rank, NOTE_SHAPE, values, SHAPE_FIRST_PAIR + count);
    hmput(rank->shapes, hash, values[SHAPE_ID]);
    return values[SHAPE_ID];
}

static void add_record(struct imagined_rank *rank, uint64_t lead)
{
    uint8_t bytes[VARINT_MAX_BYTES];
    const uint8_t *end = varint_put(bytes, lead);
    for (const uint8_t *byte = bytes; byte < end; byte++)
        arrput(rank->lanes[LANE_EVENTS], *byte);
    arrput(rank->lanes[LANE_TIMES], (uint8_t)((rank->entries + lead) % VARINT_MORE));
}

void rank_enter(struct imagined_rank *rank, const struct call_site *site, const uint64_t *fields,
                size_t count)
{
    add_record(rank, RECORD_FIRST_ENTRY + define_shape(rank, rank_define_site(rank, site), fields, count));
    rank->entries++;
}

void rank_return(struct imagined_rank *rank)
{
    add_record(rank, RECORD_RETURN);
}

static void define_predefined_handles(struct imagined_rank *rank)
{
    uint8_t **events = &rank->lanes[LANE_EVENTS];
    for (enum basic_type basic = BASIC_NONE + 1; basic < BASIC_TYPE_LIMIT; basic++) {
        const struct type_map *map = type_map_of_basic(basic, sizeof(double));
        uint64_t values[NOTE_MAX_VALUES];
        values[0] = ARRAY_TYPE_MAP;
        rank_note(rank, NOTE_ARRAY, values, 1 + type_map_encode(map, values + 1, COUNT_OF(values) - 1));
        type_map_release(map);
        bytes_add_note(events, NOTE_DATATYPE, VALUES(FIRST_DATATYPE_HANDLE + basic, sizeof(double)),
                       BASIC_TYPES[basic].name);
    }
    for (size_t i = 0; i < COUNT_OF(OPERATIONS); i++)
        bytes_add_note(events, NOTE_OPERATION, VALUES(SUM_HANDLE + i), OPERATIONS[i]);
}

void rank_start(struct imagined_rank *rank, int number, int size)
{
    *rank = (struct imagined_rank){.rank = number, .size = size};
    uint8_t **events = &rank->lanes[LANE_EVENTS];
    uint64_t pid = (uint64_t)number + 1;
    bytes_add_note(events, NOTE_PROCESS, VALUES(pid, (uint64_t)number + 1, (uint64_t)size + 1), "imagined");
    rank_note(rank, NOTE_THREAD, VALUES(pid, MODEL_MPI));
    for (size_t frame = 0; frame < COUNT_OF(CALLERS); frame++)
        bytes_add_note(events, NOTE_SCRIPT, VALUES(frame + 1), CALLERS[frame]);
    rank_enter(rank, &INIT, NULL, 0);
    rank_note(rank, NOTE_WORLD, VALUES((uint64_t)number, (uint64_t)size, false, WORLD_HANDLE, SELF_HANDLE));
    rank_return(rank);
    define_predefined_handles(rank);
}

void rank_free(struct imagined_rank *rank)
{
    for (enum lane lane = 0; lane < LANE_COUNT; lane++)
        arrfree(rank->lanes[lane]);
    arrfree(rank->sites);
    hmfree(rank->shapes);
}
