/* Rank 1 completes pairs of receives with every wait and test. A fault withholds a pair's second message. */
#include "scenario.h"

static MPI_Request pair[2];
static MPI_Status statuses[2];
static int values[2], indices[2], done;

static void with_wait(void)
{
    for (int i = 0; i < 2; i++)
        MPI_Wait(&pair[i], MPI_STATUS_IGNORE); /* HERE: wait */
}

static void with_waitall(void)
{
    MPI_Waitall(2, pair, statuses); /* HERE: waitall */
}

static void with_waitany(void)
{
    for (int which = 0; which != MPI_UNDEFINED;)
        MPI_Waitany(2, pair, &which, MPI_STATUS_IGNORE); /* HERE: waitany */
}

static void with_waitsome(void)
{
    for (int count = 0; count != MPI_UNDEFINED;)
        MPI_Waitsome(2, pair, &count, indices, statuses); /* HERE: waitsome */
}

static void with_test(void)
{
    for (int i = 0; i < 2; i += done)
        MPI_Test(&pair[i], &done, MPI_STATUS_IGNORE); /* HERE: test */
}

static void with_testall(void)
{
    for (done = 0; !done;)
        MPI_Testall(2, pair, &done, statuses); /* HERE: testall */
}

static void with_testany(void)
{
    int which = 0;
    for (done = 0; !done || which != MPI_UNDEFINED;)
        MPI_Testany(2, pair, &which, &done, MPI_STATUS_IGNORE); /* HERE: testany */
}

static void with_testsome(void)
{
    for (int count = 0; count != MPI_UNDEFINED;)
        MPI_Testsome(2, pair, &count, indices, statuses); /* HERE: testsome */
}

static void with_get_status(void)
{
    for (int i = 0; i < 2; i += done)
        MPI_Request_get_status(pair[i], &done, MPI_STATUS_IGNORE);
    MPI_Request_free(&pair[0]);
    MPI_Request_free(&pair[1]);
}

/* A program may move a request to another variable. */
static void with_copies(void)
{
    MPI_Request swapped[2] = {pair[1], pair[0]};
    MPI_Waitall(2, swapped, statuses); /* HERE: copies */
}

static void transfer(const char *fault, void (*complete)(void))
{
    if (rank == 0) {
        for (int i = 0; i < (chosen(fault) ? 1 : 2); i++)
            MPI_Send(&i, 1, MPI_INT, 1, TAG + i, MPI_COMM_WORLD);
    } else {
        for (int i = 0; i < 2; i++) {
            values[i] = -1;
            MPI_Irecv(&values[i], 1, MPI_INT, 0, TAG + i, MPI_COMM_WORLD, &pair[i]);
        }
        complete();
        REQUIRE(values[0] == 0 && values[1] == 1);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    transfer("test", with_test);
    transfer("testall", with_testall);
    transfer("testany", with_testany);
    transfer("testsome", with_testsome);
    transfer("get-status", with_get_status);
    transfer("wait", with_wait);
    transfer("waitall", with_waitall);
    transfer("waitany", with_waitany);
    transfer("waitsome", with_waitsome);
    transfer("copies", with_copies);
    return MPI_Finalize();
}
