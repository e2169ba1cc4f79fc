/* Datatypes laid over variables, the reading of statements, and the saved answers. */
#include "support/testing.h"

#include "analysis/correctness/variables/layout_match.h"
#include "base/text.h"
#include "log/type_reach.h"
#include "probe/heap_table.h"
#include "source/variables/statement.h"
#include "source/variables/variable_map.h"

enum {
    ROUNDS = 3000,
    MOST = 5,
    WIDEST = 8,
    OBJECT_LIMIT = 200
};

/* No two of them suit each other. */
static const struct {
    enum data_kind kind;
    enum basic_type basic;
    int64_t size;
} SCALARS[] = {{DATA_SIGNED, BASIC_SHORT, 2},      {DATA_SIGNED, BASIC_INT, 4},
               {DATA_UNSIGNED, BASIC_UNSIGNED, 4}, {DATA_REAL, BASIC_FLOAT, 4},
               {DATA_SIGNED, BASIC_LONG, 8},       {DATA_REAL, BASIC_DOUBLE, 8}};

static const struct data_type *array_of(struct data_types *types, const struct data_type *element, int length)
{
    return data_types_intern(
        types, (struct data_type){.kind = DATA_ARRAY, .size = element->size * length, .element = element});
}

static const struct type_map *map_of(struct type_block *blocks, size_t count, int64_t extent)
{
    const struct type_map *map = type_map_of_blocks(blocks, count, extent);
    for (size_t i = 0; i < count; i++)
        type_map_release(blocks[i].child);
    return map;
}

static void finds_exactly_the_wrong_member(void **state)
{
    (void)state;
    random_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        struct data_types types = {0};
        struct data_type draft = {.kind = DATA_STRUCTURE};
        struct type_block blocks[MOST];
        int members = 1 + random_below(MOST);
        int wrong = random_below(2 * members);
        for (int i = 0; i < members; i++) {
            size_t kind = (size_t)random_below(COUNT_OF(SCALARS));
            size_t told =
                (kind + (i == wrong ? 1 + random_below(COUNT_OF(SCALARS) - 1) : 0)) % COUNT_OF(SCALARS);
            int length = 1 + random_below(MOST);
            int64_t size = SCALARS[kind].size;
            int64_t offset = (draft.size + size - 1) / size * size;
            const struct data_type *scalar =
                data_types_intern(&types, (struct data_type){.kind = SCALARS[kind].kind, .size = size});
            arrput(draft.members, ((struct data_member){NULL, offset, array_of(&types, scalar, length)}));
            draft.size = offset + length * size;
            blocks[i] = (struct type_block){type_map_of_basic(SCALARS[told].basic, SCALARS[told].size),
                                            offset, length, SCALARS[told].size};
        }
        draft.size = (draft.size + WIDEST - 1) / WIDEST * WIDEST;
        const struct type_map *map = map_of(blocks, (size_t)members, draft.size);
        const struct data_type *array = array_of(&types, data_types_intern(&types, draft), MOST);
        int first = random_below(MOST);
        struct overlay overlay = {array, array->size, map, MOST - first, first * draft.size};
        struct disagreement found;
        assert_int_equal(overlay_disagrees(&overlay, &found), wrong < members);
        if (wrong < members)
            assert_int_equal(found.offset, overlay.anchor + blocks[wrong].offset);
        assert_false(wrong >= members && type_map_overruns(map, overlay.count, overlay.anchor, array->size));
        assert_true(type_map_overruns(map, overlay.count + 1, overlay.anchor, array->size));
        type_map_release(map);
        data_types_clear(&types);
    }
}

static void overrun_of_a_vector_is_sound_and_complete(void **state)
{
    (void)state;
    random_seed(2);
    for (int round = 0; round < ROUNDS; round++) {
        struct type_block row = {type_map_of_basic(BASIC_INT, 4), 0, 1 + random_below(MOST), 4};
        struct type_block rows = {map_of(&row, 1, 4 * row.count), 0, 1 + random_below(MOST),
                                  4 * (int64_t)(random_below(4 * MOST) - MOST)};
        const struct type_map *map = map_of(&rows, 1, 4);
        int64_t size = 1 + random_below(OBJECT_LIMIT);
        int64_t anchor = random_below((int)size);
        bool leaves = anchor + map->low < 0 || anchor + map->high > size;
        bool is_proven = type_map_overruns(map, 1, anchor, size);
        /* Two rows may be two variables. */
        assert_true(rows.count == 2 ? leaves || !is_proven : leaves == is_proven);
        type_map_release(map);
    }
}

static void every_size_has_its_level(void **state)
{
    (void)state;
    assert_int_equal(heap_level_of(0), 0);
    for (unsigned level = 0; level < HEAP_LEVELS; level++) {
        assert_int_equal(heap_level_of(heap_level_limit(level) - 1), level);
        assert_int_equal(heap_level_of(heap_level_limit(level)), level + 1);
    }
}

static void assert_statement(char *const *lines, size_t count, int line, bool is_fortran,
                             const char *expected)
{
    struct source_text text = {0};
    for (size_t i = 0; i < count; i++)
        arrput(text.lines, lines[i]);
    char *statement = statement_at(&text, line, is_fortran);
    assert_string_equal(statement, expected);
    free(statement);
    arrfree(text.lines);
}

static void reads_whole_statements(void **state)
{
    (void)state;
    char *c_lines[] = {"a();", "f(x, /* y */", "z); // w", "b();"};
    assert_statement(c_lines, COUNT_OF(c_lines), 2, false, "f(x, z); ");
    assert_statement(c_lines, COUNT_OF(c_lines), 3, false, "f(x, z); ");
    char *free_form[] = {"A = 1", "CALL F(X, & ! y", "Z)", "B = 2"};
    assert_statement(free_form, COUNT_OF(free_form), 3, true, "call f(x, & z) ");
    char *fixed_form[] = {"      A = 1", "      CALL F(X,", "     $Z)", "      B = 2"};
    assert_statement(fixed_form, COUNT_OF(fixed_form), 3, true, "      call f(x,      $z) ");
}

static void tells_how_a_name_is_used(void **state)
{
    (void)state;
    assert_false(statement_mention("f(buffer, my_buf, buf2)", "buf").is_named);
    assert_true(statement_mention("f(&buf [i])", "buf").is_indexed);
    assert_true(statement_mention("f((int *)(&buf))", "buf").is_cast);
    assert_true(statement_mention("f(static_cast<int*>(buf))", "buf").is_cast);
    assert_false(statement_mention("f((void *)buf)", "buf").is_cast);
    assert_true(statement_mention("MPI_Send((void *)(buf + 1), size(buf))", "buf").is_mpi_argument);
    assert_false(statement_mention("MPI_Send(as_ints(n, buf), 1)", "buf").is_mpi_argument);
    assert_false(statement_mention("MPI_Send(as<int>(buf), 1)", "buf").is_mpi_argument);
    assert_false(statement_mention("if (n > 0) buf", "buf").is_cast);
    assert_true(statement_mention("f((int *)(void *)buf)", "buf").is_cast);
    assert_true(statement_mention("f((handle)this->buf)", "buf").is_cast);
    assert_false(statement_mention("f((int)n, static_cast<void *>(buf))", "buf").is_cast);
    assert_true(statement_mention("f(&buf[a[i]].x)", "buf").selects_member);
    assert_true(statement_mention("f(n, i ? buf[i] : p)", "buf").is_choice);
    assert_int_equal(statement_mention("MPI_Scan(g(a, b), &buf[1], 1)", "buf").arguments.addressed, 1 << 1);
    assert_int_equal(statement_mention("MPI_Send(p + buf[1], 1)", "buf").arguments.named,
                     1 << ARGUMENT_ELSEWHERE);
}

static const char SAVED[] =
    "{\"types\": [{\"kind\": \"real\", \"name\": \"double\", \"size\": 8},"
    "  {\"kind\": \"array\", \"name\": \"double[3]\", \"size\": 24, \"element\": 0},"
    "  {\"kind\": \"structure\", \"name\": \"point\", \"size\": 24, \"members\": [[\"x\", 0, 1]]}],"
    " \"variables\": {\"ab 0  0 0 0 0 0 0\": [{\"name\": \"p\", \"type\": 2, \"offset\": 8, \"line\": 9, "
    "\"traits\": 1, \"named_in\": 3, \"addressed_in\": 2}]}}";

static void saved_answers_survive_or_are_refused(void **state)
{
    (void)state;
    random_seed(3);
    const struct variable_question question = {.code = {"gone", "ab", 0, NULL}};
    const struct type_map *integer = type_map_of_basic(BASIC_INT, 4);
    int refused = 0;
    for (int round = 0; round < ROUNDS; round++) {
        char *text = text_copy(SAVED);
        if (round > 0)
            text[random_below(sizeof SAVED - 1)] = (char)('0' + random_below(MOST));
        json_t *document = json_loads(text, 0, NULL);
        struct variable_map *map = variable_map_create();
        bool is_sound = variable_map_load(map, document);
        const struct variable *found = variable_map_find(map, &question);
        refused += !is_sound;
        assert_true(is_sound || !found);
        struct disagreement where;
        bool disagrees =
            found &&
            overlay_disagrees(&(struct overlay){found->type, found->type->size, integer, MOST, 0}, &where);
        if (round == 0) {
            json_t *again = json_object();
            variable_map_save(map, again);
            assert_true(disagrees && json_equal(document, again));
            json_decref(again);
        }
        variable_map_destroy(map);
        json_decref(document);
        free(text);
    }
    assert_true(refused > 0);
    type_map_release(integer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_exactly_the_wrong_member),
        cmocka_unit_test(overrun_of_a_vector_is_sound_and_complete),
        cmocka_unit_test(every_size_has_its_level),
        cmocka_unit_test(reads_whole_statements),
        cmocka_unit_test(tells_how_a_name_is_used),
        cmocka_unit_test(saved_answers_survive_or_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
