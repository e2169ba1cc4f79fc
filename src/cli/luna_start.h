/* The part of `parlens run` that turns a LuNA program into a command. */
#pragma once

#include "launch/run_request.h"

struct luna_start {
    ptrdiff_t place; /* of the .fa file among the command's words */
    /* Vectors. An item of the last two may list several paths, with colons between them. */
    const char *const *definitions;
    const char *const *folders;
    const char *const *sources;
    bool only_builds;

    /* What the request points to afterwards. */
    char **command;
    struct diagnosis *lint;
};

/* Where a command names a LuNA program, by itself or behind a launcher, or else -1. */
ptrdiff_t luna_program_place(char *const *command);

/* Checks and builds the program, and puts its executable into the request's command. Returns 0, or an
 * exit status once it has said what is wrong. */
int luna_start_prepare(struct luna_start *start, struct run_request *request);
void luna_start_free(struct luna_start *start);
