/* What kind of file a command names. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

enum program_kind {
    PROGRAM_OTHER,
    PROGRAM_SCRIPT,
    PROGRAM_DYNAMIC,
    PROGRAM_STATIC
};

enum program_kind program_kind_of(const char *path);

/* Finds a command as the shell does. The caller frees the result, which is NULL if there is none. */
char *program_find(const char *name);

/* Returns 0 if the command can be run and watched, or else the exit status that says why not. */
int program_check(const char *name, struct error *err);

/* Starts a command with no input and no error output. Returns its id, or 0 if it could not start. The caller
 * closes `output`, from which its standard output is read. */
pid_t program_start(char *const *command, char *const *environment, int *output);

/* Runs a command with no input and returns its standard output, or NULL if it fails. The caller frees it. */
char *program_output(char *const *command);
