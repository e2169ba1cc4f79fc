/* The debugger's names, expressions and values: examples, seeded properties, and limits. */
#include <inttypes.h>

#include "base/text.h"
#include "debug/language/pieces.h"
#include "debug/language/print_format.h"
#include "debug/language/rank_ranges.h"
#include "debug/language/value.h"
#include "support/testing.h"

enum {
    ROUNDS = 2000,
    MOST_HEIGHT = 5,
    SMALL = 7,
    MOST_BYTES = 40,
    MOST_RANKS = 24,
    FAR_TOO_MANY = 300000
};

static const double HALVES[] = {0, 0.5, 1, 1.5, 2};
static const int64_t A_VALUE = 11;
static const int64_t B_VALUE = -3;

/* a and b are ints, and any other name is a block of unknown elements. */
static int resolve(void *context, size_t place, const struct pattern *name, struct gate_value *value,
                   size_t *indices_used, struct error *err)
{
    (void)context, (void)place, (void)err;
    *indices_used = arrlenu(name->ranges);
    if (text_equal(name->word, "a") || text_equal(name->word, "b"))
        *value = value_of_int(text_equal(name->word, "a") ? A_VALUE : B_VALUE);
    else
        *value = (struct gate_value){.type = GATE_BLOCK, .bytes = HALVES, .size = sizeof HALVES};
    return 0;
}

static const struct expression_scope SCOPE = {resolve, NULL};

/* The words for its value, or the error. The caller frees them. */
static char *outcome_of(const char *text)
{
    struct error err = {0};
    struct gate_value value = {0};
    struct expression *expression = expression_parse(text, &err);
    bool has_value = expression && expression_evaluate(expression, SCOPE, &value, &err) == 0;
    char *words = has_value ? value_words_of(&value) : text_format("error: %s", err.text);
    value_free(&value);
    expression_destroy(expression);
    return words;
}

static void expect(const char *text, const char *wanted)
{
    char *words = outcome_of(text);
    assert_string_equal(words, wanted);
    free(words);
}

static void expect_error(const char *text, const char *part)
{
    char *words = outcome_of(text);
    if (!text_starts_with(words, "error: ") || !strstr(words, part))
        fail_msg("%.60s gives %s", text, words);
    free(words);
}

static void expressions_have_their_values(void **state)
{
    (void)state;
    expect("1 + 2 * 3 - -7 / 2", "10");
    expect("2 == 2 < 3", "0");
    expect("1 ? 5 : 0 ? 6 : 7", "5");
    expect("7 / 2.0", "3.5");
    expect("0 && 1 / 0", "0");
    expect("x[3] as double[1..3]", "{0.5, 1.0, 1.5} (3 doubles)");
    expect("x as double[a - 9]", "1.0");
    expect("sum(x as double) + count(x as double) + size(x)", "50.0");
    expect("x as double >= 0 && !(x as double > 0)", "1");
    expect("{1, 2.9} as int * 2", "{2, 4} (2 int64s)");
    expect("\"h\xc3\xa9\" < \"hz\"", "0");
    expect("isnan(max({1, nan, 3}))", "1");
    expect(" \t1 +\t1\r\n", "2");
}

static void mistakes_are_named(void **state)
{
    (void)state;
    expect_error("", "at the end");
    expect_error("a = 1", "== for a comparison");
    expect_error("1 % 0", "division by zero");
    expect_error("x + 1", "name their type");
    expect_error("x as double[5]", "no element 5 in an array of 5");
    expect_error("x as quad", "a type");
    expect_error("x[3..1]", "is empty");
    expect_error("x[4294967296]", "32 bits");
    expect_error("99999999999999999999", "64 bits");
    expect_error("\"open", "closing");
}

static void expect_refusal_of_many(const char *start, const char *repeated, const char *part)
{
    size_t length = strlen(repeated);
    char *many = allocate(FAR_TOO_MANY + 1, length);
    for (size_t i = 0; i < FAR_TOO_MANY * length; i++)
        many[i] = repeated[i % length];
    char *text = text_format("%s%s", start, many);
    expect_error(text, part);
    free(text);
    free(many);
}

static void what_is_too_large_is_refused(void **state)
{
    (void)state;
    const char *const nestings[] = {"(", "{", "-", "abs(", "1+", "1?1:", "x[", "x[']'+", "x[\"]\"+"};
    for (size_t i = 0; i < COUNT_OF(nestings); i++)
        expect_refusal_of_many("", nestings[i], "deep");
    expect_refusal_of_many("x", "[1]", "at most 256 indices");
    expect_refusal_of_many("{", "1,", "more than 200000 parts");
}

/* Random expressions */

struct sample {
    char *text;
    uint64_t value;
};

static uint64_t apply(char sign, uint64_t left, uint64_t right)
{
    switch (sign) {
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    case '^':
        return left ^ right;
    default:
        return (int64_t)left < (int64_t)right;
    }
}

// NOLINTNEXTLINE(misc-no-recursion): the height falls
static struct sample random_sample(int height)
{
    static const char SIGNS[] = "+-*^<";
    if (height == 0) {
        int choice = random_below(SMALL);
        if (choice < 2)
            return (struct sample){text_copy(choice ? "a" : "b"), (uint64_t)(choice ? A_VALUE : B_VALUE)};
        return (struct sample){text_format("%d", choice), (uint64_t)choice};
    }
    struct sample left = random_sample(random_below(height));
    struct sample right = random_sample(height - 1);
    char sign = SIGNS[random_below((int)strlen(SIGNS))];
    struct sample sample = {text_format("(%s %c %s)", left.text, sign, right.text),
                            apply(sign, left.value, right.value)};
    free(left.text);
    free(right.text);
    return sample;
}

static int64_t evaluate_in_pieces(const struct expression *expression)
{
    struct error err;
    struct piece_value *values = NULL;
    for (ptrdiff_t name = 0; name < arrlen(expression_names(expression)); name++) {
        int *pieces = expression_pieces(expression, (bool[]){name == 0, name == 1});
        FOR_EACH (piece, pieces) {
            struct piece_value known = {.piece = *piece};
            assert_int_equal(expression_evaluate_piece(expression, *piece, SCOPE, &known.value, &err), 0);
            arrput(values, known);
        }
        arrfree(pieces);
    }
    struct gate_value value;
    assert_int_equal(expression_assemble(expression, values, &value, &err), 0);
    arrfree(values);
    return value.integer;
}

static void ints_agree_with_c_whole_and_in_pieces(void **state)
{
    (void)state;
    random_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        struct sample sample = random_sample(random_below(MOST_HEIGHT + 1));
        char *wanted = text_format("%" PRId64, (int64_t)sample.value);
        expect(sample.text, wanted);
        struct expression *expression = expression_parse(sample.text, &(struct error){0});
        assert_int_equal(evaluate_in_pieces(expression), sample.value);
        expression_destroy(expression);
        free(wanted);
        free(sample.text);
    }
}

static void a_piece_is_as_large_as_can_be(void **state)
{
    (void)state;
    struct error err;
    struct expression *expression = expression_parse("x[0] as double[3] * 2 - x[1] as double[1]", &err);
    int *pieces = expression_pieces(expression, (bool[]){true, false});
    assert_int_equal(arrlen(pieces), 1);
    struct gate_value value;
    assert_int_equal(expression_evaluate_piece(expression, pieces[0], SCOPE, &value, &err), 0);
    assert_true(value.type == GATE_REAL && value.real == HALVES[3] * 2);
    assert_int_equal(expression_evaluate_piece(expression, FAR_TOO_MANY, SCOPE, &value, &err), -1);
    arrfree(pieces);
    expression_destroy(expression);
}

static char *random_jumble(void)
{
    static const char *const TOKENS[] = {"x",       "a",     "s.x",   "@2",
                                         "[",       "]",     "[1]",   "[-2..3]",
                                         "[*]",     "[...]", "[]",    "..",
                                         "(",       ")",     "{",     "}",
                                         ",",       "0",     "1",     "63",
                                         "2.5",     "+",     "-",     "*",
                                         "/",       "%",     "<<",    "==",
                                         "?",       ":",     "->",    " as char ",
                                         " as int", "min(",  "\"",    "'",
                                         "\\",      "nan",   " ",     "=",
                                         "\xff",    "f.c:3", "value", "9223372036854775808"};
    char *text = text_copy("");
    for (int count = 1 + random_below(SMALL); count > 0; count--)
        text_append(&text, "%s", TOKENS[random_below(COUNT_OF(TOKENS))]);
    return text;
}

static void expect_same_after_rewording(const struct pattern *pattern)
{
    char *words = pattern_words(pattern);
    struct pattern *again = pattern_parse(words, &(struct error){0});
    if (!again)
        fail_msg("%s cannot be read again", words);
    char *words_again = pattern_words(again);
    assert_string_equal(words, words_again);
    free(words_again);
    pattern_destroy(again);
    free(words);
}

static void any_text_is_read_or_refused(void **state)
{
    (void)state;
    random_seed(2);
    int patterns = 0;
    for (int round = 0; round < ROUNDS * SMALL; round++) {
        char *text = random_jumble();
        char *words = outcome_of(text);
        assert_string_not_equal(words, "error: ");
        struct error err = {0};
        struct pattern *pattern = pattern_parse(text, &err);
        assert_true(pattern || *err.text);
        if (pattern)
            expect_same_after_rewording(pattern);
        patterns += pattern != NULL;
        pattern_destroy(pattern);
        print_format_destroy(print_format_parse(text, &err));
        free(words);
        free(text);
    }
    assert_true(patterns > ROUNDS / SMALL);
}

/* Patterns, values and ranks */

static bool fits(const char *text, size_t index_count)
{
    struct pattern *pattern = pattern_parse(text, &(struct error){0});
    assert_non_null(pattern);
    struct gate_source source = {"solve", "/a b/heat.fa", SMALL};
    bool result = pattern_fits_word(pattern, "x", &source) &&
                  pattern_fits_indices(pattern, &(struct gate_name){"x", index_count, (int32_t[]){3, -1}});
    pattern_destroy(pattern);
    return result;
}

static void patterns_fit_what_they_name(void **state)
{
    (void)state;
    const char *const fitting[] = {"x",       "x[3][*]", "x[1+2][..0]", "x[3..][...]",
                                   "solve.x", "*",       "heat.fa:7",   "7"};
    const char *const others[] = {"x[]", "x[3]", "x[4..][*]", "x[3][0]", "main.x", "xy", "eat.fa:7", "8"};
    for (size_t i = 0; i < COUNT_OF(fitting); i++) {
        assert_true(fits(fitting[i], 2));
        assert_false(fits(others[i], 2));
    }
    assert_true(fits("x[]", 0));
}

static void values_survive_json_and_being_written_out(void **state)
{
    (void)state;
    random_seed(3);
    for (int round = 0; round < ROUNDS; round++) {
        unsigned char bytes[MOST_BYTES];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (unsigned char)random_bits();
        struct gate_value block = {.type = GATE_BLOCK, .bytes = bytes};
        block.element = ELEMENT_CHAR + random_below(ELEMENT_KINDS - ELEMENT_CHAR);
        block.size = (1 + (size_t)random_below(MOST_BYTES / sizeof(double))) * element_size(block.element);
        struct gate_value value = random_below(2) ? block : element_at(&block, 0);
        json_t *json = value_to_json(&value, sizeof bytes);
        char *literal = value_literal(json);
        char *words = value_words(json);
        expect(literal, words);
        struct gate_value back = value_from_json(json);
        assert_int_equal(back.size, value.size);
        if (value.size > 0)
            assert_memory_equal(back.bytes, bytes, value.size);
        value_free(&back);
        free(words);
        free(literal);
        json_decref(json);
    }
}

static json_t *random_ranks(bool *has)
{
    char *text = NULL;
    for (int count = 1 + random_below(4); count > 0; count--) {
        int first = random_below(MOST_RANKS);
        int last = first + random_below(MOST_RANKS - first) / 2;
        text_append(&text, "%s%d-%d", text ? "," : "", first, last);
        for (int rank = first; rank <= last; rank++)
            has[rank] = true;
    }
    json_t *ranks = ranks_parse(text, &(struct error){0});
    free(text);
    return ranks;
}

static void sets_of_ranks_are_sets(void **state)
{
    (void)state;
    random_seed(4);
    for (int round = 0; round < ROUNDS; round++) {
        bool in_first[MOST_RANKS] = {0};
        bool in_second[MOST_RANKS] = {0};
        json_t *first = random_ranks(in_first);
        json_t *second = random_ranks(in_second);
        json_t *either = ranks_union(first, second);
        json_t *only_first = ranks_without(first, second);
        for (int rank = 0; rank < MOST_RANKS; rank++) {
            assert_int_equal(ranks_have(either, rank), in_first[rank] || in_second[rank]);
            assert_int_equal(ranks_have(only_first, rank), in_first[rank] && !in_second[rank]);
        }
        assert_int_equal(ranks_count(either), ranks_count(only_first) + ranks_count(second));
        json_decref(first);
        json_decref(second);
        json_decref(either);
        json_decref(only_first);
    }
}

static void expect_formatted(const char *text, const char *wanted)
{
    struct print_format *format = print_format_parse(text, &(struct error){0});
    assert_non_null(format);
    struct gate_value block = {.type = GATE_BLOCK, .bytes = HALVES, .size = sizeof HALVES};
    json_t *fields = print_format_apply(format, &block, sizeof HALVES);
    char *words = formatted_words(fields, 2);
    assert_string_equal(words, wanted);
    free(words);
    json_decref(fields);
    print_format_destroy(format);
}

static void formats_show_a_block(void **state)
{
    (void)state;
    expect_formatted("as double", "{0.0, 0.5, ...} (5 doubles)");
    expect_formatted("last = as double[4], size(value) == 40", "{last = 2.0, 1}");
    expect_formatted("as double[5]", "<there is no element 5 in an array of 5>");
    struct error err;
    assert_null(print_format_parse("double", &err));
    assert_non_null(strstr(err.text, "try `as double`"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_have_their_values),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(what_is_too_large_is_refused),
        cmocka_unit_test(ints_agree_with_c_whole_and_in_pieces),
        cmocka_unit_test(a_piece_is_as_large_as_can_be),
        cmocka_unit_test(any_text_is_read_or_refused),
        cmocka_unit_test(patterns_fit_what_they_name),
        cmocka_unit_test(values_survive_json_and_being_written_out),
        cmocka_unit_test(sets_of_ranks_are_sets),
        cmocka_unit_test(formats_show_a_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
