#include "marks.h"

extern volatile int work;

__attribute__((noinline)) void barrier_in_other_unit(const char *label)
{
    work &= 1;
    MPI_Barrier(label); /* @barrier_in_other_unit */
}
