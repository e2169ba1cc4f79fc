/* Shows errors as compilers do. */
#include <string.h>

#include "base/containers.h"
#include "base/text.h"
#include "lang/luna/syntax/characters.h"
#include "lang/luna/syntax/front_end.h"

enum {
    MOST_BEFORE_CARET = 100, /* characters of a long line that are shown */
    MOST_FROM_CARET = 60,
};

struct stretch {
    const char *start;
    const char *end;
};

static struct stretch line_at(struct luna_position position)
{
    const char *first = position.file->text + luna_file_start(position.file).offset;
    const char *at = position.file->text + position.offset;
    const char *newline = memrchr(first, '\n', (size_t)(at - first));
    struct stretch line = {newline ? newline + 1 : first, strchrnul(at, '\n')};
    while (line.end > line.start && line.end[-1] == '\r')
        line.end--;
    return line;
}

static char *printable_text(struct stretch stretch)
{
    char *raw = text_format("%.*s", (int)(stretch.end - stretch.start), stretch.start);
    char *printable = text_printable(raw);
    free(raw);
    return printable;
}

char *luna_source_line(struct luna_position position)
{
    return position.line == 0 ? text_copy("") : printable_text(line_at(position));
}

static const char *skip_characters(const char *text, const char *end, int count)
{
    for (; count > 0 && text < end; count--)
        text += luna_character_size(text);
    return text;
}

static void print_excerpt(struct luna_position position, FILE *stream)
{
    struct stretch line = line_at(position);
    int before = position.column > MOST_BEFORE_CARET ? MOST_BEFORE_CARET : position.column - 1;
    const char *start = skip_characters(line.start, line.end, position.column - 1 - before);
    const char *end = skip_characters(start, line.end, before + MOST_FROM_CARET);
    char *shown = printable_text((struct stretch){start, end});
    const char *cut = start > line.start ? "..." : "";
    int margin = fprintf(stream, "%5d", position.line);
    fprintf(stream, " | %s%s%s\n", cut, shown, end < line.end ? "..." : "");
    fprintf(stream, "%*s | %*s^\n", margin, "", (int)strlen(cut) + text_width(shown, before), "");
    free(shown);
}

static void print_error(const struct luna_error *error, FILE *stream)
{
    struct luna_position position = error->position;
    char *name = text_printable(position.file->name);
    if (position.line == 0) {
        fprintf(stream, "%s: error: %s\n", name, error->message);
    } else {
        fprintf(stream, "%s:%d:%d: error: %s\n", name, position.line, position.column, error->message);
        print_excerpt(position, stream);
    }
    if (position.macro)
        fprintf(stream, "  note: this is in the text that $%s stands for\n", position.macro);
    if (error->advice)
        fprintf(stream, "  help: %s\n", error->advice);
    free(name);
}

void luna_errors_print(const struct luna_program *program, FILE *stream)
{
    FOR_EACH (error, program->errors)
        print_error(error, stream);
}
