/* Every rank raises a counter with a Get and a Put. Something keeps them apart, unless a fault is chosen. */
#include "scenario.h"

enum {
    COUNTER,
    TURN,
    /* In a smaller window, a rank of MPICH 4.0 never sees what is put there. */
    CELLS = 4,
    OWNER = 0,
    ROUNDS = 3
};

static MPI_Win window;
static volatile int *cells;

static void raise_counter(void)
{
    int value = 0;
    MPI_Get(&value, 1, MPI_INT, OWNER, COUNTER, 1, MPI_INT, window); /* HERE: shared all */
    MPI_Win_flush(OWNER, window);
    value++;
    MPI_Put(&value, 1, MPI_INT, OWNER, COUNTER, 1, MPI_INT, window); /* HERE: shared all */
    MPI_Win_flush(OWNER, window);
}

static void under_lock(void)
{
    MPI_Win_lock(chosen("shared") ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, OWNER, 0, window);
    raise_counter();
    MPI_Win_unlock(OWNER, window);
}

static void between_barriers(void)
{
    for (int turn = 0; turn < ROUNDS * ranks; turn++) {
        if (turn % ranks == rank)
            raise_counter();
        if (!chosen("all"))
            MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void pass_turn(int target, int next)
{
    MPI_Accumulate(&next, 1, MPI_INT, target, TURN, 1, MPI_INT, MPI_REPLACE, window);
    MPI_Win_flush(target, window);
}

static void by_fetched_turn(void)
{
    for (int turn = -1; turn != rank; MPI_Win_flush(OWNER, window))
        MPI_Fetch_and_op(NULL, &turn, MPI_INT, OWNER, TURN, MPI_NO_OP, window);
    raise_counter();
    pass_turn(OWNER, rank + 1);
}

static void by_turn_in_own_memory(void)
{
    for (int found = 0; rank > 0 && cells[TURN] != rank; MPI_Win_sync(window))
        MPI_Iprobe(MPI_ANY_SOURCE, UNUSED_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    raise_counter();
    if (rank + 1 < ranks)
        pass_turn(rank + 1, rank + 1);
}

/* The turn itself is read and written like the counter. Every rank looks at it at least twice. */
static void by_polled_turn(void)
{
    int turn = -1;
    for (int looks = 0; looks < 2 || turn != ranks + rank; looks++) {
        MPI_Get(&turn, 1, MPI_INT, OWNER, TURN, 1, MPI_INT, window);
        MPI_Win_flush(OWNER, window);
    }
    turn++;
    MPI_Put(&turn, 1, MPI_INT, OWNER, TURN, 1, MPI_INT, window);
    MPI_Win_flush(OWNER, window);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    MPI_Win_allocate(CELLS * sizeof *cells, sizeof *cells, MPI_INFO_NULL, MPI_COMM_WORLD, (void *)&cells,
                     &window);
    cells[COUNTER] = cells[TURN] = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    under_lock();
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock_all(0, window);
    void (*const ways[])(void) = {between_barriers, by_fetched_turn, by_turn_in_own_memory};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        ways[i]();
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (chosen("polled"))
        by_polled_turn();
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
    return MPI_Finalize();
}
