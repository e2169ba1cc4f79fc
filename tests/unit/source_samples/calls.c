/* Plain, inlined, cloned, outlined and tail calls. A comment with an at sign names a line for the tests. */
#include "marks.h"

#define SEPARATE __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))

void barrier_in_other_unit(const char *label);
void call_from_library(void);

/* Work after a call keeps it from becoming a jump, and different work keeps functions from being merged. */
volatile int work;

SEPARATE void plain(void)
{
    mark("plain"); /* @plain */
    work++;
}

INLINED void innermost(void)
{
    mark("inlined"); /* @innermost */
    work++;
}

INLINED void middle(void)
{
    innermost(); /* @middle */
    work++;
}

SEPARATE void outermost(void)
{
    middle(); /* @outermost */
    work++;
}

SEPARATE static void cloned(const char *label, int unused)
{
    (void)unused;
    mark(label); /* @cloned */
    work--;
}

SEPARATE __attribute__((cold)) void complain(void)
{
    work = -work;
}

SEPARATE void with_cold_part(void)
{
    if (work > 0) {
        complain();
        mark("cold"); /* @cold */
    }
    work ^= 1;
}

SEPARATE void parallel_region(void)
{
#pragma omp parallel num_threads(1)
    {
        mark("openmp"); /* @openmp */
        work++;
    }
}

SEPARATE void ends_in_barrier(const char *label)
{
    MPI_Barrier(label); /* @ends_in_barrier */
}

SEPARATE void starts_chain(const char *label)
{
    work++;
    ends_in_barrier(label); /* @starts_chain */
}

INLINED void inlined_barrier(const char *label)
{
    MPI_Barrier(label); /* @inlined_barrier */
}

SEPARATE void ends_in_inlined_barrier(const char *label)
{
    work--;
    inlined_barrier(label); /* @ends_in_inlined_barrier */
}

SEPARATE static void cloned_barrier(const char *label, int unused)
{
    (void)unused;
    work |= 1;
    MPI_Barrier(label); /* @cloned_barrier */
}

SEPARATE void has_two_routes(const char *label)
{
    if (work > 0)
        MPI_Barrier(label);
    else
        starts_chain(label);
}

SEPARATE void has_two_exits(const char *label)
{
    if (label[0] == 't')
        MPI_Barrier(label); /* @exit_to_barrier */
    else
        MPI_Barrier_init(label); /* @exit_to_barrier_init */
}

void (*volatile hook)(const char *) = ends_in_barrier;

SEPARATE void may_jump_through_pointer(const char *label)
{
    if (work == 0)
        MPI_Barrier(label);
    else
        hook(label);
}

int main(void)
{
    plain();
    outermost();
    cloned("cloned", 0);
    with_cold_part();
    parallel_region();
    call_from_library();

    MPI_Barrier("direct");                   /* @direct */
    ends_in_barrier("tail");                 /* @tail */
    starts_chain("chain");                   /* @chain */
    ends_in_inlined_barrier("inlined_tail"); /* @inlined_tail */
    cloned_barrier("cloned_tail", 0);        /* @cloned_tail */
    barrier_in_other_unit("other_unit");     /* @other_unit */
    has_two_routes("two_routes");            /* @two_routes */
    has_two_exits("two_exits");              /* @two_exits */
    may_jump_through_pointer("pointer");     /* @pointer */
    return 0;
}
