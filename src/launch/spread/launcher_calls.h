/* The launchers that a command will call, as far as its words and its script show, with their options. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct launcher_option {
    char *name;  /* without dashes; for --mca NAME VALUE, the parameter's name */
    char *value; /* empty if it has none; for -genv NAME VALUE, the variable's name */
};

struct launcher_call {
    char *launcher;
    /* A vector, over all the programs of an MPMD line or an app file. */
    struct launcher_option *options;
};

/* Returns a vector. Assignments such as HYDRA_HOST_FILE=hosts that precede a call count among its options. */
struct launcher_call *launcher_calls_of(char *const *command);
void launcher_calls_free(struct launcher_call *calls);

/* The place of the first word after any launcher, wrappers such as env, and their options. It may be the
 * final NULL. */
ptrdiff_t launched_program_place(char *const *command);

/* Whether `name` is among `names`, which are separated by single spaces. */
bool is_one_of(const char *name, const char *names);
