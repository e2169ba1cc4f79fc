/* The calls that MPI 4 added: persistent collectives, partitioned transfers and large counts. */
#include "scenario.h"

enum {
    PARTITIONS = 4,
    EACH = 2,
    STEPS = 3,
    ROOM = 256
};

#if MPI_VERSION >= 4
static _Alignas(double) char sent[ROOM];
static _Alignas(double) char received[ROOM];

static MPI_Datatype type_for(const char *fault)
{
    return rank == 1 && chosen(fault) ? MPI_FLOAT : MPI_INT;
}

static void use_persistent_collectives(void)
{
    MPI_Request request;
    MPI_Allreduce_init(sent, received, 1, type_for("planned-type"), MPI_MAX, /* HERE: planned-type */
                       MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    for (int step = rank == 1 && chosen("fewer-starts"); step < STEPS; step++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE); /* HERE: fewer-starts */
    }
    MPI_Request_free(&request);
}

static void use_partitions(void)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Psend_init(sent, PARTITIONS, EACH, MPI_INT, 1, TAG, /* HERE: partitioned-type */
                       MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(/* HERE: partitioned-type */
                       received, EACH, PARTITIONS, type_for("partitioned-type"), 0, TAG, MPI_COMM_WORLD,
                       MPI_INFO_NULL, &request);
    /* An ordinary message with the same tag does not match it. */
    if (rank == 0)
        MPI_Send_c(sent, 1, MPI_DOUBLE, 1, TAG, MPI_COMM_WORLD);
    for (int step = rank == 0 && chosen("fewer-sends"); step < STEPS; step++) {
        if (rank == 1 && step == 0)
            MPI_Recv_c(received, 1, MPI_DOUBLE, 0, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Start(&request);
        if (rank == 0)
            MPI_Pready_range(0, PARTITIONS - 1, request);
        MPI_Wait(&request, MPI_STATUS_IGNORE); /* HERE: fewer-sends */
    }
    MPI_Request_free(&request);
}

static void use_large_counts(void)
{
    const MPI_Count counts[] = {EACH, EACH};
    const MPI_Aint places[] = {0, EACH};
    MPI_Datatype row;
    MPI_Type_vector_c(EACH, 1, 1, type_for("large-type"), &row);
    MPI_Type_commit(&row);
    MPI_Gatherv_c(sent, 1, row, received, counts, places, MPI_INT, 0, MPI_COMM_WORLD); /* HERE: large-type */
    MPI_Type_free(&row);
}
#endif

int main(int argc, char **argv)
{
    start(argc, argv);
#if MPI_VERSION >= 4
    use_persistent_collectives();
    use_partitions();
    use_large_counts();
#endif
    return MPI_Finalize();
}
