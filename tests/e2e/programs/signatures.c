/* Rank 0 sends to rank 1 with datatypes that differ from the receiver's. Buffers are untyped, so that only
 * the comparison of the two ends can show a fault. */
#include "scenario.h"

enum {
    COUNT = 12,
    HALF = COUNT / 2,
    SIDE = 4,
    ROOM = 1024
};

static _Alignas(double) char space[ROOM];
static _Alignas(double) char other_space[ROOM];

static MPI_Datatype committed(MPI_Datatype type)
{
    MPI_Type_commit(&type);
    return type;
}

static MPI_Datatype int_unless(const char *fault)
{
    return chosen(fault) ? MPI_FLOAT : MPI_INT;
}

/* Sends one item of the type, which must hold COUNT ints. */
static void send_as_ints(MPI_Datatype type)
{
    type = committed(type);
    if (rank == 0)
        MPI_Send(space, 1, type, 1, TAG, MPI_COMM_WORLD);
    else
        MPI_Recv(space, COUNT, MPI_INT, 0, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Type_free(&type);
}

static void use_each_constructor(void)
{
    const int lengths[] = {HALF, HALF};
    const int places[] = {0, COUNT};
    const MPI_Aint bytes[] = {0, COUNT * sizeof(int)};
    const int sizes[] = {SIDE, HALF};
    MPI_Datatype type;
    MPI_Type_contiguous(COUNT, int_unless("contiguous"), &type); /* HERE: contiguous */
    send_as_ints(type);
    MPI_Type_vector(HALF, 2, SIDE, int_unless("vector"), &type); /* HERE: vector */
    send_as_ints(type);
    MPI_Type_create_hvector(HALF, 2, bytes[1], MPI_INT, &type);
    send_as_ints(type);
    MPI_Type_indexed(2, lengths, places, int_unless("indexed"), &type); /* HERE: indexed */
    send_as_ints(type);
    MPI_Type_create_hindexed_block(2, HALF + chosen("longer-blocks"), bytes, MPI_INT, &type);
    send_as_ints(type);
    MPI_Type_create_struct(2, lengths, bytes, (MPI_Datatype[]){MPI_INT, int_unless("struct")}, &type);
    send_as_ints(type);
    MPI_Type_create_subarray(2, sizes, (int[]){2, HALF}, (int[]){1, 0}, MPI_ORDER_C, int_unless("subarray"),
                             &type);
    send_as_ints(type);
    MPI_Type_create_darray(2, 1, 2, sizes, (int[]){MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_NONE},
                           (int[]){1, MPI_DISTRIBUTE_DFLT_DARG}, (int[]){2, 1}, MPI_ORDER_C,
                           int_unless("darray"), &type);
    send_as_ints(type);
    MPI_Type_contiguous(HALF, chosen("pair") ? MPI_FLOAT_INT : MPI_2INT, &type);
    send_as_ints(type);
}

static void send_all(void)
{
    int position = 0;
    MPI_Request request;
    MPI_Send(space, COUNT, int_unless("basic"), 1, TAG, MPI_COMM_WORLD);          /* HERE: basic */
    MPI_Send(space, HALF + chosen("long"), MPI_INT, 1, TAG, MPI_COMM_WORLD);      /* HERE: long */
    MPI_Send(space, HALF + chosen("long-wild"), MPI_INT, 1, TAG, MPI_COMM_WORLD); /* HERE: long-wild */
    MPI_Send(space, 0, MPI_DOUBLE, 1, TAG, MPI_COMM_WORLD);
    MPI_Pack(space, HALF, MPI_INT, other_space, ROOM, &position, MPI_COMM_WORLD);
    MPI_Send(other_space, position + chosen("packed"), MPI_PACKED, 1, TAG, MPI_COMM_WORLD); /* HERE: packed */
    MPI_Send(space, 1, int_unless("probed"), 1, TAG, MPI_COMM_WORLD);                       /* HERE: probed */

    MPI_Send(space, 1, int_unless("first-in-line"), 1, TAG, MPI_COMM_WORLD);
    MPI_Send(space, 1, MPI_DOUBLE, 1, TAG, MPI_COMM_WORLD);

    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Send_init(/* HERE: persistent */
                  space, 1, int_unless("persistent"), 1, OTHER_TAG, MPI_COMM_WORLD, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    MPI_Send(space, COUNT, MPI_INT, 1, TAG, MPI_COMM_WORLD);
}

static void receive_all(void)
{
    MPI_Status status;
    MPI_Message message;
    MPI_Request requests[2];
    MPI_Recv(space, 2 * COUNT, MPI_INT, 0, TAG, MPI_COMM_WORLD, &status);         /* HERE: basic */
    MPI_Recv(space, HALF, MPI_INT, 0, TAG, MPI_COMM_WORLD, &status);              /* HERE: long */
    MPI_Recv(space, HALF, MPI_INT, MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &status); /* HERE: long-wild */
    MPI_Recv(space, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD, &status);
    MPI_Recv(space, HALF, MPI_INT, 0, TAG, MPI_COMM_WORLD, &status); /* HERE: packed */
    MPI_Mprobe(0, TAG, MPI_COMM_WORLD, &message, &status);
    MPI_Mrecv(space, 1, MPI_INT, &message, &status); /* HERE: probed */

    /* The wildcard is first in line, though it is completed last. */
    MPI_Irecv(space, 2, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[0]); /* HERE: first-in-line */
    MPI_Irecv(other_space, 1, MPI_DOUBLE, 0, TAG, MPI_COMM_WORLD, &requests[1]);
    MPI_Wait(&requests[1], &status);
    MPI_Wait(&requests[0], &status);

    /* A cancelled receive takes no message. */
    MPI_Irecv(space, 1, MPI_DOUBLE, 0, OTHER_TAG, MPI_COMM_WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], &status);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Recv(space, 1, MPI_INT, 0, OTHER_TAG, MPI_COMM_WORLD, &status); /* HERE: persistent */

    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    REQUIRE(MPI_Recv(space, HALF, MPI_INT, 0, TAG, MPI_COMM_WORLD, &status) != MPI_SUCCESS);
}

static void send_header_and_data(void)
{
    MPI_Datatype order[] = {MPI_INT, MPI_FLOAT};
    if (rank == 0) {
        MPI_Send(space, 1, order[chosen("swapped")], 1, TAG, MPI_COMM_WORLD);  /* HERE: swapped */
        MPI_Send(space, 1, order[!chosen("swapped")], 1, TAG, MPI_COMM_WORLD); /* NEAR: swapped */
    } else {
        MPI_Recv(space, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* HERE: swapped */
        MPI_Recv(space, 1, MPI_FLOAT, 0, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

int main(int argc, char **argv)
{
    start(argc, argv);
    use_each_constructor();
    send_header_and_data();
    if (rank == 0)
        send_all();
    else
        receive_all();
    return MPI_Finalize();
}
