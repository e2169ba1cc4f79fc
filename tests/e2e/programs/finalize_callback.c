/* MPI_Finalize first deletes the attributes of MPI_COMM_SELF, and their callbacks may still communicate. */
#include "scenario.h"

static int at_finalize(MPI_Comm comm, int key, void *attribute, void *state)
{
    int value;
    (void)comm, (void)key, (void)attribute, (void)state;
    if (rank == 0) {
        if (chosen("slow"))
            sleep(LONG_SECONDS);
        MPI_Send(&rank, 1, MPI_INT, 1, TAG, MPI_COMM_WORLD); /* NEAR: tag */
    } else {
        MPI_Recv(&value, 1, MPI_INT, 0, tag_unless("tag"), MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* HERE: tag */
    }
    return MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int key;
    start(argc, argv);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_free_keyval(&key);
    return MPI_Finalize();
}
