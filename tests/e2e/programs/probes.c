/* Rank 1 looks at each message from rank 0 before receiving it. A matched probe removes the message. */
#include "scenario.h"

enum {
    MESSAGES = 4
};

static int value;
static MPI_Status status;

static void probe(void)
{
    MPI_Probe(0, tag_unless("probe"), MPI_COMM_WORLD, &status); /* HERE: probe */
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    MPI_Recv(&value, 1, MPI_INT, status.MPI_SOURCE, status.MPI_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    REQUIRE(value == 0);
}

static void matched_probe(void)
{
    MPI_Message message;
    MPI_Mprobe(0, tag_unless("mprobe"), MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE); /* HERE: mprobe */
    MPI_Mrecv(&value, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    REQUIRE(value == 1);
}

static void nonblocking_probe(void)
{
    for (int found = 0; !found;)
        MPI_Iprobe(0, TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    MPI_Recv(&value, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD, &status);
    REQUIRE(value == 2);
}

static void nonblocking_matched_probe(void)
{
    MPI_Message message;
    MPI_Request request;
    for (int found = 0; !found;)
        MPI_Improbe(MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &found, &message, MPI_STATUS_IGNORE);
    if (chosen("removed"))
        MPI_Recv(&value, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD, &status); /* HERE: removed */
    MPI_Imrecv(&value, 1, MPI_INT, &message, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    REQUIRE(value == 3);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    if (rank == 0) {
        for (int i = 0; i < MESSAGES; i++)
            MPI_Send(&i, 1, MPI_INT, 1, TAG, MPI_COMM_WORLD); /* NEAR: probe mprobe */
    } else {
        probe();
        matched_probe();
        nonblocking_probe();
        nonblocking_matched_probe();
    }
    return MPI_Finalize();
}
