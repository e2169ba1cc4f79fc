/* The LuNA program that a command reads without running it. */
#pragma once

#include "cli/command.h"
#include "lang/luna/syntax/ast.h"

/* Loads the command's one operand, with the macros of the option in `define_row`. The result may have errors
 * in its text. If there is nothing to read, it says why and returns NULL with the exit status. `output` is
 * the file that the command will write, or NULL. */
struct luna_program *luna_source_load(const struct arguments *arguments, size_t define_row,
                                      const char *output, int *status);
