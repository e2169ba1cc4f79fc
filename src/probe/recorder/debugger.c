#include "probe/recorder/debugger.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

#include "gate/summons.h"
#include "probe/recorder/fate.h"
#include "probe/recorder/recorder.h"

bool debugger_is_called_for(void)
{
    return atomic_load_explicit(&recording_hub()->calls_for_debugger, memory_order_acquire);
}

bool debugger_admit(struct gate *gate)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" GUEST_LIBRARY_NAME, recording_ring_folder());
    void *guest = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    guest_entry *enter = guest ? (guest_entry *)dlsym(guest, GUEST_ENTRY_NAME) : NULL;
    if (!enter)
        fprintf(stderr, "parlens: rank %d cannot be debugged: %s\n", gate->rank, dlerror());
    return enter && enter(gate, recording_ring_folder(), fate_process_number());
}
