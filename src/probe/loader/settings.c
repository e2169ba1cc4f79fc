#include "probe/loader/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/carried_settings.h"
#include "base/clock.h"

enum {
    HEXADECIMAL = 16,
    STAMP_SIZE = 48
};

static void unescape(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (*from == CARRIER_ESCAPE && from[1] && from[2]) {
            *to++ = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, HEXADECIMAL);
            from += 2;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
}

static void restore(const char *carried)
{
    size_t name_length = strcspn(carried, "=");
    char *name = carried[name_length] ? strdup(carried) : NULL;
    if (!name)
        return;
    name[name_length] = '\0';
    char *value = name + name_length + 1;
    unescape(value);
    setenv(name, value, false);
    free(name);
}

/* Hydra gives its ranks nothing that tells one job from the next on the same port. */
static void stamp_hydra_launch(void)
{
    static const char HYDRA[] = "/mpiexec.hydra";
    char program[PATH_MAX] = "";
    if (!strstr(program_invocation_short_name, "mpi") ||
        readlink("/proc/self/exe", program, sizeof program - 1) < 0 || !strstr(program, HYDRA))
        return;
    char stamp[STAMP_SIZE];
    snprintf(stamp, sizeof stamp, "%d.%" PRIu64, getpid(), clock_milliseconds());
    setenv(LAUNCH_STAMP_VARIABLE, stamp, true);
}

void settings_prepare(void)
{
    static const char CARRIER[] = CARRIER_PREFIX SETTING_PREFIX;
    static bool is_prepared;
    if (is_prepared)
        return;
    is_prepared = true;
    /* By index, as setenv() moves the array. */
    for (size_t i = 0; environ && environ[i]; i++) {
        if (strncmp(environ[i], CARRIER, strlen(CARRIER)) == 0)
            restore(environ[i] + strlen(CARRIER_PREFIX));
    }
    stamp_hydra_launch();
}
