#include "probe/mpi/handle_terms.h"

const struct handle_terms HANDLE_TERMS[HANDLE_KINDS] = {
    [HANDLE_COMM] = {"a", "communicator", "MPI_COMM_NULL", "MPI_Comm_free", "freed"},
    [HANDLE_DATATYPE] = {"a", "datatype", "MPI_DATATYPE_NULL", "MPI_Type_free", "freed"},
    [HANDLE_OPERATION] = {"an", "operation", "MPI_OP_NULL", "MPI_Op_free", "freed"},
    [HANDLE_GROUP] = {"a", "group", "MPI_GROUP_NULL", "MPI_Group_free", "freed"},
    [HANDLE_WINDOW] = {"a", "window", "MPI_WIN_NULL", "MPI_Win_free", "freed"},
    [HANDLE_FILE] = {"a", "file", "MPI_FILE_NULL", "MPI_File_close", "closed"},
    [HANDLE_INFO] = {"an", "info object", "MPI_INFO_NULL", "MPI_Info_free", "freed"},
};
