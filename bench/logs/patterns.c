#include "patterns.h"

#include <signal.h>

#include "base/containers.h"
#include "base/text.h"
#include "log/mpi_window_events.h"

enum {
    DIMENSIONS = 3,
    FACES = 2 * DIMENSIONS,
    FACE_COUNT = 128,
    MASTER = 0,
    RIGHT_TAG = 500,
    WRONG_TAG = 600,
    PRIME_ABOVE_ANY_SIZE = 2147483647
};

static const struct call_site SEND = {"MPI_Send", KIND_TRANSFER, 0, __LINE__};
static const struct call_site RECEIVE = {"MPI_Recv", KIND_TRANSFER, 0, __LINE__};
static const struct call_site ISEND = {"MPI_Isend", KIND_TRANSFER, TRAIT_NONBLOCKING, __LINE__};
static const struct call_site IRECV = {"MPI_Irecv", KIND_TRANSFER, TRAIT_NONBLOCKING, __LINE__};
static const struct call_site WAITALL = {"MPI_Waitall", KIND_COMPLETION, 0, __LINE__};
static const struct call_site ALLREDUCE = {"MPI_Allreduce", KIND_COLLECTIVE, TRAIT_ALL_NEED_ALL, __LINE__};
static const struct call_site BCAST = {"MPI_Bcast", KIND_COLLECTIVE, TRAIT_ALL_NEED_ROOT | TRAIT_FROM_ROOT,
                                       __LINE__};
static const struct call_site SPLIT = {"MPI_Comm_split", KIND_COLLECTIVE, TRAIT_ALL_NEED_ALL, __LINE__};
static const struct call_site WIN_CREATE = {"MPI_Win_create", KIND_COLLECTIVE, 0, __LINE__};
static const struct call_site FENCE = {"MPI_Win_fence", KIND_COLLECTIVE, 0, __LINE__};
static const struct call_site PUT = {"MPI_Put", KIND_ONE_SIDED, 0, __LINE__};
static const struct call_site FINALIZE = {"MPI_Finalize", KIND_FINALIZE, 0, __LINE__};
static const struct call_site NULL_ACCESS = {NULL, KIND_OTHER, 0, __LINE__};

int stray_rank(int size)
{
    return size / 3;
}

int shuffled(int index, int count, int seed)
{
    int64_t stride = PRIME_ABOVE_ANY_SIZE % count;
    int64_t place = index;
    for (int turn = 0; turn <= seed % DIMENSIONS; turn++)
        place = (place * stride + seed) % count;
    return (int)place;
}

static int rank_beside(const struct imagined_rank *rank, int distance)
{
    return ((rank->rank + distance) % rank->size + rank->size) % rank->size;
}

static int root_of(int number, int degree)
{
    for (int root = 1;; root++) {
        int64_t power = 1;
        for (int factor = 0; factor < degree; factor++)
            power *= root + 1;
        if (power > number)
            return root;
    }
}

static void enter_send(struct imagined_rank *rank, const struct call_site *site, int destination, int tag,
                       int count)
{
    rank_enter(rank, site,
               VALUES(FIELD(FIELD_COMM, WORLD_HANDLE), FIELD(FIELD_DESTINATION, destination),
                      FIELD(FIELD_SEND_TAG, tag), FIELD(FIELD_COUNT, count),
                      FIELD(FIELD_DATATYPE, DOUBLE_HANDLE)));
}

static void enter_receive(struct imagined_rank *rank, const struct call_site *site, int source, int tag,
                          int count)
{
    rank_enter(rank, site,
               VALUES(FIELD(FIELD_COMM, WORLD_HANDLE), FIELD(FIELD_SOURCE, source),
                      FIELD(FIELD_RECEIVE_TAG, tag), FIELD(FIELD_RECEIVE_COUNT, count),
                      FIELD(FIELD_RECEIVE_DATATYPE, DOUBLE_HANDLE)));
}

static void enter_allreduce(struct imagined_rank *rank, int64_t comm)
{
    rank_enter(rank, &ALLREDUCE,
               VALUES(FIELD(FIELD_COMM, comm), FIELD(FIELD_RECEIVE_COUNT, 1),
                      FIELD(FIELD_RECEIVE_DATATYPE, DOUBLE_HANDLE), FIELD(FIELD_OPERATION, SUM_HANDLE)));
}

static void enter_bcast(struct imagined_rank *rank, int64_t comm, int root)
{
    rank_enter(rank, &BCAST,
               VALUES(FIELD(FIELD_COMM, comm), FIELD(FIELD_COUNT, 1), FIELD(FIELD_DATATYPE, DOUBLE_HANDLE),
                      FIELD(FIELD_ROOT, root)));
}

static void allreduce(struct imagined_rank *rank, int64_t comm)
{
    enter_allreduce(rank, comm);
    rank_return(rank);
}

static void send(struct imagined_rank *rank, int destination, int tag)
{
    enter_send(rank, &SEND, destination, tag, 1);
    rank_return(rank);
}

static void receive_from_any(struct imagined_rank *rank, int sender, int tag)
{
    enter_receive(rank, &RECEIVE, PEER_ANY, tag, 1);
    rank_note(rank, NOTE_STATUS, VALUES(NO_REQUEST, (uint64_t)sender, (uint64_t)tag));
    rank_return(rank);
}

/* The grid wraps round like a helix, so that any number of ranks fills it. */
static int neighbour_at(const struct imagined_rank *rank, int face, int side)
{
    int distance = face % 2 ? 1 : -1;
    for (int dimension = 0; dimension < face / 2; dimension++)
        distance *= side;
    return rank_beside(rank, distance);
}

static void exchange_faces(struct imagined_rank *rank, int count, bool from_any)
{
    int side = root_of(rank->size, DIMENSIONS);
    uint64_t requests[2 * FACES];
    for (int i = 0; i < 2 * FACES; i++) {
        if (i < FACES)
            enter_receive(rank, &IRECV, from_any ? PEER_ANY : neighbour_at(rank, i, side), i, count);
        else
            enter_send(rank, &ISEND, neighbour_at(rank, i - FACES, side), (i - FACES) ^ 1, count);
        requests[i] = (uint64_t)i + 1;
        rank_note(rank, NOTE_NEW_REQUEST, &requests[i], 1);
        rank_return(rank);
    }
    rank_enter(rank, &WAITALL, NULL, 0);
    rank_note(rank, NOTE_REQUESTS, requests, COUNT_OF(requests));
    for (int face = 0; from_any && face < FACES; face++)
        rank_note(rank, NOTE_STATUS,
                  VALUES(requests[face], (uint64_t)neighbour_at(rank, face, side), (uint64_t)face));
    rank_note(rank, NOTE_COMPLETED_ALL, NULL, 0);
    rank_return(rank);
}

static void step_halo(struct imagined_rank *rank, int step)
{
    (void)step;
    exchange_faces(rank, FACE_COUNT, false);
    allreduce(rank, WORLD_HANDLE);
}

static void step_varying_halo(struct imagined_rank *rank, int step)
{
    exchange_faces(rank, FACE_COUNT + step, false);
    allreduce(rank, WORLD_HANDLE);
}

static void step_wildcard_halo(struct imagined_rank *rank, int step)
{
    (void)step;
    exchange_faces(rank, FACE_COUNT, true);
    allreduce(rank, WORLD_HANDLE);
}

/* With no collective, each rank comes to know each other one in its own way: no two clocks are alike. */
static void step_loose_halo(struct imagined_rank *rank, int step)
{
    (void)step;
    exchange_faces(rank, FACE_COUNT, true);
}

/* Its members are runs of `length` ranks that start `stride` apart, from `first` to below `end`. */
static void split(struct imagined_rank *rank, uint64_t handle, int first, int end, int length, int stride)
{
    rank_enter(rank, &SPLIT, VALUES(FIELD(FIELD_COMM, WORLD_HANDLE)));
    end = end < rank->size ? end : rank->size;
    while (first < end) {
        uint64_t values[NOTE_MAX_VALUES] = {false};
        size_t used = 1;
        for (; first < end && used + 2 <= COUNT_OF(values); first += stride) {
            values[used++] = (uint64_t)first;
            values[used++] = (uint64_t)(length < end - first ? length : end - first);
        }
        rank_note(rank, NOTE_MEMBERS, values, used);
    }
    rank_note(rank, NOTE_NEW_HANDLE, VALUES(FIELD_COMM, handle));
    rank_return(rank);
}

static void split_into_block(struct imagined_rank *rank, uint64_t handle, int length)
{
    int first = rank->rank - rank->rank % length;
    split(rank, handle, first, first + length, length, length);
}

static void set_up_grid(struct imagined_rank *rank)
{
    int width = root_of(rank->size, 2);
    split_into_block(rank, ROW_HANDLE, width);
    split(rank, COLUMN_HANDLE, rank->rank % width, rank->size, 1, width);
    split_into_block(rank, HALF_HANDLE, (rank->size + 1) / 2);
}

static void step_grid(struct imagined_rank *rank, int step)
{
    (void)step;
    enter_bcast(rank, ROW_HANDLE, 0);
    rank_return(rank);
    allreduce(rank, COLUMN_HANDLE);
    allreduce(rank, ROW_HANDLE);
    allreduce(rank, HALF_HANDLE);
}

/* The workers receive from any source too, so every rank's time matters. */
static void step_farm(struct imagined_rank *rank, int step)
{
    if (rank->rank != MASTER) {
        send(rank, MASTER, 0);
        receive_from_any(rank, MASTER, 1);
        return;
    }
    for (int turn = 0; turn < rank->size - 1; turn++) {
        int worker = 1 + shuffled(turn, rank->size - 1, step);
        receive_from_any(rank, worker, 0);
        send(rank, worker, 1);
    }
}

/* One rank moves at a time. */
static void step_token(struct imagined_rank *rank, int step)
{
    (void)step;
    if (rank->rank == 0)
        send(rank, rank_beside(rank, 1), 0);
    receive_from_any(rank, rank_beside(rank, -1), 0);
    if (rank->rank != 0)
        send(rank, rank_beside(rank, 1), 0);
}

/* Without buffering all would wait for one another. */
static void step_unsafe_shift(struct imagined_rank *rank, int step)
{
    (void)step;
    send(rank, rank_beside(rank, 1), 0);
    enter_receive(rank, &RECEIVE, rank_beside(rank, -1), 0, 1);
    rank_return(rank);
}

static void fence(struct imagined_rank *rank)
{
    rank_enter(rank, &FENCE, VALUES(FIELD(FIELD_WINDOW, WINDOW_HANDLE)));
    rank_note(rank, NOTE_WINDOW_ACTION, VALUES(ACTION_FENCE));
    rank_return(rank);
}

static void set_up_window(struct imagined_rank *rank)
{
    rank_enter(rank, &WIN_CREATE, VALUES(FIELD(FIELD_COMM, WORLD_HANDLE)));
    rank_note(rank, NOTE_WINDOW_MEMORY,
              VALUES(FLAVOUR_PRIVATE, sizeof(double) * FACES * FACE_COUNT, sizeof(double)));
    rank_note(rank, NOTE_NEW_HANDLE, VALUES(FIELD_WINDOW, WINDOW_HANDLE));
    rank_note(rank, NOTE_WINDOW_MADE, VALUES(WINDOW_HANDLE));
    rank_return(rank);
    fence(rank);
}

static void step_fences(struct imagined_rank *rank, int step)
{
    int side = root_of(rank->size, DIMENSIONS);
    for (int face = 0; face < FACES; face++) {
        int faces_moved = face == 0 ? (step > 0) * (1 - FACES) : 1;
        rank_enter(rank, &PUT,
                   VALUES(FIELD(FIELD_WINDOW, WINDOW_HANDLE),
                          FIELD(FIELD_DESTINATION, neighbour_at(rank, face, side)),
                          FIELD(FIELD_COUNT, FACE_COUNT), FIELD(FIELD_DATATYPE, DOUBLE_HANDLE),
                          FIELD(FIELD_TARGET_COUNT, FACE_COUNT),
                          FIELD(FIELD_TARGET_DATATYPE, DOUBLE_HANDLE)));
        rank_note(rank, NOTE_WINDOW_ACCESS,
                  VALUES(varint_from_signed((int64_t)faces_moved * FACE_COUNT), EPOCH_FENCE));
        rank_return(rank);
    }
    fence(rank);
}

const struct pattern PATTERNS[] = {
    {"halo", NULL, step_halo},
    {"varying", NULL, step_varying_halo},
    {"wildcards", NULL, step_wildcard_halo},
    {"loose", NULL, step_loose_halo},
    {"grid", set_up_grid, step_grid},
    {"farm", NULL, step_farm},
    {"fences", set_up_window, step_fences},
    {"token", NULL, step_token},
    {"unsafe", NULL, step_unsafe_shift},
    {NULL, NULL, NULL},
};

static void finish(struct imagined_rank *rank)
{
    rank_enter(rank, &FINALIZE, NULL, 0);
    rank_note(rank, NOTE_FINISHING, NULL, 0);
    rank_return(rank);
}

static void wait_for_wrong_tag(struct imagined_rank *rank)
{
    enter_receive(rank, &RECEIVE, rank_beside(rank, -1), WRONG_TAG, 1);
}

static void hang_for_one_tag(struct imagined_rank *rank)
{
    if (rank_beside(rank, 1) == stray_rank(rank->size))
        send(rank, stray_rank(rank->size), RIGHT_TAG);
    if (rank->rank == stray_rank(rank->size))
        wait_for_wrong_tag(rank);
    else
        enter_allreduce(rank, WORLD_HANDLE);
}

static void hang_for_all_tags(struct imagined_rank *rank)
{
    send(rank, rank_beside(rank, 1), RIGHT_TAG);
    wait_for_wrong_tag(rank);
}

static void hang_with_own_roots(struct imagined_rank *rank)
{
    enter_bcast(rank, WORLD_HANDLE, rank->rank);
}

static void crash(struct imagined_rank *rank)
{
    if (rank->rank != stray_rank(rank->size)) {
        enter_allreduce(rank, WORLD_HANDLE);
        return;
    }
    const uint64_t earliest_time = 1;
    uint64_t site = rank_define_site(rank, &NULL_ACCESS);
    rank_note(rank, NOTE_SIGNAL,
              VALUES(earliest_time, site, SIGSEGV, varint_from_signed(SEGV_MAPERR), 0, SENDER_OTHER,
                     (uint64_t)rank->rank + 1));
}

const struct finale FINALES[] = {
    {"clean", finish, FATE_FINISHES},
    {"deadlock", hang_for_one_tag, FATE_HANGS},
    {"crash", crash, FATE_CRASHES},
    {"all-tags", hang_for_all_tags, FATE_HANGS},
    {"all-roots", hang_with_own_roots, FATE_HANGS},
    {NULL, NULL, FATE_FINISHES},
};

const struct pattern *pattern_named(const char *name)
{
    const struct pattern *pattern = PATTERNS;
    while (pattern->name && !text_equal(pattern->name, name))
        pattern++;
    return pattern->name ? pattern : NULL;
}

const struct finale *finale_named(const char *name)
{
    const struct finale *finale = FINALES;
    while (finale->name && !text_equal(finale->name, name))
        finale++;
    return finale->name ? finale : NULL;
}
