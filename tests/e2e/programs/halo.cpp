/* Two ranks swap halos in C++, with exceptions of their own and from an MPI error handler. */
#include "scenario.h"

#include <stdexcept>
#include <vector>

namespace grid
{

template <typename Cell> class Halo
{
  public:
    void exchange(int tag)
    {
        MPI_Status status;
        int peer = 1 - rank;
        if (rank == 0)
            MPI_Send(cells.data(), bytes, MPI_BYTE, peer, TAG, MPI_COMM_WORLD);      /* NEAR: tag */
        MPI_Recv(cells.data(), bytes, MPI_BYTE, peer, tag, MPI_COMM_WORLD, &status); /* HERE: tag */
        if (rank == 1)
            MPI_Send(cells.data(), bytes, MPI_BYTE, peer, TAG, MPI_COMM_WORLD);
    }

    void validate() const
    {
        throw std::range_error("negative density"); /* HERE: uncaught */
    }

  private:
    static constexpr int bytes = 4 * sizeof(Cell);
    std::vector<Cell> cells = std::vector<Cell>(4);
};

void advance(Halo<double> &halo)
{
    halo.exchange(rank == 1 ? tag_unless("tag") : TAG); /* CALLER: tag */
}

} // namespace grid

namespace
{

void throw_error(MPI_Comm * /*comm*/, int * /*code*/, ...) // NOLINT(cert-dcl50-cpp): MPI sets the type
{
    throw std::runtime_error("MPI failed");
}

bool throws_through_mpi()
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(throw_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Errhandler_free(&handler);
    try {
        MPI_Send(&rank, 1, MPI_INT, ranks, TAG, MPI_COMM_WORLD);
    } catch (const std::runtime_error &) {
        return true;
    }
    return false;
}

bool is_rejected(const grid::Halo<double> &halo)
{
    try {
        halo.validate();
    } catch (const std::range_error &) {
        return true;
    }
    return false;
}

} // namespace

int main(int argc, char **argv) // NOLINT(bugprone-exception-escape)
{
    grid::Halo<double> halo;
    start(argc, argv);
    REQUIRE(is_rejected(halo));
    REQUIRE(throws_through_mpi());
    grid::advance(halo);
    if (rank == 1 && chosen("uncaught"))
        halo.validate();
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
