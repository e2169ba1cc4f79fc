/* Names keys, statements and fragments as the source does. Every string is a phrase of the case. */
#pragma once

#include "analysis/tasks/task_case.h"

const struct declaration *declaration_of(const struct task_case *task_case, const struct data_key *key);
const struct statement *statement_of(const struct task_case *task_case, const struct fragment *fragment);

/* The position of the first index that the source has. */
uint32_t first_shown_index(const struct task_case *task_case, const struct data_key *key);

/* "x", "x[3][7]", and "x[0..9][7]", in which `words` take the place of one index. */
const char *phrase_name(const struct task_case *task_case, const struct data_key *key);
const char *phrase_key(const struct task_case *task_case, const struct data_key *key);
const char *phrase_key_with(const struct task_case *task_case, const struct data_key *key, uint32_t position,
                            const char *words);

/* "relax", "the call of ocean", "the while loop". */
const char *phrase_statement(const struct task_case *task_case, int id);
const char *phrase_fragment(const struct task_case *task_case, const struct fragment *fragment);

/* "a", "a and b", "a, b and c" or "a, b and 7 more". `items` is a vector of the first of `total`. */
const char *phrase_list(struct case_file *file, const char **items, uint64_t total);

/* "1 read", "2 reads". */
const char *phrase_count(struct case_file *file, uint64_t count, const char *noun);

/* Adds the fragment's statement. Its stack is the chain of sub calls, with the counters of their loops. */
void locations_add_fragment(const struct task_case *task_case, struct location **locations,
                            const struct fragment *fragment, const char *note);

/* Adds the line of the code that the fragment has called, by a stack of its thread.
 * Returns false, and adds nothing, if the stack has no such line. */
bool locations_add_user_code(const struct task_case *task_case, struct location **locations,
                             const struct site *stack, const struct fragment *fragment, const char *note);

/* For where it is not known which of its fragments is meant. */
void locations_add_statement(const struct task_case *task_case, struct location **locations, int statement,
                             const char *note);

/* Says where a key's name is declared, if the fragment may know it by another. */
void note_declaration(const struct task_case *task_case, struct finding *finding, const struct data_key *key,
                      const struct fragment *fragment);
