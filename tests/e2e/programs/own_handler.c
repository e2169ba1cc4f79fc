/* Like a garbage collector, this program takes SIGSEGV on a guarded page and recovers. */
#include "scenario.h"

#include <signal.h>
#include <sys/mman.h>

static char *guarded;
static size_t page_size;

static void unguard(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (info->si_addr == guarded)
        mprotect(guarded, page_size, PROT_READ | PROT_WRITE);
    else
        signal(number, SIG_DFL);
}

static void install_handler(void)
{
    struct sigaction action = {.sa_sigaction = unguard, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
}

int main(int argc, char **argv)
{
    int value;
    read_choice(argc, argv);
    if (!chosen("installed-late"))
        install_handler();
    start(argc, argv);
    if (chosen("installed-late"))
        install_handler();
    page_size = (size_t)sysconf(_SC_PAGESIZE);
    guarded = mmap(NULL, 2 * page_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    guarded[0] = 1;
    if (rank == 1 && chosen("elsewhere"))
        guarded[page_size] = 1; /* HERE: elsewhere */
    if (rank == 0)
        MPI_Send(&rank, 1, MPI_INT, 1, TAG, MPI_COMM_WORLD);
    else
        MPI_Recv(&value, 1, MPI_INT, 0, tag_unless("tag"), MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* HERE: tag */
    return MPI_Finalize();
}
