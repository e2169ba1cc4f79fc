#include "marks.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

static void print_mark(const char *label, size_t length, const void *return_address)
{
    Dl_info symbol;
    struct link_map *module = NULL;
    if (!dladdr1(return_address, &symbol, (void **)&module, RTLD_DL_LINKMAP))
        return;
    size_t offset = (size_t)return_address - 1 - module->l_addr;
    printf("%.*s %zx %s\n", (int)length, label, offset, symbol.dli_fname);
}

#define C_ENTRY(name)                                                  \
    void name(const char *label)                                       \
    {                                                                  \
        print_mark(label, strlen(label), __builtin_return_address(0)); \
    }

#define FORTRAN_ENTRY(name)                                     \
    void name(const char *label, size_t length)                 \
    {                                                           \
        print_mark(label, length, __builtin_return_address(0)); \
    }

C_ENTRY(mark)
C_ENTRY(MPI_Barrier)
C_ENTRY(MPI_Barrier_init)
FORTRAN_ENTRY(mark_)
FORTRAN_ENTRY(mpi_barrier_)
FORTRAN_ENTRY(mpi_barrier_f08_)
