/* Three or four ranks talk for long. The first argument chooses faults, and the second when they come:
 * "early", "middle" or "late". A third one, "hang" or "sleep", says how the run ends. */
#include "scenario.h"

enum {
    ROUNDS = 4000,
    MESSAGES_PER_ROUND = 40,
    STOP_TAG = 700,
    RACE_TAG = 800,
    SLEEP_SECONDS = 600
};

static MPI_Comm world;

static void send_to_self(void)
{
    int out = 0;
    int in = 0;
    MPI_Request requests[2];
    MPI_Irecv(&in, 1, MPI_INT, rank, TAG, world, &requests[0]);
    MPI_Isend(&out, 1, MPI_INT, rank, TAG, world, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

/* Ranks that share few cores are slow to answer one another, so most messages stay at home. */
static void talk(int round, MPI_Comm comm)
{
    for (int message = 0; message < MESSAGES_PER_ROUND; message++)
        send_to_self();
    if (round % MESSAGES_PER_ROUND != 0)
        return;
    int in = 0;
    MPI_Sendrecv(&round, 1, MPI_INT, (rank + 1) % ranks, TAG, &in, 1, MPI_INT, (rank + ranks - 1) % ranks,
                 TAG, comm, MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, &in, 1, MPI_INT, MPI_MAX, comm);
    REQUIRE(in == round);
}

static void exchange(bool is_faulty)
{
    static _Alignas(int) char data[sizeof(int)];
    int peer = 1 - rank;
    MPI_Datatype type = is_faulty && rank == 0 ? MPI_FLOAT : MPI_INT;
    if (rank == 1 && !is_faulty)
        MPI_Recv(data, 1, MPI_INT, peer, OTHER_TAG, world, MPI_STATUS_IGNORE);
    MPI_Send(data, 1, type, peer, OTHER_TAG, world); /* HERE: potential-deadlock */
    if (rank == 0 || is_faulty)
        MPI_Recv(data, 1, MPI_INT, peer, OTHER_TAG, world, MPI_STATUS_IGNORE); /* HERE: type-mismatch */
}

static void gather(bool is_faulty)
{
    int value = 0;
    if (rank > 0)
        MPI_Send(&value, 1, MPI_INT, 0, is_faulty ? RACE_TAG : RACE_TAG + rank, world);
    for (int sender = 1; rank == 0 && sender < ranks; sender++) {
        int tag = is_faulty ? RACE_TAG : RACE_TAG + sender;
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, tag, world, MPI_STATUS_IGNORE); /* HERE: message-race */
    }
}

static void put(MPI_Win window, bool is_faulty)
{
    MPI_Win_fence(0, window);
    if (rank > 0)
        MPI_Put(&rank, 1, MPI_INT, 0, is_faulty ? 0 : rank - 1, 1, MPI_INT, window); /* HERE: rma-race */
    MPI_Win_fence(0, window);
}

static void leave_things_behind(void)
{
    MPI_Datatype type;
    MPI_Type_contiguous(2, MPI_INT, &type); /* HERE: resource-leak */
    MPI_Type_commit(&type);
    if (rank == 0)
        MPI_Send(NULL, 0, MPI_INT, 2, UNUSED_TAG, world); /* HERE: unmatched-message */
}

static void commit_faults(MPI_Win window)
{
    MPI_Barrier(world);
    if (rank < 2)
        exchange(chosen("history"));
    MPI_Barrier(world);
    gather(chosen("history"));
    if (window != MPI_WIN_NULL)
        put(window, chosen("window"));
    if (chosen("leftovers"))
        leave_things_behind();
}

static void end(const char *how, MPI_Comm comm)
{
    int values[2] = {0};
    if (strcmp(how, "hang") == 0 && rank == 1)
        MPI_Recv(values, 1, MPI_INT, 0, OTHER_TAG, comm, MPI_STATUS_IGNORE); /* HERE: deadlock */
    MPI_Barrier(comm);
    if (strcmp(how, "sleep") == 0) {
        printf("asleep\n");
        fflush(stdout);
        sleep(SLEEP_SECONDS);
    }
}

int main(int argc, char **argv)
{
    start(argc, argv);
    world = MPI_COMM_WORLD;
    const char *when = argc > 2 ? argv[2] : "early";
    const char *how = argc > 3 ? argv[3] : "";
    int faulty_round = strcmp(when, "early") == 0 ? 0 : strcmp(when, "middle") == 0 ? ROUNDS / 2 : ROUNDS - 1;
    MPI_Comm comm;
    MPI_Comm_dup(world, &comm);
    static int exposed[4];
    MPI_Win window = MPI_WIN_NULL;
    if (chosen("window") || chosen("sound-window"))
        MPI_Win_create(exposed, sizeof exposed, sizeof *exposed, MPI_INFO_NULL, world, &window);
    /* Only the end of the run shows that it takes no message. */
    MPI_Request stop;
    MPI_Irecv(NULL, 0, MPI_INT, (rank + 1) % ranks, STOP_TAG, comm, &stop);
    for (int round = 0; round < ROUNDS; round++) {
        talk(round, comm);
        /* What is under way at a checkpoint is not compared after a kill, so the agent gets time for one. */
        if (round == faulty_round && round > 0 && strcmp(how, "sleep") == 0)
            sleep(LONG_SECONDS);
        if (round == faulty_round)
            commit_faults(window);
    }
    MPI_Cancel(&stop);
    MPI_Wait(&stop, MPI_STATUS_IGNORE);
    end(how, comm);
    if (window != MPI_WIN_NULL)
        MPI_Win_free(&window);
    MPI_Comm_free(&comm);
    return MPI_Finalize();
}
