#include "source/installed.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/library_kind.h"
#include "base/memory.h"
#include "base/text.h"

static const char *const SYSTEM_MODULES[] = {
    "/usr/lib*",         "/usr/bin/*",
    "/usr/sbin/*",       "/usr/local/lib*",
    "/usr/local/bin/*",  "/lib/*",
    "/lib64/*",          "/bin/*",
    "/nix/store/*",      "/gnu/store/*",
    "*/site-packages/*", "*/dist-packages/*",
    "/cvmfs/*",          "*/easybuild/software/*",
};

/* Users build in these places too. */
static const char *const SITE_MODULES[] = {"/opt/*/lib/*", "/opt/*/lib64/*", "/opt/*/bin/*"};

static const char *const INSTALLED_SOURCES[] = {
    "/usr/local/include/*", "/nix/store/*",  "/gnu/store/*",           "*/include/boost/*", "*/boost/mpi/*",
    "*/include/petsc*",     "*/spack-src/*", "/usr/local/src/conda/*", "*/conda-bld/*",
};

/* What conda and Spack leave at the top of each prefix. */
static const char *const PREFIX_MARKS[] = {"conda-meta", ".spack/spec.json", ".spack/spec.yaml"};
static const char *const PREFIX_FOLDERS[] = {"/lib/", "/lib64/", "/bin/", "/include/"};

static bool matches_any(const char *path, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (fnmatch(patterns[i], path, 0) == 0)
            return true;
    }
    return false;
}

static bool is_managed_prefix(const char *path, int length)
{
    bool is_marked = false;
    for (size_t i = 0; i < COUNT_OF(PREFIX_MARKS) && !is_marked; i++) {
        char *mark = text_format("%.*s/%s", length, path, PREFIX_MARKS[i]);
        is_marked = access(mark, F_OK) == 0;
        free(mark);
    }
    return is_marked;
}

static bool lies_in_managed_prefix(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(PREFIX_FOLDERS); i++) {
        const char *folder = PREFIX_FOLDERS[i];
        for (const char *found = strstr(path, folder); found; found = strstr(found + 1, folder)) {
            if (is_managed_prefix(path, (int)(found - path)))
                return true;
        }
    }
    return false;
}

bool path_is_installed(const char *path)
{
    if (matches_any(path, SYSTEM_MODULES, COUNT_OF(SYSTEM_MODULES)))
        return true;
    bool is_in_build_tree = strstr(path, "/build") != NULL;
    return !is_in_build_tree &&
           (library_is_toolkit(path) || matches_any(path, SITE_MODULES, COUNT_OF(SITE_MODULES)));
}

bool module_is_installed(const char *path)
{
    return path_is_installed(path) || lies_in_managed_prefix(path);
}

bool source_is_installed(const char *path)
{
    return matches_any(path, INSTALLED_SOURCES, COUNT_OF(INSTALLED_SOURCES)) || lies_in_managed_prefix(path);
}
