/* Binaries that are stripped, rebuilt, missing or damaged, and debug information that is kept apart. */
#include "source_samples/sample_support.h"

#include "base/containers.h"
#include "source/debug_file.h"

#define COPY_LIBRARY "cp '" SAMPLE("liblibrary.so") "' copy.so"
#define SPLIT_COPY "objcopy --only-keep-debug copy.so copy.debug && strip copy.so"
#define LINK_COPY "objcopy --add-gnu-debuglink=copy.debug copy.so"

/* A call in the sample library, as if the program had loaded it from the workshop's file `name`. */
static struct mark mark_in_copy(const struct workshop *workshop, const char *label, const char *name)
{
    struct mark mark = find_mark(SAMPLE("calls_gcc_unoptimised"), label);
    snprintf(mark.module, sizeof mark.module, "%s/%s", workshop->folder, name);
    return mark;
}

static void assert_library_line(struct workshop *workshop, const struct mark *mark)
{
    renew_map(workshop);
    assert_frame(resolve_mark(workshop->map, mark, NULL).at, "call_from_library", "library.c", "library");
}

static void assert_library_symbol(struct workshop *workshop, const struct mark *mark)
{
    renew_map(workshop);
    assert_only_function(resolve_mark(workshop->map, mark, NULL), "call_from_library");
}

static void assert_unavailable(struct workshop *workshop, const struct mark *mark)
{
    renew_map(workshop);
    assert_only_function(resolve_mark(workshop->map, mark, NULL), NULL);
    assert_only_function(resolve_mark(workshop->map, mark, "MPI_Barrier"), NULL);
    char *const *unavailable = source_map_unavailable_modules(workshop->map);
    assert_int_equal(arrlen(unavailable), 1);
    assert_string_equal(unavailable[0], mark->module);
}

static void never_gives_a_neighbours_name(void **state)
{
    struct workshop *workshop = *state;
    struct mark exported = mark_in_copy(workshop, "library", "copy.so");
    struct mark stripped = mark_in_copy(workshop, "private", "copy.so");
    shell(COPY_LIBRARY " && strip copy.so");
    assert_library_symbol(workshop, &exported);
    assert_only_function(resolve_mark(workshop->map, &stripped, NULL), NULL);
    assert_int_equal(arrlen(source_map_unavailable_modules(workshop->map)), 0);
}

static void reads_only_symbols_of_an_mpi_library(void **state)
{
    struct mark mark = mark_in_copy(*state, "library", "libmpi.so.40");
    shell(COPY_LIBRARY " && mv copy.so libmpi.so.40");
    assert_library_symbol(*state, &mark);
}

static void follows_a_debug_link(void **state)
{
    struct mark mark = mark_in_copy(*state, "library", "copy.so");
    shell(COPY_LIBRARY " && " SPLIT_COPY " && " LINK_COPY);
    assert_library_line(*state, &mark);
    shell("mkdir .debug && mv copy.debug .debug");
    assert_library_line(*state, &mark);
    shell("objcopy --only-keep-debug '" SAMPLE("libmarks.so") "' .debug/copy.debug");
    assert_library_symbol(*state, &mark);
}

static void checks_a_debug_link_by_checksum_without_build_id(void **state)
{
    struct mark mark = mark_in_copy(*state, "library", "copy.so");
    mark.build_id[0] = '\0';
    shell(COPY_LIBRARY " && objcopy -R .note.gnu.build-id copy.so && " SPLIT_COPY " && " LINK_COPY);
    assert_library_line(*state, &mark);
    shell("echo changed >> copy.debug");
    assert_library_symbol(*state, &mark);
}

static void finds_a_debug_file_by_build_id(void **state)
{
    struct mark mark = mark_in_copy(*state, "library", "copy.so");
    shell(COPY_LIBRARY " && " SPLIT_COPY);
    struct elf_file *binary = elf_file_open(mark.module, mark.build_id);
    assert_null(debug_file_open(binary, mark.module, "root"));

    char *install =
        text_format("install -D copy.debug root/.build-id/%.2s/%s.debug", mark.build_id, mark.build_id + 2);
    shell(install);
    struct elf_file *debug_file = debug_file_open(binary, mark.module, "root");
    assert_non_null(debug_file);
    assert_non_null(elf_file_section(debug_file, SHT_SYMTAB));
    free(install);
    elf_file_close(debug_file);
    elf_file_close(binary);
}

static void refuses_any_other_file(void **state)
{
    struct mark mark = mark_in_copy(*state, "library", "copy.so");
    assert_unavailable(*state, &mark);
    shell("cp '" SAMPLE("libmarks.so") "' copy.so");
    assert_unavailable(*state, &mark);
    shell("echo text > copy.so");
    assert_unavailable(*state, &mark);
    shell("rm copy.so && mkfifo copy.so");
    assert_unavailable(*state, &mark);
}

static void answers_blank_where_there_is_no_code(void **state)
{
    struct workshop *workshop = *state;
    struct mark beyond = find_mark(SAMPLE("calls_gcc_dwarf5"), "plain");
    beyond.offset = UINT64_MAX;
    assert_only_function(resolve_mark(workshop->map, &beyond, "MPI_Barrier"), NULL);
    assert_only_function(resolve_mark(workshop->map, &(struct mark){.module = ""}, NULL), NULL);
    assert_only_function(resolve_mark(workshop->map, &(struct mark){.module = "[vdso]"}, NULL), NULL);
    assert_int_equal(arrlen(source_map_unavailable_modules(workshop->map)), 0);
}

static void falls_back_on_symbols_when_debug_information_is_damaged(void **state)
{
    struct mark mark = mark_in_copy(*state, "library", "copy.so");
    shell(COPY_LIBRARY " && seq 1000 > noise && objcopy --update-section .debug_info=noise copy.so");
    assert_library_symbol(*state, &mark);
}

static void takes_no_line_from_discarded_code(void **state)
{
    struct workshop *workshop = *state;
    shell("(echo 'volatile int work; void unused(void) {'; seq -f 'work = %g;' 2000; echo '}') > app.c");
    shell("echo 'int main(void) { mark(\"call\"); }' >> app.c");
    shell("cc -g -include marks.h -fPIE -pie -ffunction-sections -Wl,--gc-sections app.c -o app" WITH_MARKS);
    struct mark mark = find_own_mark(workshop, "app", "call");
    const struct source_frame *frame = resolve_mark(workshop->map, &mark, NULL).at;
    assert_string_equal(frame->function, "main");
    assert_string_equal(path_leaf(frame->file), "app.c");
    assert_int_equal(frame->line, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSHOP_TEST(never_gives_a_neighbours_name),
        WORKSHOP_TEST(reads_only_symbols_of_an_mpi_library),
        WORKSHOP_TEST(follows_a_debug_link),
        WORKSHOP_TEST(checks_a_debug_link_by_checksum_without_build_id),
        WORKSHOP_TEST(finds_a_debug_file_by_build_id),
        WORKSHOP_TEST(refuses_any_other_file),
        WORKSHOP_TEST(answers_blank_where_there_is_no_code),
        WORKSHOP_TEST(falls_back_on_symbols_when_debug_information_is_damaged),
        WORKSHOP_TEST(takes_no_line_from_discarded_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
