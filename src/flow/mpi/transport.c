/* The transport over MPI. It is built once for each MPI, and stands alone. An error in MPI ends the job. */
#include "flow/net/transport.h"

#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

/* MPI counts in ints, so a body goes in pieces. */
enum {
    LARGEST_PIECE = 1 << 30,
    LARGEST_KEPT_BATCH = 1 << 24,
    FIRST_CAPACITY = 16
};

/* Of a body's pieces, only the last to finish gives an event. */
struct operation {
    struct transport_event event;
    int *pieces_left; /* shared by the pieces of one body; NULL if there is one */
};

struct mpi_transport {
    struct transport interface;
    MPI_Comm comm;
    bool has_started_mpi;
    uint8_t *batch;
    size_t batch_capacity;

    int count;
    int capacity;
    MPI_Request *requests;
    struct operation *operations;
};

static __attribute__((noreturn)) void give_up(const char *reason)
{
    fprintf(stderr, "parlens: %s\n", reason);
    abort();
}

static void *resize(void *memory, size_t size)
{
    memory = realloc(memory, size);
    if (!memory)
        give_up("there is no memory for a message");
    return memory;
}

static MPI_Request *add_operation(struct mpi_transport *mpi, struct operation operation)
{
    if (mpi->count == mpi->capacity) {
        mpi->capacity = mpi->capacity ? 2 * mpi->capacity : FIRST_CAPACITY;
        mpi->requests = resize(mpi->requests, (size_t)mpi->capacity * sizeof(MPI_Request));
        mpi->operations = resize(mpi->operations, (size_t)mpi->capacity * sizeof *mpi->operations);
    }
    mpi->operations[mpi->count] = operation;
    return &mpi->requests[mpi->count++];
}

static void transfer(struct mpi_transport *mpi, struct transport_event event, uint32_t peer, char *bytes,
                     size_t size)
{
    struct operation operation = {event, NULL};
    if (size > LARGEST_PIECE) {
        operation.pieces_left = resize(NULL, sizeof *operation.pieces_left);
        *operation.pieces_left = (int)((size + LARGEST_PIECE - 1) / LARGEST_PIECE);
    }
    size_t done = 0;
    do {
        int piece = size - done < LARGEST_PIECE ? (int)(size - done) : LARGEST_PIECE;
        MPI_Request *request = add_operation(mpi, operation);
        if (event.type == EVENT_SENT)
            MPI_Isend(bytes + done, piece, MPI_BYTE, (int)peer, (int)event.channel, mpi->comm, request);
        else
            MPI_Irecv(bytes + done, piece, MPI_BYTE, (int)peer, (int)event.channel, mpi->comm, request);
        done += (size_t)piece;
    } while (done < size);
}

static void send_bytes(struct transport *transport, uint32_t peer, enum channel channel, const void *bytes,
                       size_t size, void *token)
{
    struct transport_event event = {.type = EVENT_SENT, .channel = channel, .token = token};
    struct mpi_transport *mpi = (struct mpi_transport *)transport;
    if (channel == CHANNEL_BODIES) {
        transfer(mpi, event, peer, (char *)bytes, size);
        return;
    }
    if (size / sizeof(uint64_t) > INT_MAX)
        give_up("more than 16 GiB of fragments and their inputs would move to one rank at once");
    MPI_Isend(bytes, (int)(size / sizeof(uint64_t)), MPI_UINT64_T, (int)peer, (int)channel, mpi->comm,
              add_operation(mpi, (struct operation){event, NULL}));
}

static void receive_body(struct transport *transport, uint32_t peer, void *bytes, size_t size, void *token)
{
    struct transport_event event = {.type = EVENT_BODY_RECEIVED, .channel = CHANNEL_BODIES, .token = token};
    transfer((struct mpi_transport *)transport, event, peer, bytes, size);
}

static void sum(struct transport *transport, int64_t numbers[TRANSPORT_SUM_SIZE])
{
    struct mpi_transport *mpi = (struct mpi_transport *)transport;
    MPI_Request *request = add_operation(mpi, (struct operation){.event.type = EVENT_SUMMED});
    MPI_Iallreduce(MPI_IN_PLACE, numbers, TRANSPORT_SUM_SIZE, MPI_INT64_T, MPI_SUM, mpi->comm, request);
}

static bool poll_operations(struct mpi_transport *mpi, struct transport_event *event)
{
    int index = MPI_UNDEFINED;
    int is_done = false;
    if (mpi->count > 0)
        MPI_Testany(mpi->count, mpi->requests, &index, &is_done, MPI_STATUS_IGNORE);
    if (index == MPI_UNDEFINED)
        return false;
    struct operation operation = mpi->operations[index];
    mpi->count--;
    mpi->requests[index] = mpi->requests[mpi->count];
    mpi->operations[index] = mpi->operations[mpi->count];
    if (operation.pieces_left && --*operation.pieces_left > 0)
        return false;
    free(operation.pieces_left);
    *event = operation.event;
    return true;
}

static bool poll_batches(struct mpi_transport *mpi, struct transport_event *event)
{
    int has_come = false;
    MPI_Message message;
    MPI_Status status;
    MPI_Improbe(MPI_ANY_SOURCE, CHANNEL_BATCHES, mpi->comm, &has_come, &message, &status);
    if (!has_come)
        return false;
    int words = 0;
    MPI_Get_count(&status, MPI_UINT64_T, &words);
    size_t size = (size_t)words * sizeof(uint64_t);
    if (size > mpi->batch_capacity || mpi->batch_capacity > LARGEST_KEPT_BATCH) {
        mpi->batch_capacity = size;
        mpi->batch = resize(mpi->batch, mpi->batch_capacity);
    }
    MPI_Mrecv(mpi->batch, words, MPI_UINT64_T, &message, MPI_STATUS_IGNORE);
    *event = (struct transport_event){
        .type = EVENT_BATCH, .peer = (uint32_t)status.MPI_SOURCE, .bytes = mpi->batch, .size = size};
    return true;
}

static bool poll_events(struct transport *transport, struct transport_event *event)
{
    struct mpi_transport *mpi = (struct mpi_transport *)transport;
    return poll_operations(mpi, event) || poll_batches(mpi, event);
}

static void close_transport(struct transport *transport)
{
    struct mpi_transport *mpi = (struct mpi_transport *)transport;
    /* No rank may exit, and have the launcher end the rest, while another still writes its evidence. */
    MPI_Barrier(mpi->comm);
    MPI_Comm_free(&mpi->comm);
    if (mpi->has_started_mpi)
        MPI_Finalize();
    free(mpi->operations);
    free(mpi->requests);
    free(mpi->batch);
    free(mpi);
}

static uint32_t size_of(MPI_Comm comm)
{
    int size = 0;
    MPI_Comm_size(comm, &size);
    return (uint32_t)size;
}

__attribute__((visibility("default"))) transport_open_function parlens_flow_open_transport;

struct transport *parlens_flow_open_transport(bool is_shared)
{
    struct mpi_transport *mpi = resize(NULL, sizeof *mpi);
    int is_started = false;
    int level = MPI_THREAD_SINGLE;
    MPI_Initialized(&is_started);
    /* Open MPI would yield in each poll of a crowded node, even between two fragments. Idle workers rest
     * anyway. */
    if (!is_shared)
        setenv("OMPI_MCA_mpi_yield_when_idle", "0", true);
    if (is_started)
        MPI_Query_thread(&level);
    else
        MPI_Init_thread(NULL, NULL, is_shared ? MPI_THREAD_MULTIPLE : MPI_THREAD_SERIALIZED, &level);
    *mpi = (struct mpi_transport){.has_started_mpi = !is_started};
    MPI_Comm_dup(MPI_COMM_WORLD, &mpi->comm);
    MPI_Comm_set_errhandler(mpi->comm, MPI_ERRORS_ARE_FATAL);

    int rank = 0;
    MPI_Comm node;
    MPI_Comm_rank(mpi->comm, &rank);
    MPI_Comm_split_type(mpi->comm, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
    mpi->interface = (struct transport){.rank = (uint32_t)rank,
                                        .ranks = size_of(mpi->comm),
                                        .ranks_on_node = size_of(node),
                                        .is_for_one_thread = level < MPI_THREAD_SERIALIZED,
                                        .send = send_bytes,
                                        .receive_body = receive_body,
                                        .sum = sum,
                                        .poll = poll_events,
                                        .close = close_transport};
    MPI_Comm_free(&node);
    return &mpi->interface;
}
