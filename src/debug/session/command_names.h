/* Which command a word names. */
#pragma once

#include "debug/session/command.h"

/* The command whose name, synonym or unique beginning starts the text, which it moves past that. One that is
 * for another model is returned only if the word is its whole name. */
const struct debug_command *command_find(const struct command_set *set, enum job_model model,
                                         const char **text, struct error *err);

/* Whether the two have the same first word. */
bool commands_are_kin(const struct debug_command *first, const struct debug_command *second);
