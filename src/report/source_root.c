#include "report/source_root.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "source/source_path.h"

/* NULL if there is none. */
static char *checkout_around(const char *folder)
{
    char *top = text_copy(folder);
    for (char *slash = strrchr(top, '/'); slash; slash = strrchr(top, '/')) {
        char *marker = text_format("%s/.git", top);
        bool is_top = access(marker, F_OK) == 0;
        free(marker);
        if (is_top)
            return top;
        *slash = '\0';
    }
    free(top);
    return NULL;
}

char *source_root_find(const char *chosen)
{
    char *current = getcwd(NULL, 0);
    const char *here = current ? current : "/";
    char *folder = chosen ? source_path_join(here, chosen) : checkout_around(here);
    char *root = text_copy(folder ? folder : here);
    if (!root[0] || root[strlen(root) - 1] != '/')
        text_append(&root, "/");
    free(folder);
    free(current);
    return root;
}

static char *path_below(const char *folder, const char *path)
{
    size_t length = strlen(folder);
    length -= folder[length - 1] == '/';
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? text_copy(path + length + 1) : NULL;
}

char *source_root_relative(const char *root, const char *path)
{
    /* A relative path comes from a build with -ffile-prefix-map. */
    if (!path || path[0] != '/')
        return text_copy(path);
    /* GitHub cannot show a file through a symbolic link, and a compiler records the folder as it was typed.
     */
    char *real_root = realpath(root, NULL);
    char *real_path = realpath(path, NULL);
    char *relative = real_root && real_path ? path_below(real_root, real_path) : NULL;
    free(real_root);
    free(real_path);
    return relative ? relative : path_below(root, path);
}
