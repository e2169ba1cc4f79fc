/* The less common faults in arguments, on one rank. */
#include "faults.h"

static int mine[2];
static int all[2];

static void receive_nothing(void)
{
    MPI_Message message = UNLESS("unprobed", MPI_MESSAGE_NO_PROC, MPI_MESSAGE_NULL);
    MPI_Status *status = UNLESS("no-status", MPI_STATUS_IGNORE, NULL);
    MPI_Mrecv(all, 1, MPI_INT, &message, status); /* HERE: unprobed no-status */
}

static void collect(void)
{
    static MPI_Comm never_set;
    MPI_Barrier(UNLESS("zero", WORLD, never_set)); /* HERE: zero */
    const int count = UNLESS("negative", 1, -1);
    const int *counts = UNLESS("counts", &count, NULL);
    MPI_Allgatherv(mine, 1, MPI_INT, all, counts, &rank, MPI_INT, WORLD); /* HERE: counts negative */
    void *result = UNLESS("swapped", all, MPI_IN_PLACE);
    MPI_Scan(mine, result, 1, UNLESS("pair", MPI_2INT, MPI_INT), MPI_MAXLOC, WORLD); /* HERE: swapped pair */
    MPI_Bcast(UNLESS("no-form", mine, MPI_IN_PLACE), 1, MPI_INT, 0, WORLD);          /* HERE: no-form */
    int size;
    if (chosen("remote"))
        MPI_Comm_remote_size(WORLD, &size); /* HERE: remote */
}

static void make_datatypes(void)
{
    const int ones[] = {1, 1};
    const MPI_Aint places[] = {0, sizeof(int)};
    const MPI_Datatype fields[] = {MPI_INT, UNLESS("field", MPI_INT, MPI_DATATYPE_NULL)};
    MPI_Datatype type;
    MPI_Type_create_struct(2, ones, places, fields, &type); /* HERE: field */
    MPI_Type_free(&type);
    const int way = MPI_DISTRIBUTE_CYCLIC;
    int order = UNLESS("order", MPI_ORDER_FORTRAN, 0);
    int size = UNLESS("size", 1, 2);
    MPI_Type_create_darray(size, 0, 1, ones, &way, ones, ones, order, MPI_INT, &type); /* HERE: order size */
    MPI_Type_free(&type);
}

static void make_comms(void)
{
    MPI_Group everyone;
    MPI_Group some;
    const int zeros[] = {0, 0};
    MPI_Comm_group(WORLD, &everyone);
    MPI_Group_incl(everyone, UNLESS("twice", 1, 2), zeros, &some); /* HERE: twice */
    MPI_Group_free(&some);
    MPI_Group_free(&everyone);
    MPI_Comm comm;
    MPI_Cart_create(WORLD, 1, &ranks, zeros, false, &comm);
    MPI_Cart_shift(comm, UNLESS("direction", 0, 1), 1, &all[0], &all[1]); /* HERE: direction */
    MPI_Comm_free(&comm);
    const MPI_Info none = MPI_INFO_NULL;
    const int degree = UNLESS("degree", 1, -1);
    MPI_Dist_graph_create(WORLD, 1, zeros, &degree, zeros, &ranks, none, 0, &comm); /* HERE: degree */
    MPI_Comm_free(&comm);
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature
static void keep(void *input, void *output, int *count, MPI_Datatype *type)
{
    (void)input, (void)output, (void)count, (void)type;
}

static void update_window(void)
{
    MPI_Win window;
    MPI_Op own;
    int *base;
    MPI_Op_create(keep, true, &own);
    MPI_Win_allocate(2 * sizeof all, sizeof *base, MPI_INFO_NULL, WORLD, &base, &window); /* HERE: closed */
    MPI_Win_fence(0, window);
    MPI_Op op = UNLESS("no-op", UNLESS("own-op", MPI_SUM, own), MPI_NO_OP);
    MPI_Accumulate(mine, 1, MPI_INT, 0, 0, 1, MPI_INT, op, window); /* HERE: no-op own-op */
    MPI_Compare_and_swap(mine, mine, all, UNLESS("swap", MPI_INT, MPI_FLOAT), 0, 1, window); /* HERE: swap */
    MPI_Win_fence(0, window);
    MPI_Win copy = window;
    MPI_Win_free(&window); /* HERE: closed */
    if (chosen("closed"))
        MPI_Win_set_name(copy, "late"); /* HERE: closed */
    MPI_Op_free(&own);
}

static void use_file(void)
{
    MPI_File file;
    MPI_Status status;
    int mode = MPI_MODE_CREATE | UNLESS("write-only", MPI_MODE_RDWR, MPI_MODE_WRONLY);
    MPI_File_open(WORLD, "rare.data", mode, MPI_INFO_NULL, &file); /* HERE: write-only */
    MPI_Datatype tile = UNLESS("view", MPI_INT, MPI_BYTE);
    MPI_File_set_view(file, 0, MPI_INT, tile, "native", MPI_INFO_NULL);        /* HERE: view */
    MPI_File_seek(file, 0, UNLESS("whence", MPI_SEEK_SET, SEEK_SET));          /* HERE: whence */
    MPI_File_read_at(file, UNLESS("offset", 0, -1), all, 1, MPI_INT, &status); /* HERE: write-only offset */
    if (!chosen("unbegun"))
        MPI_File_write_ordered_begin(file, mine, 1, MPI_INT);
    MPI_File_write_ordered_end(file, mine, &status); /* HERE: unbegun */
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    receive_nothing();
    collect();
    make_datatypes();
    make_comms();
    update_window();
    use_file();
    return MPI_Finalize();
}
