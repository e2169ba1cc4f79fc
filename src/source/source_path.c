#include "source/source_path.h"

#include <fnmatch.h>
#include <libgen.h>
#include <string.h>

#include "base/containers.h"
#include "base/text.h"

static const char *const SYSTEM_HEADER_PATTERNS[] = {
    "/usr/include/*",
    "/usr/lib*/include/*",
    "*/include/c++/*",
    "*/lib*/gcc/*/include*/*",
    "*/lib*/clang/*/include/*",
    "*/include/openmpi/*",
    "*/include/parlens/*",
    "*/ompi/mpi/cxx/*",
    "*/include/mpi.h",
    "*/mpicxx.h",
    "*/mpif.h",
};

static char *without_dot_components(const char *path)
{
    char *scratch = text_copy(path);
    char **kept = NULL;
    char *rest = NULL;
    for (char *part = strtok_r(scratch, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
        bool can_go_up = arrlen(kept) > 0 && strcmp(arrlast(kept), "..") != 0;
        if (strcmp(part, "..") == 0 && can_go_up)
            (void)arrpop(kept);
        else if (strcmp(part, ".") != 0)
            arrput(kept, part);
    }
    char *clean = text_copy("");
    FOR_EACH (part, kept) {
        bool needs_slash = part != kept || path[0] == '/';
        text_append(&clean, "%s%s", needs_slash ? "/" : "", *part);
    }
    arrfree(kept);
    free(scratch);
    return clean;
}

static bool lies_in(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/';
}

char *source_path_join(const char *compile_directory, const char *name)
{
    /* libdw has already put the compile directory before some names, even if it is relative. */
    bool is_complete = name[0] == '/' || !compile_directory || lies_in(name, compile_directory);
    char *joined = is_complete ? text_copy(name) : text_format("%s/%s", compile_directory, name);

    /* Only the file system knows where ".." leads after a symbolic link. */
    char *clean = NULL;
    if (joined[0] == '/' && strstr(joined, "/../"))
        clean = realpath(joined, NULL);
    if (!clean)
        clean = without_dot_components(joined);
    free(joined);
    return clean;
}

char *source_path_real_folder(const char *path)
{
    char *real_path = realpath(path, NULL);
    if (!real_path)
        real_path = text_copy(path);
    char *folder = text_copy(dirname(real_path));
    free(real_path);
    return folder;
}

bool source_path_is_system_header(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(SYSTEM_HEADER_PATTERNS); i++) {
        if (fnmatch(SYSTEM_HEADER_PATTERNS[i], path, 0) == 0)
            return true;
    }
    return false;
}
