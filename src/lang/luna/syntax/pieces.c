#include "lang/luna/syntax/pieces.h"

#include <string.h>

#include "base/text.h"
#include "lang/luna/syntax/characters.h"

static const char BRACES_START[] = "${{";
static const char BRACES_END[] = "$}}";
static const char TAG_START[] = "${<";

static struct luna_piece piece(enum luna_piece_kind kind, size_t length)
{
    return (struct luna_piece){.kind = kind, .length = length};
}

static struct luna_piece broken(const char *text, const char *problem)
{
    return (struct luna_piece){.kind = LUNA_PIECE_BROKEN, .length = strlen(text), .problem = problem};
}

size_t luna_continuation_length(const char *text)
{
    if (text[0] != '\\')
        return 0;
    size_t length = text[1] == '\r' ? 2 : 1;
    return text[length] == '\n' ? length + 1 : 0;
}

static struct luna_piece string_piece(const char *text)
{
    size_t length = 1;
    while (text[length] && text[length] != '\n' && text[length] != '"') {
        bool escapes = text[length] == '\\' && (text[length + 1] == '"' || text[length + 1] == '\\');
        length += escapes ? 2 : 1;
    }
    return piece(LUNA_PIECE_STRING, length + (text[length] == '"'));
}

static struct luna_piece line_comment(const char *text)
{
    size_t length = 0;
    while (text[length] && text[length] != '\n') {
        size_t continuation = luna_continuation_length(text + length);
        length += continuation ? continuation : 1;
    }
    return piece(LUNA_PIECE_COMMENT, length);
}

/* Where `mark` first starts, or NULL. Under a sanitizer strstr() would measure all the rest each time. */
static const char *find_mark(const char *text, const char *mark, size_t length)
{
    for (size_t window = 2 * length;; window *= 2) {
        size_t size = strnlen(text, window);
        const char *found = memmem(text, size, mark, length);
        if (found || size < window)
            return found;
    }
}

static struct luna_piece block_comment(const char *text)
{
    const char *end = find_mark(text + 2, "*/", 2);
    if (!end)
        return broken(text, "this comment has no '*/' to end it");
    return piece(LUNA_PIECE_COMMENT, (size_t)(end + 2 - text));
}

static struct luna_piece foreign(const char *text, const char *inner, const char *end, size_t end_length)
{
    struct luna_piece block = piece(LUNA_PIECE_FOREIGN, (size_t)(end - text) + end_length);
    block.inner_start = (size_t)(inner - text);
    block.inner_length = (size_t)(end - inner);
    block.wants_braces = text_starts_with(text, BRACES_START);
    return block;
}

static struct luna_piece braced_block(const char *text)
{
    const char *inner = text + strlen(BRACES_START);
    const char *end = find_mark(inner, BRACES_END, strlen(BRACES_END));
    if (!end)
        return broken(text, "this C++ block has no '$}}' to end it");
    return foreign(text, inner, end, strlen(BRACES_END));
}

static struct luna_piece tagged_block(const char *text)
{
    const char *tag = text + strlen(TAG_START);
    size_t tag_length = strcspn(tag, "}");
    if (tag_length == 0 || !tag[tag_length])
        return broken(text, "'${<' needs a tag and a '}', as in ${<END} text END");
    const char *inner = tag + tag_length + 1;
    const char *end = find_mark(inner, tag, tag_length);
    if (!end)
        return broken(text, "the tag of this C++ block does not come again to end it");
    return foreign(text, inner, end, tag_length);
}

static struct luna_piece dollar_piece(const char *text)
{
    if (luna_starts_name(text[1]))
        return piece(LUNA_PIECE_MACRO, 1 + luna_word_length(text + 1));
    if (text_starts_with(text, BRACES_START))
        return braced_block(text);
    if (text_starts_with(text, TAG_START))
        return tagged_block(text);
    return piece(LUNA_PIECE_PLAIN, 1);
}

struct luna_piece luna_next_piece(const char *text)
{
    switch (text[0]) {
    case '\0':
        return piece(LUNA_PIECE_END, 0);
    case '"':
        return string_piece(text);
    case '`':
        return piece(LUNA_PIECE_COMMENT, 1 + luna_word_length(text + 1));
    case '#':
        return piece(LUNA_PIECE_DIRECTIVE, 1 + luna_word_length(text + 1));
    case '$':
        return dollar_piece(text);
    case '/':
        if (text[1] == '/')
            return line_comment(text);
        return text[1] == '*' ? block_comment(text) : piece(LUNA_PIECE_PLAIN, 1);
    case ',':
    case '(':
    case ')':
    case '\\':
    case '\n':
        return piece(LUNA_PIECE_PLAIN, 1);
    default:
        return piece(LUNA_PIECE_PLAIN, strcspn(text, "\"`#$/,()\\\n"));
    }
}
