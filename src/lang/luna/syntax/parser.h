/* Builds the tree as it is written. The checker then fills in ids, symbols of refs, types and expansions. */
#pragma once

#include "lang/luna/syntax/reader.h"

/* Adds every definition to the program's subs, and stops at the first error. */
void luna_parse(struct luna_program *program, struct luna_text *text);

/* The parser's parts. None returns NULL. */

struct luna_expression *luna_parse_expression(struct luna_reader *reader);
struct luna_expression *luna_parse_ref(struct luna_reader *reader, const char *what);

/* Appends the rules of "@ { ... }", if that comes next. Kinds follow from words and forms alone, and a map
 * and an nfparam have their left side as `ref`. */
void luna_parse_rules(struct luna_reader *reader, struct luna_rule ***rules);

/* With its rules, if it has braces. */
struct luna_body *luna_parse_body(struct luna_reader *reader, struct luna_rule ***rules);

/* Skips "<< ... >>", if that comes next. */
void luna_parse_control(struct luna_reader *reader);

struct luna_symbol *luna_new_symbol(struct luna_program *program, enum luna_symbol_kind kind,
                                    const char *name, struct luna_position position);
