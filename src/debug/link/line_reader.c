#include "debug/link/line_reader.h"

#include <errno.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/text.h"

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

enum {
    CHUNK_BYTES = 64 * 1024
};

void line_reader_fill(struct line_reader *reader)
{
    if (reader->taken > 0)
        arrdeln(reader->bytes, 0, reader->taken);
    reader->searched -= reader->taken;
    reader->taken = 0;
    size_t size = arrlenu(reader->bytes);
    ssize_t count = read(reader->descriptor, arraddnptr(reader->bytes, CHUNK_BYTES), CHUNK_BYTES);
    if (count < 0 && errno != EINTR && errno != EAGAIN)
        reader->problem = errno;
    size += count > 0 ? (size_t)count : 0;
    arrsetlen(reader->bytes, size);
    reader->is_at_end = count == 0 || reader->problem;
    if (reader->is_at_end && size > 0 && arrlast(reader->bytes) != '\n')
        arrput(reader->bytes, '\n');
}

/* The place of the next line's end, which for a line that is far too long is the last byte read; or NULL. */
static char *find_end(struct line_reader *reader)
{
    size_t size = arrlenu(reader->bytes);
    if (reader->searched == size)
        return NULL;
    char *end = memchr(reader->bytes + reader->searched, '\n', size - reader->searched);
    reader->searched = end ? (size_t)(end - reader->bytes) + 1 : size;
    size_t most_with_extras = reader->most_bytes + sizeof BYTE_ORDER_MARK + sizeof "\r";
    if (!end && (reader->is_skipping || size - reader->taken > most_with_extras))
        return reader->bytes + size - 1;
    return end;
}

bool line_reader_take(struct line_reader *reader, struct text_line *line)
{
    for (char *end; (end = find_end(reader));) {
        char *text = reader->bytes + reader->taken;
        bool is_skipped = reader->is_skipping;
        reader->is_skipping = *end != '\n';
        reader->taken = reader->searched;
        if (is_skipped)
            continue;
        if (end > text && end[-1] == '\r')
            end--;
        *end = '\0';
        if (++reader->number == 1 && text_starts_with(text, BYTE_ORDER_MARK))
            text += strlen(BYTE_ORDER_MARK);
        *line = (struct text_line){text, (size_t)(end - text)};
        return true;
    }
    return false;
}

void line_reader_free(struct line_reader *reader)
{
    arrfree(reader->bytes);
}
