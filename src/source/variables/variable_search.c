#include "source/variables/variable_search.h"

#include "base/containers.h"
#include "base/text.h"
#include "source/source_finder.h"
#include "source/variables/die_type.h"
#include "source/variables/statement.h"
#include "source/variables/storage.h"

enum {
    /* How far back an EQUIVALENCE or an alias is sought among the static variables. */
    STATIC_NEIGHBOURS = 16
};

/* The call in a function, or in one that is inlined into it. */
struct level {
    const struct source_text *text; /* NULL if the source is missing or has changed */
    int line;
    char *statement;
};

struct call_point {
    struct storage *storages; /* a vector */
    struct level *levels;     /* a vector, outermost first */
    bool is_optimised;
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
    point.is_optimised = function_is_optimised(&function);
    struct place *places = NULL;
    places_add_at(&places, info, address);
    for (ptrdiff_t i = arrlen(places); i-- > 0;) {
        struct level level = {.line = places[i].line};
        level.text = places[i].file ? source_finder_find(search->sources, &places[i])->text : NULL;
        level.statement = level.text ? statement_at(level.text, level.line, die_is_fortran(&function)) : NULL;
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

static unsigned traits_in(const struct inquiry *inquiry, const struct level *level, const char **names)
{
    bool is_at_callee = statement_calls(level->statement, inquiry->question->callee);
    struct mention last = {0};
    bool is_cast = false;
    FOR_EACH (name, names) {
        if (!is_spelt_out(*name))
            continue;
        last = statement_mention(level->statement, *name);
        if (!last.is_named)
            return 0;
        is_cast |= last.is_cast || (is_at_callee && !last.is_mpi_argument);
    }
    return (last.is_named ? VARIABLE_IS_NAMED : 0) | (is_cast ? VARIABLE_IS_CAST : 0) |
           (last.is_indexed ? VARIABLE_IS_INDEXED : 0) | (last.is_displaced ? VARIABLE_IS_DISPLACED : 0) |
           (is_at_callee ? VARIABLE_IS_AT_CALLEE : 0);
}

/* The call in the variable's own function; for a static one, the innermost that names it. May be NULL. */
static const struct level *level_of(const struct inquiry *inquiry, const struct storage *storage,
                                    const char **names)
{
    const struct level *levels = inquiry->point.levels;
    if (storage->base != BASE_MODULE)
        return storage->is_current && storage->inlining < arrlenu(levels) ? &levels[storage->inlining] : NULL;
    for (ptrdiff_t i = arrlen(levels); i-- > 0;) {
        if (traits_in(inquiry, &levels[i], names) & VARIABLE_IS_NAMED)
            return &levels[i];
    }
    return NULL;
}

/* An optimiser lets a temporary have a variable's slot until the variable is first used. */
static bool is_certain_object(const struct inquiry *inquiry, const struct storage *storage,
                              const struct level *level, const struct variable *variable)
{
    if (!storage->is_current || !storage->is_home)
        return false;
    if (storage->base == BASE_MODULE || (storage->is_outermost && !inquiry->point.is_optimised))
        return true;
    if (variable->traits & VARIABLE_IS_NAMED)
        return true;
    return level && level->text && !(variable->traits & VARIABLE_IS_FORTRAN) && variable->line > 0 &&
           lines_mention(level->text, variable->line, level->line, variable->name);
}

static void add_variable(struct inquiry *inquiry, struct storage *storage, const char **names,
                         struct variable variable)
{
    bool is_fortran = die_is_fortran(&storage->variable);
    char *name = NULL;
    FOR_EACH (part, names) {
        if (is_spelt_out(*part) || (part == names && arrlen(names) == 1))
            text_append(&name, "%s%s", name ? (is_fortran ? "%" : ".") : "", *part);
    }
    const char *file = die_file(&storage->variable, DW_AT_decl_file);
    const struct level *level = level_of(inquiry, storage, names);
    variable.name = text_printable(name ? name : names[0]);
    variable.file = file ? text_printable(path_leaf(file)) : NULL;
    variable.line = die_number(&storage->variable, DW_AT_decl_line);
    variable.traits = (level ? traits_in(inquiry, level, names) : 0) | (is_fortran ? VARIABLE_IS_FORTRAN : 0);
    enum variable_quest quest = inquiry->question->quest;
    if (quest == QUEST_OBJECT ? is_certain_object(inquiry, storage, level, &variable)
                              : (variable.traits & VARIABLE_IS_NAMED) != 0)
        variable.traits |= VARIABLE_IS_CERTAIN;
    if (is_fortran && storage->holds_address && quest == QUEST_POINTER &&
        !(level && statement_names_datatype(level->statement)))
        variable.traits |= VARIABLE_IS_GENERIC;
    arrput(inquiry->answer, variable);
    free(name);
}

static bool follow_pointers(struct inquiry *inquiry, const struct storage *storage, int64_t offset,
                            Dwarf_Die *type, const char ***names)
{
    struct type_reader *reader = &inquiry->search->reader;
    if (!storage->is_current || (storage->is_piece && offset >= storage->piece_size))
        return false;
    if (storage->holds_address
            ? offset != 0 || storage->is_piece
            : !die_type_follow_pointer(reader, type, storage->piece_offset + offset, names))
        return false;
    return inquiry->question->quest == QUEST_POINTER ||
           die_type_follow_pointer(reader, type, (int64_t)(inquiry->question->member % INT32_MAX), names);
}

static void consider(struct inquiry *inquiry, struct storage *storage)
{
    struct type_reader *reader = &inquiry->search->reader;
    int64_t offset = 0;
    if (!offset_in(inquiry->question, storage, &offset))
        return;
    Dwarf_Die type = die_type_of(&storage->variable);
    const char *name = die_string(&storage->variable, DW_AT_name);
    const char **names = NULL;
    arrput(names, name ? name : "_");
    if (inquiry->question->quest != QUEST_OBJECT) {
        if (follow_pointers(inquiry, storage, offset, &type, &names))
            add_variable(inquiry, storage, names,
                         (struct variable){.type = die_type_read(reader, die_type_element(type))});
    } else if (!storage->holds_address && !storage->is_piece) {
        const struct data_type *layout = die_type_read(reader, type);
        /* One of unknown size must not claim all that follows it. */
        if (offset < (layout->size == UNBOUNDED_SIZE ? 1 : layout->size))
            add_variable(inquiry, storage, names, (struct variable){.type = layout, .offset = offset});
    }
    arrfree(names);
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
