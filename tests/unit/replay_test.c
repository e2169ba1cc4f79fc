/* The model and the checks on generated jobs, whose streams arrive in random order. */
#include "analysis/diagnosis_json.h"
#include "model/mpi/waits.h"
#include "support/script.h"
#include "support/testing.h"

enum {
    RANKS = 5,
    TAGS = 3,
    STEPS = 60,
    ROUNDS = 200,
    DAMAGE_ROUNDS = 3000,
    MOST_DAMAGED_BYTES = 4
};
enum {
    MANY_TAGS = 200 * 1000,
    TAGS_PER_FEED = 100,
    FEW_CHANNELS = 40 * 1000
};

static void exchange(struct script *script, int source, int destination, int tag)
{
    bool is_wildcard = random_below(2);
    script_enter_send(script, source, destination, tag);
    script_return(script, source);
    script_enter_receive(script, destination, is_wildcard ? PEER_ANY : source, tag);
    if (is_wildcard)
        script_note(script, destination, NOTE_STATUS, VALUES(NO_REQUEST, (uint64_t)source, (uint64_t)tag));
    script_return(script, destination);
}

static void broadcast(struct script *script, int root, int stray)
{
    for (int rank = 0; rank < RANKS; rank++) {
        script_enter_bcast(script, rank, rank == stray ? (root + 1) % RANKS : root);
        script_return(script, rank);
    }
}

static void take_legal_steps(struct script *script)
{
    for (int steps = random_below(STEPS); steps > 0; steps--) {
        if (random_below(3))
            exchange(script, random_below(RANKS), random_below(RANKS), random_below(TAGS));
        else
            broadcast(script, random_below(2), -1);
    }
}

static struct diagnosis *finish(struct script *script)
{
    take_legal_steps(script);
    for (int rank = 0; rank < RANKS; rank++)
        script_finalize(script, rank);
    script_feed(script);
    struct diagnosis *diagnosis = script_diagnose(script);
    script_destroy(script);
    return diagnosis;
}

static struct script *start(uint64_t seed)
{
    random_seed(seed);
    struct script *script = script_create(RANKS);
    take_legal_steps(script);
    return script;
}

static void expect_only(struct diagnosis *diagnosis, const char *id, int guiltiest)
{
    assert_int_equal(arrlen(diagnosis->findings), 1);
    assert_string_equal(diagnosis->findings[0].id, id);
    assert_int_equal(diagnosis->findings[0].ranks[0], guiltiest);
    diagnosis_destroy(diagnosis);
}

static void a_legal_job_has_no_finding(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        struct diagnosis *diagnosis = finish(start(round));
        assert_int_equal(arrlen(diagnosis->findings), 0);
        assert_int_equal(diagnosis->ranks, RANKS);
        diagnosis_destroy(diagnosis);
    }
}

static void one_extra_send_is_one_unmatched_message(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        struct script *script = start(round);
        int sender = random_below(RANKS);
        script_enter_send(script, sender, random_below(RANKS), random_below(TAGS));
        script_return(script, sender);
        expect_only(finish(script), "unmatched-message", sender);
    }
}

static void one_wrong_root_names_its_rank_whoever_is_replayed_first(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        struct script *script = start(round);
        int stray = random_below(RANKS);
        broadcast(script, random_below(2), stray);
        expect_only(finish(script), "collective-mismatch", stray);
    }
}

static bool stray_is_stuck(uint64_t seed, bool message_is_sent)
{
    struct script *script = start(seed);
    int stray = random_below(RANKS);
    int partner = (stray + 1) % RANKS;
    script_isend(script, partner, stray, message_is_sent ? 0 : 1);
    for (int rank = 0; rank < RANKS; rank++) {
        if (rank == stray)
            script_enter_receive(script, rank, partner, 0);
        else
            script_enter_barrier(script, rank);
    }
    script_feed(script);
    struct waits *waits = waits_create(script->replay->mpi->jobs[0], ASK_SUSPECT, 0);
    bool is_stuck = waits->has_stuck;
    for (int rank = 0; rank < RANKS; rank++)
        assert_int_equal(waits->threads[rank].is_root, is_stuck && (rank == stray || rank == partner));
    waits_destroy(waits);

    /* Without a look, nothing is proven. */
    waits = waits_create(script->replay->mpi->jobs[0], ASK_PROVE, 0);
    assert_false(waits->has_stuck);
    waits_destroy(waits);
    script_destroy(script);
    return is_stuck;
}

static void a_knot_needs_the_message_to_be_missing(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        assert_true(stray_is_stuck(round, false));
        assert_false(stray_is_stuck(round, true));
    }
}

static void memory_follows_what_is_open(void **state)
{
    (void)state;
    struct script *script = start(0);
    script_isend(script, 2, 3, MANY_TAGS);
    for (int tag = 0; tag < MANY_TAGS; tag++) {
        exchange(script, 0, 1, tag);
        if (tag % TAGS_PER_FEED == 0)
            script_feed(script);
    }
    assert_true(arrlen(script->replay->mpi->jobs[0]->channels) < FEW_CHANNELS);
    expect_only(finish(script), "unmatched-message", 2);
}

static void scribbled_streams_still_give_a_report(void **state)
{
    (void)state;
    int reports_with_a_lost_stream = 0;
    for (uint64_t round = 0; round < DAMAGE_ROUNDS; round++) {
        struct script *script = start(round);
        for (int rank = 0; rank < RANKS; rank++) {
            script_irecv(script, rank, random_below(RANKS), random_below(TAGS));
            script_finalize(script, rank);
            uint8_t *bytes = script->ranks[rank].bytes;
            for (int damaged = random_below(MOST_DAMAGED_BYTES); damaged > 0; damaged--)
                bytes[random_below((int)arrlen(bytes))] =
                    (uint8_t)random_below(random_below(2) ? KIND_COUNT : UINT8_MAX);
            script_feed_bytes(script, rank, arrlenu(bytes));
        }
        reports_with_a_lost_stream += arrlen(script->replay->run->troubles) > 0;
        struct diagnosis *diagnosis = script_diagnose_fully(script);
        json_t *document = diagnosis_to_json(diagnosis);
        assert_int_equal(json_array_size(json_object_get(document, "findings")), arrlen(diagnosis->findings));
        json_decref(document);
        diagnosis_destroy(diagnosis);
        script_destroy(script);
    }
    assert_true(reports_with_a_lost_stream > DAMAGE_ROUNDS / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_legal_job_has_no_finding),
        cmocka_unit_test(one_extra_send_is_one_unmatched_message),
        cmocka_unit_test(one_wrong_root_names_its_rank_whoever_is_replayed_first),
        cmocka_unit_test(a_knot_needs_the_message_to_be_missing),
        cmocka_unit_test(memory_follows_what_is_open),
        cmocka_unit_test(scribbled_streams_still_give_a_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
