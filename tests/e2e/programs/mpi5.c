/* Correct uses of what MPI 4.1 and 5 added. Each new handle takes the place of one that was just freed. */
#include <pthread.h>

#include "scenario.h"

#if MPI_VERSION >= 5

enum {
    LENGTH = 1000
};

static void use_up_a_request(void)
{
    int in = 0;
    MPI_Request request;
    MPI_Irecv(&in, 1, MPI_INT, 0, TAG, MPI_COMM_SELF, &request);
    MPI_Send(&rank, 1, MPI_INT, 0, TAG, MPI_COMM_SELF);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void swap_buffered(MPI_Comm comm)
{
    static int out[LENGTH];
    static int in[LENGTH];
    MPI_Bsend(out, LENGTH, MPI_INT, 1 - rank, TAG, comm);
    MPI_Recv(in, LENGTH, MPI_INT, 1 - rank, TAG, comm, MPI_STATUS_IGNORE);
}

static void use_automatic_buffers(void)
{
    void *buffer = NULL;
    int size = 0;
    MPI_Request flush;
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 1);
    swap_buffered(MPI_COMM_WORLD);
    use_up_a_request();
    MPI_Buffer_iflush(&flush);
    MPI_Wait(&flush, MPI_STATUS_IGNORE);
    MPI_Buffer_detach(&buffer, &size);

    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_attach_buffer(comm, MPI_BUFFER_AUTOMATIC, 0);
    swap_buffered(MPI_Comm_fromint(MPI_Comm_toint(comm)));
    use_up_a_request();
    MPI_Comm_iflush_buffer(comm, &flush);
    MPI_Wait(&flush, MPI_STATUS_IGNORE);
    MPI_Comm_detach_buffer(comm, &buffer, &size);
    MPI_Comm_free(&comm);
}

/* Once a peek has seen the requests complete, their buffers are the program's again. */
static void peek_at_requests(void)
{
    int out = rank;
    int in = 0;
    MPI_Request requests[2];
    MPI_Irecv(&in, 1, MPI_INT, 1 - rank, TAG, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(&out, 1, MPI_INT, 1 - rank, TAG, MPI_COMM_WORLD, &requests[1]);
    for (int are_done = 0; !are_done;)
        MPI_Request_get_status_all(2, requests, &are_done, MPI_STATUSES_IGNORE);
    out += in + 1;
    MPI_Sendrecv(&out, 1, MPI_INT, 1 - rank, TAG, &in, 1, MPI_INT, 1 - rank, TAG, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void find_a_pair_type(void)
{
    struct {
        double value;
        int index;
    } pair = {rank, rank};
    MPI_Datatype datatype;
    MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &datatype);
    MPI_Allreduce(MPI_IN_PLACE, &pair, 1, datatype, MPI_MAXLOC, MPI_COMM_WORLD);
}

static void use_a_stream(void)
{
#ifdef MPIX_STREAM_NULL
    int in = 0;
    MPI_Comm comm;
    MPI_Request request;
    MPIX_Stream streams[] = {MPIX_STREAM_NULL};
    MPIX_Stream_comm_create_multiplex(MPI_COMM_WORLD, 1, streams, &comm);
    use_up_a_request();
    MPIX_Stream_irecv(&in, 1, MPI_INT, 1 - rank, TAG, comm, 0, 0, &request);
    MPIX_Stream_send(&rank, 1, MPI_INT, 1 - rank, TAG, comm, 0, 0);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
#endif
}

/* Two threads of each process are ranks, though MPI_Init asked for no threads. */
#ifdef MPIX_STREAM_NULL
static void *pass_round_threads(void *argument)
{
    MPI_Comm comm = *(MPI_Comm *)argument;
    int own = 0;
    int size = 0;
    int in = 0;
    MPI_Request request;
    MPIX_Threadcomm_start(comm);
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &size);
    MPI_Irecv(&in, 1, MPI_INT, (own + size - 1) % size, TAG, comm, &request);
    MPI_Send(&own, 1, MPI_INT, (own + 1) % size, TAG, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPIX_Threadcomm_finish(comm);
    return NULL;
}
#endif

static void use_threads_as_ranks(void)
{
#ifdef MPIX_STREAM_NULL
    MPI_Comm comm;
    pthread_t other;
    MPIX_Threadcomm_init(MPI_COMM_WORLD, 2, &comm);
    pthread_create(&other, NULL, pass_round_threads, &comm);
    pass_round_threads(&comm);
    pthread_join(other, NULL);
    MPIX_Threadcomm_free(&comm);
#endif
}

int main(int argc, char **argv)
{
    start(argc, argv);
    use_automatic_buffers();
    peek_at_requests();
    find_a_pair_type();
    use_a_stream();
    if (chosen("threads"))
        use_threads_as_ranks();
    return MPI_Finalize();
}

#endif
