#include "base/library_kind.h"

#include <string.h>

#include "base/memory.h"

static const struct {
    const char *prefix;
    enum library_kind kind;
} KNOWN_LIBRARIES[] = {
    {"libparlens-", LIBRARY_PARLENS},
    {"libmpi_mpifh.", LIBRARY_MPI_BINDING},
    {"libmpi_usempi", LIBRARY_MPI_BINDING},
    {"libmpi_cxx.", LIBRARY_MPI_BINDING},
    {"libmpichfort.", LIBRARY_MPI_BINDING},
    {"libmpichcxx.", LIBRARY_MPI_BINDING},
    {"libmpifort", LIBRARY_MPI_BINDING},
    {"libmpicxx.", LIBRARY_MPI_BINDING},
    {"libmpi_gtl_", LIBRARY_MPI},
    {"libopen-", LIBRARY_MPI},
    {"libmca_", LIBRARY_MPI},
    {"mca_", LIBRARY_MPI},
    {"libpmix.", LIBRARY_MPI},
    {"libhcoll.", LIBRARY_MPI},
    {"libfabric.", LIBRARY_MPI},
    {"libucc.", LIBRARY_MPI},
    {"libucm.", LIBRARY_MPI},
    {"libucp.", LIBRARY_MPI},
    {"libucs.", LIBRARY_MPI},
    {"libuct", LIBRARY_MPI},
    {"ld-linux", LIBRARY_RUNTIME},
    {"linux-vdso", LIBRARY_RUNTIME},
    {"[vdso", LIBRARY_RUNTIME},
    {"libc.so", LIBRARY_RUNTIME},
    {"libc-2.", LIBRARY_RUNTIME},
    {"libm.so", LIBRARY_RUNTIME},
    {"libpthread", LIBRARY_RUNTIME},
    {"libgcc_s.", LIBRARY_RUNTIME},
    {"libstdc++.", LIBRARY_RUNTIME},
    {"libc++", LIBRARY_RUNTIME},
    {"libgfortran.", LIBRARY_RUNTIME},
    {"libgomp.", LIBRARY_RUNTIME},
    {"libomp.", LIBRARY_RUNTIME},
    {"libasan.", LIBRARY_RUNTIME},
    {"libubsan.", LIBRARY_RUNTIME},
    {"libunwind.", LIBRARY_RUNTIME},
};

/* Those that define MPI's C functions. Cray names its library for the compiler. */
static const char *const MPI_LIBRARIES[] = {
    "libmpi.",        "libmpi_abi.",  "libmpich.",   "libmpi_cray.", "libmpi_gnu", "libmpi_intel.",
    "libmpi_nvidia.", "libmpi_aocc.", "libmpi_amd.", "libmpi_ibm.",  "libmpi_mt.",
};

static const char *const TOOLKITS[] = {
    "libhdf5",         "libnetcdf",    "libpnetcdf", "libadios2", "libcgns",      "libpetsc",
    "libslepc",        "libscalapack", "libblacs",   "libelpa",   "libmkl_",      "libHYPRE",
    "libsuperlu_dist", "libsmumps",    "libdmumps",  "libcmumps", "libzmumps",    "libmumps_common",
    "libparmetis",     "libptscotch",  "libp4est",   "libfftw3",  "libtrilinos_", "libsundials_",
    "libparpack",      "libboost_",    "libcaf_",
};

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool is_among(const char *path, const char *const *prefixes, size_t count)
{
    const char *name = file_name(path);
    for (size_t i = 0; i < count; i++) {
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return strstr(name, ".so") != NULL;
    }
    return false;
}

bool library_is_toolkit(const char *path)
{
    return is_among(path, TOOLKITS, COUNT_OF(TOOLKITS));
}

bool library_defines_mpi(const char *path)
{
    return is_among(path, MPI_LIBRARIES, COUNT_OF(MPI_LIBRARIES));
}

enum library_kind library_kind_of(const char *path)
{
    const char *name = file_name(path);
    if (!strstr(name, ".so") && name[0] != '[')
        return LIBRARY_PROGRAM;
    if (strstr(path, "/mpi4py/MPI."))
        return LIBRARY_MPI4PY;
    if (library_defines_mpi(path))
        return LIBRARY_MPI;
    for (size_t i = 0; i < COUNT_OF(KNOWN_LIBRARIES); i++) {
        if (strncmp(name, KNOWN_LIBRARIES[i].prefix, strlen(KNOWN_LIBRARIES[i].prefix)) == 0)
            return KNOWN_LIBRARIES[i].kind;
    }
    return LIBRARY_PROGRAM;
}
