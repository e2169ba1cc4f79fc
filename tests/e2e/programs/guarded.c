/* Touches pending buffers, or only the data beside them. For --guard. */
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

#include "scenario.h"

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not follow requests through helpers

enum {
    SMALL = 100,
    SIDE = 16,
    TIMER_MICROSECONDS = 1000,
    SIGNALS = 3,
    PAUSE_MICROSECONDS = 50 * 1000
};

static int other;
static volatile int sink;
static volatile sig_atomic_t signals;

static void exchange(const int *from, int *into, int count, MPI_Request requests[2])
{
    MPI_Irecv(into, count, MPI_INT, other, TAG, MPI_COMM_WORLD, &requests[0]); /* HERE: stack heap copy */
    MPI_Isend(from, count, MPI_INT, other, TAG, MPI_COMM_WORLD, &requests[1]); /* HERE: send */
}

static void count_signal(int number)
{
    (void)number;
    signals++;
}

static void use_the_stack(void)
{
    struct {
        char before[SIDE];
        int into[SMALL];
        char after[SIDE];
        int from[SMALL];
    } data = {.before = "neighbour", .from = {rank + 1}};
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    MPI_Request requests[2];
    exchange(data.from, data.into, SMALL, requests);

    size_t length = strlen(data.before) + 1;
    REQUIRE(write(ends[1], data.before, length) == (ssize_t)length);
    REQUIRE(read(ends[0], data.after, length) == (ssize_t)length);
    REQUIRE(strcmp(data.after, "neighbour") == 0);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, TIMER_MICROSECONDS}, {0, TIMER_MICROSECONDS}}, NULL);
    while (signals < SIGNALS)
        sink = data.from[0];
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);

    if (chosen("stack"))
        sink = data.into[SMALL / 2]; /* HERE: stack */
    if (chosen("send"))
        data.from[SMALL - 1] = 0; /* HERE: send */
    if (chosen("copy"))
        memcpy(data.after, data.into, length); /* CALLER: copy */
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    REQUIRE(data.into[0] == other + 1);
}

/* The pages are open during a system call, so a sleep would not do. */
static void compute_for(long microseconds)
{
    const long per_second = 1000L * 1000;
    struct timeval start;
    struct timeval now;
    gettimeofday(&start, NULL);
    do
        gettimeofday(&now, NULL);
    while ((now.tv_sec - start.tv_sec) * per_second + now.tv_usec - start.tv_usec < microseconds);
}

/* Rank 1 works on both messages while rank 0 is outside MPI, with its pages closed. */
static void use_the_heap(void)
{
    int *from = calloc((size_t)2 * LARGE, sizeof *from);
    int *into = from + LARGE;
    from[LARGE - 1] = rank + 1;
    MPI_Request requests[2];
    if (rank == 1)
        usleep(PAUSE_MICROSECONDS);
    exchange(from, into, LARGE, requests);
    for (int round = 0; rank == 0 && round < SIDE; round++) {
        int is_there = 0;
        MPI_Iprobe(other, UNUSED_TAG, MPI_COMM_WORLD, &is_there, MPI_STATUS_IGNORE);
        compute_for(PAUSE_MICROSECONDS / 4);
    }
    for (int i = 0; chosen("heap") && i < LARGE; i++)
        into[i] = 0; /* HERE: heap */
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    REQUIRE(chosen("heap") || into[LARGE - 1] == other + 1);
    free(from);
}

static void use_columns(void)
{
    static double grid[SIDE][SIDE];
    MPI_Datatype column;
    MPI_Type_vector(SIDE, 1, SIDE, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);
    MPI_Request requests[2];
    MPI_Irecv(&grid[0][0], 1, column, other, TAG, MPI_COMM_WORLD, &requests[0]); /* HERE: column */
    MPI_Isend(&grid[0][1], 1, column, other, TAG, MPI_COMM_WORLD, &requests[1]);
    for (int row = 0; row < SIDE; row++) {
        for (int cell = 2; cell < SIDE; cell++)
            grid[row][cell] += grid[row][cell - 1];
    }
    if (chosen("column"))
        grid[0][2] = grid[SIDE / 2][0] + 1; /* HERE: column */
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Type_free(&column);
}

static void use_a_window(void)
{
    static int exposed[SIDE];
    int fetched[SIDE];
    MPI_Win window;
    MPI_Win_create(exposed, sizeof exposed, sizeof *exposed, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Get(fetched, SIDE, MPI_INT, other, 0, SIDE, MPI_INT, window); /* HERE: get */
    if (chosen("get"))
        sink = fetched[1]; /* HERE: get */
    MPI_Win_fence(0, window);
    sink = fetched[1];
    MPI_Win_free(&window);
}

static void *work(void *pending)
{
    if (chosen("thread"))
        sink = ((int *)pending)[LARGE / 2]; /* HERE: thread */
    return NULL;
}

static void *work_when_told(void *lock_and_buffer)
{
    void **arguments = lock_and_buffer;
    pthread_mutex_lock(arguments[0]);
    return work(arguments[1]);
}

static void use_a_thread(void)
{
    int *into = calloc(LARGE, sizeof *into);
    int *from = calloc(LARGE, sizeof *from);
    pthread_mutex_t go = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&go);
    pthread_t worker;
    void *arguments[] = {&go, into};
    pthread_create(&worker, NULL, work_when_told, arguments);
    MPI_Request requests[2];
    exchange(from, into, LARGE, requests);
    pthread_mutex_unlock(&go);
    pthread_join(worker, NULL);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    free(from);
    free(into);
}

int main(int argc, char **argv)
{
    int provided = 0;
    read_choice(argc, argv);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    find_rank();
    other = 1 - rank;
    struct sigaction action = {.sa_handler = count_signal, .sa_flags = SA_RESTART};
    sigfillset(&action.sa_mask);
    sigaction(SIGALRM, &action, NULL);
    use_the_stack();
    use_the_heap();
    use_columns();
    use_a_window();
    if (chosen("thread") || chosen("idle-thread"))
        use_a_thread();
    if (chosen("crash")) {
        int into = 0;
        MPI_Request requests[2];
        exchange(&rank, &into, 1, requests);
        *(volatile int *)NULL = 0; /* HERE: crash */ // NOLINT(clang-analyzer-core.NullDereference)
    }
    MPI_Finalize();
    return 0;
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
