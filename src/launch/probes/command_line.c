#include "launch/probes/command_line.h"

#include <ctype.h>
#include <stdio.h>

#include "base/containers.h"
#include "base/shell_word.h"
#include "base/text.h"

void command_line_add(char **line, const char *word)
{
    char *quoted = allocate(SHELL_WORD_SIZE(strlen(word)), 1);
    shell_word_write(quoted, word);
    text_append(line, "%s%s", *line ? " " : "", quoted);
    free(quoted);
}

void command_line_add_all(char **line, char *const *words)
{
    FOR_EACH (word, words)
        command_line_add(line, *word);
}

/* Returns where the word ends. */
static const char *read_word(const char *next, char *word)
{
    char quote = '\0';
    for (; *next && (quote || !isspace((unsigned char)*next)); next++) {
        if (*next == quote)
            quote = '\0';
        else if (!quote && (*next == '\'' || *next == '"'))
            quote = *next;
        else if (!quote && *next == '\\' && next[1])
            *word++ = *++next;
        else
            *word++ = *next;
    }
    *word = '\0';
    return next;
}

char **command_line_split(const char *line)
{
    char **words = NULL;
    char *word = allocate(strlen(line) + 1, 1);
    while (*line) {
        if (isspace((unsigned char)*line)) {
            line++;
            continue;
        }
        line = read_word(line, word);
        arrput(words, text_copy(word));
    }
    free(word);
    return words;
}

bool command_line_run(char *line, char **output)
{
    char *whole = text_format("exec env LC_ALL=C %s </dev/null 2>&1", line);
    FILE *stream = popen(whole, "re"); // NOLINT(cert-env33-c): each word is quoted
    free(whole);
    free(line);
    free(*output);
    *output = NULL;
    size_t capacity = 0;
    if (!stream || getdelim(output, &capacity, '\0', stream) <= 0) {
        free(*output);
        *output = text_copy("");
    }
    return stream && pclose(stream) == 0;
}
