/* The packets of docs/debug-protocol.md. Any bytes may be given as text: what is not UTF-8 becomes U+FFFD. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/json_members.h"

enum {
    MOST_REQUEST_BYTES = 64 * 1024,
    MOST_PACKET_BYTES = 256 * 1024 * 1024
};

/* A JSON string. Unlike text_printable(), it keeps control characters other than NUL. */
json_t *json_from_bytes(const char *bytes, size_t size);

/* How many of the last bytes begin a character that more bytes could complete. */
size_t unfinished_character_bytes(const char *bytes, size_t size);

json_t *packet_request(json_int_t id, const char *code, const char *text);
json_t *packet_response(json_int_t id, const char *code, const char *text);
/* Takes `data`, which may be NULL. */
json_t *packet_event(const char *code, const char *text, json_t *data);

/* A response whose text is one line. */
json_t *packet_answer(json_int_t id, const char *code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
json_t *packet_notice(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Returns a sound request, or else the "bad-packet" response to it. */
json_t *packet_read_request(const char *bytes, size_t size);

/* Returns a response or an event, or NULL for anything else. */
json_t *packet_read_reply(const char *bytes, size_t size);

json_int_t packet_id(const json_t *packet);
/* A member of its `data`, or NULL. */
json_t *packet_datum(const json_t *packet, const char *key);
/* `code` may be NULL for any. */
bool packet_is(const json_t *packet, const char *type, const char *code);

/* One line of JSON, without its end. The caller frees it. */
char *packet_to_text(const json_t *packet);
