/* Functions that a library calls, and whose last call the optimiser turns into a jump to MPI. */
#include <threads.h>

#include "scenario.h"

static int value;
static MPI_Datatype vector;

static void free_type(void)
{
    MPI_Type_free(&vector); /* HERE: exit */
}

/* It ends in the same call, but nothing takes its address. */
__attribute__((noinline)) void free_other_type(MPI_Datatype *type)
{
    MPI_Type_free(type);
}

static int synchronize(void *unused)
{
    (void)unused;
    return MPI_Barrier(MPI_COMM_WORLD); /* HERE: thread */
}

static int synchronize_on_delete(MPI_Comm comm, int key, void *attribute, void *state)
{
    (void)comm, (void)key, (void)attribute, (void)state;
    return MPI_Bcast(&value, 1, MPI_INT, 1, MPI_COMM_WORLD); /* HERE: callback */
}

static void delete_attribute(void)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, synchronize_on_delete, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_delete_attr(MPI_COMM_SELF, key);
}

static void wait_in_parallel_region(void)
{
#pragma omp parallel num_threads(1)
    MPI_Probe(1, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* HERE: openmp */
}

static void count_ranks(void)
{
    MPI_Comm_size(MPI_COMM_WORLD, &ranks); /* HERE: twins */
}

static void count_ranks_too(void)
{
    MPI_Comm_size(MPI_COMM_SELF, &value);
}

int main(int argc, char **argv)
{
    read_choice(argc, argv);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &value);
    find_rank();
    MPI_Type_contiguous(3, MPI_DOUBLE, &vector);
    if (chosen("exit"))
        atexit(free_type);
    else
        free_other_type(&vector);
    if (chosen("twins"))
        atexit(rank < ranks ? count_ranks : count_ranks_too);
    if (rank == 0 && chosen("thread")) {
        thrd_t thread;
        thrd_create(&thread, synchronize, NULL);
        thrd_join(thread, NULL);
    }
    if (rank == 0 && chosen("callback"))
        delete_attribute();
    if (rank == 0 && chosen("openmp"))
        wait_in_parallel_region();
    return MPI_Finalize();
}
