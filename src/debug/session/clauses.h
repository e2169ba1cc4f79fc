/* The parts of a command that a keyword begins. */
#pragma once

#include "debug/session/command.h"

/* Where a last `on RANKS` begins, outside quotes; or NULL. */
const char *ranks_clause_find(const char *words);
/* Reads one, to the end of the text. */
json_t *ranks_clause_read(struct session *session, const char *clause, struct error *err);

/* Where the word first stands between blanks, outside quotes and brackets; or NULL. */
const char *keyword_find(const char *words, const char *keyword);

/* So many bytes, without the blanks at both ends. The caller frees it. */
char *text_trimmed(const char *text, size_t length);

/* The command's words, and its `on RANKS` if it has one. The caller frees it. */
char *words_with_ranks(const struct invocation *invocation);

/* Fails unless nothing follows the command's name. */
int require_no_words(const struct invocation *invocation, const char *name, struct error *err);
