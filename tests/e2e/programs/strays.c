/* Four lines send rank 0 a message that it never receives, which makes four findings. With the choice
 * "leak" there is one warning instead. */
#include "scenario.h"

static int value;

static void announce(void)
{
    MPI_Bsend(&value, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD);
}

static void greet(void)
{
    announce();
    MPI_Bsend(&value, 1, MPI_INT, 0, OTHER_TAG, MPI_COMM_WORLD);
}

static void stutter(void)
{
    MPI_Bsend(&value, 1, MPI_INT, 0, UNUSED_TAG, MPI_COMM_WORLD);
    MPI_Bsend(&value, 1, MPI_INT, 0, UNUSED_TAG, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    static char room[LARGE];
    start(argc, argv);
    MPI_Buffer_attach(room, sizeof room);
    if (chosen("leak")) {
        MPI_Comm copy;
        MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    } else if (rank > 0) {
        greet();
        stutter();
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
