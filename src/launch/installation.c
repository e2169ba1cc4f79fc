#include "launch/installation.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>

#include "base/text.h"

char *installed_library(const char *name)
{
    char program[PATH_MAX] = "";
    if (!realpath("/proc/self/exe", program))
        program[0] = '\0';
    return text_format("%s/lib/parlens/libparlens-%s.so", dirname(dirname(program)), name);
}
