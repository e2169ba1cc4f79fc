/* The arguments of collectives and one-sided calls, on two ranks. Those that do not count are rubbish. */
#include "faults.h"

static int mine[2];
static int all[4];

static void reduce(void)
{
    bool is_root = rank == 0;
    const void *input = is_root || chosen("in-place") ? MPI_IN_PLACE : mine;
    MPI_Op op = UNLESS("replace", MPI_SUM, MPI_REPLACE);
    MPI_Reduce(input, is_root ? mine : NULL, 2, MPI_INT, op, 0, WORLD); /* HERE: in-place replace */
    MPI_Allreduce(UNLESS("alias", MPI_IN_PLACE, mine), mine, 2, MPI_INT, MPI_MAX, WORLD); /* HERE: alias */
    double real = 0;
    op = UNLESS("bits", MPI_SUM, MPI_BOR);
    MPI_Allreduce(MPI_IN_PLACE, &real, 1, MPI_DOUBLE, op, WORLD); /* HERE: bits */
    char letter = 0;
    MPI_Allreduce(MPI_IN_PLACE, &letter, 1, MPI_CHAR, MPI_SUM, WORLD);
    MPI_Allreduce(MPI_IN_PLACE, mine, 1, MPI_2INT, MPI_MINLOC, WORLD);
    MPI_Exscan(mine, all, 2, MPI_INT, MPI_SUM, WORLD);
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature
static void keep(void *input, void *output, int *count, MPI_Datatype *type)
{
    (void)input, (void)output, (void)count, (void)type;
}

static void reduce_derived(void)
{
    MPI_Datatype pair;
    MPI_Op own;
    MPI_Type_contiguous(2, MPI_INT, &pair); /* HERE: derived */
    MPI_Type_commit(&pair);
    MPI_Op_create(keep, true, &own);
    MPI_Allreduce(mine, all, 1, pair, UNLESS("derived", own, MPI_SUM), WORLD); /* HERE: derived */
    MPI_Op_free(&own);
    MPI_Type_free(&pair);
}

static void gather(void)
{
    const int counts[] = {2, 2};
    const int starts[] = {UNLESS("displacements", 2, 1), 0};
    if (rank == 0)
        MPI_Gatherv(mine, 2, MPI_INT, all, counts, starts, MPI_INT, 0, WORLD); /* HERE: displacements */
    else
        MPI_Gatherv(mine, 2, MPI_INT, NULL, NULL, NULL, MPI_DATATYPE_NULL, 0, WORLD);
    if (chosen("own-block") && rank == 1)
        MPI_Allgather(all + 1, 2, MPI_INT, all, 2, MPI_INT, WORLD); /* HERE: own-block */
    else
        MPI_Allgather(mine, 2, MPI_INT, all, 2, MPI_INT, WORLD);
    const int *own = UNLESS("own-slot", mine, rank == 0 ? mine : all + 2);
    MPI_Allgather(own, 2, MPI_INT, all, 2, MPI_INT, WORLD); /* HERE: own-slot */
    own = UNLESS("shifted", mine, all + rank);
    MPI_Allgather(own, 2, MPI_INT, all, 2, MPI_INT, WORLD); /* HERE: shifted */
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, all, 2, MPI_INT, WORLD);
    MPI_Bcast(mine, 2, MPI_INT, UNLESS("root", 1, ranks), WORLD); /* HERE: root */
}

static void cross_groups(void)
{
    MPI_Comm inter;
    MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, 1 - rank, TAG, &inter);
    int root = rank == 0 ? MPI_ROOT : UNLESS("remote-root", 0, 1);
    MPI_Reduce(mine, rank == 0 ? all : NULL, 2, MPI_INT, MPI_SUM, root, inter); /* HERE: remote-root */
    MPI_Comm_free(&inter);
}

static void put_and_get(MPI_Win window)
{
    MPI_Datatype spread;
    MPI_Type_vector(2, 1, UNLESS("target-twice", 1, 0), MPI_INT, &spread); /* HERE: target-twice */
    MPI_Type_commit(&spread);
    MPI_Put(mine, 2, MPI_INT, 1 - rank, 0, 1, spread, window); /* HERE: target-twice */
    MPI_Type_free(&spread);
    MPI_Win_fence(0, window);
    /* Open MPI lets this pass, and faults in the fence. */
    MPI_Get(UNLESS("origin", all, NULL), 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, window); /* HERE: origin */
    MPI_Win_fence(0, window);
}

static void reach_across(void)
{
    static int exposed[2];
    MPI_Win window;
    MPI_Errhandler handler;
    MPI_Win_create(exposed, sizeof exposed, sizeof *exposed, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_get_errhandler(window, &handler);
    REQUIRE(handler == MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&handler);
    MPI_Win_fence(0, window);
    int target = UNLESS("target", 1 - rank, ranks);
    MPI_Accumulate(mine, 1, MPI_INT, target, 0, 1, MPI_INT, MPI_REPLACE, window); /* HERE: target */
    MPI_Fetch_and_op(NULL, all, MPI_INT, target, 1, MPI_NO_OP, window);
    MPI_Win_fence(0, window);
    put_and_get(window);
    int *unit;
    int is_set;
    int key = UNLESS("window-key", MPI_WIN_DISP_UNIT, MPI_KEYVAL_INVALID);
    MPI_Win_get_attr(window, key, &unit, &is_set); /* HERE: window-key */
    MPI_Win_free(&window);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    reduce();
    reduce_derived();
    gather();
    cross_groups();
    reach_across();
    return MPI_Finalize();
}
