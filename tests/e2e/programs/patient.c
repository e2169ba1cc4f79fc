/*
 * A job that keeps calling MPI until a file named "go" appears. Rank 0 first shows its arguments and a line
 * of its input, and at last prints more than a pipe holds. With the argument "fails" it exits with 3.
 */
#include "scenario.h"

enum {
    NAP_MICROSECONDS = 10000,
    LINES = 20000,
    LINE_SIZE = 100,
    FAILURE = 3
};

static void show_what_was_given(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        printf("argument <%s>\n", argv[i]);
    char line[LINE_SIZE];
    if (chosen("reads") && fgets(line, sizeof line, stdin))
        printf("input %s", line);
    puts("waiting");
    fflush(stdout);
}

static void await_go(void)
{
    for (int may_go = 0; !may_go;) {
        usleep(NAP_MICROSECONDS);
        may_go = access("go", F_OK) == 0;
        MPI_Allreduce(MPI_IN_PLACE, &may_go, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    start(argc, argv);
    if (rank == 0)
        show_what_was_given(argc, argv);
    await_go();
    for (int i = 1; i <= LINES && rank == 0 && chosen("chatty"); i++)
        printf("line %d €\n", i);
    if (rank == 0)
        puts("done");
    MPI_Finalize();
    return chosen("fails") ? FAILURE : 0;
}
