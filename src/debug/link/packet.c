#include "debug/link/packet.h"

#include <stdint.h>

#include "base/containers.h"
#include "base/text.h"

static const char REPLACEMENT_CHARACTER[] = "\xEF\xBF\xBD";

enum {
    LONGEST_CHARACTER = 4,
    LEAST_FOLLOWER = 0x80,
    MOST_FOLLOWER = 0xBF
};

/* The well-formed sequences of RFC 3629, by their first two bytes. */
static const struct sequence {
    uint8_t least_first, most_first, least_second, most_second, length;
} SEQUENCES[] = {{0x01, 0x7F, 0, 0, 1},       {0xC2, 0xDF, 0x80, 0xBF, 2}, {0xE0, 0xE0, 0xA0, 0xBF, 3},
                 {0xE1, 0xEC, 0x80, 0xBF, 3}, {0xED, 0xED, 0x80, 0x9F, 3}, {0xEE, 0xEF, 0x80, 0xBF, 3},
                 {0xF0, 0xF0, 0x90, 0xBF, 4}, {0xF1, 0xF3, 0x80, 0xBF, 4}, {0xF4, 0xF4, 0x80, 0x8F, 4}};

/* The length of the character that begins here, which may be more than `size`; or 0 if none does. */
static size_t character_length(const uint8_t *bytes, size_t size)
{
    for (const struct sequence *each = SEQUENCES; each < SEQUENCES + COUNT_OF(SEQUENCES); each++) {
        if (bytes[0] < each->least_first || bytes[0] > each->most_first)
            continue;
        for (size_t i = 1; i < each->length && i < size; i++) {
            uint8_t least = i == 1 ? each->least_second : LEAST_FOLLOWER;
            uint8_t most = i == 1 ? each->most_second : MOST_FOLLOWER;
            if (bytes[i] < least || bytes[i] > most)
                return 0;
        }
        return each->length;
    }
    return 0;
}

json_t *json_from_bytes(const char *bytes, size_t size)
{
    char *text = allocate(size + 1, strlen(REPLACEMENT_CHARACTER));
    char *out = text;
    for (size_t done = 0; done < size;) {
        size_t length = character_length((const uint8_t *)bytes + done, size - done);
        bool is_whole = length > 0 && length <= size - done;
        out = is_whole ? mempcpy(out, bytes + done, length) : stpcpy(out, REPLACEMENT_CHARACTER);
        done += is_whole ? length : 1;
    }
    json_t *string = json_stringn_nocheck(text, (size_t)(out - text));
    free(text);
    return string;
}

size_t unfinished_character_bytes(const char *bytes, size_t size)
{
    for (size_t count = 1; count < LONGEST_CHARACTER && count <= size; count++) {
        if (character_length((const uint8_t *)bytes + size - count, count) > count)
            return count;
    }
    return 0;
}

static json_t *packet_of(const char *type, json_int_t id, const char *code, const char *text)
{
    return json_pack("{s:s, s:I, s:o, s:o}", "type", type, "id", id, "code",
                     json_from_bytes(code, strlen(code)), "text", json_from_bytes(text, strlen(text)));
}

json_t *packet_request(json_int_t id, const char *code, const char *text)
{
    return packet_of("request", id, code, text);
}

json_t *packet_response(json_int_t id, const char *code, const char *text)
{
    json_t *response = packet_of("response", id, code, text);
    json_object_set_new(response, "data", json_object());
    return response;
}

json_t *packet_event(const char *code, const char *text, json_t *data)
{
    json_t *event = packet_of("event", 0, code, text);
    json_object_set_new(event, "data", data ? data : json_object());
    return event;
}

json_t *packet_answer(json_int_t id, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    text_append(&text, "\n");
    json_t *response = packet_response(id, code, text);
    free(text);
    return response;
}

json_t *packet_notice(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    text_append(&text, "\n");
    json_t *event = packet_event("notice", text, NULL);
    free(text);
    return event;
}

/* NULL if there is none. */
static const char *fault_of_request(const json_t *request)
{
    if (!packet_is(request, "request", NULL))
        return "it must be an object whose \"type\" is \"request\"";
    if (!json_is_integer(json_object_get(request, "id")))
        return "its \"id\" must be an integer";
    if (!packet_is(request, "request", "command") && !packet_is(request, "request", "complete"))
        return "its \"code\" must be \"command\" or \"complete\"";
    if (!json_is_string(json_object_get(request, "text")))
        return "its \"text\" must be a string";
    return NULL;
}

json_t *packet_read_request(const char *bytes, size_t size)
{
    if (size > MOST_REQUEST_BYTES)
        return packet_answer(0, "bad-packet", "a request may have at most %d bytes", MOST_REQUEST_BYTES);
    json_error_t problem;
    json_t *request = json_loadb(bytes, size, 0, &problem);
    if (!request)
        return packet_answer(0, "bad-packet", "the request is not JSON: %s", problem.text);
    const char *fault = fault_of_request(request);
    if (!fault)
        return request;
    json_t *response = packet_answer(packet_id(request), "bad-packet", "the request is malformed: %s", fault);
    json_decref(request);
    return response;
}

json_t *packet_read_reply(const char *bytes, size_t size)
{
    json_t *packet = json_loadb(bytes, size, 0, NULL);
    if (packet_is(packet, "response", NULL) || packet_is(packet, "event", NULL))
        return packet;
    json_decref(packet);
    return NULL;
}

json_int_t packet_id(const json_t *packet)
{
    return json_integer_value(json_object_get(packet, "id"));
}

json_t *packet_datum(const json_t *packet, const char *key)
{
    return json_object_get(json_object_get(packet, "data"), key);
}

bool packet_is(const json_t *packet, const char *type, const char *code)
{
    return text_equal(member_text(packet, "type"), type) &&
           (!code || text_equal(member_text(packet, "code"), code));
}

char *packet_to_text(const json_t *packet)
{
    char *text = json_dumps(packet, JSON_COMPACT);
    return text ? text : text_copy("{}");
}
