#include "cli/output.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>

#include "base/error.h"
#include "base/exit_status.h"

FILE *output_open(const char *path)
{
    return path ? fopen(path, "we") : stdout;
}

int output_close(FILE *out, const char *path)
{
    if (!path)
        return 0;
    bool failed = !out || ferror(out);
    if ((out && fclose(out) != 0) || failed) {
        tell_user("cannot write %s: %s", path, strerror(errno));
        return EXIT_PARLENS_FAILED;
    }
    return 0;
}
