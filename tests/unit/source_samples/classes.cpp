#include <algorithm>
#include <map>
#include <string>

#include "marks.h"

#define SEPARATE __attribute__((noinline))

volatile int work;

namespace solver
{
template <typename Cell> struct Grid {
    SEPARATE Grid()
    {
        mark("constructor"); /* @constructor */
        work++;
    }

    SEPARATE std::string exchange(const char *label) const
    {
        mark(label); /* @method */
        return label;
    }

    SEPARATE bool operator<(const Grid & /*other*/) const
    {
        mark("operator"); /* @operator */
        return work > 0;
    }

    SEPARATE void synchronise(const char *label) const
    {
        MPI_Barrier(label); /* @synchronise */
    }
};

template <typename Number> SEPARATE Number twice(Number number)
{
    mark("template"); /* @template */
    return number + number;
}

namespace
{
SEPARATE void hidden(int amount)
{
    mark("anonymous"); /* @anonymous */
    work += amount;
}
} // namespace

SEPARATE void sweep(int count)
{
    int cells[] = {count};
    std::for_each(cells, cells + 1, [](int cell) {                 /* @for_each */
                                                   mark("lambda"); /* @lambda */
                                                   work += cell;
    });
#pragma omp parallel num_threads(1)
    {
        mark("openmp"); /* @openmp */
        work++;
    }
}
} // namespace solver

int main()
{
    solver::Grid<double> grid;
    grid.exchange("method");
    work = static_cast<int>(grid < solver::Grid<double>());
    solver::Grid<std::map<std::string, int>>().exchange("long_arguments");
    work = solver::twice<int>(work);
    solver::hidden(work);
    solver::sweep(work);
    grid.synchronise("tail"); /* @tail */
    return 0;
}
