/* Writes a chunked matrix collectively with parallel HDF5, a row for each rank, and reads it back. */
#include "scenario.h"

#include <hdf5.h>

enum {
    COLUMNS = 1000,
    CHUNK_COLUMNS = 100
};

static void transfer_own_row(hid_t dataset, double *row, bool writes)
{
    hid_t memory = H5Screate_simple(1, (hsize_t[]){COLUMNS}, NULL);
    hid_t space = H5Dget_space(dataset);
    hid_t collectively = H5Pcreate(H5P_DATASET_XFER);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){rank, 0}, NULL, (hsize_t[]){1, COLUMNS}, NULL);
    H5Pset_dxpl_mpio(collectively, H5FD_MPIO_COLLECTIVE);
    if (writes)
        REQUIRE(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, memory, space, collectively, row) >= 0);
    else
        REQUIRE(H5Dread(dataset, H5T_NATIVE_DOUBLE, memory, space, collectively, row) >= 0);
    H5Pclose(collectively);
    H5Sclose(space);
    H5Sclose(memory);
}

int main(int argc, char **argv)
{
    static double written[COLUMNS];
    static double read[COLUMNS];
    start(argc, argv);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    hid_t chunked = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    H5Pset_chunk(chunked, 2, (hsize_t[]){ranks, CHUNK_COLUMNS});
    hid_t file = H5Fcreate("matrix.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    hid_t space = H5Screate_simple(2, (hsize_t[]){ranks, COLUMNS}, NULL);
    hid_t dataset = H5Dcreate2(file, "matrix", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, chunked, H5P_DEFAULT);
    for (int column = 0; column < COLUMNS; column++)
        written[column] = rank * COLUMNS + column;
    transfer_own_row(dataset, written, true);
    transfer_own_row(dataset, read, false);
    REQUIRE(read[COLUMNS - 1] == written[COLUMNS - 1]);
    H5Dclose(dataset);
    H5Sclose(space);
    H5Fclose(file);
    H5Pclose(chunked);
    H5Pclose(access);
    return MPI_Finalize();
}
