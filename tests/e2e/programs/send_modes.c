/* Two ranks swap messages in every send mode. */
#include "scenario.h"

enum {
    BUFFER_BYTES = LARGE * sizeof(int) + MPI_BSEND_OVERHEAD
};

static int peer;
static int out[LARGE], in[LARGE];
static char buffer[BUFFER_BYTES];

static void receive(void)
{
    in[0] = -1;
    MPI_Recv(in, LARGE, MPI_INT, peer, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    REQUIRE(in[0] == peer);
}

/* Rank 1 receives first, unless the fault makes both ranks send first. */
static void take_turns(const char *fault, void (*send)(void))
{
    bool sends_first = rank == 0 || chosen(fault);
    if (sends_first)
        send();
    receive();
    if (!sends_first)
        send();
}

static void standard(void)
{
    MPI_Send(out, LARGE, MPI_INT, peer, TAG, MPI_COMM_WORLD); /* HERE: send */
}

static void synchronous(void)
{
    MPI_Ssend(out, 1, MPI_INT, peer, TAG, MPI_COMM_WORLD); /* HERE: ssend */
}

static void standard_nonblocking(void)
{
    MPI_Request request;
    MPI_Isend(out, LARGE, MPI_INT, peer, TAG, MPI_COMM_WORLD, &request); /* NEAR: isend */
    MPI_Wait(&request, MPI_STATUS_IGNORE);                               /* HERE: isend */
}

static void synchronous_nonblocking(void)
{
    MPI_Request request;
    MPI_Issend(out, 1, MPI_INT, peer, TAG, MPI_COMM_WORLD, &request); /* NEAR: issend */
    MPI_Wait(&request, MPI_STATUS_IGNORE);                            /* HERE: issend */
}

/* Both ranks may send first, but the buffer is in use until the message has left it. */
static void buffered(void)
{
    void *detached;
    int size;
    MPI_Buffer_attach(buffer, BUFFER_BYTES);
    MPI_Bsend(out, LARGE, MPI_INT, peer, TAG, MPI_COMM_WORLD);
    if (!chosen("buffer-detach"))
        receive();
    MPI_Buffer_detach(&detached, &size); /* HERE: buffer-detach */
}

static void buffered_nonblocking(void)
{
    MPI_Request request;
    void *detached;
    int size;
    int tag = rank == 0 ? TAG : tag_unless("ibsend");
    MPI_Buffer_attach(buffer, BUFFER_BYTES);
    MPI_Ibsend(out, 1, MPI_INT, peer, TAG, MPI_COMM_WORLD, &request); /* NEAR: ibsend */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Recv(in, 1, MPI_INT, peer, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* HERE: ibsend */
    MPI_Buffer_detach(&detached, &size);
}

static void ready(void)
{
    MPI_Request first;
    MPI_Request second;
    MPI_Request sent;
    MPI_Irecv(&in[0], 1, MPI_INT, peer, TAG, MPI_COMM_WORLD, &first);
    MPI_Irecv(&in[1], 1, MPI_INT, peer, TAG, MPI_COMM_WORLD, &second);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Irsend(out, 1, MPI_INT, peer, TAG, MPI_COMM_WORLD, &sent);
    MPI_Wait(&sent, MPI_STATUS_IGNORE);
    MPI_Wait(&first, MPI_STATUS_IGNORE);
    if (rank == 1 || !chosen("rsend"))
        MPI_Rsend(out, 1, MPI_INT, peer, TAG, MPI_COMM_WORLD);
    MPI_Wait(&second, MPI_STATUS_IGNORE); /* HERE: rsend */
    MPI_Barrier(MPI_COMM_WORLD);
}

static void combined(void)
{
    MPI_Comm all = MPI_COMM_WORLD;
    MPI_Status status;
    int tag = rank == 0 ? TAG : tag_unless("sendrecv");
    MPI_Sendrecv(out, 1, MPI_INT, peer, TAG, in, 1, MPI_INT, peer, tag, all, &status); /* HERE: sendrecv */
    REQUIRE(in[0] == peer && status.MPI_SOURCE == peer && status.MPI_TAG == TAG);
    tag = rank == 0 ? TAG : tag_unless("replace");
    MPI_Sendrecv_replace(in, 1, MPI_INT, peer, TAG, peer, tag, all, &status); /* HERE: replace */
    REQUIRE(in[0] == rank);
}

static void to_self_and_to_nobody(void)
{
    MPI_Request request;
    MPI_Irecv(in, 1, MPI_INT, rank, rank == 0 ? TAG : tag_unless("self"), MPI_COMM_WORLD, &request);
    MPI_Ssend(out, 1, MPI_INT, rank, TAG, MPI_COMM_WORLD); /* HERE: self */
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Ssend(out, 1, MPI_INT, MPI_PROC_NULL, TAG, MPI_COMM_WORLD);
    MPI_Recv(in, 1, MPI_INT, MPI_PROC_NULL, OTHER_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    peer = 1 - rank;
    out[0] = rank;
    take_turns("send", standard);
    take_turns("ssend", synchronous); /* CALLER: ssend */
    take_turns("isend", standard_nonblocking);
    take_turns("issend", synchronous_nonblocking);
    buffered();
    buffered_nonblocking();
    ready();
    combined();
    to_self_and_to_nobody();
    return MPI_Finalize();
}
