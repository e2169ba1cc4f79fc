/* A loop that is replayed by laps leaves the model as one that is replayed record by record. */
#include "model/mpi/channels.h"
#include "model/mpi/communicators.h"
#include "support/script.h"
#include "support/testing.h"

#define FIELD(field, value) field, varint_from_signed(value)

enum {
    RANKS = 2,
    TAGS = 2,
    SHAPES = 8,
    WAIT_SHAPE = SHAPES,
    MOST_REQUESTS = 4,
    MOST_STEPS = 7,
    MOST_TURNS = 40,
    LOOPS = 6,
    ROUNDS = 400
};

struct loop_writer {
    struct script *script;
    int rank;
    bool is_nonblocking[SHAPES];
    bool is_open[MOST_REQUESTS + 1];
};

static void define_shape(struct loop_writer *writer, uint64_t id)
{
    struct script *script = writer->script;
    bool is_nonblocking = random_below(2);
    bool sends = random_below(2);
    if (random_below(SHAPES) == 0) {
        script_define(script, writer->rank, id, "MPI_Barrier", KIND_COLLECTIVE, TRAIT_ALL_NEED_ALL,
                      VALUES(FIELD(FIELD_COMM, WORLD)));
        return;
    }
    writer->is_nonblocking[id] = is_nonblocking;
    script_define(script, writer->rank, id, sends ? "MPI_Send" : "MPI_Recv", KIND_TRANSFER,
                  is_nonblocking ? TRAIT_NONBLOCKING : 0,
                  VALUES(FIELD(FIELD_COMM, WORLD), FIELD(FIELD_COUNT, random_below(2)),
                         FIELD(sends ? FIELD_DESTINATION : FIELD_SOURCE, random_below(RANKS)),
                         FIELD(sends ? FIELD_SEND_TAG : FIELD_RECEIVE_TAG, random_below(TAGS))));
}

static void write_call(struct loop_writer *writer, int shape, uint64_t request)
{
    struct script *script = writer->script;
    bool waits = writer->is_nonblocking[shape] && writer->is_open[request];
    arrput(script->ranks[writer->rank].bytes, RECORD_FIRST_ENTRY + (waits ? WAIT_SHAPE : shape));
    if (waits) {
        script_note(script, writer->rank, NOTE_REQUESTS, VALUES(request));
        script_note(script, writer->rank, NOTE_COMPLETED_ALL, NULL, 0);
    } else if (writer->is_nonblocking[shape]) {
        script_note(script, writer->rank, NOTE_NEW_REQUEST, VALUES(request));
    }
    writer->is_open[request] ^= writer->is_nonblocking[shape];
    script_return(script, writer->rank);
}

static void write_loop(struct loop_writer *writer)
{
    int shapes[MOST_STEPS] = {0};
    int requests[MOST_STEPS] = {0};
    int steps = 1 + random_below(MOST_STEPS);
    for (int step = 0; step < steps; step++) {
        shapes[step] = random_below(SHAPES);
        requests[step] = 1 + random_below(MOST_REQUESTS);
    }
    for (int call = 0, calls = random_below(MOST_TURNS * steps); call < calls; call++)
        write_call(writer, shapes[call % steps], (uint64_t)requests[call % steps]);
}

static struct script *write_job(uint64_t seed)
{
    random_seed(seed);
    struct script *script = script_create(RANKS);
    for (int rank = 0; rank < RANKS; rank++) {
        struct loop_writer writer = {.script = script, .rank = rank};
        for (uint64_t id = 0; id < SHAPES; id++)
            define_shape(&writer, id);
        script_define(script, rank, WAIT_SHAPE, "MPI_Wait", KIND_COMPLETION, 0,
                      VALUES(FIELD(FIELD_COUNT, 0)));
        for (int loop = 0; loop < LOOPS; loop++)
            write_loop(&writer);
    }
    return script;
}

static void expect_equal_channels(const struct channel *first, const struct channel *second)
{
    assert_int_equal(first->sent, second->sent);
    assert_int_equal(first->received, second->received);
    for (uint64_t ordinal = first->received; ordinal < first->sent; ordinal++) {
        const struct send_run *first_run = channel_run_of(first, ordinal);
        const struct send_run *second_run = channel_run_of(second, ordinal);
        assert_int_equal(first_run->payload.count, second_run->payload.count);
        assert_int_equal(first_run->site->traits, second_run->site->traits);
    }
}

static void expect_equal_ranks(const struct job *first, const struct job *second, int rank)
{
    const struct mpi_process *one = first->processes[rank];
    const struct mpi_process *other = second->processes[rank];
    assert_int_equal(one->receives_posted, other->receives_posted);
    assert_int_equal(one->threads[0]->stream->entries, other->threads[0]->stream->entries);
    assert_int_equal(first->world->members[rank].collectives, second->world->members[rank].collectives);
    assert_int_equal(arrlen(one->requests), arrlen(other->requests));
    for (ptrdiff_t i = 0; i < arrlen(one->requests); i++) {
        assert_int_equal(one->requests[i].exists, other->requests[i].exists);
        if (one->requests[i].exists)
            assert_int_equal(one->requests[i].operation.posted, other->requests[i].operation.posted);
    }
    for (int channel = 0; channel < RANKS * TAGS; channel++)
        expect_equal_channels(channel_for(first->world, rank, channel / TAGS, channel % TAGS),
                              channel_for(second->world, rank, channel / TAGS, channel % TAGS));
}

static void laps_change_nothing(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= ROUNDS; seed++) {
        struct script *at_once = write_job(seed);
        struct script *in_pieces = write_job(seed);
        for (int rank = 0; rank < RANKS; rank++)
            script_feed_bytes(at_once, rank, arrlenu(at_once->ranks[rank].bytes));
        script_feed(in_pieces);
        for (int rank = 0; rank < RANKS; rank++)
            expect_equal_ranks(at_once->replay->mpi->jobs[0], in_pieces->replay->mpi->jobs[0], rank);
        script_destroy(at_once);
        script_destroy(in_pieces);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(laps_change_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
