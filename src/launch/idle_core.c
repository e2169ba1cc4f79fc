#include "launch/idle_core.h"

#include <sched.h>
#include <stdio.h>

bool node_has_idle_core(void)
{
    cpu_set_t cores;
    FILE *load = fopen("/proc/loadavg", "re");
    if (!load)
        return false;
    int runnable = 0;
    // NOLINTNEXTLINE(cert-err34-c): the kernel's number fits
    bool is_known = fscanf(load, "%*s %*s %*s %d", &runnable) == 1;
    fclose(load);
    return is_known && sched_getaffinity(0, sizeof cores, &cores) == 0 && runnable <= CPU_COUNT(&cores);
}
