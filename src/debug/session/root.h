/* How `parlens run` gets its debugger. Until a client comes, that only looks for invitations. */
#pragma once

#include "debug/session/command.h"
#include "launch/companion.h"

struct session_plan {
    const struct command_set *commands;
    const char *contact_path;      /* of a waiting client, who gets the job before its start; or NULL */
    const char *const *assertions; /* a vector */
    /* Puts one of them in force, once the program's names are known and before it has begun. */
    int (*set_assertion)(struct session *session, const char *text, struct error *err);
};

/* It borrows what the plan points to. */
struct session *session_create(struct session_plan plan);
void session_destroy(struct session *session);

const struct root_companion *session_companion(const struct session *session);
