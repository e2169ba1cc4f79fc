/* Properties of the small parsers behind the build of a LuNA program. */
#include "base/text.h"
#include "base/text_list.h"
#include "lang/luna/build/make_rule.h"
#include "lang/luna/build/outline.h"
#include "launch/spread/launcher_calls.h"
#include "support/testing.h"

enum {
    ROUNDS = 2000,
    MOST_PIECES = 12,
    MOST_NAMES = 5
};

static char *random_text(const char *const *pieces, size_t count)
{
    char *text = text_copy("");
    for (int left = random_below(MOST_PIECES); left > 0; left--)
        text_append(&text, "%s", pieces[random_below((int)count)]);
    return text;
}

/* As GCC and Clang do. */
static void append_escaped(char **rule, const char *name)
{
    for (const char *next = name; *next; next++) {
        for (const char *before = next; *next == ' ' && before > name && before[-1] == '\\'; before--)
            text_append(rule, "\\");
        text_append(rule, "%s%c", strchr(" #", *next) ? "\\" : *next == '$' ? "$" : "", *next);
    }
}

static void any_names_come_back_from_a_rule(void **state)
{
    (void)state;
    static const char *const PIECES[] = {"a", "/", " ", "#", "$", "\\", ":", "é", "'"};
    random_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        char **names = NULL;
        char *rule = text_copy("object:");
        for (int left = random_below(MOST_NAMES); left > 0; left--) {
            char *name = random_text(PIECES, COUNT_OF(PIECES));
            text_append(&name, ".h");
            arrput(names, name);
            text_append(&rule, "%s", random_below(2) ? " " : " \\\n ");
            append_escaped(&rule, name);
        }
        text_append(&rule, "\n");
        char **found = make_rule_prerequisites(rule);
        assert_int_equal(arrlen(found), arrlen(names));
        for (ptrdiff_t i = 0; i < arrlen(names); i++)
            assert_string_equal(found[i], names[i]);
        texts_free(found);
        texts_free(names);
        free(rule);
    }
}

static void an_outline_sees_past_bodies_comments_and_literals(void **state)
{
    (void)state;
    static const char *const PIECES[] = {"/* main( hidden { */",
                                         "// hidden \\\r\n main(\n",
                                         "\n#define X \\\n hidden {\n",
                                         "char *text = \"\\\" hidden {\";",
                                         "char brace = '{';",
                                         "void other(int n) const { if (n) { hidden(); main(); } }",
                                         "extern \"C\" { int linked; }",
                                         "struct thing { int main; };"};
    random_seed(2);
    for (int round = 0; round < ROUNDS; round++) {
        char *text = random_text(PIECES, COUNT_OF(PIECES));
        bool has_main = random_below(2);
        text_append(&text, "namespace space { void wanted(int) {} } %s", has_main ? "int main () {}" : "");
        struct outline outline = outline_of(text);
        assert_true(outline_mentions(&outline, "wanted"));
        assert_true(outline_mentions(&outline, "_ZN5space6wantedEi"));
        assert_false(outline_mentions(&outline, "hidden"));
        assert_false(outline_mentions(&outline, "_ZN5space6hiddenEi"));
        assert_int_equal(outline.has_main, has_main);
        outline_free(&outline);

        text[random_below((int)strlen(text))] = '\0';
        outline = outline_of(text);
        outline_free(&outline);
        free(text);
    }
}

static void the_outline_of_a_body_has_only_its_words(void **state)
{
    (void)state;
    struct outline body = outline_of_body("void before() { unused; }\r\n"
                                          "void f(int unused,\r\n int used) { { \"unused }\"; } used; }\r\n"
                                          "void after() { unused; }",
                                          2);
    assert_true(outline_mentions(&body, "used"));
    assert_false(outline_mentions(&body, "unused"));
    outline_free(&body);
}

static void the_program_is_found_behind_a_launcher(void **state)
{
    (void)state;
    static const struct {
        const char *line;
        ptrdiff_t place;
    } CASES[] = {
        {"p.fa mpiexec q.fa", 0},
        {"mpiexec -n 4 p.fa q.fa", 3},
        {"mpirun --mca btl self --oversubscribe -np 2 p.fa", 7},
        {"mpiexec -n 2 --unknown-flag p.fa 10", 4},
        {"srun -n4 --mpi=pmix -J job.fa p.fa", 5},
        {"srun --input genome.fa align", 3},
        {"mpiexec -n 2", 3},
        {"env A=b.fa mpiexec -n 2 nice -n 5 numactl -l p.fa", 10},
        {"env A=1 cat genome.fa", 2},
        {"time ./missing genome.fa", 1},
        {"env", 1},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        char **words = text_split(CASES[i].line, " ");
        arrput(words, NULL);
        assert_int_equal(launched_program_place(words), CASES[i].place);
        texts_free(words);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_names_come_back_from_a_rule),
        cmocka_unit_test(an_outline_sees_past_bodies_comments_and_literals),
        cmocka_unit_test(the_outline_of_a_body_has_only_its_words),
        cmocka_unit_test(the_program_is_found_behind_a_launcher),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
