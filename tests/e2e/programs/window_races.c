/* Ranks 1 and 2 reach rank 0's window in ways that come close to a race, and make one if it is chosen. */
#include "scenario.h"

enum {
    CELLS = 16,
    PAIR = 2,
    FLAG_CELL = CELLS - 1,
    OWNER = 0
};

static MPI_Win window;
static volatile int *cells;
static int values[CELLS];
static int results[CELLS];

static void put_pair(MPI_Aint at)
{
    MPI_Put(values, PAIR, MPI_INT, OWNER, at, PAIR, MPI_INT, window); /* HERE: edge post locks flush late */
}

static void get_pair(MPI_Aint at)
{
    MPI_Get(results, PAIR, MPI_INT, OWNER, at, PAIR, MPI_INT, window); /* HERE: flush late */
}

static void between_fences(void)
{
    MPI_Datatype column;
    MPI_Type_vector(PAIR, 1, PAIR, MPI_INT, &column);
    MPI_Type_commit(&column);
    MPI_Win_fence(0, window);
    if (rank != OWNER)
        put_pair(chosen("edge") ? rank : PAIR * rank);
    MPI_Win_fence(0, window);
    MPI_Aint first = chosen("columns") ? PAIR * rank : rank;
    if (rank != OWNER)
        MPI_Put(values, PAIR, MPI_INT, OWNER, first, 1, column, window); /* HERE: columns */
    MPI_Win_fence(0, window);
    MPI_Op operation = chosen("operations") && rank == 1 ? MPI_MAX : MPI_SUM;
    MPI_Accumulate(values, 1, MPI_INT, OWNER, 0, 1, MPI_INT, operation, window); /* HERE: operations */
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    MPI_Type_free(&column);
}

static MPI_Group group_of(int first, int last)
{
    MPI_Group world;
    MPI_Group group;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_range_incl(world, 1, (int[][3]){{first, last, 1}}, &group);
    MPI_Group_free(&world);
    return group;
}

static void expose_to(int first, int last)
{
    MPI_Group origins = group_of(first, last);
    MPI_Win_post(origins, 0, window);
    MPI_Win_wait(window);
    MPI_Group_free(&origins);
}

static void in_exposure_epochs(void)
{
    if (rank != OWNER) {
        MPI_Group owner = group_of(OWNER, OWNER);
        MPI_Win_start(owner, 0, window);
        put_pair(0);
        MPI_Win_complete(window);
        MPI_Group_free(&owner);
    } else if (chosen("post")) {
        expose_to(1, 2);
    } else {
        expose_to(1, 1);
        expose_to(2, 2);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void under_locks(void)
{
    if (rank != OWNER) {
        MPI_Win_lock(chosen("locks") ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, OWNER, 0, window);
        put_pair(0);
        if (chosen("flush"))
            MPI_Win_flush_local(OWNER, window);
        else if (!chosen("locks"))
            MPI_Win_flush(OWNER, window);
        if (!chosen("locks"))
            get_pair(0);
        MPI_Win_unlock(OWNER, window);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void ordered_by_barrier(void)
{
    if (rank == 1)
        put_pair(0);
    if (!chosen("late"))
        MPI_Win_flush_all(window);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 2)
        get_pair(0);
    MPI_Win_flush_all(window);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void raise_flag(int target, int value)
{
    MPI_Accumulate(&value, 1, MPI_INT, target, FLAG_CELL, 1, MPI_INT, MPI_REPLACE, window);
    MPI_Win_flush(target, window);
}

static void poll_own_flag(int value)
{
    for (int found = 0; cells[FLAG_CELL] != value; MPI_Win_sync(window))
        MPI_Iprobe(MPI_ANY_SOURCE, UNUSED_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

static void poll_owners_flag(int value)
{
    for (int seen = 0; seen != value; MPI_Win_flush(OWNER, window))
        MPI_Fetch_and_op(NULL, &seen, MPI_INT, OWNER, FLAG_CELL, MPI_NO_OP, window);
}

enum hand_over {
    BY_FETCH = 1,
    BY_OWN_MEMORY,
    BY_RELAY
};

/* Only the flag's value orders the two accesses. */
static void ordered_by_flag(enum hand_over way)
{
    int value = (int)way;
    if (rank == 1) {
        put_pair(0);
        MPI_Win_flush(OWNER, window);
        raise_flag(way == BY_OWN_MEMORY ? 2 : OWNER, value);
    } else if (rank == OWNER && way == BY_RELAY) {
        poll_own_flag(value);
        MPI_Send(NULL, 0, MPI_INT, 2, TAG, MPI_COMM_WORLD);
    } else if (rank == 2) {
        if (way == BY_FETCH)
            poll_owners_flag(value);
        else if (way == BY_OWN_MEMORY)
            poll_own_flag(value);
        else
            MPI_Recv(NULL, 0, MPI_INT, OWNER, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        get_pair(0);
        MPI_Win_flush(OWNER, window);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    MPI_Win_allocate(sizeof values, sizeof *values, MPI_INFO_NULL, MPI_COMM_WORLD, (void *)&cells, &window);
    cells[FLAG_CELL] = 0;
    between_fences();
    in_exposure_epochs();
    under_locks();
    MPI_Win_lock_all(0, window);
    ordered_by_barrier();
    for (enum hand_over way = BY_FETCH; way <= BY_RELAY; way++)
        ordered_by_flag(way);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
    return MPI_Finalize();
}
