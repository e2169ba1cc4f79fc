/* A program that `parlens probe build` links with a site's MPI. It prints the library's version, and fails if
 * mpi.h is not that library's own, or if the probe that it is given cannot be loaded beside it. It never
 * starts MPI, which a login node may forbid. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#if MPI_VERSION < 3
#error "Parlens needs MPI 3 or later"
#endif

/* Open MPI's and MPICH's headers spell this as a symbol that no other library has. */
MPI_Comm_copy_attr_function *volatile symbol_of_header = MPI_COMM_DUP_FN;

/* The linker is asked which file defines this. */
int (*volatile symbol_of_library)(int *, char ***) = PMPI_Init;

static int has_abi_of_header(void)
{
#ifdef MPI_ABI_VERSION
    int major = -1;
    int minor = -1;
    MPI_Abi_get_version(&major, &minor);
    return major == MPI_ABI_VERSION;
#else
    return 1;
#endif
}

int main(int argc, char **argv)
{
    if (!has_abi_of_header()) {
        puts("mpi.h is for the standard ABI, but the library is not");
        return EXIT_FAILURE;
    }
    if (argc > 1 && !dlopen(argv[1], RTLD_NOW | RTLD_LOCAL)) {
        puts(dlerror());
        return EXIT_FAILURE;
    }
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    MPI_Get_library_version(version, &length);
    puts(version);
    return EXIT_SUCCESS;
}
