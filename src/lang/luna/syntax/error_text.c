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

char *luna_source_line(struct luna_position position)
{
    if (position.line == 0)
        return text_copy("");
    const char *text = position.file->text;
    const char *start = text + position.offset;
    const char *first = text + luna_file_start(position.file).offset;
    while (start > first && start[-1] != '\n')
        start--;
    size_t length = strcspn(start, "\n");
    while (length > 0 && start[length - 1] == '\r')
        length--;
    char *raw = text_format("%.*s", (int)length, start);
    char *line = text_printable(raw);
    free(raw);
    return line;
}

static const char *skip_characters(const char *text, int count)
{
    for (; count > 0 && *text; count--)
        text += luna_character_size(text);
    return text;
}

static void print_excerpt(struct luna_position position, FILE *stream)
{
    char *line = luna_source_line(position);
    int before = position.column > MOST_BEFORE_CARET ? MOST_BEFORE_CARET : position.column - 1;
    const char *start = skip_characters(line, position.column - 1 - before);
    const char *end = skip_characters(start, before + MOST_FROM_CARET);
    const char *cut = start > line ? "..." : "";
    int margin = fprintf(stream, "%5d", position.line);
    fprintf(stream, " | %s%.*s%s\n", cut, (int)(end - start), start, *end ? "..." : "");
    fprintf(stream, "%*s | %*s^\n", margin, "", (int)strlen(cut) + text_width(start, before), "");
    free(line);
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
