/* A second thread of rank 0 calls MPI, at the level that the choice names. */
#include "scenario.h"

#include <pthread.h>

static void *ask_harmlessly(void *unused)
{
    int answer;
    MPI_Comm_rank(MPI_COMM_WORLD, &answer);
    MPI_Is_thread_main(&answer);
    MPI_Initialized(&answer);
    MPI_Wtime();
    return unused;
}

static void *send_twice(void *unused)
{
    MPI_Send(&rank, 1, MPI_INT, MPI_PROC_NULL, TAG, MPI_COMM_WORLD); /* HERE: single funneled overlap */
    MPI_Ssend(&rank, 1, MPI_INT, MPI_PROC_NULL, TAG, MPI_COMM_WORLD);
    return unused;
}

static void *finalize(void *unused)
{
    MPI_Finalize(); /* HERE: finalize */
    return unused;
}

static void on_another_thread(void *(*work)(void *))
{
    pthread_t thread;
    pthread_create(&thread, NULL, work, NULL);
    pthread_join(thread, NULL);
}

/* The main thread stays inside MPI for as long as its callback runs. */
// NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the signature
static void work_meanwhile(void *input, void *output, int *count, MPI_Datatype *type)
{
    (void)input, (void)output, (void)count, (void)type;
    on_another_thread(chosen("overlap") ? send_twice : ask_harmlessly);
}

static void reduce_slowly(void)
{
    MPI_Op op;
    int result = 0;
    MPI_Op_create(work_meanwhile, true, &op);
    MPI_Reduce_local(&rank, &result, 1, MPI_INT, op); /* HERE: overlap */
    MPI_Op_free(&op);
}

int main(int argc, char **argv)
{
    int provided;
    read_choice(argc, argv);
    bool is_funneled = chosen("funneled") || chosen("harmless");
    int level = is_funneled ? MPI_THREAD_FUNNELED : MPI_THREAD_SERIALIZED;
    if (chosen("single"))
        MPI_Init(&argc, &argv); /* HERE: single */
    else
        MPI_Init_thread(&argc, &argv, level, &provided); /* HERE: funneled overlap finalize */
    find_rank();
    if (rank == 0) {
        reduce_slowly();
        on_another_thread(chosen("harmless") ? ask_harmlessly : send_twice);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0 && chosen("finalize"))
        on_another_thread(finalize);
    else
        MPI_Finalize();
    return 0;
}
