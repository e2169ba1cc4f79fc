#include "source/variables/variable_search.h"

#include <inttypes.h>

#include "base/containers.h"
#include "base/text.h"
#include "source/source_finder.h"
#include "source/variables/die_type.h"
#include "source/variables/macro.h"
#include "source/variables/statement.h"
#include "source/variables/storage.h"

enum {
    /* How far back an EQUIVALENCE or an alias is sought among the static variables. */
    STATIC_NEIGHBOURS = 16,
    MAX_ARROW_STEPS = 32
};

/* The call in a function, or in one that is inlined into it. */
struct level {
    const struct source_text *text; /* NULL if the source is missing or has changed */
    bool lacks_source;              /* of the program's own */
    int line;
    char *statement;
};

struct call_point {
    struct storage *storages; /* a vector */
    struct level *levels;     /* a vector, outermost first */
};

struct variable_search {
    struct binary *binary;
    struct source_finder *sources;
    struct type_reader reader;
    bool has_statics;
    struct storage *statics; /* a vector */
    struct {
        uint64_t key;
        struct call_point value;
    } * points;
};

struct variable_search *variable_search_create(const struct code_address *module, struct data_types *types,
                                               struct source_texts *texts)
{
    struct binary *binary = binary_open(module->module, module->build_id);
    if (!binary || !binary_debug_info(binary)) {
        binary_close(binary);
        return NULL;
    }
    struct variable_search *search = NEW(struct variable_search);
    search->binary = binary;
    search->sources = source_finder_create(binary, module->module, texts);
    source_finder_accept_newer(search->sources);
    search->reader.types = types;
    return search;
}

void variable_search_destroy(struct variable_search *search)
{
    if (!search)
        return;
    for (ptrdiff_t i = 0; i < hmlen(search->points); i++) {
        struct call_point *point = &search->points[i].value;
        FOR_EACH (level, point->levels)
            free(level->statement);
        arrfree(point->levels);
        arrfree(point->storages);
    }
    hmfree(search->points);
    arrfree(search->statics);
    type_reader_clear(&search->reader);
    source_finder_destroy(search->sources);
    binary_close(search->binary);
    free(search);
}

static struct call_point read_call_point(struct variable_search *search, uint64_t address)
{
    struct debug_info *info = binary_debug_info(search->binary);
    struct call_point point = {0};
    Dwarf_Die function;
    if (address == 0 || !debug_info_function_at(info, address, &function))
        return point;
    /* gcc ends the life of the argument registers one byte before the return address. */
    point.storages = storages_of_function(&function, address - 1, binary_unwind_table(search->binary));
    struct place *places = NULL;
    places_add_at(&places, info, address);
    for (ptrdiff_t i = arrlen(places); i-- > 0;) {
        struct level level = {.line = places[i].line};
        if (places[i].file) {
            const struct source_file *file = source_finder_find(search->sources, &places[i]);
            level.text = file->text;
            level.lacks_source = !file->text && !file->is_system_header;
        }
        level.statement = level.text ? statement_at(level.text, level.line, die_is_fortran(&function)) : NULL;
        if (level.statement && !die_is_fortran(&function))
            expand_mpi_macro(&level.statement, level.text, level.line);
        arrput(point.levels, level);
    }
    places_free(places);
    return point;
}

struct inquiry {
    struct variable_search *search;
    const struct variable_question *question;
    struct call_point point;
    struct variable *answer;
};

/* How far the question's place lies behind the start of the storage. False if they are unrelated. */
static bool offset_in(const struct variable_question *question, const struct storage *storage,
                      int64_t *offset)
{
    uint64_t start = (uint64_t)storage->position;
    if (storage->base == BASE_CALL_FRAME)
        start += question->frame_size;
    if (storage->base == BASE_FRAME_POINTER)
        start += question->frame_pointer - 1;
    *offset = (int64_t)(question->position - start);
    if (storage->base == BASE_REGISTER)
        return question->place == VARIABLE_IN_REGISTER && *offset == 0;
    if (storage->base == BASE_FRAME_POINTER && !question->frame_pointer)
        return false;
    return *offset >= 0 &&
           question->place == (storage->base == BASE_MODULE ? VARIABLE_IN_STATIC : VARIABLE_IN_FRAME);
}

/* The names of `this` and of the standard library's members are in no statement. */
static bool is_spelt_out(const char *name)
{
    return name[0] != '_' && strcmp(name, "this") != 0;
}

/* The way from a variable to the buffer. */
struct path {
    Dwarf_Die *steps; /* a vector: the variable, then members */
    unsigned arrows;  /* a bit for each step that is reached through a pointer */
    int64_t row;      /* the index in an array of pointers that ends it, or -1 */
};

static const char *name_of(Dwarf_Die *step)
{
    const char *name = die_string(step, DW_AT_name);
    return name ? name : "_";
}

static unsigned traits_in(const struct inquiry *inquiry, const struct level *level, const struct path *path)
{
    bool is_at_callee = statement_calls(level->statement, inquiry->question->callee);
    struct mention last = {0};
    bool is_cast = false;
    FOR_EACH (step, path->steps) {
        if (!is_spelt_out(name_of(step)))
            continue;
        last = statement_mention(level->statement, name_of(step));
        if (!last.is_named)
            return 0;
        is_cast |= last.is_cast || (is_at_callee && !last.is_mpi_argument);
    }
    return (last.is_named ? VARIABLE_IS_NAMED : 0) | (is_cast ? VARIABLE_IS_CAST : 0) |
           (last.is_indexed ? VARIABLE_IS_INDEXED : 0) | (last.is_displaced ? VARIABLE_IS_DISPLACED : 0) |
           (last.selects_member ? VARIABLE_SELECTS_MEMBER : 0) | (last.is_choice ? VARIABLE_IS_CHOICE : 0) |
           (is_at_callee ? VARIABLE_IS_AT_CALLEE : 0);
}

/* The call in the variable's own function; for a static one, the innermost that names it, or else the
 * outermost. May be NULL. */
static const struct level *level_of(const struct inquiry *inquiry, const struct storage *storage,
                                    const struct path *path)
{
    const struct level *levels = inquiry->point.levels;
    if (storage->base != BASE_MODULE)
        return storage->is_current && storage->inlining < arrlenu(levels) ? &levels[storage->inlining] : NULL;
    for (ptrdiff_t i = arrlen(levels); i-- > 0;) {
        if (traits_in(inquiry, &levels[i], path) & VARIABLE_IS_NAMED)
            return &levels[i];
    }
    return levels;
}

/* A temporary may have a variable's slot until the variable is first used: under a stack protector, even
 * without optimisation. */
static bool is_certain_object(const struct storage *storage, const struct level *level,
                              const struct variable *variable)
{
    if (!storage->is_current || !storage->is_home)
        return false;
    if (storage->base == BASE_MODULE || (variable->traits & VARIABLE_IS_NAMED))
        return true;
    return level && level->text && !(variable->traits & VARIABLE_IS_FORTRAN) && variable->line > 0 &&
           lines_mention(level->text, variable->line, level->line, variable->name);
}

/* Also finds the last step that it names. */
static char *spell_path(const struct path *path, bool is_fortran, Dwarf_Die *last)
{
    char *name = NULL;
    bool has_arrow = false;
    for (size_t i = 0; i < arrlenu(path->steps); i++) {
        has_arrow |= i < MAX_ARROW_STEPS && (path->arrows >> i & 1);
        if (!is_spelt_out(name_of(&path->steps[i])))
            continue;
        const char *joint = has_arrow ? "->" : ".";
        text_append(&name, "%s%s", name ? (is_fortran ? "%" : joint) : "", name_of(&path->steps[i]));
        *last = path->steps[i];
        has_arrow = false;
    }
    if (!name)
        name = text_copy(name_of(path->steps));
    if (path->row >= 0)
        text_append(&name, "[%" PRId64 "]", path->row);
    char *printable = text_printable(name);
    free(name);
    return printable;
}

static void add_variable(struct inquiry *inquiry, struct storage *storage, const struct path *path,
                         struct variable variable)
{
    bool is_fortran = die_is_fortran(&storage->variable);
    Dwarf_Die declaration = storage->variable;
    variable.name = spell_path(path, is_fortran, &declaration);
    const char *file = die_file(&declaration, DW_AT_decl_file);
    const struct level *level = level_of(inquiry, storage, path);
    variable.file = file ? text_printable(path_leaf(file)) : NULL;
    variable.line = die_number(&declaration, DW_AT_decl_line);
    variable.traits |= (is_fortran ? VARIABLE_IS_FORTRAN : 0) | (path->row >= 0 ? VARIABLE_IS_ROW : 0);
    if (level)
        variable.traits |= level->lacks_source ? VARIABLE_LACKS_SOURCE : traits_in(inquiry, level, path);
    enum variable_quest quest = inquiry->question->quest;
    if (level && (variable.traits & VARIABLE_IS_AT_CALLEE))
        variable.arguments = statement_mention(level->statement, name_of(&declaration)).arguments;
    if (quest == QUEST_OBJECT ? is_certain_object(storage, level, &variable)
                              : (variable.traits & VARIABLE_IS_NAMED) != 0)
        variable.traits |= VARIABLE_IS_CERTAIN;
    if (is_fortran && storage->holds_address && quest == QUEST_POINTER &&
        !(level && statement_names_datatype(level->statement)))
        variable.traits |= VARIABLE_IS_GENERIC;
    arrput(inquiry->answer, variable);
}

/* Replaces `type` by what its pointer at `offset` points to. */
static bool follow_pointer(struct type_reader *reader, Dwarf_Die *type, int64_t offset, struct path *path)
{
    if (!die_type_find_pointer(reader, type, offset, &path->steps))
        return false;
    if (dwarf_tag(type) == DW_TAG_pointer_type && arrlen(path->steps) < MAX_ARROW_STEPS)
        path->arrows |= 1U << arrlenu(path->steps);
    *type = die_type_of(type);
    return true;
}

static bool follow_pointers(struct inquiry *inquiry, const struct storage *storage, int64_t offset,
                            Dwarf_Die *type, struct path *path)
{
    struct type_reader *reader = &inquiry->search->reader;
    if (!storage->is_current || (storage->is_piece && offset >= storage->piece_size))
        return false;
    if (storage->holds_address ? offset != 0 || storage->is_piece
                               : !follow_pointer(reader, type, storage->piece_offset + offset, path))
        return false;
    if (inquiry->question->quest == QUEST_POINTER)
        return true;
    int64_t member = (int64_t)(inquiry->question->member % INT32_MAX);
    const struct data_type *target = die_type_read(reader, *type);
    bool is_last_pointer =
        arrlen(path->steps) < MAX_ARROW_STEPS && (path->arrows >> arrlenu(path->steps) & 1);
    if (target->kind == DATA_POINTER && is_last_pointer && !die_is_fortran(path->steps))
        path->row = member / target->size;
    return follow_pointer(reader, type, member, path);
}

static void consider_pointer(struct inquiry *inquiry, struct storage *storage, int64_t offset,
                             struct path *path)
{
    const struct variable_question *question = inquiry->question;
    struct type_reader *reader = &inquiry->search->reader;
    Dwarf_Die type = die_type_of(&storage->variable);
    if (!follow_pointers(inquiry, storage, offset, &type, path))
        return;
    struct variable variable = {.type = die_type_read(reader, die_type_element(type))};
    if (question->within) {
        variable.offset = (int64_t)((question->within - 1) % INT32_MAX);
        if (path->row >= 0 || !die_type_find_member(reader, &type, &variable.offset, &path->steps))
            return;
        variable.type = die_type_read(reader, type);
        variable.traits = VARIABLE_IS_TARGET;
    } else if (storage->holds_address && question->quest == QUEST_POINTER &&
               variable.type == die_type_read(reader, type)) {
        variable.traits = VARIABLE_IS_TARGET;
    }
    add_variable(inquiry, storage, path, variable);
}

static void consider(struct inquiry *inquiry, struct storage *storage)
{
    int64_t offset = 0;
    if (!offset_in(inquiry->question, storage, &offset))
        return;
    struct path path = {.row = -1};
    arrput(path.steps, storage->variable);
    if (inquiry->question->quest != QUEST_OBJECT) {
        consider_pointer(inquiry, storage, offset, &path);
    } else if (!storage->holds_address && !storage->is_piece) {
        const struct data_type *layout =
            die_type_read(&inquiry->search->reader, die_type_of(&storage->variable));
        /* One of unknown size must not claim all that follows it. */
        if (offset < (layout->size == UNBOUNDED_SIZE ? 1 : layout->size))
            add_variable(inquiry, storage, &path, (struct variable){.type = layout, .offset = offset});
    }
    arrfree(path.steps);
}

static void consider_statics(struct inquiry *inquiry)
{
    struct variable_search *search = inquiry->search;
    if (!search->has_statics)
        search->statics = storages_of_module(binary_debug_info(search->binary));
    search->has_statics = true;
    size_t low = 0;
    size_t end = arrlenu(search->statics);
    while (low < end) {
        size_t middle = (low + end) / 2;
        if ((uint64_t)search->statics[middle].position <= inquiry->question->position)
            low = middle + 1;
        else
            end = middle;
    }
    for (size_t i = end > STATIC_NEIGHBOURS ? end - STATIC_NEIGHBOURS : 0; i < end; i++)
        consider(inquiry, &search->statics[i]);
}

struct variable *variable_search_answer(struct variable_search *search,
                                        const struct variable_question *question)
{
    uint64_t address = question->code.offset;
    if (hmgeti(search->points, address) < 0) {
        struct call_point point = read_call_point(search, address);
        hmput(search->points, address, point);
    }
    struct inquiry inquiry = {search, question, hmget(search->points, address), NULL};
    if (question->place == VARIABLE_IN_STATIC) {
        consider_statics(&inquiry);
    } else {
        FOR_EACH (storage, inquiry.point.storages)
            consider(&inquiry, storage);
    }
    return inquiry.answer;
}
