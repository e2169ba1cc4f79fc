/* Only rank 0 enters a barrier, in the last call of a thread. */
#include <thread>

#include "scenario.h"

int main(int argc, char **argv)
{
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    find_rank();
    if (rank == 0)
        std::thread([] { MPI_Barrier(MPI_COMM_WORLD); }).join(); /* HERE: lambda */
    return MPI_Finalize();
}
