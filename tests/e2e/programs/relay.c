/* Rank 0 shows what reached it: arguments, environment and input. It exits with $RELAY_STATUS. */
#include "scenario.h"

int main(int argc, char **argv)
{
    start(argc, argv);
    MPI_Finalize();
    if (rank != 0)
        return 0;
    const char *preload = getenv("LD_PRELOAD");
    const char *status = getenv("RELAY_STATUS");
    fprintf(stderr, "preloaded: %s\n", preload ? preload : "");
    for (int i = 1; i < argc; i++)
        printf("<%s>\n", argv[i]);
    for (int letter; (letter = getchar()) != EOF;)
        putchar(letter);
    return status ? (int)strtol(status, NULL, 0) : 0;
}
