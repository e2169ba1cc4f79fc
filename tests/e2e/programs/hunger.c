/* Rank 1 takes more memory than a small cgroup has, or is killed for another reason. */
#include "scenario.h"

#include <signal.h>
#include <sys/wait.h>

/* The tests allow less than half of this. Without a limit it is still no burden to the machine. */
enum {
    PIECES = 40,
    PIECE_BYTES = 8 << 20,
    PAUSE_MICROSECONDS = 20 * 1000
};

static char *volatile pieces[PIECES];

static void devour(void)
{
    for (int i = 0; i < PIECES; i++) {
        pieces[i] = malloc(PIECE_BYTES);
        REQUIRE(pieces[i] != NULL);
        memset(pieces[i], 1, PIECE_BYTES);
        usleep(PAUSE_MICROSECONDS);
    }
}

static void let_child_devour(void)
{
    pid_t child = fork();
    if (child == 0) {
        devour();
        _exit(0);
    }
    int status = 0;
    waitpid(child, &status, 0);
    REQUIRE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    sleep(1);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    MPI_Barrier(MPI_COMM_WORLD); /* HERE: devours */
    if (rank == 1 && chosen("devours"))
        devour();
    if (rank == 1 && chosen("killed-after-its-child")) {
        let_child_devour();
        raise(SIGKILL);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
