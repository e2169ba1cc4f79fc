#include "launch/installation.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>

#include "base/text.h"

char *installed_path(const char *relative)
{
    char program[PATH_MAX] = "";
    if (!realpath("/proc/self/exe", program))
        program[0] = '\0';
    return text_format("%s/%s", dirname(dirname(program)), relative);
}

char *installed_library(const char *name)
{
    char *path = installed_path(LIBRARY_FOLDER);
    text_append(&path, "/libparlens-%s.so", name);
    return path;
}
