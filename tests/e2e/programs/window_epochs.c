/* Two ranks use a window under each kind of epoch, and keep to its rules unless a fault is chosen. */
#include "scenario.h"

enum {
    CELLS = 8,
    BAD_ASSERTION = 1 << 20
};

static MPI_Win window;
static MPI_Group partner;
static int *cells;
static int values[CELLS];
static int other;

static bool astray(const char *fault)
{
    return rank == 0 && chosen(fault);
}

static void put_to(int target)
{
    MPI_Put(values, 1, MPI_INT, target, 0, 1, MPI_INT, window); /* HERE: early late unlocked outside no-put */
}

static void make_window(void)
{
    MPI_Aint size = chosen("size") ? -1 : (MPI_Aint)sizeof values;
    int unit = chosen("unit") ? 0 : (int)sizeof *cells;
    MPI_Win_allocate(size, unit, MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &window); /* HERE: size unit early */
}

static void with_fences(void)
{
    if (astray("early"))
        put_to(other);
    int opening = astray("lone") ? 0 : MPI_MODE_NOPRECEDE;
    if (chosen("no-put"))
        opening |= MPI_MODE_NOPUT;
    if (chosen("assertion"))
        opening = BAD_ASSERTION;
    MPI_Win_fence(opening, window); /* HERE: assertion lone no-put mix */
    put_to(other);
    if (astray("mix"))
        MPI_Win_lock(MPI_LOCK_SHARED, other, 0, window); /* HERE: mix */
    MPI_Request request;
    if (astray("request")) {
        MPI_Rget(&values[1], 1, MPI_INT, other, 1, 1, MPI_INT, window, &request); /* HERE: request */
        MPI_Wait(&request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
    }
    MPI_Win_fence(chosen("precede") ? MPI_MODE_NOPRECEDE : 0, window); /* HERE: precede */
    MPI_Win_fence(MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED, window);    /* HERE: late */
    if (astray("late"))
        put_to(other);
}

static void with_groups(void)
{
    MPI_Win_post(partner, 0, window);
    MPI_Win_start(partner, 0, window); /* HERE: outside */
    put_to(astray("outside") ? rank : other);
    MPI_Win_complete(window);
    for (int is_over = 0; !is_over;)
        MPI_Win_test(window, &is_over); /* HERE: wait */
    if (astray("wait"))
        MPI_Win_wait(window); /* HERE: wait */
    if (astray("complete"))
        MPI_Win_complete(window); /* HERE: complete */
    MPI_Barrier(MPI_COMM_WORLD);
}

static void with_locks(void)
{
    /* No access follows this fence, so it opens no epoch. */
    MPI_Win_fence(0, window);
    int type = chosen("lock-type") ? -1 : MPI_LOCK_SHARED;
    int locked = astray("unlocked") ? rank : other;
    MPI_Win_lock(type, locked, 0, window); /* HERE: lock-type unlocked flush twice */
    if (astray("twice"))
        MPI_Win_lock(MPI_LOCK_SHARED, other, 0, window); /* HERE: twice */
    put_to(other);
    MPI_Win_flush(astray("flush") ? rank : other, window); /* HERE: flush */
    MPI_Win_unlock(locked, window);                        /* HERE: unlock */
    if (astray("unlock"))
        MPI_Win_unlock(other, window); /* HERE: unlock */
    MPI_Barrier(MPI_COMM_WORLD);

    MPI_Win_lock_all(0, window); /* HERE: free finalize */
    MPI_Put(values, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window);
    put_to(other);
    if (!chosen("free") && !chosen("finalize"))
        MPI_Win_unlock_all(window);
}

/* The program asks to be told of errors, and goes on. */
static void with_handled_error(void)
{
    MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
    REQUIRE(MPI_Win_complete(window) != MPI_SUCCESS);
    MPI_Win_set_errhandler(window, MPI_ERRORS_ARE_FATAL);
}

int main(int argc, char **argv)
{
    MPI_Group world;
    start(argc, argv);
    other = 1 - rank;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &other, &partner);
    make_window();
    if (chosen("handled"))
        with_handled_error();
    with_fences();
    with_groups();
    with_locks();
    MPI_Group_free(&partner);
    MPI_Group_free(&world);
    if (!chosen("finalize"))
        MPI_Win_free(&window); /* HERE: free */
    return MPI_Finalize();     /* HERE: finalize */
}
