/* Three ranks make collective calls. With a fault, rank 2 disagrees with the other two. */
#include "scenario.h"

enum {
    ROUNDS = 5
};

static int out = 1, in;

static bool differs(const char *fault)
{
    return rank == 2 && chosen(fault);
}

static void calls(MPI_Comm all)
{
    MPI_Request request;
    if (differs("call"))
        MPI_Barrier(all); /* HERE: call */
    else
        MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, all); /* HERE: call */

    /* A blocking collective never matches a nonblocking one. */
    if (differs("nonblocking")) {
        MPI_Ibcast(&out, 1, MPI_INT, 0, all, &request); /* HERE: nonblocking */
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Bcast(&out, 1, MPI_INT, 0, all); /* HERE: nonblocking */
    }
}

static void order(MPI_Comm all)
{
    if (differs("order"))
        MPI_Reduce(&out, &in, 1, MPI_INT, MPI_SUM, 0, all); /* HERE: order */
    MPI_Bcast(&out, 1, MPI_INT, 0, all);                    /* HERE: order */
    if (!differs("order"))
        MPI_Reduce(&out, &in, 1, MPI_INT, MPI_SUM, 0, all);
}

static void arguments(MPI_Comm all)
{
    MPI_Op operation = differs("operation") ? MPI_MAX : MPI_SUM;
    for (int i = 0; i < ROUNDS; i++)
        MPI_Allreduce(&out, &in, 1, MPI_INT, operation, all);  /* HERE: operation */
    MPI_Bcast(&out, 1, MPI_INT, differs("root") ? 1 : 0, all); /* HERE: root */
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the type
static void keep(void *from, void *into, int *count, MPI_Datatype *type)
{
    (void)from, (void)into, (void)count, (void)type;
}

/* The same operation has a different handle on rank 2, which is no mismatch. */
static void own_operation(MPI_Comm all)
{
    MPI_Op operations[2];
    for (int i = 0; i < 2; i++)
        MPI_Op_create(keep, 1, &operations[i]);
    MPI_Allreduce(&out, &in, 1, MPI_INT, operations[rank == 2], all);
    for (int i = 0; i < 2; i++)
        MPI_Op_free(&operations[i]);
}

/* Without rank 2 the barrier hangs, but the broadcast returns. */
static void last_calls(MPI_Comm all)
{
    if (differs("skips-barrier"))
        return;
    MPI_Barrier(all); /* HERE: skips-barrier */
    if (!differs("skips-bcast"))
        MPI_Bcast(&out, 1, MPI_INT, 0, all); /* HERE: skips-bcast */
}

int main(int argc, char **argv)
{
    start(argc, argv);
    calls(MPI_COMM_WORLD);
    order(MPI_COMM_WORLD);
    arguments(MPI_COMM_WORLD);
    own_operation(MPI_COMM_WORLD);
    last_calls(MPI_COMM_WORLD);
    return MPI_Finalize();
}
