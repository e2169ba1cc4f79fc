/* "doubt" takes the "pattern" of a line or of a calling function, and answers {"words"} if the loaded program
 * seems to have no such place. A library that is loaded later, or another rank's program, may still have it.
 */
#include "base/clock.h"
#include "base/text.h"
#include "debug/guest/describe.h"
#include "debug/guest/fitting.h"
#include "debug/guest/modules.h"
#include "debug/guest/operation.h"
#include "source/binary.h"

enum {
    MOST_SEARCH_MS = 1000
};

struct search {
    const struct pattern *pattern;
    uint64_t end_ms;
    bool has_debug_info;
    bool has_file;
    bool is_found; /* or the time is up */
    int nearest_line;
};

static int consider_function(Dwarf_Die *function, void *context)
{
    struct search *search = context;
    search->is_found = pattern_fits_function(search->pattern, dwarf_diename(function));
    return search->is_found ? DWARF_CB_ABORT : DWARF_CB_OK;
}

static void search_lines(struct search *search, Dwarf_Die *unit)
{
    Dwarf_Lines *lines = NULL;
    size_t count = 0;
    int wanted = search->pattern->line;
    if (dwarf_getsrclines(unit, &lines, &count) != 0)
        return;
    for (size_t i = 0; i < count && !search->is_found; i++) {
        Dwarf_Line *row = dwarf_onesrcline(lines, i);
        const char *file = dwarf_linesrc(row, NULL, NULL);
        int line = 0;
        if (!file || dwarf_lineno(row, &line) != 0 ||
            (search->pattern->file && !text_equal(path_leaf(file), path_leaf(search->pattern->file))))
            continue;
        if (!search->has_file || abs(line - wanted) < abs(search->nearest_line - wanted))
            search->nearest_line = line;
        search->has_file = true;
        search->is_found = line == wanted;
    }
}

static void search_module(struct search *search, const struct own_module *module)
{
    struct binary *binary = binary_open(module->path, module->build_id);
    if (!binary)
        return;
    const char *function = search->pattern->word;
    uint64_t address = 0;
    search->is_found = function && symbol_table_address_of(binary_symbols(binary), function, &address);
    const struct debug_info *info = binary_debug_info(binary);
    search->has_debug_info |= info != NULL;
    Dwarf_Die unit;
    for (size_t i = 0; info && !search->is_found && debug_info_unit(info, i, &unit); i++) {
        if (function)
            dwarf_getfuncs(&unit, consider_function, search, 0);
        else
            search_lines(search, &unit);
        search->is_found |= clock_milliseconds() > search->end_ms;
    }
    binary_close(binary);
}

static char *doubt_words(const struct search *search)
{
    const struct pattern *pattern = search->pattern;
    bool is_in_script = pattern->file && text_equal(strrchr(pattern->file, '.'), ".py");
    if (search->is_found || is_in_script)
        return NULL;
    if (pattern->word)
        return search->has_debug_info ? text_format("the program has no function %s", pattern->word) : NULL;
    if (!search->has_debug_info)
        return text_copy("the program has no lines; build it with -g");
    if (!search->has_file)
        return text_format("no part of the program that was built with -g is in a file %s",
                           pattern->file ? path_leaf(pattern->file) : "");
    return text_format("line %d has no code; the nearest that has is %d", pattern->line,
                       search->nearest_line);
}

static int perform(struct guest *guest, const json_t *request, struct guest_answer *answer, struct error *err)
{
    (void)guest;
    const char *text = json_string_value(json_object_get(request, "pattern"));
    struct pattern *pattern = pattern_parse(text ? text : "", err);
    if (!pattern)
        return -1;
    struct search search = {.pattern = pattern, .end_ms = clock_milliseconds() + MOST_SEARCH_MS};
    struct own_module *modules = own_modules_list();
    for (ptrdiff_t i = 0; i < arrlen(modules) && !search.is_found; i++)
        search_module(&search, &modules[i]);
    char *words = doubt_words(&search);
    if (words) {
        json_t *item = json_object();
        put_text(item, "words", words);
        answer_add(answer, item);
    }
    free(words);
    own_modules_free(modules);
    pattern_destroy(pattern);
    return 0;
}

const struct guest_operation DOUBT_OPERATION = {"doubt", perform};
