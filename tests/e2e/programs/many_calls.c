/* For as many rounds as the argument says, each rank makes one modelled call and two that no check needs. */
#include "scenario.h"

int main(int argc, char **argv)
{
    start(argc, argv);
    for (long rounds = strtol(choice, NULL, 0); rounds > 0; rounds--) {
        MPI_Info info;
        MPI_Info_create(&info);
        MPI_Barrier(MPI_COMM_SELF);
        MPI_Info_free(&info);
    }
    return MPI_Finalize();
}
