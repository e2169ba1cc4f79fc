#include "debug/console/words.h"

#include "base/containers.h"
#include "base/text.h"

char *words_trim(const char *text)
{
    static const char SPACE[] = " \t\r\n";
    text += strspn(text, SPACE);
    size_t length = strlen(text);
    while (length > 0 && strchr(SPACE, text[length - 1]))
        length--;
    return text_format("%.*s", (int)length, text);
}

const char *words_rest(const char *line)
{
    line += strspn(line, BLANKS);
    line += strcspn(line, BLANKS);
    return line + strspn(line, BLANKS);
}

const char *words_after(const char *line, const char *word)
{
    line += strspn(line, BLANKS);
    size_t length = strcspn(line, BLANKS);
    return length == strlen(word) && text_starts_with(line, word) ? words_rest(line) : NULL;
}

bool words_begin_like(const char *line, const char *word)
{
    line += strspn(line, BLANKS);
    return line[0] && strncmp(line, word, strcspn(line, BLANKS)) == 0;
}

bool words_split(const char *text, char ***words)
{
    *words = NULL;
    char *word = allocate(strlen(text) + 1, 1);
    char quote = 0;
    while (*(text += strspn(text, BLANKS))) {
        int length = 0;
        for (; *text && (quote || !strchr(BLANKS, *text)); text++) {
            if (*text == quote)
                quote = 0;
            else if (!quote && (*text == '"' || *text == '\''))
                quote = *text;
            else
                word[length++] = *text;
        }
        arrput(*words, text_format("%.*s", length, word));
    }
    free(word);
    return !quote;
}
