#include "lang/luna/build/readiness.h"

#include <unistd.h>

#include "base/containers.h"
#include "base/text.h"
#include "lang/luna/build/cache.h"
#include "lang/luna/build/toolchain.h"
#include "launch/installation.h"
#include "launch/program.h"

static void check_transports(struct observation **list)
{
    char *titles = NULL;
    for (size_t i = 0; i < MPI_FAMILY_COUNT; i++) {
        char *name = text_format("flow-%s", MPI_FAMILIES[i].name);
        char *transport = installed_library(name);
        if (access(transport, R_OK) == 0)
            text_append(&titles, "%s%s", titles ? " or " : "", MPI_FAMILIES[i].title);
        free(transport);
        free(name);
    }
    if (titles)
        observe(list, HEALTH_GOOD, text_format("dataflow: runs on several ranks with %s", titles));
    else
        observe(list, HEALTH_LIMITED, text_copy("dataflow: runs on one rank only, as this build had no MPI"));
    free(titles);
}

static void check_building(struct observation **list)
{
    struct error err;
    struct toolchain toolchain;
    struct cache cache;
    toolchain_create(&toolchain, NULL, NULL);
    if (cache_open(&cache, &err) < 0 || toolchain_check(&toolchain, LANGUAGE_CXX, &err) < 0 ||
        cache_check_access(&cache, &err) < 0) {
        observe(list, HEALTH_LIMITED, text_format("LuNA: %s", err.text));
    } else {
        char *compiler = program_find(toolchain.compilers[LANGUAGE_CXX].command[0]);
        observe(list, HEALTH_GOOD, text_format("LuNA: compiler %s, cache %s", compiler, cache.folder));
        free(compiler);
    }
    cache_close(&cache);
    toolchain_free(&toolchain);
}

void luna_check_readiness(struct observation **list)
{
    check_transports(list);
    check_building(list);
}
