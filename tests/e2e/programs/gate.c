/*
 * A job that a test can hold still. Rank 0 prints every rank's process id, says "ready" and waits for a line
 * of input. By then all the other ranks are inside MPI_Sendrecv, waiting for its answer.
 */
#include "scenario.h"

#include <setjmp.h>
#include <signal.h>

enum {
    ROUNDS = 200000,
    TAGS = 30000
};

static void keep_gate(void)
{
    for (int other = 0, pid = getpid(); other < ranks; other++) {
        if (other > 0)
            MPI_Recv(&pid, 1, MPI_INT, other, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        printf("pid %d\n", pid);
    }
    puts("ready");
    fflush(stdout);
    if (getchar() == EOF) /* HERE: held */
        pause();
    for (int other = 1; other < ranks; other++)
        MPI_Ssend(&rank, 1, MPI_INT, other, TAG, MPI_COMM_WORLD);
}

static void wait_at_gate(MPI_Comm all)
{
    MPI_Status status;
    int pid = getpid();
    int answer;
    MPI_Sendrecv(&pid, 1, MPI_INT, 0, TAG, &answer, 1, MPI_INT, 0, TAG, all, &status); /* VICTIM: held */
}

/* More calls than a ring holds, too varied to compress to nothing. They never wait for another rank. */
static void chatter(void)
{
    MPI_Status status;
    for (int i = 0, value; i < ROUNDS; i++) {
        int tag = (int)(random() % TAGS);
        MPI_Sendrecv(&i, 1, MPI_INT, 0, tag, &value, 1, MPI_INT, 0, tag, MPI_COMM_SELF, &status);
    }
}

static sigjmp_buf after_fault;

static void leave_handler(int number)
{
    siglongjmp(after_fault, number); // NOLINT(bugprone-signal-handler,cert-sig30-c)
}

/* As libraries do to learn what the processor has. */
static void try_instruction(void)
{
    if (!sigsetjmp(after_fault, true))
        __builtin_trap();
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "probes-processor") == 0)
        signal(SIGILL, leave_handler);
    start(argc, argv);
    if (chosen("probes-processor"))
        try_instruction();
    if (chosen("stubborn")) {
        signal(SIGINT, SIG_IGN);
        signal(SIGTERM, SIG_IGN);
    }
    if (rank == 0)
        keep_gate();
    else
        wait_at_gate(MPI_COMM_WORLD);
    if (chosen("chatter"))
        chatter();
    MPI_Finalize();
    if (rank == 0)
        puts("done");
    return 0;
}
