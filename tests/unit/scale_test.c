/* Jobs of many ranks: the findings stay right, and the costs that can be counted stay in proportion. */
#include "analysis/diagnose.h"
#include "imagined_job.h"
#include "model/history_replay.h"
#include "model/mpi/history/vector_clock.h"
#include "support/testing.h"

enum {
    FEW_RANKS = 128,
    MANY_RANKS = 1024,
    RANKS_BEYOND_BOUNDS = 4200,
    STEPS = 3,
    STEPS_TO_HEAR_FROM_MANY = 10,
    /* The trees of clocks are a level higher. A cost that is quadratic would grow eightfold. */
    MOST_GROWTH_OF_CLOCK_WORK = 3
};

/* The sanitizer's, whose header not every compiler has. */
size_t __sanitizer_get_current_allocated_bytes(void); // NOLINT(bugprone-reserved-identifier)

struct recording {
    struct replay *live;
    uint8_t **batches;
    size_t next;
};

struct analysis {
    struct diagnosis *diagnosis;
    size_t bytes_per_rank; /* of both replays, at their end */
    uint64_t clock_work_per_rank;
};

static struct cursor cursor_over(const uint8_t *bytes)
{
    return (struct cursor){bytes, bytes + arrlen(bytes)};
}

static void record(void *context, enum lane lane, const struct batch *batch)
{
    struct recording *recording = context;
    if (lane != LANE_EVENTS)
        return;
    uint8_t *copy = NULL;
    memcpy(arraddnptr(copy, arrlen(batch->bytes)), batch->bytes, arrlenu(batch->bytes));
    arrput(recording->batches, copy);
    assert_true(replay_batch(recording->live, cursor_over(copy)));
}

static bool next_batch(void *context, struct cursor *batch)
{
    struct recording *recording = context;
    if (recording->next == arrlenu(recording->batches))
        return false;
    *batch = cursor_over(recording->batches[recording->next++]);
    return true;
}

static struct analysis analyse(const char *pattern, const char *finale, int ranks, int steps)
{
    size_t bytes_before = __sanitizer_get_current_allocated_bytes();
    struct clock_costs costs_before = clock_costs();
    struct recording recording = {.live = replay_create()};
    imagine_job(&(struct job_script){pattern_named(pattern), finale_named(finale), ranks, steps}, record,
                &recording);
    struct replay *past = replay_history(recording.live, next_batch, &recording);
    FOR_EACH (batch, recording.batches)
        arrfree(*batch);
    arrfree(recording.batches);

    struct analysis analysis = {
        .bytes_per_rank = (__sanitizer_get_current_allocated_bytes() - bytes_before) / (size_t)ranks,
        .clock_work_per_rank = (clock_costs().work - costs_before.work) / (uint64_t)ranks};
    struct source_map *sources = source_map_create();
    analysis.diagnosis = diagnose_with_history(recording.live, past, sources, &(struct run_folder){0});
    source_map_destroy(sources);
    replay_destroy(past);
    replay_destroy(recording.live);
    assert_int_equal(clock_costs().alive, costs_before.alive);
    return analysis;
}

/* `id` is NULL for no finding. It frees the diagnosis. */
static void assert_only_finding(struct diagnosis *diagnosis, const char *id, int first_rank)
{
    assert_int_equal(arrlen(diagnosis->gaps), 0);
    assert_int_equal(arrlen(diagnosis->findings), id != NULL);
    FOR_EACH (finding, diagnosis->findings) {
        assert_string_equal(finding->id, id);
        assert_int_equal(finding->ranks[0], first_rank);
    }
    diagnosis_destroy(diagnosis);
}

static void costs_per_rank_stay_level(void **state)
{
    (void)state;
    static const struct {
        const char *pattern;
        const char *finding;
    } JOBS[] = {{"varying", NULL},
                {"wildcards", NULL},
                {"grid", NULL},
                {"fences", NULL},
                {"token", NULL},
                {"farm", "message-race"},
                {"unsafe", "potential-deadlock"}};
    for (size_t i = 0; i < COUNT_OF(JOBS); i++) {
        struct analysis few = analyse(JOBS[i].pattern, "clean", FEW_RANKS, STEPS);
        struct analysis many = analyse(JOBS[i].pattern, "clean", MANY_RANKS, STEPS);
        assert_in_range(many.bytes_per_rank, 1, few.bytes_per_rank + few.bytes_per_rank / 4);
        assert_true(many.clock_work_per_rank <= MOST_GROWTH_OF_CLOCK_WORK * few.clock_work_per_rank);
        assert_only_finding(few.diagnosis, JOBS[i].finding, 0);
        assert_only_finding(many.diagnosis, JOBS[i].finding, 0);
    }
}

static void stray_rank_comes_first(void **state)
{
    (void)state;
    assert_only_finding(analyse("halo", "deadlock", MANY_RANKS, 1).diagnosis, "deadlock",
                        stray_rank(MANY_RANKS));
    assert_only_finding(analyse("grid", "crash", MANY_RANKS, 1).diagnosis, "crash", stray_rank(MANY_RANKS));
    assert_only_finding(analyse("token", "all-roots", MANY_RANKS, 1).diagnosis, "collective-mismatch", 0);

    struct diagnosis *diagnosis = analyse("token", "all-tags", MANY_RANKS, 1).diagnosis;
    assert_string_equal(diagnosis->findings[0].fix, "use the same tag on both sides.");
    assert_only_finding(diagnosis, "deadlock", 0);
}

static void clocks_beyond_their_bounds_leave_a_gap(void **state)
{
    (void)state;
    assert_only_finding(analyse("farm", "clean", RANKS_BEYOND_BOUNDS, 2).diagnosis, "message-race", 0);

    struct diagnosis *diagnosis =
        analyse("loose", "clean", RANKS_BEYOND_BOUNDS, STEPS_TO_HEAR_FROM_MANY).diagnosis;
    assert_int_equal(arrlen(diagnosis->findings), 0);
    assert_int_equal(arrlen(diagnosis->gaps), 1);
    assert_non_null(strstr(diagnosis->gaps[0], "among so many ranks"));
    diagnosis_destroy(diagnosis);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(costs_per_rank_stay_level),
        cmocka_unit_test(stray_rank_comes_first),
        cmocka_unit_test(clocks_beyond_their_bounds_leave_a_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
