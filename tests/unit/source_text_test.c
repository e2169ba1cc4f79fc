/* The text of source lines: cleaned, limited, and withheld when it may not be what was compiled. */
#include "source_samples/sample_support.h"

#include "source/source_text.h"

#define CALL_LINE "    mark(\"call\");"
#define PROGRAM "#include \"marks.h\"\nint main(void)\n{\n" CALL_LINE "\n    return 0;\n}\n"
#define BUILD_IN_TREE "cd tree/build && cc -g ../src/app.c -o app" WITH_MARKS

/* Writes the source anew, as a copy does, one second after the binary. */
#define REPLACE_SOURCE_WITH(filter)                                 \
    filter " tree/src/app.c > new.c && mv new.c tree/src/app.c && " \
           "touch -r tree/build/app -d '+1 second' tree/src/app.c"

static struct mark build_tree(const struct workshop *workshop)
{
    shell("mkdir -p tree/src tree/build");
    write_file("tree/src/app.c", PROGRAM);
    shell(BUILD_IN_TREE);
    return find_own_mark(workshop, "tree/build/app", "call");
}

static const char *text_at(struct workshop *workshop, const struct mark *mark)
{
    renew_map(workshop);
    const struct source_frame *frame = resolve_mark(workshop->map, mark, NULL).at;
    assert_string_equal(frame->function, "main");
    assert_true(frame->line > 0);
    return frame->text ? frame->text : "(none)";
}

static void assert_excerpt(const char *content, int line, const char *expected)
{
    write_file("text", content);
    struct source_texts *texts = source_texts_create();
    char *excerpt = source_text_excerpt(source_texts_get(texts, "text"), line);
    assert_string_equal(excerpt ? excerpt : "(none)", expected);
    free(excerpt);
    source_texts_destroy(texts);
}

static void cleans_lines(void **state)
{
    (void)state;
    assert_excerpt("\xEF\xBB\xBFone\r\ntwo\r\n", 1, "one");
    assert_excerpt("one\r\n\r\nthree\r\n", 3, "three");
    assert_excerpt("one\rtwo\r", 2, "two");
    assert_excerpt("one\nno newline", 2, "no newline");
    assert_excerpt("\tgr\xFCn \x1B[0m \xC3\xA9\n", 1, " gr\uFFFDn \uFFFD[0m \u00E9");
    assert_excerpt("one\n", 2, "(none)");
    assert_excerpt("one\n", 0, "(none)");
    assert_excerpt("", 1, "(none)");
}

static void cuts_long_lines_between_characters(void **state)
{
    (void)state;
    char *longest = text_format("%*s", SOURCE_LINE_LIMIT, "x");
    char *too_long = text_format("%*s\u00E9 and more", SOURCE_LINE_LIMIT - 1, "x");
    char *cut = text_format("%*s...", SOURCE_LINE_LIMIT - 1, "x");
    assert_excerpt(longest, 1, longest);
    assert_excerpt(too_long, 1, cut);
    free(longest);
    free(too_long);
    free(cut);
}

static void reads_regular_files_of_limited_size_once(void **state)
{
    (void)state;
    shell("mkfifo pipe && mkdir folder && touch huge && echo first > small");
    assert_int_equal(truncate("huge", SOURCE_FILE_SIZE_LIMIT + 1), 0);
    struct source_texts *texts = source_texts_create();
    assert_null(source_texts_get(texts, "pipe"));
    assert_null(source_texts_get(texts, "folder"));
    assert_null(source_texts_get(texts, "huge"));
    assert_null(source_texts_get(texts, "missing"));
    assert_non_null(source_texts_get(texts, "small"));
    write_file("small", "second");
    assert_string_equal(source_text_line(source_texts_get(texts, "small"), 1), "first");
    source_texts_destroy(texts);
}

static void shows_a_line_of_a_file_with_an_odd_name(void **state)
{
    struct workshop *workshop = *state;
    write_file("gr\xFCn app.c",
               "\xEF\xBB\xBF#include \"marks.h\"\r\nint main(void) {\r\n\tmark(\"call\"); }");
    shell("cc -g gr*.c -o app" WITH_MARKS);
    struct mark mark = find_own_mark(workshop, "app", "call");
    assert_string_equal(text_at(workshop, &mark), " mark(\"call\"); }");
    char *expected_file = text_format("%s/gr\uFFFDn app.c", workshop->folder);
    assert_string_equal(resolve_mark(workshop->map, &mark, NULL).at->file, expected_file);
    free(expected_file);
}

static void withholds_a_file_edited_after_the_build(void **state)
{
    struct mark mark = build_tree(*state);
    assert_string_equal(text_at(*state, &mark), CALL_LINE);
    shell("sed -i s/call/edit/ tree/src/app.c && touch -r tree/build/app -d '+1 minute' tree/src/app.c");
    assert_string_equal(text_at(*state, &mark), "(none)");
}

static void withholds_a_file_whose_lines_moved_right_after_the_build(void **state)
{
    struct mark mark = build_tree(*state);
    shell(REPLACE_SOURCE_WITH("sed 1p"));
    assert_string_equal(text_at(*state, &mark), "(none)");
}

static void shows_a_file_copied_along_with_the_binary(void **state)
{
    struct mark mark = build_tree(*state);
    shell(REPLACE_SOURCE_WITH("cat"));
    assert_string_equal(text_at(*state, &mark), CALL_LINE);
}

static void shows_a_file_whose_build_folder_is_gone(void **state)
{
    build_tree(*state);
    shell("install -D tree/build/app prefix/bin/app && rm -r tree/build");
    struct mark mark = find_own_mark(*state, "prefix/bin/app", "call");
    assert_string_equal(text_at(*state, &mark), CALL_LINE);
}

static void finds_a_moved_tree(void **state)
{
    build_tree(*state);
    shell("mv tree moved");
    struct mark mark = find_own_mark(*state, "moved/build/app", "call");
    assert_string_equal(text_at(*state, &mark), CALL_LINE);
}

static void finds_a_file_in_the_working_directory_only_if_it_fits(void **state)
{
    build_tree(*state);
    shell("install -D tree/build/app far/from/here/app && mv tree/src/app.c . && rm -r tree");
    struct mark mark = find_own_mark(*state, "far/from/here/app", "call");
    assert_string_equal(text_at(*state, &mark), CALL_LINE);
    write_file("app.c", "#include <stdio.h>\nint main(void)\n{\n  printf(\"other\");\n  return 0;\n}\n");
    shell("touch -d yesterday app.c");
    assert_string_equal(text_at(*state, &mark), "(none)");
}

static void finds_a_file_whose_folder_the_build_hid(void **state)
{
    write_file("app.c", PROGRAM);
    shell("cc -g -fdebug-prefix-map=\"$PWD\"=. app.c -o app" WITH_MARKS);
    struct mark mark = find_own_mark(*state, "app", "call");
    assert_string_equal(text_at(*state, &mark), CALL_LINE);
}

static void finds_moved_fortran(void **state)
{
    struct workshop *workshop = *state;
    if (access(workshop->program, X_OK) < 0)
        skip();
    shell("mkdir tree && cp '" SAMPLE("procedures.f90") "' tree");
    shell("cd tree && gfortran -g -O2 procedures.f90 -o app" WITH_MARKS " && cd .. && mv tree moved");
    struct mark mark = find_own_mark(workshop, "moved/app", "module");
    assert_frame(resolve_mark(workshop->map, &mark, NULL).at, "halo::exchange", "procedures.f90", "module");
    shell("sed -i 1p moved/procedures.f90 && touch -d yesterday moved/procedures.f90");
    renew_map(workshop);
    assert_null(resolve_mark(workshop->map, &mark, NULL).at->text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSHOP_TEST(cleans_lines),
        WORKSHOP_TEST(cuts_long_lines_between_characters),
        WORKSHOP_TEST(reads_regular_files_of_limited_size_once),
        WORKSHOP_TEST(shows_a_line_of_a_file_with_an_odd_name),
        WORKSHOP_TEST(withholds_a_file_edited_after_the_build),
        WORKSHOP_TEST(withholds_a_file_whose_lines_moved_right_after_the_build),
        WORKSHOP_TEST(shows_a_file_copied_along_with_the_binary),
        WORKSHOP_TEST(shows_a_file_whose_build_folder_is_gone),
        WORKSHOP_TEST(finds_a_moved_tree),
        WORKSHOP_TEST(finds_a_file_in_the_working_directory_only_if_it_fits),
        WORKSHOP_TEST(finds_a_file_whose_folder_the_build_hid),
        SAMPLE_TEST(finds_moved_fortran, "procedures_optimised"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
