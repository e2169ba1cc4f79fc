/* Two ranks write a file together and read it back. */
#include "scenario.h"

int main(int argc, char **argv)
{
    int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    int value;
    MPI_Status status;
    MPI_File file;
    start(argc, argv);
    stray_if("open");
    MPI_File_open(MPI_COMM_WORLD, "values.dat", mode, MPI_INFO_NULL, &file); /* WAITS: open */
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    stray_if("write-all");
    MPI_File_write_at_all(file, rank, &rank, 1, MPI_INT, &status); /* WAITS: write-all */
    /* This call is not collective, so one rank may make it alone. */
    if (rank == 1)
        MPI_File_write_at(file, ranks, &rank, 1, MPI_INT, &status);
    stray_if("sync");
    MPI_File_sync(file); /* WAITS: sync */
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File_sync(file);
    MPI_File_read_at_all(file, 1 - rank, &value, 1, MPI_INT, &status);
    REQUIRE(value == 1 - rank);
    stray_if("close");
    MPI_File_close(&file); /* WAITS: close */
    return MPI_Finalize();
}
