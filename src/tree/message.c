#include "tree/message.h"

#include <string.h>

#include "base/containers.h"
#include "base/text.h"

struct cursor bytes_cursor(const uint8_t *bytes)
{
    return (struct cursor){bytes, bytes ? bytes + arrlen(bytes) : NULL};
}

void bytes_append(uint8_t **bytes, struct cursor more)
{
    size_t size = (size_t)(more.end - more.at);
    if (size > 0)
        memcpy(arraddnptr(*bytes, size), more.at, size);
}

void bytes_put_varint(uint8_t **bytes, uint64_t value)
{
    uint8_t coded[VARINT_MAX_BYTES];
    bytes_append(bytes, (struct cursor){coded, varint_put(coded, value)});
}

uint8_t *bytes_copy(struct cursor bytes)
{
    uint8_t *copy = NULL;
    bytes_append(&copy, bytes);
    return copy;
}

void bytes_free_all(uint8_t ***vectors)
{
    FOR_EACH (bytes, *vectors)
        arrfree(*bytes);
    arrfree(*vectors);
}

struct cursor text_cursor(const char *text)
{
    return (struct cursor){(const uint8_t *)text, (const uint8_t *)text + strlen(text)};
}

char *cursor_text(struct cursor text)
{
    return text.at == text.end ? text_copy("") : text_format("%.*s", (int)(text.end - text.at), text.at);
}

/* The members that are coded as they are, in their order. */
#define PLAIN_NUMBERS(message)                                                                               \
    {                                                                                                        \
        &(message)->node, &(message)->id, &(message)->code, &(message)->nodes_answered, &(message)->port,    \
            &(message)->had_dead_place, &(message)->sent_ns, &(message)->root_ns, &(message)->clock.error_ns \
    }

uint8_t *message_encode(const struct message *message)
{
    const uint64_t *numbers[] = PLAIN_NUMBERS(message);
    uint8_t *bytes = NULL;
    bytes_put_varint(&bytes, TREE_PROTOCOL);
    bytes_put_varint(&bytes, message->kind);
    bytes_put_varint(&bytes, message->lane);
    bytes_put_varint(&bytes, varint_from_signed(message->clock.offset_ns));
    bytes_put_varint(&bytes, message->clock.is_measured);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        bytes_put_varint(&bytes, *numbers[i]);
    bytes_put_varint(&bytes, (uint64_t)(message->body.end - message->body.at));
    bytes_append(&bytes, message->body);
    return bytes;
}

bool message_decode(struct cursor in, struct message *message)
{
    uint64_t protocol = 0;
    uint64_t kind = 0;
    uint64_t lane = 0;
    uint64_t offset = 0;
    uint64_t is_measured = 0;
    if (!cursor_varint(&in, &protocol) || protocol != TREE_PROTOCOL || !cursor_varint(&in, &kind) ||
        kind >= MESSAGE_KINDS || !cursor_varint(&in, &lane) || lane >= TREE_LANES ||
        !cursor_varint(&in, &offset) || !cursor_varint(&in, &is_measured))
        return false;
    *message = (struct message){.kind = (enum message_kind)kind,
                                .lane = (enum tree_lane)lane,
                                .clock = {.offset_ns = varint_to_signed(offset), .is_measured = is_measured}};
    uint64_t *numbers[] = PLAIN_NUMBERS(message);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (!cursor_varint(&in, numbers[i]))
            return false;
    }
    uint64_t body_size = 0;
    if (!cursor_varint(&in, &body_size) || body_size != (uint64_t)(in.end - in.at))
        return false;
    message->body = in;
    return true;
}
