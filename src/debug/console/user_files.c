#include "debug/console/user_files.h"

#include <stdlib.h>

#include "base/path.h"
#include "base/text.h"

static char *user_folder(const char *variable, const char *under_home)
{
    const char *chosen = getenv(variable);
    if (chosen && chosen[0] == '/')
        return text_format("%s/parlens", chosen);
    const char *home = getenv("HOME");
    return home && home[0] ? text_format("%s/%s/parlens", home, under_home) : NULL;
}

char *user_init_path(void)
{
    char *path = user_folder("XDG_CONFIG_HOME", ".config");
    if (path)
        text_append(&path, "/init");
    return path;
}

char *user_history_path(void)
{
    char *path = user_folder("XDG_STATE_HOME", ".local/state");
    if (path) {
        path_make_folders(path);
        text_append(&path, "/history");
    }
    return path;
}
