/* Answers that outlive their binary, and saved maps that are damaged. */
#include "source_samples/sample_support.h"

#include "base/containers.h"

#define COPY_PROGRAM "cp '" SAMPLE("calls_gcc_dwarf5") "' app"
#define MAP_OF(addresses) "{\"format\": 1, \"addresses\": [" addresses "]}"
#define ADDRESS(offset, frames) \
    "{\"module\": \"/gone\", \"build_id\": \"\", \"offset\": " offset ", \"frames\": " frames "}"
#define FRAMES(function, line) \
    "[{\"function\": " function ", \"line\": " line ", \"in_system_header\": true}]"
#define GOOD_FRAMES FRAMES("\"solve\"", "7")
#define GOOD_ADDRESS ADDRESS("\"0x1\"", GOOD_FRAMES)

static const struct mark SAVED_MARK = {.module = "/gone", .offset = 1};

static struct mark mark_in_copy(const struct workshop *workshop, const char *label)
{
    struct mark mark = find_mark(SAMPLE("calls_gcc_dwarf5"), label);
    snprintf(mark.module, sizeof mark.module, "%s/app", workshop->folder);
    return mark;
}

static void save_and_reload(struct workshop *workshop)
{
    struct error err;
    assert_int_equal(source_map_save(workshop->map, "map.json", &err), 0);
    renew_map(workshop);
    assert_int_equal(source_map_load(workshop->map, "map.json", &err), 0);
}

static void answers_after_the_binary_is_gone(void **state)
{
    struct workshop *workshop = *state;
    struct mark inlined = mark_in_copy(workshop, "inlined");
    struct mark exits = mark_in_copy(workshop, "two_exits");
    shell(COPY_PROGRAM);
    resolve_mark(workshop->map, &inlined, NULL);
    resolve_mark(workshop->map, &exits, "MPI_Barrier");
    resolve_mark(workshop->map, &exits, "MPI_Barrier_init");
    shell("rm app");
    save_and_reload(workshop);
    save_and_reload(workshop);

    struct source_map *map = workshop->map;
    struct frames frames = resolve_mark(map, &inlined, NULL);
    assert_int_equal(frames.count, 3);
    assert_frame(&frames.at[1], "middle", "calls.c", "middle");
    assert_frame(resolve_mark(map, &exits, "MPI_Barrier").at, "has_two_exits", "calls.c", "exit_to_barrier");
    assert_frame(resolve_mark(map, &exits, "MPI_Barrier_init").at, "has_two_exits", "calls.c",
                 "exit_to_barrier_init");
    assert_frame(resolve_mark(map, &exits, NULL).at, "main", "calls.c", "two_exits");
    assert_int_equal(arrlen(source_map_unavailable_modules(map)), 0);

    assert_frame(resolve_mark(map, &exits, "MPI_Send").at, "main", "calls.c", "two_exits");
    snprintf(exits.build_id, sizeof exits.build_id, "0123");
    assert_only_function(resolve_mark(map, &exits, NULL), NULL);
    assert_int_equal(arrlen(source_map_unavailable_modules(map)), 1);
}

static void asks_again_for_a_binary_that_was_missing(void **state)
{
    struct workshop *workshop = *state;
    struct mark mark = mark_in_copy(workshop, "plain");
    assert_only_function(resolve_mark(workshop->map, &mark, NULL), NULL);
    save_and_reload(workshop);
    shell(COPY_PROGRAM);
    assert_frame(resolve_mark(workshop->map, &mark, NULL).at, "plain", "calls.c", "plain");
}

static void saves_any_path_and_offset(void **state)
{
    struct workshop *workshop = *state;
    struct mark mark = mark_in_copy(workshop, "plain");
    snprintf(mark.module, sizeof mark.module, "%s/gr\xFCn", workshop->folder);
    shell(COPY_PROGRAM " && mv app gr\xFCn");
    resolve_mark(workshop->map, &mark, NULL);
    resolve_mark(workshop->map, &(struct mark){.offset = UINT64_MAX}, NULL);
    shell("rm gr*");
    save_and_reload(workshop);
    assert_frame(resolve_mark(workshop->map, &mark, NULL).at, "plain", "calls.c", "plain");
}

static void prefers_loaded_answers_and_makes_them_printable(void **state)
{
    struct workshop *workshop = *state;
    struct frames before = resolve_mark(workshop->map, &SAVED_MARK, NULL);
    write_file("map.json", MAP_OF(ADDRESS("\"0x1\"", FRAMES("\"a\\u001bb\"", "7"))));
    struct error err;
    assert_int_equal(source_map_load(workshop->map, "map.json", &err), 0);
    const struct source_frame *frame = resolve_mark(workshop->map, &SAVED_MARK, NULL).at;
    assert_string_equal(frame->function, "a\uFFFDb");
    assert_true(frame->in_system_header);
    assert_only_function(before, NULL);
}

static void assert_refused(struct workshop *workshop, const char *content)
{
    write_file("map.json", content);
    struct error err;
    assert_int_equal(source_map_load(workshop->map, "map.json", &err), -1);
    assert_non_null(strstr(err.text, "map.json"));
    assert_only_function(resolve_mark(workshop->map, &SAVED_MARK, NULL), NULL);
}

static void takes_nothing_from_a_damaged_map(void **state)
{
    static const char *const DAMAGED[] = {
        "[]",
        "{\"format\": 1}",
        "{\"format\": 2, \"addresses\": [" GOOD_ADDRESS "]}",
        MAP_OF(GOOD_ADDRESS ", null"),
        MAP_OF(GOOD_ADDRESS ", {}"),
        MAP_OF(ADDRESS("1", GOOD_FRAMES)),
        MAP_OF(ADDRESS("\"\"", GOOD_FRAMES)),
        MAP_OF(ADDRESS("\"-1\"", GOOD_FRAMES)),
        MAP_OF(ADDRESS("\"0x11111111111111111\"", GOOD_FRAMES)),
        MAP_OF(ADDRESS("\"0x1\"", "[]")),
        MAP_OF(ADDRESS("\"0x1\"", "[3]")),
        MAP_OF(ADDRESS("\"0x1\"", "\"frames\"")),
        MAP_OF(ADDRESS("\"0x1\"", FRAMES("3", "7"))),
        MAP_OF(ADDRESS("\"0x1\"", FRAMES("\"solve\"", "-7"))),
        MAP_OF(ADDRESS("\"0x1\"", FRAMES("\"solve\"", "4294967303"))),
    };
    for (size_t i = 0; i < COUNT_OF(DAMAGED); i++)
        assert_refused(*state, DAMAGED[i]);
    char cut[] = MAP_OF(GOOD_ADDRESS);
    for (size_t length = strlen(cut); length > 0; length--) {
        cut[length - 1] = '\0';
        assert_refused(*state, cut);
    }
}

static void reports_a_map_that_cannot_be_written(void **state)
{
    struct workshop *workshop = *state;
    struct error err;
    assert_int_equal(source_map_save(workshop->map, "missing/map.json", &err), -1);
    assert_non_null(strstr(err.text, "missing/map.json"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSHOP_TEST(answers_after_the_binary_is_gone),
        WORKSHOP_TEST(asks_again_for_a_binary_that_was_missing),
        WORKSHOP_TEST(saves_any_path_and_offset),
        WORKSHOP_TEST(prefers_loaded_answers_and_makes_them_printable),
        WORKSHOP_TEST(takes_nothing_from_a_damaged_map),
        WORKSHOP_TEST(reports_a_map_that_cannot_be_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
