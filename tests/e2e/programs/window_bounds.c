/* Rank 0 fills the end of rank 1's windows, whose size and unit differ from those of its own. */
#include "scenario.h"

#include <stddef.h>

enum {
    CELLS = 8,
    STRIDE = 2
};

/* Larger than any window, so that an access past one does no harm. */
static _Alignas(max_align_t) int memory[4 * CELLS];
static int values[CELLS];

static void fill_fixed_window(void)
{
    MPI_Win window;
    MPI_Datatype every_other;
    MPI_Type_vector(2, 1, STRIDE, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);
    MPI_Aint size = (MPI_Aint)sizeof(int) * (rank == 0 ? 2 * CELLS : CELLS);
    int unit = rank == 0 ? 1 : (int)sizeof(int);
    MPI_Win_create(memory, size, unit, MPI_INFO_NULL, MPI_COMM_WORLD, &window); /* HERE: past strided */
    MPI_Win_fence(0, window);
    if (rank == 0) {
        MPI_Aint last = chosen("negative") ? -1 : CELLS - 1 + chosen("past");
        MPI_Put(values, 1, MPI_INT, 1, last, 1, MPI_INT, window); /* HERE: past negative */
        MPI_Put(values, 0, MPI_INT, 1, CELLS + 1, 0, MPI_INT, window);
    }
    MPI_Win_fence(0, window);
    if (rank == 0) {
        MPI_Aint first = CELLS - 1 - STRIDE + chosen("strided");
        MPI_Get(values, 2, MPI_INT, 1, first, 1, every_other, window); /* HERE: strided */
    }
    MPI_Win_fence(0, window);
    if (rank == 0) {
        MPI_Datatype type = chosen("type") ? MPI_FLOAT : MPI_INT;
        MPI_Put(values, 2 + chosen("long"), MPI_INT, 1, 0, 2, type, window); /* HERE: type long */
    }
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_Type_free(&every_other);
}

static void fill_dynamic_window(void)
{
    MPI_Win window;
    MPI_Aint address = 0;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &window); /* HERE: unattached */
    MPI_Win_attach(window, memory, sizeof values);
    MPI_Get_address(&memory[chosen("unattached")], &address);
    if (chosen("detached"))
        MPI_Win_detach(window, memory); /* HERE: detached */
    MPI_Bcast(&address, 1, MPI_AINT, 1, MPI_COMM_WORLD);
    if (rank == 0) {
        MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window);
        MPI_Put(values, CELLS, MPI_INT, 1, address, CELLS, MPI_INT, window); /* HERE: unattached detached */
        MPI_Win_unlock(1, window);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (!chosen("detached"))
        MPI_Win_detach(window, memory);
    MPI_Win_free(&window);
}

int main(int argc, char **argv)
{
    start(argc, argv);
    fill_fixed_window();
    fill_dynamic_window();
    return MPI_Finalize();
}
