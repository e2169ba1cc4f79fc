/* Preloaded, it refuses ptrace() as a kernel with Yama does. */
#include <errno.h>

long ptrace(void)
{
    errno = EPERM;
    return -1;
}
