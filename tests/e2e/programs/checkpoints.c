/* Works until SIGTERM comes or the file "stop" appears, and then takes its time to save its work. */
#include "scenario.h"

#include <signal.h>

enum {
    STEP_MICROSECONDS = 20 * 1000
};

static volatile sig_atomic_t is_asked_to_save;

static void ask_to_save(int number)
{
    is_asked_to_save = number;
}

static void give_up(int number)
{
    MPI_Abort(MPI_COMM_WORLD, number); // NOLINT(bugprone-signal-handler,cert-sig30-c): as PETSc does
}

int main(int argc, char **argv)
{
    start(argc, argv);
    signal(SIGTERM, chosen("aborts") ? give_up : ask_to_save);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        fputs("working\n", stderr);
    for (int ends = 0; !ends;) {
        usleep(STEP_MICROSECONDS);
        ends = is_asked_to_save || access("stop", F_OK) == 0;
        MPI_Allreduce(MPI_IN_PLACE, &ends, 1, MPI_INT, MPI_LOR, MPI_COMM_WORLD);
    }
    if (is_asked_to_save)
        sleep(LONG_SECONDS);
    if (rank == 0)
        fputs("saved\n", stderr);
    return MPI_Finalize();
}
