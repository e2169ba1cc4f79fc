/* Reads a program's files, from disk or from the request, and adds them to the program. */
#pragma once

#include "lang/luna/syntax/front_end.h"

/* Each adds an error and returns NULL if it fails. */
const struct luna_file *luna_read_main(struct luna_program *program, const struct luna_request *request);

/* A relative name is tried in the working directory, then beside the file of the directive. */
const struct luna_file *luna_read_included(struct luna_program *program, const struct luna_request *request,
                                           const char *name, struct luna_position directive);
