#include "flow/net/letter.h"

#include "flow/graph/value.h"

/* It is followed by the stamp, the key, the trail, and the bytes of the value or the fragment. */
struct envelope {
    uint8_t type;
    uint8_t value_type;
    uint8_t trail_size;
    bool has_key;
    uint32_t words;
    uint64_t number;
};

struct contents {
    struct stamp stamp;
    int64_t value; /* a number's bits, or a buffer's size */
};

static const bool HAS_CONTENTS[LETTER_TYPES] = {
    [LETTER_REQUEST] = true, [LETTER_WRITE] = true, [LETTER_DELETE] = true,
    [LETTER_GRANT] = true,   [LETTER_COPY] = true,
};

bool value_is_large(struct parlens_flow_value value)
{
    return value_size(value) > LARGEST_ENCLOSED_VALUE;
}

static size_t enclosed_size(struct parlens_flow_value value)
{
    return value_is_large(value) ? 0 : value_size(value);
}

size_t letter_size(const struct letter *letter)
{
    size_t size = sizeof(struct envelope) + letter->trail_size + enclosed_size(letter->value);
    size += HAS_CONTENTS[letter->type] ? sizeof(struct contents) : 0;
    size += letter->key ? key_size(letter->key) : 0;
    size += letter->fragment ? fragment_packed_size(letter->fragment) : 0;
    return (size + sizeof(uint64_t) - 1) & ~(sizeof(uint64_t) - 1);
}

void letter_write(const struct letter *letter, uint8_t *out, size_t size)
{
    struct parlens_flow_value value = letter->value;
    /* The padding at the end. */
    memset(out + size - sizeof(uint64_t), 0, sizeof(uint64_t));
    *(struct envelope *)out = (struct envelope){.type = letter->type,
                                                .value_type = value.type,
                                                .trail_size = (uint8_t)letter->trail_size,
                                                .has_key = letter->key != NULL,
                                                .words = (uint32_t)(size / sizeof(uint64_t)),
                                                .number = letter->number};
    out += sizeof(struct envelope);
    if (HAS_CONTENTS[letter->type]) {
        int64_t bits = value_has_buffer(value) ? (int64_t)value_size(value) : value.as.integer;
        *(struct contents *)out = (struct contents){letter->stamp, bits};
        out += sizeof(struct contents);
    }
    if (letter->key)
        out = mempcpy(out, letter->key, key_size(letter->key));
    if (letter->trail_size)
        out = mempcpy(out, letter->trail, letter->trail_size);
    if (enclosed_size(value))
        memcpy(out, parlens_flow_bytes(value), enclosed_size(value));
    if (letter->fragment)
        fragment_pack(letter->fragment, out);
}

size_t letter_read(const uint8_t *in, struct letter *letter)
{
    const struct envelope *envelope = (const struct envelope *)in;
    *letter = (struct letter){.type = envelope->type, .number = envelope->number};
    in += sizeof *envelope;
    if (HAS_CONTENTS[letter->type]) {
        const struct contents *contents = (const struct contents *)in;
        letter->stamp = contents->stamp;
        letter->value = (struct parlens_flow_value){envelope->value_type, {contents->value}};
        in += sizeof *contents;
    }
    if (envelope->has_key) {
        letter->key = (const struct key *)in;
        in += key_size(letter->key);
    }
    letter->trail = in;
    letter->trail_size = envelope->trail_size;
    in += envelope->trail_size;
    if (value_has_buffer(letter->value)) {
        letter->value = value_with_room(letter->value.type, (size_t)letter->value.as.integer);
        memcpy(parlens_flow_bytes(letter->value), in, enclosed_size(letter->value));
    }
    if (letter->type == LETTER_FRAGMENT)
        letter->fragment = fragment_unpack(in);
    return envelope->words * sizeof(uint64_t);
}
