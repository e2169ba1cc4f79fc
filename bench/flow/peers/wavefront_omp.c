/* wavefront.fa in OpenMP: an N x N grid of near-empty tasks, each after its left and upper neighbour.
 * usage: wavefront_omp N */
#include <stdio.h>
#include <stdlib.h>

enum {
    MODULUS = 1000003,
    DECIMAL = 10
};

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: %s N\n", argv[0]);
        return 2;
    }
    int side = (int)strtol(argv[1], NULL, DECIMAL);
    int(*cell)[side + 1] = calloc(side + 1, sizeof *cell);
    if (!cell)
        return 1;
#pragma omp parallel
#pragma omp single
    for (int i = 1; i <= side; i++)
        for (int j = 1; j <= side; j++) {
#pragma omp task depend(in : cell[i - 1][j], cell[i][j - 1]) depend(out : cell[i][j])
            cell[i][j] = (cell[i - 1][j] + cell[i][j - 1] + 1) % MODULUS;
        }
    printf("%d\n", cell[side][side]);
    free(cell);
    return 0;
}
