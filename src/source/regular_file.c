#include "source/regular_file.h"

#include <fcntl.h>
#include <sys/stat.h>

int regular_file_open(const char *path)
{
    /* Look first, because merely opening a device can have an effect. */
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return -1;
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}
