#include "debug/dap/frames.h"

#include <ctype.h>
#include <strings.h>

#include "base/containers.h"

#define LENGTH_FIELD "Content-Length:"
#define LINE_END "\r\n"
#define HEADER_END LINE_END LINE_END

enum {
    DECIMAL = 10
};

void frames_add(struct frame_reader *reader, const char *bytes, size_t size)
{
    if (size > 0)
        memcpy(arraddnptr(reader->bytes, size), bytes, size);
}

void frames_free(struct frame_reader *reader)
{
    arrfree(reader->bytes);
}

static int parse_length(const char *value, size_t *length, struct error *err)
{
    value += strspn(value, " \t");
    char *end = NULL;
    unsigned long long number = strtoull(value, &end, DECIMAL);
    if (!isdigit((unsigned char)*value) || end[strspn(end, " \t")] != '\0')
        return fail(err, "a message's Content-Length is not a number");
    if (number > MOST_DAP_MESSAGE_BYTES)
        return fail(err, "a message is longer than the limit of %d bytes", MOST_DAP_MESSAGE_BYTES);
    *length = number;
    return 0;
}

static int find_length(const char *bytes, size_t header_size, size_t *length, struct error *err)
{
    char header[MOST_DAP_HEADER_BYTES + 1];
    memcpy(header, bytes, header_size);
    header[header_size] = '\0';
    char *rest = NULL;
    for (char *line = strtok_r(header, LINE_END, &rest); line; line = strtok_r(NULL, LINE_END, &rest)) {
        if (strncasecmp(line, LENGTH_FIELD, strlen(LENGTH_FIELD)) == 0)
            return parse_length(line + strlen(LENGTH_FIELD), length, err);
    }
    return fail(err, "a message has no Content-Length");
}

enum frame_result frames_take(struct frame_reader *reader, json_t **message, struct error *err)
{
    size_t size = arrlenu(reader->bytes);
    if (size == 0)
        return FRAME_INCOMPLETE;
    size_t searched = size < MOST_DAP_HEADER_BYTES ? size : MOST_DAP_HEADER_BYTES;
    const char *header_end = memmem(reader->bytes, searched, HEADER_END, strlen(HEADER_END));
    if (!header_end && size < MOST_DAP_HEADER_BYTES)
        return FRAME_INCOMPLETE;
    if (!header_end) {
        fail(err, "a message's header is longer than the limit of %d bytes", MOST_DAP_HEADER_BYTES);
        return FRAME_LOST;
    }

    size_t start = (size_t)(header_end - reader->bytes) + strlen(HEADER_END);
    size_t length = 0;
    if (find_length(reader->bytes, start, &length, err) < 0)
        return FRAME_LOST;
    if (size < start + length)
        return FRAME_INCOMPLETE;

    json_error_t fault;
    *message = json_loadb(reader->bytes + start, length, 0, &fault);
    arrdeln(reader->bytes, 0, start + length);
    if (json_is_object(*message))
        return FRAME_TAKEN;
    fail(err, "a message is not a JSON object: %s", *message ? "it is an array" : fault.text);
    json_decref(*message);
    return FRAME_SKIPPED;
}

void frame_write(FILE *out, const json_t *message)
{
    char *text = json_dumps(message, JSON_COMPACT);
    fprintf(out, LENGTH_FIELD " %zu" HEADER_END "%s", strlen(text), text);
    fflush(out);
    free(text);
}
