/* Several faults that do not stop 3 ranks, each of which rests on another part of the stored format. */
#include "scenario.h"

enum {
    COUNT = 4,
    ROOM = 256
};

static _Alignas(double) char sent[ROOM];
static _Alignas(double) char received[ROOM];

static void misdescribe_data(void)
{
    long total = 0;
    MPI_Datatype column;
    MPI_Type_vector(COUNT, 1, 2, MPI_FLOAT, &column);
    MPI_Type_commit(&column);
    const int counts[] = {COUNT, COUNT, COUNT};
    const int places[] = {0, COUNT, 2 * COUNT};
    MPI_Gatherv(sent, 1, column, received, counts, places, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Bcast(&total, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
}

static void rely_on_timing(void)
{
    MPI_Send(sent, 1, MPI_INT, (rank + 1) % ranks, TAG, MPI_COMM_WORLD);
    MPI_Recv(received, 1, MPI_INT, (rank + ranks - 1) % ranks, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int sender = 1; rank == 0 && sender < ranks; sender++)
        MPI_Recv(received, 1, MPI_INT, MPI_ANY_SOURCE, OTHER_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank > 0)
        MPI_Send(sent, 1, MPI_INT, 0, OTHER_TAG, MPI_COMM_WORLD);
}

static void put_to_one_place(void)
{
    MPI_Win window;
    MPI_Win_create(received, ROOM, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(sent, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    misdescribe_data();
    rely_on_timing();
    put_to_one_place();
    return MPI_Finalize();
}
