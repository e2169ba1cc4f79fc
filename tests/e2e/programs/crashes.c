/* Rank 1 ends badly, and the launcher then kills ranks 0 and 2, which wait for it. */
#include "scenario.h"

#include <limits.h>
#include <signal.h>
#include <sys/resource.h>

enum {
    ABORT_CODE = 73
};

static int cell = 1;

static void store(int *address)
{
    *address = 1; /* HERE: segv */ // NOLINT(clang-analyzer-core.NullDereference)
}

static int divide(int total, int parts)
{
    return total / parts; /* HERE: fpe */ // NOLINT(clang-analyzer-core.DivideZero)
}

static int descend(int levels) // NOLINT(misc-no-recursion)
{
    return levels == 0 ? 0 : 1 + descend(levels - 1);
}

static void limit_stack(void)
{
    const struct rlimit megabyte = {1 << 20, 1 << 20};
    setrlimit(RLIMIT_STACK, &megabyte);
}

static void work(void)
{
    store(chosen("segv") ? NULL : &cell); /* CALLER: segv */
    /* An optimiser that saw the zero would drop the division. */
    volatile int parts = chosen("fpe") ? 0 : 1;
    cell = divide(ranks, parts);
    limit_stack();
    cell += descend(chosen("overflow") ? INT_MAX : 2);
    if (chosen("abort"))
        abort(); /* HERE: abort */
    if (chosen("mpi-abort"))
        MPI_Abort(MPI_COMM_WORLD, ABORT_CODE); /* HERE: mpi-abort */
    if (chosen("sigkill"))
        raise(SIGKILL);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1)
        work();
    /* MPI would reject a null pointer, but it follows this one. */
    int *values = rank == 1 && chosen("inside-mpi") ? (int *)4 : &cell;
    MPI_Bcast(values, 1, MPI_INT, 1, MPI_COMM_WORLD); /* HERE: inside-mpi */
    return MPI_Finalize();
}
