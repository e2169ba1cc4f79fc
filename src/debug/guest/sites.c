#include "debug/guest/sites.h"

#include <dlfcn.h>

struct gate_source site_source(uintptr_t return_address)
{
    Dl_info symbol = {0};
    dladdr((const void *)(return_address - 1), &symbol);
    return (struct gate_source){.function = symbol.dli_sname};
}
