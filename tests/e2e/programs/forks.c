/* Each rank starts children. They are not ranks, however they end. */
#include "scenario.h"

#include <signal.h>
#include <sys/wait.h>

static void leave(void)
{
    exit(0);
}

static void run_shell(void)
{
    execl("/bin/sh", "sh", "-c", "exit 3", (char *)NULL);
}

static int status_of_child(void (*end)(void))
{
    int status = -1;
    pid_t child = fork();
    if (child == 0)
        end();
    waitpid(child, &status, 0);
    return status;
}

int main(int argc, char **argv)
{
    int value;
    start(argc, argv);
    REQUIRE(status_of_child(leave) == 0);
    REQUIRE(WTERMSIG(status_of_child(abort)) == SIGABRT);
    REQUIRE(WEXITSTATUS(status_of_child(run_shell)) == 3);
    if (rank == 0)
        MPI_Send(&rank, 1, MPI_INT, 1, TAG, MPI_COMM_WORLD); /* NEAR: tag */
    else
        MPI_Recv(&value, 1, MPI_INT, 0, tag_unless("tag"), MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* HERE: tag */
    return MPI_Finalize();
}
