/* What the LuNA front end makes of valid programs, and what it says about wrong ones. */
#include "base/text.h"
#include "lang/luna/syntax/front_end.h"
#include "lang/luna/syntax/tree.h"
#include "support/testing.h"

enum {
    ROUNDS = 500,
    DEEPEST = 5,
};

static const char IMPORTS[] =
    "\nimport num(real); import text(string); import any(value); import c_put(name, int) as put;";

/* The program is the text and IMPORTS. It may include "lib.fa" and "dir/outer.fa". */
static struct luna_program *load(const char *text)
{
    char *whole = text_format("%s%s", text, IMPORTS);
    struct luna_file files[] = {
        {.name = "a.fa", .text = whole},
        {.name = "lib.fa", .text = "#define FROM_LIB 7\nsub lib() num(1);"},
        {.name = "dir/outer.fa", .text = "#include \"inner.fa\""},
        {.name = "dir/inner.fa", .text = "#define INNER 8"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        files[i].size = strlen(files[i].text);
    const char *definitions[] = {"GIVEN=1", "GIVEN=5", "FLAG"};
    struct luna_program *program =
        luna_load(&(struct luna_request){"a.fa", definitions, COUNT_OF(definitions), files, COUNT_OF(files)});
    free(whole);
    return program;
}

static struct luna_program *load_valid(const char *text)
{
    struct luna_program *program = load(text);
    luna_errors_print(program, stderr);
    assert_null(program->errors);
    return program;
}

/* `statement` may use the fragments x and y, the int i, the real r and the string s. */
static struct luna_program *load_statement(const char *directives, const char *statement)
{
    char *text = text_format("%s\nsub main(int i, real r, string s) { df x, y; %s }", directives, statement);
    struct luna_program *program = load_valid(text);
    free(text);
    return program;
}

static const struct luna_expression *last_argument(const struct luna_program *program)
{
    return arrlast(arrlast(program->statements)->arguments)->expanded;
}

static void assert_text(const struct luna_expression *expression, const char *expected)
{
    char *text = luna_expression_text(expression);
    assert_string_equal(text, expected);
    free(text);
}

static void macros_are_replaced_as_text(void **state)
{
    (void)state;
    static const char *const CASES[][3] = {
        {"#define N 1 + 2", "$N * 3", "1 + 2 * 3"},
        {"#define i 9", "i", "i"},
        {"#define N 4 // four", "$N + 1", "4 + 1"},
        {"#define N 4", "$N.5 + $N$N", "4.5 + 44"},
        {"#define N 1 \\\r\n + 2", "$N", "1 + 2"},
        {"#define B (i+1)", "$B * 2", "(i + 1) * 2"},
        {"#define B (i)", "$B", "i"},
        {"#define F (a, b) $a - $b", "$F(1, 2)", "1 - 2"},
        {"#define F() 3", "$F()", "3"},
        {"#define F(a, ab) $ab - $a", "$F(1, 2)", "2 - 1"},
        {"#define ab 7\n#define F(a) $ab", "$F(1)", "7"},
        {"#define F(a) $a0", "$F(1)", "10"},
        {"#define F(a) ($a) * 2", "$F($F((i + 1) * 3))", "(i + 1) * 3 * 2 * 2"},
        {"#define F(a) $a", "$F(int(r\\))", "int(r)"},
        {"#define F(a, b) $b\n#define G(a) $F($a)", "$G(1\\, 2)", "2"},
        {"#define F(a) $a + \"$a\"", "$F(\",)\")", "\",)\" + \"$a\""},
        {"#define A $B\n#define B 1\n#undef B\n#define B 2", "$A", "2"},
        {"#ifdef FLAG\n#ifdef NO\n#bad $NO\n#else\n#define N 1\n#endif\n#else\n#define N 2\n#endif", "$N",
         "1"},
        {"#ifndef GIVEN\n#define GIVEN 0\n#endif", "$GIVEN", "5"},
        {"#include \"lib.fa\"\n  #include \"dir/outer.fa\"", "$FROM_LIB + $INNER", "7 + 8"},
        {"// goes on \\\n#bad", "`in /* #bad \" */ 1", "1"},
        {"#!/usr/bin/luna", "\"// \\\"#a\\\\\\n é\"", "\"// \\\"#a\\\\\\n é\""},
        {"", "3.14159265358 + 0.00000012", "3.14159265358 + 0.00000012"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char *statement = text_format("any(%s);", CASES[i][1]);
        struct luna_program *program = load_statement(CASES[i][0], statement);
        assert_text(last_argument(program), CASES[i][2]);
        luna_program_free(program);
        free(statement);
    }
}

static void constants_have_the_values_of_the_language(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        double value;
    } CASES[] = {
        {"2 == 2 < 3", 1},
        {"1 ? 5 : 0 ? 6 : 7", 6},
        {"-7 / 2", -3},
        {"-7 % 2", -1},
        {"7 / 2 * 1.0", 3},
        {"real(7) / 2", 3.5},
        {"int(-2.9)", -2},
        {"0.5 ? 1 : 2", 2},
        {"1 || 1 && 0", 1},
        {"x && 0", 0},
        {"1 - 2 - 3", -4},
        {"1--1---1", 1},
        {"all", -1},
        {"(1 ? 1 : 2.0) / 2", 0.5},
        {"2147483647 + 1", INT32_MIN},
        {"-2147483648 / -1", INT32_MIN},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char *statement = text_format("num(%s);", CASES[i].text);
        struct luna_program *program = load_statement("", statement);
        struct luna_number number;
        assert_true(luna_fold(last_argument(program), NULL, NULL, &number));
        assert_true((number.is_real ? number.real : number.integer) == CASES[i].value);
        luna_program_free(program);
        free(statement);
    }
    struct luna_program *program =
        load_statement("", "num(1 / 0); num(x + 1); num(9999999999.0); text(1 + 2);");
    int32_t value = 0;
    FOR_EACH (statement, program->statements)
        assert_false(luna_fold_int((*statement)->arguments[0], &value));
    luna_program_free(program);
}

static void types_follow_from_operands_and_from_what_is_wanted(void **state)
{
    (void)state;
    static const struct {
        const char *statement;
        enum luna_type type;
        const char *expansion;
    } CASES[] = {
        {"any(i + 1);", LUNA_TYPE_INT, "i + 1"},
        {"any(i + r);", LUNA_TYPE_REAL, "i + r"},
        {"any(x * 2);", LUNA_TYPE_DYNAMIC, "x * 2"},
        {"any(x * 2.0);", LUNA_TYPE_REAL, "x * 2.0"},
        {"any(-x);", LUNA_TYPE_DYNAMIC, "-x"},
        {"any(x || y);", LUNA_TYPE_INT, "x || y"},
        {"any(s == x);", LUNA_TYPE_INT, "s == x"},
        {"any(i + s);", LUNA_TYPE_STRING, "i + s"},
        {"text(x + y);", LUNA_TYPE_STRING, "x + y"},
        {"text(i * 2);", LUNA_TYPE_INT, "i * 2"},
        {"let k = i + 1 num(k * 2);", LUNA_TYPE_INT, "(i + 1) * 2"},
        {"let k = i + 1 text(k);", LUNA_TYPE_STRING, "i + 1"},
        {"let k = i + 1 { text(k); num(k); }", LUNA_TYPE_INT, "i + 1"},
        {"let a = x[1], a = a[i], i = 5 any(a[i]);", LUNA_TYPE_DYNAMIC, "x[1][i][5]"},
        {"for x = 0..x any(x);", LUNA_TYPE_INT, "x"},
        {"if 1 { df i; any(i[0]); }", LUNA_TYPE_DYNAMIC, "i[0]"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct luna_program *program = load_statement("", CASES[i].statement);
        assert_int_equal(last_argument(program)->type, CASES[i].type);
        assert_text(last_argument(program), CASES[i].expansion);
        luna_program_free(program);
    }
}

static void recommendations_get_their_kinds(void **state)
{
    (void)state;
    static const enum luna_rule_kind KINDS[] = {
        LUNA_RULE_DELETE,        LUNA_RULE_REQUEST,   LUNA_RULE_REQUEST, LUNA_RULE_REQ_COUNT,
        LUNA_RULE_REQ_UNLIMITED, LUNA_RULE_AFTERPUSH, LUNA_RULE_WAIT,    LUNA_RULE_DROP,
        LUNA_RULE_PLACE,         LUNA_RULE_STEALABLE, LUNA_RULE_TUNING,  LUNA_RULE_NFPARAM_VALUE,
        LUNA_RULE_IGNORED,       LUNA_RULE_IGNORED,   LUNA_RULE_IGNORED, LUNA_RULE_IGNORED,
    };
    struct luna_program *program =
        load_valid("sub main(int i) { df x, y;"
                   "cf me: g() --> (x) @ { request x, y; req_count x = 1; req_unlimited y; afterpush x => "
                   "me; wait x; drop y;"
                   "locator_cyclic: x; stealable, unroll_at_once; nfparam n => i;"
                   "nfparam other => i; colour z => w; req_count x; request i; }; }"
                   "sub g() { num(1) @ { locator_cyclic: n; }; } @ { nfparam n; }");
    struct luna_rule **rules = program->statements[0]->rules;
    assert_int_equal(arrlen(rules), COUNT_OF(KINDS));
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        assert_int_equal(rules[i]->kind, KINDS[i]);
    luna_program_free(program);
}

static void a_name_knows_its_maps_from_the_innermost(void **state)
{
    (void)state;
    struct luna_program *program = load_valid(
        "sub main() { df x; for i = 0..1 { df x; cf x: num(x); } @ { locator_cyclic x[j] => i + j; } }"
        "@ { locator_replicating x => all; }");
    const struct luna_symbol *outer = program->main->body->dfs[0];
    const struct luna_symbol *inner = program->statements[0]->body->dfs[0];
    assert_int_equal(arrlen(outer->locators), 1);
    assert_int_equal(arrlen(inner->locators), 2);
    assert_text(inner->locators[0]->value, "i + j");
    assert_ptr_equal(inner->locators[1], outer->locators[0]);
    assert_int_equal(arrlen(program->statements[1]->label->symbol->locators), 2);
    luna_program_free(program);
}

static void a_map_that_reads_an_inner_counter_is_ignored(void **state)
{
    (void)state;
    struct luna_program *program = load_valid("sub main() { df x; for i = 0..1 put(x[i], 1); }"
                                              "@ { locator_cyclic x[k] => i; locator_cyclic x[i] => i; }");
    assert_int_equal(program->main->rules[0]->kind, LUNA_RULE_IGNORED);
    assert_int_equal(program->main->rules[1]->kind, LUNA_RULE_CYCLIC_MAP);
    luna_program_free(program);
}

static void the_later_definition_counts_and_cpp_stays_as_it_is(void **state)
{
    (void)state;
    struct luna_program *program = load_valid("sub main() unknown();\n"
                                              "C++ head ${<#}#C++ sub main() ${{ $N // \"\n$}}");
    assert_ptr_equal(program->shadowed[0]->replacement, program->main);
    assert_string_equal(program->heads[0].text, "");
    assert_string_equal(program->main->code.text, " $N // \"\n");
    assert_true(program->main->code.wants_braces && !program->heads[0].wants_braces);
    assert_int_equal(program->main->code.position.column, strlen("C++ head ${<#}#C++ sub main() ${{") + 1);
    luna_program_free(program);
}

/* A '~' marks where the error must point. The text must occur in its message or its advice. */
static const char *const WRONG_PROGRAMS[][2] = {
    {"#define SIZES 1\nsub main() num(~$SIZSE);", "did you mean 'SIZES'?"},
    {"#define F(a) 1\nsub main() num(~$F(1, 2));", "takes 1 argument, but gets 2"},
    {"#define F(a) 1\nsub main() num(~$F);", "needs its arguments"},
    {"#define F(a) 1\nsub main() num(~$F((1);", "have no ')'"},
    {"~#define F(a, a) 1", "must be different names"},
    {"#define A $B\n#define B $A\nsub main() num(~$A);", "its own expansion"},
    {"#define A 1 +\n#define B $A *\nsub main() num(2 + ~$B 3);", "expected an expression, but found '*'"},
    {"#define A 1\nsub main() num($A + $A + ~z);", "'z' is not declared"},
    {"#define A 1\nsub main() num(~A);", "did you mean '$A'?"},
    {"#define A 1\n~#define A 1", "a.fa:1 defined it"},
    {"~#define GIVEN 1", "-D defined it"},
    {"~#undef A", "no macro is called 'A'"},
    {"~#defin A", "did you mean '#define'?"},
    {"~#if 1", "the conditions are #ifdef"},
    {"~#ifdef A", "has no #endif"},
    {"~#endif", "has no #ifdef"},
    {"#ifdef A\n#else\n~#else", "already has an #else"},
    {"~#include \"none.fa\"", "cannot include \"none.fa\""},
    {"~#include \"a.fa\"", "includes are nested"},
    {"#include ~<cmath>", "C++ head"},
    {"~/* open", "no '*/'"},
    {"C++ head ~${{ }}", "no '$}}'"},
    {"C++ head ~${<END} end", "does not come again"},
    {"sub main() text(~\"open);", "has no '\"'"},
    {"sub main() text(\"é~\\q\");", "no known escape"},
    {"sub main() num(~010);", "start with a zero"},
    {"sub main() num(~1e-3);", "exponent"},
    {"sub main() num(~2147483648);", "too large for an int"},
    {"sub main() num(~.5);", "both sides"},
    {"sub main() if ~!1 num(1);", "x == 0"},
    {"sub main() /* ж */ num(~\xC2\xA0);", "U+00A0"},
    {"sub main() {\n\tnum(1)~ // one\n\tnum(2); }", "expected ';' after the call"},
    {"sub main() { if 1 num(1); ~else num(2); }", "there is no else"},
    {"sub main() { num(1); ~df x; }", "comes first"},
    {"sub main() { df x~[3]; }", "has no size"},
    {"sub main() { df ~out; }", "reserved word"},
    {"sub main() { df x; ~x = 1; }", "cannot assign to 'x'"},
    {"sub main() { ~}", "at least one statement"},
    {"sub main() { num(1);\n~sub f() num(1);", "a '}' may be missing"},
    {"sub main() { num(1); }~;", "one too many"},
    {"sub main() ~fro i = 0..1 num(i);", "did you mean 'for'?"},
    {"sub main() while 1, i = 0..~n num(i);", "expected 'out'"},
    {"sub main() num(~sqrt(2));", "cannot call 'sqrt'"},
    {"sub main() if ~num(1);", "cannot call 'num'"},
    {"sub main(~double a) num(a);", "did you mean 'real'?"},
    {"~imprt f();", "did you mean 'import'?"},
    {"sub main() { df total; num(~totl); num(totl); }", "did you mean 'total'?"},
    {"sub main() { df x; num(~y); }", "add it to the df line"},
    {"sub main() { for i = 0..1 num(i); num(~i); }", "only inside its own body"},
    {"sub main() for i = 0..~i num(1);", "'i' is not declared"},
    {"sub main() if 1 { df x; num(x); } @ { delete ~x; }", "only inside the body"},
    {"sub main() { df x; num(x); } @ { locator_cyclic x[i] => ~j; }", "'j' is not declared"},
    {"sub main() { df x; f(); } sub f() num(~x);", "'x' is not declared"},
    {"sub main() ~txet(\"\");", "did you mean 'text'?"},
    {"sub main() { df x; ~c_put(x, 1); }", "did you mean 'put'?"},
    {"sub main() { df x, ~x; num(1); }", "twice"},
    {"sub main(int a, real ~a) num(a);", "two parameters"},
    {"sub ~Main() num(1);", "did you mean 'main'"},
    {"sub main(name ~a) num(a);", "cannot have a name parameter"},
    {"sub main() ~num(1, 2);", "takes 1 argument, but gets 2"},
    {"sub main() num(~\"1\");", "argument 1 of 'num' must be a number"},
    {"sub main() put(~1, 1);", "declares put(name, int)"},
    {"sub main() for i = 0..1 put(~i, 1);", "'i' is a loop's counter"},
    {"sub main() let a = 1 put(~a, 1);", "must be a fragment"},
    {"sub main(int n) num(~n[0]);", "takes no index"},
    {"sub main(int n) num(1) --> (~n);", "what '-->' deletes"},
    {"sub main(int n) num(1) >> (~n);", "what '>>' writes"},
    {"sub main(int n) while 0, i = 0..out ~n num(1);", "what 'out' writes"},
    {"sub main() { df x; num(x[~\"a\"]); }", "an index must be a number"},
    {"sub main() if \"a\" ~< \"b\" num(1);", "'<' does not work on a string"},
    {"sub main() num(1 ~% 2.0);", "its right side is a real"},
    {"sub main() { df x; cf sink: put(x, 1) @ { afterpush x => ~snik; }; }", "did you mean 'sink'?"},
    {"sub main() { num(~n); } @ { nfparam n; }", "only a locator"},
};

static char *with_crlf_and_mark(const char *text)
{
    char *saved = text_copy("\xEF\xBB\xBF");
    for (; *text; text++)
        text_append(&saved, "%s%c", *text == '\n' ? "\r" : "", *text);
    return saved;
}

static void assert_error_at_mark(const char *marked, const char *words)
{
    const char *mark = strchr(marked, '~');
    int line = 1;
    int column = 1;
    for (const char *at = marked; at < mark; at++) {
        enum {
            TOP_BITS = 0xC0,
            CONTINUATION = 0x80
        };
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + ((*at & TOP_BITS) != CONTINUATION);
    }
    char *clean = text_format("%.*s%s", (int)(mark - marked), marked, mark + 1);
    char *versions[] = {clean, with_crlf_and_mark(clean)};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        struct luna_program *program = load(versions[i]);
        const struct luna_error *error = program->errors;
        bool is_right = arrlen(error) == 1 && error->position.line == line &&
                        error->position.column == column &&
                        (strstr(error->message, words) || (error->advice && strstr(error->advice, words)));
        if (!is_right) {
            luna_errors_print(program, stderr);
            fail_msg("%s: wanted \"%s\" at %d:%d", marked, words, line, column);
        }
        luna_program_free(program);
        free(versions[i]);
    }
}

static void each_error_has_its_place_and_its_cause(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(WRONG_PROGRAMS); i++)
        assert_error_at_mark(WRONG_PROGRAMS[i][0], WRONG_PROGRAMS[i][1]);
}

/* With parentheses around everything. */
// NOLINTNEXTLINE(misc-no-recursion): `depth` falls
static void append_random_expression(char **text, int depth)
{
    static const char *const LEAVES[] = {"1", "27", "i", "x", "int(0.25)"};
    static const char *const SHAPES[] = {"(_+_)",  "(_-_)",  "(_*_)",  "(_/_)", "(_%_)",   "(_<_)",  "(_>=_)",
                                         "(_==_)", "(_&&_)", "(_||_)", "(-_)",  "(_?_:_)", "y[_][_]"};
    if (random_below(depth + 1) == 0) {
        text_append(text, "%s", LEAVES[random_below(COUNT_OF(LEAVES))]);
        return;
    }
    for (const char *shape = SHAPES[random_below(COUNT_OF(SHAPES))]; *shape; shape++) {
        if (*shape == '_')
            append_random_expression(text, depth - 1);
        else
            text_append(text, "%c", *shape);
    }
}

static void an_expression_reads_back_from_its_text(void **state)
{
    (void)state;
    random_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        char *statements = text_copy("num(");
        append_random_expression(&statements, DEEPEST);
        text_append(&statements, ");");
        struct luna_program *first = load_statement("", statements);
        char *printed = luna_expression_text(last_argument(first));
        text_append(&statements, "num(%s);", printed);
        struct luna_program *both = load_statement("", statements);
        assert_true(luna_expressions_equal(both->statements[0]->arguments[0], last_argument(both)));
        luna_program_free(both);
        luna_program_free(first);
        free(printed);
        free(statements);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(macros_are_replaced_as_text),
        cmocka_unit_test(constants_have_the_values_of_the_language),
        cmocka_unit_test(types_follow_from_operands_and_from_what_is_wanted),
        cmocka_unit_test(recommendations_get_their_kinds),
        cmocka_unit_test(a_name_knows_its_maps_from_the_innermost),
        cmocka_unit_test(a_map_that_reads_an_inner_counter_is_ignored),
        cmocka_unit_test(the_later_definition_counts_and_cpp_stays_as_it_is),
        cmocka_unit_test(each_error_has_its_place_and_its_cause),
        cmocka_unit_test(an_expression_reads_back_from_its_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
