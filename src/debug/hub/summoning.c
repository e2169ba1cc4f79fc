#include "debug/hub/summoning.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/text.h"
#include "debug/guest/protocol.h"
#include "gate/summons.h"
#include "launch/installation.h"

/* By way of a descriptor, since the folder's path may be too long for a socket's address. */
static int listen_in(int folder)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" GUEST_SOCKET_NAME, folder);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || (bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
                         listen(listener, SOMAXCONN) == 0))
        return listener;
    int problem = errno;
    close(listener);
    errno = problem;
    return -1;
}

int summoning_begin(struct ring_folder *rings, struct error *err)
{
    char *library = installed_path(LIBRARY_FOLDER "/" GUEST_FILE_NAME);
    int folder = open(rings->path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int listener = -1;
    if (folder >= 0 && symlinkat(library, folder, GUEST_LIBRARY_NAME) == 0)
        listener = listen_in(folder);
    if (listener >= 0)
        rings->hub->calls_for_debugger = true;
    else
        fail(err, "cannot make the debugger's socket in %s: %s", rings->path, strerror(errno));
    if (folder >= 0)
        close(folder);
    free(library);
    return listener;
}

/* The library stays, for a rank that has just seen the call. It then finds nobody, and goes on. */
void summoning_end(struct ring_folder *rings, int listener)
{
    rings->hub->calls_for_debugger = false;
    close(listener);
}
