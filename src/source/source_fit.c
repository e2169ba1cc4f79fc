#include "source/source_fit.h"

#include <ctype.h>
#include <string.h>

#include "base/containers.h"
#include "base/text.h"

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static bool starts_token(const char *line, int column)
{
    size_t position = (size_t)column - 1;
    if (position >= strlen(line) || isspace((unsigned char)line[position]))
        return false;
    return position == 0 || !is_word_character(line[position]) || !is_word_character(line[position - 1]);
}

static bool row_fits(const struct source_text *text, int line_number, int column, bool is_fortran)
{
    const char *line = source_text_line(text, line_number);
    if (!line)
        return false;
    /* gfortran's columns point anywhere in a statement, or past it. */
    if (column > 0 && !is_fortran)
        return starts_token(line, column);
    char first = line[strspn(line, " \t")];
    return first != '\0' && !(is_fortran && first == '!');
}

static bool line_table_fits(const struct source_text *text, Dwarf_Die *unit, const char *file)
{
    Dwarf_Lines *rows = NULL;
    size_t row_count = 0;
    if (dwarf_getsrclines(unit, &rows, &row_count) != 0)
        return false;
    bool is_fortran = die_is_fortran(unit);
    bool any_row_fits = false;
    for (size_t i = 0; i < row_count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(rows, i);
        const char *row_file = dwarf_linesrc(row, NULL, NULL);
        int line = 0;
        int column = 0;
        dwarf_lineno(row, &line);
        dwarf_linecol(row, &column);
        if (line == 0 || !row_file || strcmp(row_file, file) != 0)
            continue;
        if (!row_fits(text, line, column, is_fortran))
            return false;
        any_row_fits = true;
    }
    return any_row_fits;
}

/* The word that the source must have where it defines the function, or NULL if the compiler made the name up.
 */
static char *written_name(Dwarf_Die *function)
{
    const char *name = dwarf_diename(function);
    if (!name || die_flag(function, DW_AT_artificial) || strchr(name, '.'))
        return NULL;
    bool is_fortran_start = die_is_fortran(function) && strcmp(name, "main") == 0;
    if (is_fortran_start || !isalpha((unsigned char)name[0]) || strstr(name, "operator") ||
        strstr(name, "__"))
        return NULL;
    return text_format("%.*s", (int)strcspn(name, "<"), name);
}

static bool function_fits(const struct source_text *text, Dwarf_Die *function)
{
    char *name = written_name(function);
    const char *line = source_text_line(text, die_number(function, DW_AT_decl_line));
    bool fits = !name || (line && strcasestr(line, name));
    free(name);
    return fits;
}

bool source_fits(const struct source_text *text, struct debug_info *info, const struct place *place)
{
    Dwarf_Die unit = place->unit;
    if (!line_table_fits(text, &unit, place->file))
        return false;
    Dwarf_Die *functions = unit_index_functions(debug_info_index_of(info, &unit));
    FOR_EACH (function, functions) {
        const char *file = die_file(function, DW_AT_decl_file);
        if (file && strcmp(file, place->file) == 0 && !function_fits(text, function))
            return false;
    }
    return true;
}
