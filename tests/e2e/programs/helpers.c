/* Rank 0 runs this program again as a helper, which links MPI but never calls it. How a helper ends is no
 * finding. */
#include <signal.h>
#include <sys/wait.h>

#include "scenario.h"

enum {
    FAILING_STATUS = 3
};

static void run_helper(char *program, char *ending)
{
    pid_t helper = fork();
    if (helper == 0) {
        execv(program, (char *[]){program, ending, NULL});
        _exit(1);
    }
    waitpid(helper, NULL, 0);
}

static void start_again_if_chosen(char **argv)
{
    if (chosen("restarted") && !getenv("RESTARTED")) {
        setenv("RESTARTED", "yes", true);
        execv(argv[0], argv);
    }
}

int main(int argc, char **argv)
{
    read_choice(argc, argv);
    if (chosen("helper-aborts"))
        abort();
    if (chosen("helper-is-killed"))
        raise(SIGKILL);
    if (chosen("helper-fails"))
        return FAILING_STATUS;
    start_again_if_chosen(argv);

    start(argc, argv);
    if (rank == 0) {
        run_helper(argv[0], "helper-fails");
        run_helper(argv[0], "helper-aborts");
        run_helper(argv[0], "helper-is-killed");
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1 && chosen("abort"))
        MPI_Abort(MPI_COMM_WORLD, FAILING_STATUS); /* HERE: abort */
    if (rank == 1 && chosen("restarted"))
        raise(SIGKILL);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
