/* A token goes round a ring of ranks. With the fault, nobody sends it first. */
#include "scenario.h"

static __attribute__((noinline)) int pass_token(int members)
{
    int token = 0;
    int left = (rank + members - 1) % members;
    int right = (rank + 1) % members;
    if (rank == 0 && !chosen("cycle") && !chosen("bystander"))
        MPI_Send(&token, 1, MPI_INT, right, TAG, MPI_COMM_WORLD);
    MPI_Recv(&token, 1, MPI_INT, left, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* HERE: cycle bystander */
    token++;
    if (rank != 0)
        MPI_Send(&token, 1, MPI_INT, right, TAG, MPI_COMM_WORLD);
    return token;
}

int main(int argc, char **argv)
{
    start(argc, argv);
    int members = chosen("bystander") ? ranks - 1 : ranks;
    for (volatile unsigned steps = 0; rank == members;)
        steps++;
    int token = pass_token(members); /* CALLER: cycle */
    if (rank == 0)
        printf("token %d\n", token);
    return MPI_Finalize();
}
