/* Where a user's own files are, by the XDG conventions. The caller frees each path, which need not exist. It
 * is NULL for a user without a home. */
#pragma once

char *user_init_path(void);

/* Its folder is made. */
char *user_history_path(void);
