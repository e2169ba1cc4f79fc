#include "script.h"

#include "analysis/diagnose.h"
#include "model/history_replay.h"
#include "testing.h"

#define FIELD(field, value) field, varint_from_signed(value)

/* Each call defines site 0 and shape 0 anew, as a probe does once its tables have been full. */
enum {
    ONLY_ID = 0,
    MOST_RECORDS_PER_CHUNK = 12
};

static void write_note(struct script_rank *rank, unsigned type, const uint64_t *values, size_t count,
                       const char *text)
{
    size_t used = arrlenu(rank->bytes);
    uint8_t *out = arraddnptr(rank->bytes, note_size_bound(count, text));
    size_t size = (size_t)(note_encode(out, type, values, count, text) - out);
    arrsetlen(rank->bytes, used + size);
}

void script_note(struct script *script, int rank, unsigned type, const uint64_t *values, size_t count)
{
    write_note(&script->ranks[rank], type, values, count, NULL);
}

void script_define(struct script *script, int rank, uint64_t id, const char *function, enum mpi_kind kind,
                   unsigned traits, const uint64_t *fields, size_t count)
{
    struct script_rank *writer = &script->ranks[rank];
    uint64_t shape[SHAPE_FIRST_PAIR + 2 * FIELD_LIMIT] = {id, id};
    memcpy(shape + SHAPE_FIRST_PAIR, fields, count * sizeof *fields);
    write_note(writer, NOTE_SITE, VALUES(id, kind, traits), function);
    write_note(writer, NOTE_SHAPE, shape, SHAPE_FIRST_PAIR + count, NULL);
}

static void enter(struct script *script, int rank, const char *function, enum mpi_kind kind, unsigned traits,
                  const uint64_t *fields, size_t count)
{
    script_define(script, rank, ONLY_ID, function, kind, traits, fields, count);
    arrput(script->ranks[rank].bytes, RECORD_FIRST_ENTRY + ONLY_ID);
}

void script_return(struct script *script, int rank)
{
    arrput(script->ranks[rank].bytes, RECORD_RETURN);
}

void script_enter_init(struct script *script, int rank)
{
    script_note(script, rank, NOTE_THREAD, VALUES((uint64_t)rank + 1, MODEL_MPI));
    enter(script, rank, "MPI_Init", KIND_INIT, 0, VALUES(FIELD(FIELD_COUNT, 0)));
}

struct script *script_create(int size)
{
    struct script *script = NEW(struct script);
    *script = (struct script){size, allocate((size_t)size, sizeof *script->ranks), replay_create(), NULL};
    for (int rank = 0; rank < size; rank++) {
        script_enter_init(script, rank);
        script_note(script, rank, NOTE_WORLD, VALUES((uint64_t)rank, (uint64_t)size, false, WORLD, SELF));
        script_return(script, rank);
    }
    return script;
}

void script_destroy(struct script *script)
{
    for (int rank = 0; rank < script->size; rank++)
        arrfree(script->ranks[rank].bytes);
    FOR_EACH (batch, script->batches)
        arrfree(*batch);
    arrfree(script->batches);
    replay_destroy(script->replay);
    free(script->ranks);
    free(script);
}

static void enter_send(struct script *script, int rank, const char *function, unsigned traits,
                       int destination, int tag)
{
    enter(
        script, rank, function, KIND_TRANSFER, traits,
        VALUES(FIELD(FIELD_COMM, WORLD), FIELD(FIELD_DESTINATION, destination), FIELD(FIELD_SEND_TAG, tag)));
}

static void enter_receive(struct script *script, int rank, const char *function, unsigned traits, int source,
                          int tag)
{
    enter(script, rank, function, KIND_TRANSFER, traits,
          VALUES(FIELD(FIELD_COMM, WORLD), FIELD(FIELD_SOURCE, source), FIELD(FIELD_RECEIVE_TAG, tag)));
}

static uint64_t return_request(struct script *script, int rank)
{
    uint64_t request = ++script->ranks[rank].last_request;
    script_note(script, rank, NOTE_NEW_REQUEST, VALUES(request));
    script_return(script, rank);
    return request;
}

void script_enter_send(struct script *script, int rank, int destination, int tag)
{
    enter_send(script, rank, "MPI_Send", 0, destination, tag);
}

void script_enter_receive(struct script *script, int rank, int source, int tag)
{
    enter_receive(script, rank, "MPI_Recv", 0, source, tag);
}

uint64_t script_isend(struct script *script, int rank, int destination, int tag)
{
    enter_send(script, rank, "MPI_Isend", TRAIT_NONBLOCKING, destination, tag);
    return return_request(script, rank);
}

uint64_t script_irecv(struct script *script, int rank, int source, int tag)
{
    enter_receive(script, rank, "MPI_Irecv", TRAIT_NONBLOCKING, source, tag);
    return return_request(script, rank);
}

void script_wait(struct script *script, int rank, uint64_t request)
{
    enter(script, rank, "MPI_Wait", KIND_COMPLETION, 0, VALUES(FIELD(FIELD_COUNT, 0)));
    script_note(script, rank, NOTE_REQUESTS, VALUES(request));
    script_note(script, rank, NOTE_COMPLETED, VALUES(request));
    script_return(script, rank);
}

void script_enter_bcast(struct script *script, int rank, int root)
{
    enter(script, rank, "MPI_Bcast", KIND_COLLECTIVE, TRAIT_ALL_NEED_ROOT | TRAIT_FROM_ROOT,
          VALUES(FIELD(FIELD_COMM, WORLD), FIELD(FIELD_ROOT, root)));
}

void script_enter_barrier(struct script *script, int rank)
{
    enter(script, rank, "MPI_Barrier", KIND_COLLECTIVE, TRAIT_ALL_NEED_ALL, VALUES(FIELD(FIELD_COMM, WORLD)));
}

void script_finalize(struct script *script, int rank)
{
    enter(script, rank, "MPI_Finalize", KIND_FINALIZE, 0, VALUES(FIELD(FIELD_COUNT, 0)));
    script_return(script, rank);
}

void script_feed_bytes(struct script *script, int rank, size_t size)
{
    struct script_rank *writer = &script->ranks[rank];
    struct chunk chunk = {
        .stream = (uint32_t)rank + 1, .process = (uint32_t)rank + 1, .position = writer->fed, .size = size};
    struct batch batch = {0};
    memcpy(batch_add(&batch, &chunk), writer->bytes + writer->fed, size);
    writer->fed += size;
    assert_true(
        replay_batch(script->replay, (struct cursor){batch.bytes, batch.bytes + arrlen(batch.bytes)}));
    arrput(script->batches, batch.bytes);
}

static size_t size_of_next_records(const struct script_rank *rank, int count)
{
    if (!rank->bytes)
        return 0;
    struct cursor in = {rank->bytes + rank->fed, rank->bytes + arrlen(rank->bytes)};
    struct note note;
    for (uint64_t lead = 0; count-- > 0 && cursor_varint(&in, &lead);) {
        if (lead != RECORD_RETURN && lead < RECORD_FIRST_ENTRY)
            assert_true(note_decode(&in, (unsigned)lead, &note));
    }
    return (size_t)(in.at - rank->bytes) - rank->fed;
}

void script_feed(struct script *script)
{
    int *unfed = NULL;
    for (int rank = 0; rank < script->size; rank++)
        arrput(unfed, rank);
    while (arrlen(unfed) > 0) {
        int index = random_below((int)arrlen(unfed));
        size_t size =
            size_of_next_records(&script->ranks[unfed[index]], 1 + random_below(MOST_RECORDS_PER_CHUNK));
        if (size > 0)
            script_feed_bytes(script, unfed[index], size);
        else
            arrdelswap(unfed, index);
    }
    arrfree(unfed);
}

static struct diagnosis *diagnose_script(const struct script *script, const struct replay *past)
{
    struct source_map *sources = source_map_create();
    struct diagnosis *diagnosis =
        diagnose_with_history(script->replay, past, sources, &(struct run_folder){0});
    source_map_destroy(sources);
    return diagnosis;
}

struct diagnosis *script_diagnose(struct script *script)
{
    return diagnose_script(script, NULL);
}

struct rereading {
    uint8_t **batches;
    size_t next;
};

static bool next_batch(void *context, struct cursor *batch)
{
    struct rereading *rereading = context;
    if (rereading->next == arrlenu(rereading->batches))
        return false;
    const uint8_t *bytes = rereading->batches[rereading->next++];
    *batch = (struct cursor){bytes, bytes + arrlen(bytes)};
    return true;
}

struct diagnosis *script_diagnose_fully(struct script *script)
{
    struct replay *past = replay_history(script->replay, next_batch, &(struct rereading){script->batches, 0});
    struct diagnosis *diagnosis = diagnose_script(script, past);
    replay_destroy(past);
    return diagnosis;
}
