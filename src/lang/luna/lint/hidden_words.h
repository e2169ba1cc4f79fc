/* The words in the text that other macros would bring into the program: macros that are never expanded, and
 * branches of #ifdef that are left out. A name that occurs there only seems to be unused. */
#pragma once

#include "lang/luna/syntax/ast.h"

struct hidden_words *hidden_words_find(const struct luna_program *program);
void hidden_words_destroy(struct hidden_words *words);

bool hidden_words_hold(struct hidden_words *words, const char *name);
