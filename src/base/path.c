#include "base/path.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

char *path_absolute(const char *path)
{
    char *whole = path[0] == '/' ? NULL : getcwd(NULL, 0);
    if (!whole)
        return text_copy(path);
    text_append(&whole, "/%s", path);
    return whole;
}

int path_make_folders(const char *path)
{
    char *copy = text_copy(path);
    for (char *slash = strchr(copy, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(copy, ACCESSPERMS);
        *slash = '/';
    }
    free(copy);
    return mkdir(path, ACCESSPERMS) == 0 || errno == EEXIST ? 0 : -1;
}
