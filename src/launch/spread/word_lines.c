#include "launch/spread/word_lines.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/text.h"

enum {
    /* Room for the names of a hundred thousand hosts. */
    MOST_BYTES = 4 << 20
};

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
static const char LINE_ENDS[] = "\n;&|()";

/* The length of a backslash with the line break that it hides, or 0. */
static size_t continuation_at(const char *text)
{
    if (text[0] != '\\')
        return 0;
    size_t length = 1 + strspn(text + 1, "\r");
    return text[length] == '\n' ? length + 1 : 0;
}

static bool ends_word(const char *text)
{
    return isspace((unsigned char)*text) || strchr(LINE_ENDS, *text) || continuation_at(text);
}

/* A quote that is not closed ends with its line, so a stray apostrophe hides no later command. */
static char *take_word(const char **cursor)
{
    char *letters = NULL;
    char quote = '\0';
    const char *at = *cursor;
    for (; *at && *at != '\n' && (quote || !ends_word(at)); at++) {
        if (*at == quote)
            quote = '\0';
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else
            arrput(letters, *at);
    }
    arrput(letters, '\0');
    char *word = text_copy(letters);
    arrfree(letters);
    *cursor = at;
    return word;
}

struct word_line *word_lines_of_text(const char *text)
{
    struct word_line *lines = NULL;
    bool starts_line = true;
    for (const char *at = text; *at;) {
        if (strncmp(at, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
            at += strlen(BYTE_ORDER_MARK);
        } else if (continuation_at(at)) {
            at += continuation_at(at);
        } else if (*at == '#') {
            at += strcspn(at, "\n");
        } else if (ends_word(at)) {
            starts_line |= strchr(LINE_ENDS, *at++) != NULL;
        } else {
            if (starts_line)
                arrput(lines, (struct word_line){NULL});
            starts_line = false;
            char *word = take_word(&at);
            arrput(arrlast(lines).words, word);
        }
    }
    return lines;
}

bool is_plain_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, R_OK) == 0;
}

struct word_line *word_lines_of_file(const char *path)
{
    FILE *file = is_plain_file(path) ? fopen(path, "re") : NULL;
    if (!file)
        return NULL;
    char *text = allocate(MOST_BYTES + 1, 1);
    struct word_line *lines = fread(text, 1, MOST_BYTES, file) > 0 ? word_lines_of_text(text) : NULL;
    free(text);
    fclose(file);
    return lines;
}

void word_lines_free(struct word_line *lines)
{
    FOR_EACH (line, lines)
        texts_free(line->words);
    arrfree(lines);
}
