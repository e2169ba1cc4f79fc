/* Writes the notes that name fragments and keys. Without a stream these do nothing. */
#pragma once

#include "flow/runtime.h"

enum {
    KEY_TEXT_SIZE = 256
};

void note_plain(struct worker *worker, enum task_note type, const uint64_t *values, size_t count);

/* The key, which may be NULL, follows the values. */
void note_with_key(struct worker *worker, enum task_note type, const uint64_t *values, size_t count,
                   const struct key *key, const char *text);

void note_trail(struct worker *worker, enum fragment_state state, const uint8_t *trail, size_t size);

/* As x[3][7], for a run that nobody records. */
const char *key_text(const struct runtime *runtime, const struct key *key, char text[KEY_TEXT_SIZE]);
