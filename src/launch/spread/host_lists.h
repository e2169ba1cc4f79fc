/* Whether the hosts that a user or a batch system names include another than this one. No name is looked up.
 */
#pragma once

#include <stdbool.h>

/* A list such as "a:2,b:2", "a 4 b 4" or "n[01-04]". */
bool list_names_other_host(const char *list);

/* A host file of any launcher or batch system, or a rank file. True if it cannot be read. */
bool file_names_other_host(const char *path);
