/* The LuNA front end takes what is at its limits, refuses what is past them, and survives any damage. */
#include <stdio.h>

#include "base/text.h"
#include "fuzz/luna_fuzzer.h"
#include "lang/luna/syntax/bounds.h"
#include "lang/luna/syntax/front_end.h"
#include "support/testing.h"

enum {
    ROUNDS = 3000,
    MOST_EDITS = 3,
    LONGEST_EDIT = 12,
    LONGEST_SEED = 4096,
};

/* A program is start, `count` times opening, middle, `count` times closing, and end.
 * In `opening`, a '@' is the number of the repetition and a '~' the one before. */
struct shape {
    const char *start, *opening, *middle, *closing, *end;
    int most; /* that is accepted */
    const char *refusal;
};

#define MAIN "import f(value); sub main() { df x; "

static const struct shape SHAPES[] = {
    {MAIN "f(", "(", "1", ")", "); }", LUNA_MAX_EXPRESSION_DEPTH - 1, "nested more than"},
    {MAIN "f(", "-", "1", "", "); }", LUNA_MAX_EXPRESSION_DEPTH - 1, "nested more than"},
    {MAIN "f(", "1+", "1", "", "); }", LUNA_MAX_EXPRESSION_DEPTH - 1, "nested more than"},
    {MAIN "f(", "x[", "1", "]", "); }", LUNA_MAX_EXPRESSION_DEPTH - 1, "nested more than"},
    {MAIN "f(x", "[1]", "", "", "); }", LUNA_MAX_INDICES, "indices"},
    {MAIN "let y = x", ", y = y[1]", "", "", " f(y); }", LUNA_MAX_INDICES, "indices, once its let names"},
    {MAIN "let y = 1", ", y = -y", "", "", " f(y); }", LUNA_MAX_EXPRESSION_DEPTH - 1,
     "deep, once its let names"},
    {MAIN "let y = 1", ", y = y + y", "", "", " f(y); }", 15, "parts, once its let names"},
    {MAIN "let y = x*x*x*x, y = y*y*y*y, y = y*y*y*y*y*y*y*y, y = y*y*y*y*y*y*y*y, y = y*y*y*y*y*y*y*y {",
     "f(y);", "", "", "} }", 243, "parts in all"},
    {MAIN, "if 1 {", "f(1);", "}", "}", LUNA_MAX_STATEMENT_DEPTH - 1, "statements are nested"},
    {MAIN "f(1); } import g(int", ", int", "", "", ");", LUNA_MAX_LIST_LENGTH - 1, "parameters"},
    {MAIN "f(1); } @ { nfparam n", ", n@", "", "", "; }", LUNA_MAX_LIST_LENGTH - 1, "nfparams"},
    {MAIN "f(1); } import ", "g", "", "", "();", LUNA_MAX_NAME_LENGTH, "characters"},
    {MAIN "f(1); }\n#define F(a", ", a@", "", "", ") 1", LUNA_MAX_LIST_LENGTH - 1, "parameters"},
    {"", "#ifndef A\n", MAIN "f(1); }", "#endif\n", "", LUNA_MAX_CONDITIONAL_DEPTH, "nested more than"},
    {"", "#include \"empty\"\n", MAIN "f(1); }", "", "", LUNA_MAX_INCLUDES, "includes files more than"},
    {"#define F(a) $a\n" MAIN "f(", "$F(", "1", ")", "); }", LUNA_MAX_MACRO_DEPTH, "macros are nested"},
};

static void put_numbered(FILE *stream, const char *text, int number)
{
    for (; *text; text++) {
        if (*text == '@' || *text == '~')
            fprintf(stream, "%d", *text == '@' ? number : number - 1);
        else
            fputc(*text, stream);
    }
}

static struct luna_program *load_shape(const struct shape *shape, int count)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    fputs(shape->start, stream);
    for (int i = 1; i <= count; i++)
        put_numbered(stream, shape->opening, i);
    fputs(shape->middle, stream);
    for (int i = 1; i <= count; i++)
        fputs(shape->closing, stream);
    fputs(shape->end, stream);
    fclose(stream);
    struct luna_file files[] = {{"a.fa", text, size}, {"empty", "", 0}};
    struct luna_program *program = luna_load(
        &(struct luna_request){.path = "a.fa", .embedded = files, .embedded_count = COUNT_OF(files)});
    free(text);
    return program;
}

static void assert_refused(const struct shape *shape, int count)
{
    struct luna_program *program = load_shape(shape, count);
    if (arrlen(program->errors) != 1 || !strstr(program->errors->message, shape->refusal)) {
        luna_errors_print(program, stderr);
        fail_msg("%d times \"%s\" should give \"%s\"", count, shape->opening, shape->refusal);
    }
    luna_program_free(program);
}

static void each_limit_is_exact(void **state)
{
    (void)state;
    enum {
        FAR_PAST = 20000
    };
    for (const struct shape *shape = SHAPES; shape < SHAPES + COUNT_OF(SHAPES); shape++) {
        struct luna_program *program = load_shape(shape, shape->most);
        luna_errors_print(program, stderr);
        assert_null(program->errors);
        luna_program_free(program);
        assert_refused(shape, shape->most + 1);
        assert_refused(shape, FAR_PAST);
    }
}

static void macros_that_multiply_are_stopped(void **state)
{
    (void)state;
    enum {
        DOUBLINGS = 60
    };
    const struct shape bombs[] = {
        {"#define A0\n", "#define A@ $A~$A~\n", "$A60", "", "", 0, "MiB of text"},
        {"#define F0(a) $a\n", "#define F@(a) $F~($a$a)\n", "$F60(\"text that doubles\")", "", "", 0,
         "MiB of text"},
    };
    for (size_t i = 0; i < COUNT_OF(bombs); i++)
        assert_refused(&bombs[i], DOUBLINGS);
}

static void errors_are_limited_too(void **state)
{
    (void)state;
    struct luna_program *program =
        load_shape(&(struct shape){MAIN, "g@();", "", "", "}", 0, NULL}, 2 * LUNA_MAX_ERRORS);
    assert_int_equal(arrlen(program->errors), LUNA_MAX_ERRORS);
    luna_program_free(program);
}

/* Changes a byte, drops a stretch, or overwrites one with another. Returns the new size. */
static int damage(uint8_t *bytes, int size)
{
    int length = 1 + random_below(LONGEST_EDIT);
    int at = random_below(size - length);
    switch (random_below(3)) {
    case 0:
        bytes[at] = (uint8_t)random_bits();
        return size;
    case 1:
        memmove(bytes + at, bytes + at + length, (size_t)(size - at - length));
        return size - length;
    default:
        memmove(bytes + at, bytes + random_below(size - length), (size_t)length);
        return size;
    }
}

static void a_damaged_program_gives_errors_or_a_sound_tree(void **state)
{
    (void)state;
    struct luna_program *seed = luna_load(&(struct luna_request){.path = FUZZ_SEED});
    assert_null(seed->errors);
    const struct luna_file *file = seed->files[0];
    assert_in_range(file->size, 1, LONGEST_SEED);
    for (size_t size = 0; size <= file->size; size++)
        LLVMFuzzerTestOneInput((const uint8_t *)file->text, size);
    random_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        uint8_t bytes[LONGEST_SEED];
        int size = (int)file->size;
        memcpy(bytes, file->text, file->size);
        for (int edits = 1 + random_below(MOST_EDITS); edits > 0; edits--)
            size = damage(bytes, size);
        LLVMFuzzerTestOneInput(bytes, (size_t)size);
    }
    luna_program_free(seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_limit_is_exact),
        cmocka_unit_test(macros_that_multiply_are_stopped),
        cmocka_unit_test(errors_are_limited_too),
        cmocka_unit_test(a_damaged_program_gives_errors_or_a_sound_tree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
