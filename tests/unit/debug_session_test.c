/* Properties of how the debugger's root reads a command, and of how assertions pair what they name. */
#include "base/text.h"
#include "debug/assertions/pairing.h"
#include "debug/session/clauses.h"
#include "debug/session/expansion.h"
#include "debug/session/wording.h"
#include "support/testing.h"

enum {
    ROUNDS = 3000,
    MOST_PIECES = 10,
    TABLE_ROUNDS = 50,
    KEYS_IN_A_TABLE = 40,
    MOST_KEY_LENGTH = 3,
    KEY_VALUES = 3
};

static const char PROGRAM[] =
    "{\"kinds\": [{\"name\": \"step\"}], \"data_kinds\": [{\"name\": \"x\"}], \"macros\": ["
    "{\"name\": \"N\", \"parameters\": [], \"body\": \"8\"},"
    "{\"name\": \"x\", \"parameters\": [], \"body\": \"1\"},"
    "{\"name\": \"ADD\", \"parameters\": [\"a\", \"b\"], \"body\": \"($a + $b * $N)\"},"
    "{\"name\": \"LOOP\", \"parameters\": [], \"body\": \"$LOOP\"},"
    "{\"name\": \"TWO\", \"parameters\": [\"a\"], \"body\": \"$a $a\"}]}";

static char *expanded(const char *text, struct error *err)
{
    json_t *program = json_loads(PROGRAM, 0, NULL);
    json_t *variables = json_pack("{s:i, s:s}", "i", -3, "word", "a \"$N\"");
    char *result = expand(text, variables, program, err);
    json_decref(variables);
    json_decref(program);
    return result;
}

static void macros_and_variables_are_replaced(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"x[$N][N - 1]", "x[8][8 - 1]"},
        {"x[0..N] $x", "x[0..8] 1"},
        {"$ADD($i, ADD(1, f(2, 3)))", "(-3 + (1 + f(2, 3) * 8) * 8)"},
        {"$ADD($ADD(1, 2), \",\")", "((1 + 2 * 8) + \",\" * 8)"},
        {"$1 + $12", "index1 + index12"},
        {"\"$N N\" '$' N.fa:3 NN 0xN", "\"$N N\" '$' N.fa:3 NN 0xN"},
        {"$word", "\"a \\\"$N\\\"\""},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char *result = expanded(CASES[i][0], &(struct error){0});
        assert_string_equal(result, CASES[i][1]);
        free(result);
    }
}

static void endless_and_swelling_macros_are_refused(void **state)
{
    (void)state;
    enum {
        DOUBLINGS = 30
    };
    struct error err;
    assert_null(expanded("$LOOP", &err));
    assert_non_null(strstr(err.text, "nested at most"));
    char *text = text_copy("1");
    for (int i = 0; i < DOUBLINGS; i++) {
        char *inner = text;
        text = text_format("$TWO(%s)", inner);
        free(inner);
    }
    assert_null(expanded(text, &err));
    assert_non_null(strstr(err.text, "bytes"));
    free(text);
}

static void any_text_is_expanded_or_refused(void **state)
{
    (void)state;
    static const char *const PIECES[] = {"$",  "N", "$ADD", "(", ")", ",", "\"", "'",
                                         "\\", " ", " on ", "1", "é", "[", "."};
    random_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        char *text = text_copy("");
        for (int left = random_below(MOST_PIECES); left > 0; left--)
            text_append(&text, "%s", PIECES[random_below(COUNT_OF(PIECES))]);
        struct error err = {0};
        char *result = expanded(text, &err);
        assert_true(result || err.text[0]);
        if (!strpbrk(text, "$N"))
            assert_string_equal(result, text);
        const char *clause = ranks_clause_find(text);
        assert_true(!clause || text_starts_with(clause, "on "));
        free(result);
        free(text);
    }
}

static void only_a_last_clause_names_ranks(void **state)
{
    (void)state;
    assert_string_equal(ranks_clause_find("a on 0 before b on ranks 1-2"), "on ranks 1-2");
    assert_string_equal(ranks_clause_find("on $r"), "on $r");
    static const char *const WITHOUT[] = {"on", "x if on > 1", "a on 0 before b", "s == \"go on 1\"",
                                          "won 1"};
    for (size_t i = 0; i < COUNT_OF(WITHOUT); i++)
        assert_null(ranks_clause_find(WITHOUT[i]));
}

static int64_t *random_key(void)
{
    int64_t *key = NULL;
    for (int left = random_below(MOST_KEY_LENGTH + 1); left > 0; left--)
        arrput(key, random_below(KEY_VALUES) - 1);
    return key;
}

static bool one_begins_with_other(const int64_t *first, const int64_t *second)
{
    for (ptrdiff_t i = 0; i < arrlen(first) && i < arrlen(second); i++) {
        if (first[i] != second[i])
            return false;
    }
    return true;
}

static void a_table_finds_exactly_what_belongs_together(void **state)
{
    (void)state;
    random_seed(2);
    for (int round = 0; round < TABLE_ROUNDS; round++) {
        struct event_table *table = event_table_create();
        int64_t *keys[KEYS_IN_A_TABLE];
        for (int added = 0; added < KEYS_IN_A_TABLE; added++) {
            keys[added] = random_key();
            json_t *found = event_table_find(table, keys[added], SIZE_MAX);
            uint64_t places = 0;
            for (size_t i = 0; i < json_array_size(found); i++)
                places += 1ULL << member_number(json_object_get(json_array_get(found, i), "event"), "place");
            for (int i = 0; i < added; i++)
                assert_int_equal(places >> i & 1, one_begins_with_other(keys[i], keys[added]));
            json_decref(found);
            json_t *event = json_pack("{s:i}", "place", added);
            event_table_add(table, keys[added], event);
            json_decref(event);
        }
        for (int i = 0; i < KEYS_IN_A_TABLE; i++)
            arrfree(keys[i]);
        event_table_destroy(table);
    }
}

static size_t depth_of(const char *first, const char *second)
{
    struct pattern **names = NULL;
    arrput(names, pattern_parse(first, &(struct error){0}));
    arrput(names, pattern_parse(second, &(struct error){0}));
    size_t depth = pairing_of((const struct pattern *const *)names, false).depth;
    FOR_EACH (name, names)
        pattern_destroy(*name);
    arrfree(names);
    return depth;
}

static void only_ranges_of_one_length_go_in_step(void **state)
{
    (void)state;
    assert_int_equal(depth_of("a[*][1..]", "b[7][0..][*]"), SIZE_MAX);
    assert_int_equal(depth_of("a[0..3]", "b[4..7]"), SIZE_MAX);
    assert_int_equal(depth_of("a[*][0..3]", "b[*][0..4]"), 1);
    assert_int_equal(depth_of("a[0..3]", "b[*]"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(macros_and_variables_are_replaced),
        cmocka_unit_test(endless_and_swelling_macros_are_refused),
        cmocka_unit_test(any_text_is_expanded_or_refused),
        cmocka_unit_test(only_a_last_clause_names_ranks),
        cmocka_unit_test(a_table_finds_exactly_what_belongs_together),
        cmocka_unit_test(only_ranges_of_one_length_go_in_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
