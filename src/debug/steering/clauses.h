/* The parts of a command such as `spy x[*] under solve[1] if value < 0`. */
#pragma once

#include "debug/session/trigger.h"

/* Cuts the words short at the keyword, unless they begin with it. Returns what followed it, or NULL. */
char *cut_clause(char *words, const char *keyword);

/* Appends " on ranks 1-2", unless the set is NULL. */
void append_ranks_clause(char **words, const json_t *ranks);

/* As trigger_read_command(), but `under FRAGMENT` may come before the condition. `root` gets that pattern, or
 * NULL. The caller frees it and the trigger, also after a failure. */
int trigger_read_under(struct trigger *trigger, char **root, const struct invocation *invocation,
                       struct error *err);
