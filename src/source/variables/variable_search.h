/* Answers questions about variables from one binary on disk. */
#pragma once

#include "source/source_text.h"
#include "source/variables/variable.h"

struct variable_search;

/* NULL if the binary is missing, rebuilt or without debug information. Borrows `types` and `texts`. */
struct variable_search *variable_search_create(const struct code_address *module, struct data_types *types,
                                               struct source_texts *texts);
void variable_search_destroy(struct variable_search *search);

/* A vector, which the caller owns with its strings. */
struct variable *variable_search_answer(struct variable_search *search,
                                        const struct variable_question *question);
