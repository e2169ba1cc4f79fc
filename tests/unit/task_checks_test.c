/* The checks of dataflow runs, on the logs of imagined jobs. */
#include "base/text.h"
#include "report/report.h"
#include "support/task_script.h"
#include "support/testing.h"

enum {
    RING = 1000,
    LONG_CHAIN = 20 * 1000,
    MEBIBYTE = 1024 * 1024,
    ROUNDS = 300,
    MOST_NODES = 12,
    DAMAGE_ROUNDS = 1000,
    MOST_DAMAGED_BYTES = 4
};

#define SAYING(...)       \
    (const char *const[]) \
    {                     \
        __VA_ARGS__, NULL \
    }

// NOLINTBEGIN(readability-magic-numbers): the indices of keys stand beside the words that they give

static struct diagnosis *after(struct task_script *script, enum task_ending ending)
{
    task_script_end(script, ending);
    return task_script_diagnose(script);
}

static void expect_words(const char *text, const char *const *words)
{
    for (; *words; words++) {
        if (!strstr(text, *words))
            fail_msg("no \"%s\" in:\n%s", *words, text);
    }
}

static void expect_only(struct diagnosis *diagnosis, const char *id, int statement, const char *const *words)
{
    assert_int_equal(arrlen(diagnosis->findings), 1);
    char *text = report_finding_text(diagnosis->findings);
    expect_words(text, words);
    assert_string_equal(diagnosis->findings->id, id);
    assert_int_equal(diagnosis->findings->locations[0].place.line, FIRST_LINE + statement);
    free(text);
    diagnosis_destroy(diagnosis);
}

static void expect_nothing(struct diagnosis *diagnosis)
{
    assert_int_equal(arrlen(diagnosis->findings), 0);
    diagnosis_destroy(diagnosis);
}

static struct task_script *reading(struct numbers key)
{
    struct task_script *script = task_script_create(2);
    task_waits(script, TRAIL(FOR_I, 10, CONSUME, 0), key);
    return script;
}

static void expect_near_miss(struct task_script *script, const char *words)
{
    expect_only(after(script, ENDING_HANG), "unset-fragment", CONSUME, SAYING(words));
}

static void the_near_miss_joins_what_all_ranks_store(void **state)
{
    (void)state;
    struct task_script *script = reading(KEY(X, 10));
    for (script->rank = 0; script->rank < 2; script->rank++)
        task_stored(script, PRODUCE, KEY(X, script->rank), 5, 2);
    expect_only(after(script, ENDING_HANG), "unset-fragment", CONSUME,
                SAYING("x[10] is read, but never written", "x[0..9] were written, x[10] is read", "i = 10",
                       "produce wrote x[9]", "upper bounds"));
}

static void the_near_miss_tells_holes_steps_and_rows(void **state)
{
    (void)state;
    struct task_script *script = reading(KEY(X, 5));
    task_stored(script, PRODUCE, KEY(X, 0), 6, 2);
    expect_near_miss(script, "x[0..4] in steps of 2 and x[6..10] in steps of 2 were written");

    script = reading(KEY(X, -1));
    task_stored(script, PRODUCE, KEY(X, 0), 3, 1);
    task_stored(script, PRODUCE, KEY(X, 7), 1, 1);
    expect_near_miss(script, "4 of x[0..7] were written, x[-1] is read");

    script = reading(KEY(X, 3, 7));
    for (int row = 0; row < 3; row++)
        task_stored(script, PRODUCE, KEY(X, row, 0), 10, 1);
    expect_near_miss(script, "x[0..2][7] were written, x[3][7] is read");

    script = reading(KEY(X, 7, 1));
    task_stored(script, PRODUCE, KEY(X, 0, 5), 5, 1);
    task_stored(script, PRODUCE, KEY(X, 1, 5), 5, 1);
    expect_near_miss(script, "lies in x[0..1][5..9], x[7][1] is read");

    script = reading(KEY(PLACED, 99, 4));
    task_stored(script, PRODUCE, KEY(PLACED, 99, 0), 4, 1);
    expect_near_miss(script, "placed[0..3] were written, placed[4] is read");

    script = reading(KEY(X, INT32_MIN));
    task_stored(script, PRODUCE, KEY(X, INT32_MIN + 1), UINT32_MAX, 1);
    expect_near_miss(script, "x[-2147483647..2147483647] were written");
}

static void the_near_miss_tells_names_apart(void **state)
{
    (void)state;
    struct task_script *script = reading(KEY(X));
    task_stored(script, PRODUCE, KEY(X, 0), 3, 1);
    expect_near_miss(script, "x[0] is written, x is read. Keys with more or fewer indices");

    script = reading(KEY_OF(2, X));
    task_stored(script, PRODUCE, KEY_OF(1, X), 1, 1);
    task_waits(script, TRAIL(FOR_I, 11, CONSUME, 0), KEY_OF(3, X));
    expect_only(after(script, ENDING_HANG), "unset-fragment", CONSUME,
                SAYING("x is read", "each iteration or call has its own x", "in 2 iterations or calls"));

    script = reading(KEY(INFLOW0));
    task_stored(script, PRODUCE, KEY(INFLOW, 0), 3, 1);
    expect_near_miss(script, "inflow[0] is written, inflow0 is read");

    script = reading(KEY(Y));
    task_stored(script, PRODUCE, KEY(X), 1, 1);
    expect_near_miss(script, "No value of y was written at all");
}

static void only_the_root_of_a_long_chain_is_reported(void **state)
{
    (void)state;
    struct task_script *script = task_script_create(2);
    for (int i = LONG_CHAIN; i > 0; i--) {
        script->rank = i % 2;
        task_waits(script, TRAIL(FOR_I, i, CALL_OCEAN, 0, WARM, 0), KEY(X, i - 1));
        task_would_write(script, KEY(X, i));
    }
    expect_only(after(script, ENDING_HANG), "unset-fragment", WARM,
                SAYING("x[0] is read", "x[1..20000] have writers",
                       "called from main() at imagined.fa:15, i = 1\n", "19999 fragments of warm",
                       "main() declares at imagined.fa:2"));
}

static void the_near_miss_prefers_a_write_to_a_promise(void **state)
{
    (void)state;
    struct task_script *script = reading(KEY(X, 0));
    task_would_write(script, KEY(X, 1));
    task_stored(script, PRODUCE, KEY(X, 1), 1, 1);
    expect_near_miss(script, "produce wrote x[1]");
}

static void what_a_waiting_loop_might_write_is_no_root(void **state)
{
    (void)state;
    for (int first = 10; first <= 11; first++) {
        struct task_script *script = reading(KEY(X, 10));
        task_waits(script, TRAIL(IF, 0), KEY(Y));
        task_may_write(script, false, KEY(X, first, INT32_MAX));
        struct diagnosis *diagnosis = after(script, ENDING_HANG);
        assert_int_equal(arrlen(diagnosis->findings), first == 10 ? 1 : 2);
        assert_string_equal(arrlast(diagnosis->findings).message, "y is read, but never written");
        diagnosis_destroy(diagnosis);
    }
    struct task_script *script = reading(KEY(X, 10));
    task_waits(script, TRAIL(RECURSE, 0), KEY(Y));
    expect_only(after(script, ENDING_HANG), "unset-fragment", RECURSE, SAYING("y is read"));
}

static void a_cycle_through_a_guess_is_no_proven_cycle(void **state)
{
    (void)state;
    struct task_script *script = task_script_create(1);
    task_waits(script, TRAIL(WHILE_T, 0), KEY(X, 0));
    task_may_write(script, true, KEY(X));
    expect_only(after(script, ENDING_HANG), "unset-fragment", WHILE_T, SAYING("x[0] is read", "it cannot"));

    script = task_script_create(1);
    task_waits(script, TRAIL(IF, 0), KEY(X, 0));
    task_may_write(script, false, KEY(X, 0, 0));
    expect_only(after(script, ENDING_HANG), "deadlock", IF,
                SAYING("waits for x[0], which only it would write"));
}

static void cycles_of_the_same_statements_are_one_finding(void **state)
{
    (void)state;
    struct task_script *script = reading(KEY(X, 2));
    for (int i = 3; i > 0; i--) {
        task_waits(script, TRAIL(FOR_I, i, CALL_OCEAN, 0, WARM, 0), KEY_OF(i, GAIN));
        task_would_write(script, KEY(X, i));
        task_waits(script, TRAIL(FOR_I, i, CALL_OCEAN, 0, ABSORB, 0), KEY(X, i));
        task_would_write(script, KEY_OF(i, GAIN));
    }
    expect_only(after(script, ENDING_HANG), "deadlock", ABSORB,
                SAYING("gain -> x[1] -> gain", "2 more cycles", "behind it: consume at imagined.fa:14."));

    script = task_script_create(1);
    for (int i = 0; i < RING; i++) {
        task_waits(script, TRAIL(FOR_I, i, PRODUCE, 0), KEY(X, (i + 1) % RING));
        task_would_write(script, KEY(X, i));
    }
    expect_only(after(script, ENDING_HANG), "deadlock", PRODUCE,
                SAYING("1000 fragments wait", "x[0] -> x[1] -> ", " -> ... -> x[999] -> x[0]\n"));
}

static void a_freed_value_names_who_freed_it(void **state)
{
    (void)state;
    struct task_script *script = reading(KEY(X, 4));
    task_note_key(script, TASK_NOTE_FREED, VALUES(5, 2, PRODUCE + 1, WARM + 1, 0), KEY(X, 0));
    expect_only(after(script, ENDING_HANG), "use-after-delete", CONSUME,
                SAYING("warm deleted x[4]", "produce wrote x[4])"));

    script = reading(KEY(X, 4));
    task_note_key(script, TASK_NOTE_FREED, VALUES(5, 2, PRODUCE + 1, 0, 2 + 1), KEY(X, 0));
    expect_only(after(script, ENDING_HANG), "use-after-delete", CONSUME, SAYING("wrote x[4] for 2 reads"));

    script = reading(KEY(X, 5));
    task_note_key(script, TASK_NOTE_FREED, VALUES(5, 2, PRODUCE + 1, 0, 2 + 1), KEY(X, 0));
    expect_near_miss(script, "x[5] is read, but never written");

    script = reading(KEY(X));
    task_note_key(script, TASK_NOTE_FREED, VALUES(1, 0, 0, WARM + 1, 0), KEY(X));
    expect_near_miss(script, "warm deleted x");
}

static void what_is_unknown_is_not_called_unwritten(void **state)
{
    (void)state;
    struct task_script *script = reading(KEY(X, 4));
    task_note(script, TASK_NOTE_FORGOTTEN, VALUES(X), NULL);
    expect_only(after(script, ENDING_HANG), "deadlock", CONSUME, SAYING("not known any more"));

    script = reading(KEY(X, 4));
    task_note(script, TASK_NOTE_FORGOTTEN, VALUES(Y), NULL);
    expect_near_miss(script, "never written");

    script = reading(KEY(X, 4));
    task_note(script, TASK_NOTE_END, VALUES(ENDING_HANG), NULL);
    expect_only(task_script_diagnose(script), "deadlock", CONSUME, SAYING("Part of the record is missing"));

    script = reading(KEY(X, 4));
    task_stored(script, PRODUCE, KEY(X, 4), 1, 1);
    expect_only(after(script, ENDING_HANG), "deadlock", CONSUME, SAYING("is stored, but has not reached"));
}

static void a_hang_has_at_most_three_errors(void **state)
{
    (void)state;
    struct task_script *script = task_script_create(1);
    const int readers[] = {PRODUCE, CONSUME, ABSORB, WARM};
    for (int i = 0; i < (int)COUNT_OF(readers); i++)
        task_waits(script, TRAIL(readers[i], 0), KEY(i));
    struct diagnosis *diagnosis = after(script, ENDING_HANG);
    assert_int_equal(arrlen(diagnosis->findings), 3);
    expect_words(arrlast(diagnosis->findings[2].notes), SAYING("A further cause", "inflow0 is read"));
    diagnosis_destroy(diagnosis);

    script = reading(KEY(X, 10));
    task_also_misses(script, KEY(Y, 10));
    task_waits(script, TRAIL(WARM, 0), KEY(X, 11));
    expect_near_miss(script, "x[10], y[10] and x[11] are read");
}

static void both_writers_are_named_in_program_order(void **state)
{
    (void)state;
    struct task_script *script = task_script_create(2);
    for (script->rank = 0; script->rank < 2; script->rank++) {
        task_fragment(script, FRAGMENT_FIRST_WRITER, NUMBERS(ELIDED, 3, WARM, 0));
        task_fragment(script, FRAGMENT_SECOND_WRITER, TRAIL(FOR_I, 12, PRODUCE, 0));
        task_note_key(script, TASK_NOTE_WRITTEN_TWICE, VALUES(true), KEY(X, 12 + script->rank));
    }
    expect_only(
        after(script, ENDING_ERROR), "double-assignment", PRODUCE,
        SAYING("x[12] is written twice, by produce and by warm", "warm writes x[12], which is then freed"));
}

static void one_fragment_may_be_both_writers(void **state)
{
    (void)state;
    for (int other = 1; other <= 2; other++) {
        struct task_script *script = task_script_create(1);
        task_fragment(script, FRAGMENT_FIRST_WRITER, TRAIL(FOR_I, 1, PRODUCE, 0));
        task_fragment(script, FRAGMENT_SECOND_WRITER, TRAIL(FOR_I, other, PRODUCE, 0));
        task_note_key(script, TASK_NOTE_WRITTEN_TWICE, VALUES(false), KEY(X));
        expect_only(after(script, ENDING_ERROR), "double-assignment", PRODUCE,
                    SAYING("by the same statement", other == 1 ? "two outputs" : "each iteration"));
    }
}

static struct task_script *with_uses(bool is_used_on_rank_1, int statement)
{
    struct task_script *script = task_script_create(2);
    task_note_key(script, TASK_NOTE_USE, VALUES((uint64_t)statement, 0, false, 3), KEY(X, 0));
    script->rank = 1;
    task_note_key(script, TASK_NOTE_USE, VALUES((uint64_t)statement, 0, is_used_on_rank_1, 2), KEY(X, 1));
    return script;
}

static void an_output_is_unused_only_if_no_rank_read_it(void **state)
{
    (void)state;
    expect_only(after(with_uses(false, PRODUCE), ENDING_FINISHED), "unused-fragment", PRODUCE,
                SAYING("produce writes x[0] and 4 more, which"));
    expect_nothing(after(with_uses(true, PRODUCE), ENDING_FINISHED));
    expect_nothing(after(with_uses(false, WHILE_T), ENDING_FINISHED));
    struct task_script *cut_short = with_uses(false, PRODUCE);
    task_note(cut_short, TASK_NOTE_END, VALUES(ENDING_FINISHED), NULL);
    expect_nothing(task_script_diagnose(cut_short));
}

static struct diagnosis *runaway_at(struct numbers trail)
{
    struct task_script *script = task_script_create(1);
    task_note(script, TASK_NOTE_OVER_LIMIT,
              VALUES(LIMIT_GRAPH, 8 * (uint64_t)MEBIBYTE, 9 * (uint64_t)MEBIBYTE), NULL);
    task_note(script, TASK_NOTE_CENSUS, VALUES(PRODUCE, 0, RING, 7 * (uint64_t)MEBIBYTE), NULL);
    task_fragment(script, FRAGMENT_UNFOLDING, TRAIL(FOR_I, 20));
    task_fragment(script, FRAGMENT_UNFOLDING, trail);
    return after(script, ENDING_RUNAWAY);
}

static void a_runaway_is_blamed_on_what_may_never_end(void **state)
{
    (void)state;
    expect_only(
        runaway_at(TRAIL(WHILE_T, 30, FOR_I, RING)), "runaway", WHILE_T,
        SAYING("the while loop unfolds", "limit of 8 MiB", "produce holds 7 MiB, in 1000 stored values"));
    expect_only(runaway_at(TRAIL(WHILE_T, 0, FOR_I, RING)), "runaway", FOR_I, SAYING("i = 1000"));
    expect_only(runaway_at(TRAIL(CALL_OCEAN, 0, RECURSE, 0, ELIDED, RING, RECURSE, 0)), "runaway", RECURSE,
                SAYING("the recursion of ocean", "1000 steps further out"));
}

static void a_run_that_is_cut_short_shows_what_ran(void **state)
{
    (void)state;
    struct task_script *script = task_script_create(2);
    task_enters(script, TRAIL(FOR_I, 7, PRODUCE, 0));
    script->rank = 1;
    task_enters(script, TRAIL(FOR_I, 64));
    task_returns(script);
    struct diagnosis *diagnosis = task_script_diagnose(script);
    char *text = report_ending_text(diagnosis);
    expect_words(text, SAYING("i = 7  rank 0  (produce is running)",
                              "i >= 64  rank 1  (no fragment is running; the for loop ran last",
                              "no errors in 2 fragments on 2 ranks"));
    free(text);
    expect_nothing(diagnosis);
}

static void a_rank_that_has_not_begun_is_no_gap(void **state)
{
    (void)state;
    for (int is_recorded = 0; is_recorded <= 1; is_recorded++) {
        struct task_script *script = task_script_create(2);
        task_note(script, NOTE_PROCESS, VALUES(1, 0 + 1, 2 + 1), "launch");
        script->rank = 1;
        ARRAY_CLEAR(script->streams[1]);
        if (is_recorded)
            task_note(script, NOTE_PROCESS, VALUES(2, 1 + 1, 2 + 1), "launch");
        struct diagnosis *diagnosis = task_script_diagnose(script);
        assert_int_equal(text_starts_with(arrlast(diagnosis->gaps), "rank 1 of 2 was not recorded"),
                         !is_recorded);
        diagnosis_destroy(diagnosis);
    }
}

/* Fragment i would write x[i]. It misses some of the others' outputs, and perhaps y[i], which has no writer.
 */
struct tangle {
    int count;
    bool misses[MOST_NODES][MOST_NODES];
    bool has_unwritten;
};

static struct task_script *random_tangle(struct tangle *tangle)
{
    struct task_script *script = task_script_create(3);
    *tangle = (struct tangle){.count = 1 + random_below(MOST_NODES)};
    for (int i = 0; i < tangle->count; i++) {
        script->rank = random_below(3);
        task_fragment(script, FRAGMENT_WAITING, TRAIL(FOR_I, i, PRODUCE, 0));
        task_would_write(script, KEY(X, i));
        bool waits = false;
        for (int other = 0; other < tangle->count; other++) {
            tangle->misses[i][other] = random_below(other < i ? 3 : 3 * MOST_NODES) == 0;
            waits |= tangle->misses[i][other];
            if (tangle->misses[i][other])
                task_also_misses(script, KEY(X, other));
        }
        if (!waits)
            task_also_misses(script, KEY(Y, i));
        tangle->has_unwritten |= !waits;
    }
    return script;
}

static bool has_cycle(struct tangle *tangle)
{
    bool found = false;
    for (int via = 0; via < tangle->count; via++) {
        for (int from = 0; from < tangle->count; from++) {
            for (int to = 0; to < tangle->count; to++)
                tangle->misses[from][to] |= tangle->misses[from][via] && tangle->misses[via][to];
            found |= tangle->misses[from][from];
        }
    }
    return found;
}

static int count_of(const struct diagnosis *diagnosis, const char *id)
{
    int count = 0;
    FOR_EACH (finding, diagnosis->findings)
        count += text_equal(finding->id, id);
    return count;
}

static void a_deadlock_is_reported_exactly_if_there_is_a_cycle(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        random_seed(round);
        struct tangle tangle;
        struct diagnosis *diagnosis = after(random_tangle(&tangle), ENDING_HANG);
        assert_int_equal(count_of(diagnosis, "deadlock"), has_cycle(&tangle));
        assert_int_equal(count_of(diagnosis, "unset-fragment"), tangle.has_unwritten);
        diagnosis_destroy(diagnosis);
    }
}

static void write_every_kind_of_note(struct task_script *script)
{
    task_enters(script, TRAIL(FOR_I, 7, PRODUCE, 0));
    task_waits(script, TRAIL(WHILE_T, 3), KEY(INFLOW, 1, 2));
    task_may_write(script, true, KEY(Y, 0, 3));
    task_stored(script, PRODUCE, KEY(INFLOW, 0, 0), 5, 2);
    task_note_key(script, TASK_NOTE_FREED, VALUES(2, 2, PRODUCE + 1, WARM + 1, 0), KEY(Y, 5));
    task_note_key(script, TASK_NOTE_USE, VALUES(PRODUCE, 0, false, 3), KEY(X, 0));
    task_note(script, TASK_NOTE_CENSUS, VALUES(PRODUCE, 0, RING, MEBIBYTE), NULL);
    task_fragment(script, FRAGMENT_UNFOLDING, TRAIL(RECURSE, 0, ELIDED, RING, RECURSE, 0));
    task_fragment(script, FRAGMENT_SECOND_WRITER, TRAIL(PRODUCE, 0));
    if (random_below(4) == 0)
        task_note_key(script, random_below(2) ? TASK_NOTE_WRITTEN_TWICE : TASK_NOTE_LEFT_UNSET, VALUES(0),
                      KEY(X));
}

static void damaged_notes_crash_nothing(void **state)
{
    (void)state;
    int explained = 0;
    for (uint64_t round = 0; round < DAMAGE_ROUNDS; round++) {
        random_seed(round);
        struct tangle tangle;
        struct task_script *script = random_tangle(&tangle);
        write_every_kind_of_note(script);
        uint8_t **stream = &script->streams[script->rank];
        task_script_end(script, (enum task_ending)random_below(ENDING_RUNAWAY + 1));
        for (int left = 1 + random_below(MOST_DAMAGED_BYTES); left > 0; left--)
            (*stream)[arrlen(*stream) - 1 - random_below((int)arrlen(*stream) / 3)] =
                (uint8_t)(random_bits() >> random_below(64));
        struct diagnosis *diagnosis = task_script_diagnose(script);
        explained += diagnosis->findings != NULL;
        diagnosis_destroy(diagnosis);
    }
    assert_true(explained > DAMAGE_ROUNDS / 2);
}

// NOLINTEND(readability-magic-numbers)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_near_miss_joins_what_all_ranks_store),
        cmocka_unit_test(the_near_miss_tells_holes_steps_and_rows),
        cmocka_unit_test(the_near_miss_tells_names_apart),
        cmocka_unit_test(the_near_miss_prefers_a_write_to_a_promise),
        cmocka_unit_test(only_the_root_of_a_long_chain_is_reported),
        cmocka_unit_test(what_a_waiting_loop_might_write_is_no_root),
        cmocka_unit_test(a_cycle_through_a_guess_is_no_proven_cycle),
        cmocka_unit_test(cycles_of_the_same_statements_are_one_finding),
        cmocka_unit_test(a_freed_value_names_who_freed_it),
        cmocka_unit_test(what_is_unknown_is_not_called_unwritten),
        cmocka_unit_test(a_hang_has_at_most_three_errors),
        cmocka_unit_test(both_writers_are_named_in_program_order),
        cmocka_unit_test(one_fragment_may_be_both_writers),
        cmocka_unit_test(an_output_is_unused_only_if_no_rank_read_it),
        cmocka_unit_test(a_runaway_is_blamed_on_what_may_never_end),
        cmocka_unit_test(a_run_that_is_cut_short_shows_what_ran),
        cmocka_unit_test(a_rank_that_has_not_begun_is_no_gap),
        cmocka_unit_test(a_deadlock_is_reported_exactly_if_there_is_a_cycle),
        cmocka_unit_test(damaged_notes_crash_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
