/* Ranks 0 and 2 form one side of an intercommunicator, and rank 1 forms the other. */
#include "scenario.h"

static int out = 1, in;

static void messages(MPI_Comm inter)
{
    MPI_Status status;
    if (rank == 1)
        MPI_Send(&out, 1, MPI_INT, 1, TAG, inter); /* NEAR: remote-tag */
    if (rank == 2)
        MPI_Recv(&in, 1, MPI_INT, 0, tag_unless("remote-tag"), inter, &status); /* HERE: remote-tag */
}

/* Rank 0 is the root, which every rank has to say in a different way. */
static void rooted_collectives(MPI_Comm inter)
{
    const int roots[] = {MPI_ROOT, 0, MPI_PROC_NULL};
    stray_if("bcast");
    MPI_Bcast(&out, 1, MPI_INT, roots[rank], inter); /* WAITS: bcast */
    MPI_Reduce(&out, &in, 1, MPI_INT, MPI_SUM, roots[rank], inter);
    MPI_Gather(&out, 1, MPI_INT, &in, 1, MPI_INT, roots[rank], inter);
    MPI_Scatter(&out, 1, MPI_INT, &in, 1, MPI_INT, roots[rank], inter);
    /* The root's side says that it is rank 0, and the other side that it is rank 1. */
    MPI_Bcast(&out, 1, MPI_INT, rank == 1 && chosen("root") ? 1 : roots[rank], inter); /* HERE: root */
}

int main(int argc, char **argv)
{
    MPI_Comm side;
    MPI_Comm inter;
    MPI_Comm copy;
    MPI_Comm merged;
    start(argc, argv);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &side);
    stray_if("create");
    MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, 1 - rank % 2, OTHER_TAG, &inter); /* WAITS: create */
    messages(inter);
    MPI_Comm_dup(inter, &copy);
    MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, copy);
    REQUIRE(in == (rank == 1 ? 2 : 1));
    rooted_collectives(inter);
    stray_if("merge");
    MPI_Intercomm_merge(inter, rank % 2, &merged); /* WAITS: merge */
    stray_if("after-merge");
    MPI_Barrier(merged); /* WAITS: after-merge */
    MPI_Comm_free(&merged);
    MPI_Comm_free(&copy);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&side);
    return MPI_Finalize();
}
