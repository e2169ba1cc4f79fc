/* Writes a model as nested groups of numbers, or reads one back. One function describes each thing in both
 * directions: it passes each value through the coder, which stores it or replaces it.
 *
 * The order of a group's values is a stored format, and so are the numbers of the enums among them. Add
 * values at a group's end, where an older file reads as zero; never move one. */
#pragma once

#include "base/containers.h"
#include "model/replay.h"

enum shared_kind {
    SHARED_TEXT,
    SHARED_SITE,
    SHARED_DATATYPE,
    SHARED_COMM,
    SHARED_CHANNEL,
    SHARED_PROCESS,
    SHARED_JOB,
};

struct shared {
    void *object;
    uint64_t kind; /* a shared_kind; wide, so that the struct has no padding and can be a key */
};

struct coder {
    bool is_reading;
    bool has_failed; /* the input is malformed; all that follows reads as zero */
    struct replay *replay;
    struct job *job; /* the one being described */

    uint8_t *out; /* a vector */
    struct cursor in;
    size_t *groups; /* a vector of the open ones: where each starts in `out`, or what follows it in `in` */
    struct {
        struct shared key;
        uint64_t value;
    } * numbers;            /* of the shared objects that were written */
    struct shared *objects; /* a vector of those that were read */
};

struct coder coder_for_writing(const struct replay *replay);
struct coder coder_for_reading(struct replay *replay, struct cursor in);

/* Returns what was written, as a vector. */
uint8_t *coder_finish(struct coder *coder);

/* Returns whether the input is sound so far. */
bool coder_require(struct coder *coder, bool condition);

void code_open(struct coder *coder);
void code_close(struct coder *coder);

uint64_t code_number(struct coder *coder, uint64_t value);
uint64_t code_within(struct coder *coder, uint64_t value, int64_t least, int64_t limit);

/* Of items that follow. */
size_t code_count(struct coder *coder, size_t count);
void *code_length(struct coder *coder, void *vector, size_t item_size);

/* Gives an object the number by which code_reference() names it from now on. */
void code_introduce(struct coder *coder, enum shared_kind kind, void *object);

/* One that was never introduced comes back as NULL. */
void *code_reference(struct coder *coder, enum shared_kind kind, const void *object);

/* Describes a shared object. When reading, `object` is NULL and the result is the one that was read. */
typedef const void *describer(struct coder *coder, const void *object);

/* Describes the object where it first appears, and refers to that from then on. */
const void *code_shared(struct coder *coder, enum shared_kind kind, const void *object, describer *describe);

/* These are shared, and interned in the replay. All may be NULL. */
void code_text(struct coder *coder, const char **text);
void code_site(struct coder *coder, const struct site **site);
void code_datatype(struct coder *coder, const struct datatype **datatype);

/* A site that names a function. */
void code_call_site(struct coder *coder, const struct site **site);
void code_payload(struct coder *coder, struct payload *payload);
void code_bytes(struct coder *coder, uint8_t **vector);
void code_values(struct coder *coder, uint64_t **vector);

/* A vector of ranks or members. */
void code_indexes(struct coder *coder, int **vector, int limit);

// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a declarator
#define CODE(coder, field) ((field) = (typeof(field))code_number(coder, (uint64_t)(field)))
#define CODE_WITHIN(coder, field, least, limit) \
    ((field) = (typeof(field))code_within(coder, (uint64_t)(field), least, (int64_t)(limit)))
#define CODE_REFERENCE(coder, kind, field) ((field) = code_reference(coder, kind, field))

/* When reading, the vector is first replaced by one of zeroed items. */
#define CODE_EACH(coder, item, vector)                                                               \
    for (typeof(&*(vector)) item = (vector) = code_length(coder, vector, sizeof(typeof(*(vector)))), \
                            item##_end = item ? item + arrlen(item) : NULL;                          \
         item != item##_end; item++)

/* `code_entry` takes the coder and pointers to a key and its value. */
#define CODE_MAP(coder, map, code_entry)                                         \
    for (size_t i = 0, count = code_count(coder, hmlenu(map)); i < count; i++) { \
        typeof(*(map)) entry = {0};                                              \
        if (!(coder)->is_reading)                                                \
            entry = (map)[i];                                                    \
        code_open(coder);                                                        \
        code_entry(coder, &entry.key, &entry.value);                             \
        code_close(coder);                                                       \
        if ((coder)->is_reading && !(coder)->has_failed)                         \
            hmputs(map, entry);                                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)
