#include "source/source_text.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/text.h"
#include "source/regular_file.h"

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";
enum {
    UTF8_CONTINUATION_MASK = 0xC0,
    UTF8_CONTINUATION = 0x80,
    UTF8_LONGEST_CHARACTER = 4
};

struct text_by_path {
    char *key;
    struct source_text *value; /* NULL if unreadable */
};

struct source_texts {
    struct text_by_path *by_path;
};

/* Compilers end a line at LF, at CRLF and at a lone CR. */
static void split_lines(struct source_text *text, size_t size)
{
    char *line = text->bytes;
    const char *end = text->bytes + size;
    for (char *byte = line; byte < end; byte++) {
        if (*byte == '\0')
            *byte = ' '; /* as compilers read it */
    }
    if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        line += strlen(BYTE_ORDER_MARK);
    while (line < end) {
        arrput(text->lines, line);
        char *ending = line + strcspn(line, "\r\n");
        bool is_crlf = ending[0] == '\r' && ending[1] == '\n';
        *ending = '\0';
        line = ending + (is_crlf ? strlen("\r\n") : strlen("\n"));
    }
}

static struct timespec to_timespec(struct statx_timestamp time)
{
    return (struct timespec){.tv_sec = time.tv_sec, .tv_nsec = time.tv_nsec};
}

static struct source_text *read_open_file(FILE *file)
{
    struct statx status;
    if (statx(fileno(file), "", AT_EMPTY_PATH, STATX_SIZE | STATX_MTIME | STATX_BTIME, &status) < 0 ||
        status.stx_size > SOURCE_FILE_SIZE_LIMIT)
        return NULL;
    struct source_text *text = NEW(struct source_text);
    text->modified = to_timespec(status.stx_mtime);
    text->created = (status.stx_mask & STATX_BTIME) ? to_timespec(status.stx_btime) : text->modified;
    text->bytes = allocate(status.stx_size + 1, 1);
    split_lines(text, fread(text->bytes, 1, status.stx_size, file));
    return text;
}

static struct source_text *read_file(const char *path)
{
    int descriptor = regular_file_open(path);
    if (descriptor < 0)
        return NULL;
    FILE *file = fdopen(descriptor, "r");
    if (!file) {
        close(descriptor);
        return NULL;
    }
    struct source_text *text = read_open_file(file);
    fclose(file);
    return text;
}

struct source_texts *source_texts_create(void)
{
    struct source_texts *texts = NEW(struct source_texts);
    sh_new_strdup(texts->by_path);
    return texts;
}

void source_texts_destroy(struct source_texts *texts)
{
    if (!texts)
        return;
    for (ptrdiff_t i = 0; i < shlen(texts->by_path); i++) {
        struct source_text *text = texts->by_path[i].value;
        if (!text)
            continue;
        arrfree(text->lines);
        free(text->bytes);
        free(text);
    }
    shfree(texts->by_path);
    free(texts);
}

const struct source_text *source_texts_get(struct source_texts *texts, const char *path)
{
    const struct text_by_path *known = shgetp_null(texts->by_path, path);
    if (known)
        return known->value;
    struct source_text *text = read_file(path);
    shput(texts->by_path, path, text);
    return text;
}

const char *source_text_line(const struct source_text *text, int line)
{
    return line >= 1 && line <= arrlen(text->lines) ? text->lines[line - 1] : NULL;
}

char *source_text_excerpt(const struct source_text *text, int line)
{
    const char *bytes = source_text_line(text, line);
    if (!bytes || strlen(bytes) <= SOURCE_LINE_LIMIT)
        return text_printable(bytes);
    /* Cut between characters, not inside one. */
    int length = SOURCE_LINE_LIMIT;
    while (length > SOURCE_LINE_LIMIT - UTF8_LONGEST_CHARACTER &&
           ((unsigned char)bytes[length] & UTF8_CONTINUATION_MASK) == UTF8_CONTINUATION)
        length--;
    char *cut = text_format("%.*s...", length, bytes);
    char *excerpt = text_printable(cut);
    free(cut);
    return excerpt;
}
