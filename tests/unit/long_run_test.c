/* Checkpoints, and runs that are trimmed as they are stored, against whole replays of generated jobs. */
#include "support/script.h"
#include "support/testing.h"

#include "analysis/diagnose.h"
#include "analysis/diagnosis_json.h"
#include "launch/archive.h"
#include "model/checkpoint/checkpoint.h"

#define FIELD(field, value) field, varint_from_signed(value)

enum {
    RANKS = 4,
    TAGS = 3,
    KINDS_OF_STEP = 8,
    STOP_TAG = 100,
    FAULT_TAG = 200,
    SHORT_STEPS = 40,
    ROUNDS = 100,
    DAMAGE_ROUNDS = 1000,
    LONG_STEPS = 1500,
    LONG_ROUNDS = 8,
    MAX_SIZE = 48 * 1024,
    MOST_BATCHES_PER_BLOCK = 16,
    BLOCKS_PER_LOOK = 16
};

enum fault {
    NO_FAULT,
    HEAD_TO_HEAD,
    RACE,
    UNMATCHED,
    FAULTS
};

static const char *const FINDING_OF_FAULT[FAULTS] = {NULL, "potential-deadlock", "message-race",
                                                     "unmatched-message"};

static void send_to(struct script *script, int source, int destination, int tag)
{
    script_enter_send(script, source, destination, tag);
    script_return(script, source);
}

static void receive_from(struct script *script, int source, int destination, int tag, bool is_wildcard)
{
    script_enter_receive(script, destination, is_wildcard ? PEER_ANY : source, tag);
    if (is_wildcard)
        script_note(script, destination, NOTE_STATUS, VALUES(NO_REQUEST, (uint64_t)source, (uint64_t)tag));
    script_return(script, destination);
}

static void exchange(struct script *script, int source, int destination, int tag, bool is_wildcard)
{
    send_to(script, source, destination, tag);
    receive_from(script, source, destination, tag, is_wildcard);
}

static void shift(struct script *script)
{
    int tag = random_below(TAGS);
    for (int rank = 0; rank < RANKS; rank++) {
        uint64_t receive = script_irecv(script, rank, (rank + RANKS - 1) % RANKS, tag);
        script_wait(script, rank, script_isend(script, rank, (rank + 1) % RANKS, tag));
        script_wait(script, rank, receive);
    }
}

static void barrier(struct script *script)
{
    for (int rank = 0; rank < RANKS; rank++) {
        script_enter_barrier(script, rank);
        script_return(script, rank);
    }
}

/* With an operation of the program's own. */
static void reduce(struct script *script)
{
    for (int rank = 0; rank < RANKS; rank++) {
        script_define(script, rank, 0, "MPI_Allreduce", KIND_COLLECTIVE, TRAIT_ALL_NEED_ALL,
                      VALUES(FIELD(FIELD_COMM, WORLD), FIELD(FIELD_OPERATION, 1)));
        arrput(script->ranks[rank].bytes, RECORD_FIRST_ENTRY);
        script_return(script, rank);
    }
}

/* Only a path through a third rank keeps these two wildcards from racing. */
static void take_turns(struct script *script)
{
    exchange(script, 1, 0, TAGS, true);
    exchange(script, 0, 3, 0, false);
    exchange(script, 3, 2, 0, false);
    exchange(script, 2, 0, TAGS, true);
    exchange(script, 0, 1, 0, false);
}

static void cancel(struct script *script, int rank, uint64_t request)
{
    script_define(script, rank, 0, "MPI_Wait", KIND_COMPLETION, 0, VALUES(FIELD(FIELD_COUNT, 0)));
    arrput(script->ranks[rank].bytes, RECORD_FIRST_ENTRY);
    script_note(script, rank, NOTE_REQUESTS, VALUES(request));
    script_note(script, rank, NOTE_CANCELLED, VALUES(request));
    script_note(script, rank, NOTE_COMPLETED, VALUES(request));
    script_return(script, rank);
}

/* If the history took the first receive for a real one, the second would wait for ever. */
static void cancel_and_receive(struct script *script, uint64_t request, int tag)
{
    cancel(script, 1, request);
    exchange(script, 0, 1, tag, false);
    exchange(script, 1, 0, tag, false);
}

static void take_legal_step(struct script *script)
{
    int source = random_below(RANKS);
    int kind = random_below(KINDS_OF_STEP);
    if (kind == 0)
        shift(script);
    else if (kind == 1)
        (random_below(2) ? barrier : reduce)(script);
    else if (kind == 2)
        take_turns(script);
    else if (kind == 3)
        cancel_and_receive(script, script_irecv(script, 1, 0, STOP_TAG + 1), STOP_TAG + 1);
    else
        exchange(script, source, (source + 1 + random_below(RANKS - 1)) % RANKS, random_below(TAGS), false);
}

static void commit(struct script *script, enum fault fault)
{
    if (fault == HEAD_TO_HEAD) {
        send_to(script, 0, 1, FAULT_TAG);
        exchange(script, 1, 0, FAULT_TAG, false);
        receive_from(script, 0, 1, FAULT_TAG, false);
    } else if (fault == RACE) {
        exchange(script, 1, 0, FAULT_TAG, true);
        exchange(script, 2, 0, FAULT_TAG, true);
    } else if (fault == UNMATCHED) {
        script_wait(script, 2, script_isend(script, 2, 3, FAULT_TAG));
    }
}

/* Its streams are a few steps apart at most, as in life. */
static struct script *generate_job(uint64_t seed, int steps, enum fault fault, int fault_before)
{
    random_seed(seed);
    struct script *script = script_create(RANKS);
    uint64_t stop = script_irecv(script, 1, 0, STOP_TAG);
    take_turns(script);
    int faulty_step = random_below(fault_before);
    for (int step = 0; step < steps; step++) {
        take_legal_step(script);
        commit(script, step == faulty_step ? fault : NO_FAULT);
        if (random_below(SHORT_STEPS) == 0)
            script_feed(script);
    }
    cancel_and_receive(script, stop, STOP_TAG);
    for (int rank = 0; rank < RANKS; rank++)
        script_finalize(script, rank);
    script_feed(script);
    return script;
}

static struct cursor cursor_of(const uint8_t *bytes)
{
    return (struct cursor){bytes, bytes + arrlen(bytes)};
}

static json_t *report_of(const struct replay *replay)
{
    struct source_map *sources = source_map_create();
    struct diagnosis *diagnosis = diagnose_with_history(replay, NULL, sources, &(struct run_folder){0});
    json_t *report = diagnosis_to_json(diagnosis);
    diagnosis_destroy(diagnosis);
    source_map_destroy(sources);
    return report;
}

static void expect_same_state(const struct replay *first, const struct replay *second)
{
    json_t *reports[] = {report_of(first), report_of(second)};
    assert_true(json_equal(reports[0], reports[1]));
    uint8_t *checkpoints[] = {checkpoint_of(first), checkpoint_of(second)};
    assert_int_equal(arrlen(checkpoints[0]), arrlen(checkpoints[1]));
    assert_memory_equal(checkpoints[0], checkpoints[1], arrlenu(checkpoints[0]));
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        json_decref(reports[i]);
        arrfree(checkpoints[i]);
    }
}

static struct replay *replay_start_of(const struct script *script, int batches)
{
    struct replay *replay = replay_create();
    for (int i = 0; i < batches; i++)
        assert_true(replay_batch(replay, cursor_of(script->batches[i])));
    return replay;
}

static void a_checkpoint_and_the_rest_equal_the_whole(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        struct script *script = generate_job(round, SHORT_STEPS, round % FAULTS, SHORT_STEPS);
        int cut = random_below((int)arrlen(script->batches));
        struct replay *start = replay_start_of(script, cut);
        uint8_t *checkpoint = checkpoint_of(start);
        struct replay *resumed = replay_from_checkpoint(checkpoint);
        assert_non_null(resumed);
        expect_same_state(start, resumed);
        for (int i = cut; i < arrlen(script->batches); i++)
            assert_true(replay_batch(resumed, cursor_of(script->batches[i])));
        expect_same_state(script->replay, resumed);
        arrfree(checkpoint);
        replay_destroy(start);
        replay_destroy(resumed);
        script_destroy(script);
    }
}

static void a_scribbled_checkpoint_is_refused_or_gives_a_report(void **state)
{
    (void)state;
    struct script *script = generate_job(0, SHORT_STEPS, UNMATCHED, SHORT_STEPS);
    int refused = 0;
    for (int round = 0; round < DAMAGE_ROUNDS; round++) {
        int cut = random_below((int)arrlen(script->batches));
        struct replay *replay = replay_start_of(script, cut);
        uint8_t *checkpoint = checkpoint_of(replay);
        replay_destroy(replay);
        checkpoint[random_below((int)arrlen(checkpoint))] =
            (uint8_t)random_below(random_below(2) ? KIND_COUNT : UINT8_MAX);
        replay = replay_from_checkpoint(checkpoint);
        refused += replay == NULL;
        for (int i = cut; replay && i < arrlen(script->batches); i++)
            replay_batch(replay, cursor_of(script->batches[i]));
        json_decref(replay ? report_of(replay) : NULL);
        replay_destroy(replay);
        arrfree(checkpoint);
    }
    assert_in_range(refused, DAMAGE_ROUNDS / 10, DAMAGE_ROUNDS - DAMAGE_ROUNDS / 10);
    script_destroy(script);
}

struct recording {
    char *path;
    struct run_folder *folder;
    struct replay *live;
    struct journal *journal;
    struct archive *archive;
};

static void replay_live(void *replay, struct cursor batch)
{
    replay_batch(replay, batch);
}

static struct recording start_recording(struct archive_limits limits)
{
    struct error err;
    struct recording made = {.path = make_folder(), .live = replay_create()};
    made.folder = run_folder_create(made.path, (char *[]){"job", NULL}, RANKS, "", &err);
    made.journal = journal_create(event_writer_create(made.folder->events_path, &err),
                                  (struct journal_listener){replay_live, made.live});
    made.archive = archive_create(made.journal, made.live, made.folder->events_path, limits);
    return made;
}

static bool has_gap(const struct diagnosis *diagnosis, const char *words)
{
    FOR_EACH (gap, diagnosis->gaps) {
        if (strstr(*gap, words))
            return true;
    }
    return false;
}

/* Returns whether it has the fault's finding. It must have no other. */
static bool shows(struct diagnosis *diagnosis, enum fault fault)
{
    bool is_found = arrlen(diagnosis->findings) > 0;
    assert_true(arrlen(diagnosis->findings) <= (fault != NO_FAULT));
    if (is_found)
        assert_string_equal(diagnosis->findings[0].id, FINDING_OF_FAULT[fault]);
    diagnosis_destroy(diagnosis);
    return is_found;
}

/* As after a kill at this moment. */
static struct diagnosis *diagnose_files(const struct recording *recording)
{
    struct error damage;
    struct error err;
    struct diagnosis *diagnosis = diagnose_stored_run(recording->folder, &damage, &err);
    assert_non_null(diagnosis);
    assert_string_equal(damage.text, "");
    assert_int_equal(diagnosis->calls, run_call_count(recording->live->run));
    return diagnosis;
}

static void record(const struct recording *recording, const struct script *script, enum fault fault)
{
    FOR_EACH (batch, script->batches) {
        FOR_EACH (byte, *batch)
            arrput(recording->journal->batches[LANE_EVENTS].bytes, *byte);
        if (random_below(MOST_BATCHES_PER_BLOCK) != 0)
            continue;
        journal_store(recording->journal);
        archive_tend(recording->archive);
        if (random_below(BLOCKS_PER_LOOK) == 0)
            shows(diagnose_files(recording), fault);
    }
    journal_store(recording->journal);
}

static struct diagnosis *finish_recording(struct recording *recording)
{
    struct source_map *sources = source_map_create();
    struct diagnosis *diagnosis = diagnose(recording->live, archive_history(recording->archive),
                                           WHOLE_HISTORY, sources, recording->folder);
    source_map_destroy(sources);
    archive_seal(recording->archive);

    struct diagnosis *again = diagnose_files(recording);
    json_t *reports[] = {diagnosis_to_json(diagnosis), diagnosis_to_json(again)};
    assert_true(json_equal(reports[0], reports[1]));
    json_decref(reports[0]);
    json_decref(reports[1]);
    diagnosis_destroy(again);

    archive_destroy(recording->archive);
    journal_destroy(recording->journal);
    replay_destroy(recording->live);
    run_folder_destroy(recording->folder);
    remove_folder(recording->path);
    return diagnosis;
}

static struct diagnosis *run_trimmed(uint64_t seed, enum fault fault, struct archive_limits limits)
{
    struct script *script = generate_job(seed, LONG_STEPS, fault, LONG_STEPS);
    assert_int_equal(shows(script_diagnose_fully(script), fault), fault != NO_FAULT);
    struct recording recording = start_recording(limits);
    record(&recording, script, fault);
    script_destroy(script);
    /* The withdrawals that the history has passed are forgotten. */
    assert_true(arrlen(recording.live->mpi->jobs[0]->processes[1]->withdrawn) < LONG_STEPS / 16);
    struct diagnosis *diagnosis = finish_recording(&recording);
    assert_true(has_gap(diagnosis, "no longer stored"));
    return diagnosis;
}

static void a_trimmed_run_has_the_findings_of_the_whole(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < LONG_ROUNDS; round++) {
        enum fault fault = round % FAULTS;
        struct diagnosis *diagnosis =
            run_trimmed(round, fault, (struct archive_limits){.max_size = MAX_SIZE, .is_thorough = true});
        assert_false(has_gap(diagnosis, "were not checked"));
        assert_int_equal(shows(diagnosis, fault), fault != NO_FAULT);
    }
}

static void a_history_without_time_says_what_it_left_out(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < LONG_ROUNDS / 2; round++) {
        struct diagnosis *diagnosis =
            run_trimmed(round, NO_FAULT, (struct archive_limits){.max_size = MAX_SIZE});
        assert_true(has_gap(diagnosis, "so as not to hold the job up"));
        assert_false(shows(diagnosis, NO_FAULT));
    }
}

static void early_findings_outlive_the_loss_of_a_rank(void **state)
{
    (void)state;
    for (enum fault fault = NO_FAULT; fault <= RACE; fault++) {
        struct script *script = generate_job(fault, LONG_STEPS, fault, SHORT_STEPS);
        struct recording recording =
            start_recording((struct archive_limits){.max_size = MAX_SIZE, .is_thorough = true});
        record(&recording, script, fault);
        script_destroy(script);
        /* A kill would leave them too. */
        assert_int_equal(shows(diagnose_files(&recording), fault), fault != NO_FAULT);
        journal_note(recording.journal, NOTE_UNRECORDED, VALUES(RANKS), NULL);
        journal_store(recording.journal);
        struct diagnosis *diagnosis = finish_recording(&recording);
        assert_true(has_gap(diagnosis, "while the record of a rank was incomplete"));
        assert_int_equal(shows(diagnosis, fault), fault != NO_FAULT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_checkpoint_and_the_rest_equal_the_whole),
        cmocka_unit_test(a_scribbled_checkpoint_is_refused_or_gives_a_report),
        cmocka_unit_test(a_trimmed_run_has_the_findings_of_the_whole),
        cmocka_unit_test(a_history_without_time_says_what_it_left_out),
        cmocka_unit_test(early_findings_outlive_the_loss_of_a_rank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
