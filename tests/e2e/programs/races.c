/* Rank 0 takes one message each from ranks 1 and 2 with wildcards, in an order that a fault leaves open. */
#include "scenario.h"

static int value;

static void receive_any(int tag)
{
    MPI_Recv(/* HERE: token tags bcast */
             &value, 1, MPI_INT, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void send_to_first(int tag)
{
    MPI_Send(&rank, 1, MPI_INT, 0, tag, MPI_COMM_WORLD); /* HERE: token tags bcast */
}

static void order_by_token(void)
{
    if (rank == 0) {
        receive_any(TAG);
        if (!chosen("token"))
            MPI_Send(NULL, 0, MPI_INT, 2, TAG, MPI_COMM_WORLD);
        receive_any(TAG);
        return;
    }
    if (rank == 2 && !chosen("token"))
        MPI_Recv(NULL, 0, MPI_INT, 0, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    send_to_first(TAG);
}

static void order_by_tags(void)
{
    int second_tag = chosen("tags") ? TAG : OTHER_TAG;
    if (rank == 0) {
        receive_any(TAG);
        receive_any(second_tag);
    } else {
        send_to_first(rank == 1 ? TAG : second_tag);
    }
}

/* A broadcast orders only its root before the others. */
static void order_by_broadcast(void)
{
    int token = 0;
    if (rank < 2)
        (rank == 0 ? receive_any : send_to_first)(TAG);
    MPI_Bcast(&token, 1, MPI_INT, chosen("bcast") ? 1 : 0, MPI_COMM_WORLD);
    if (rank != 1)
        (rank == 0 ? receive_any : send_to_first)(TAG);
}

/* A receive is open to any message until it completes, not only when it is posted. */
static void order_by_completion(void)
{
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0)
        MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &request); /* HERE: open */
    if (rank == 1)
        send_to_first(TAG);
    if (!chosen("open"))
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (rank == 0)
        MPI_Send(NULL, 0, MPI_INT, 2, OTHER_TAG, MPI_COMM_WORLD);
    if (rank == 2) {
        MPI_Recv(NULL, 0, MPI_INT, 0, OTHER_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        send_to_first(TAG);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (rank == 0)
        receive_any(TAG);
}

/* Only a synchronous send tells its sender that the message is matched. */
static void order_by_synchronous_send(void)
{
    MPI_Status status;
    for (int i = 0; rank == 0 && i < 2; i++) {
        MPI_Probe(MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &status); /* HERE: standard */
        MPI_Recv(&value, 1, MPI_INT, status.MPI_SOURCE, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (rank == 1) {
        (chosen("standard") ? MPI_Send : MPI_Ssend)(&rank, 1, MPI_INT, 0, TAG, MPI_COMM_WORLD);
        MPI_Send(NULL, 0, MPI_INT, 2, TAG, MPI_COMM_WORLD);
    } else if (rank == 2) {
        MPI_Recv(NULL, 0, MPI_INT, 1, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        send_to_first(TAG);
    }
}

/* A later receive that gets a message shows that the wildcard before it has matched. */
static void order_by_later_receive(void)
{
    int first = 0;
    MPI_Request request;
    if (rank == 0) {
        MPI_Irecv(&first, 1, MPI_INT, MPI_ANY_SOURCE, TAG, MPI_COMM_WORLD, &request); /* HERE: other-tag */
        MPI_Recv(&value, 1, MPI_INT, 1, tag_unless("other-tag"), MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Send(NULL, 0, MPI_INT, 2, UNUSED_TAG, MPI_COMM_WORLD);
        MPI_Recv(&value, 1, MPI_INT, 2, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        send_to_first(TAG);
        send_to_first(tag_unless("other-tag"));
    } else {
        MPI_Recv(NULL, 0, MPI_INT, 0, UNUSED_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        send_to_first(TAG);
    }
}

int main(int argc, char **argv)
{
    void (*const phases[])(void) = {order_by_token,
                                    order_by_tags,
                                    order_by_broadcast,
                                    order_by_completion,
                                    order_by_synchronous_send,
                                    order_by_later_receive};
    start(argc, argv);
    for (size_t i = 0; i < sizeof phases / sizeof *phases; i++) {
        phases[i]();
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
