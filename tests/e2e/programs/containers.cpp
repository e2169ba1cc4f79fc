/* The standard library's containers as buffers. */
#include <array>
#include <complex>
#include <memory>
#include <vector>

#include "scenario.h"

namespace
{

constexpr int COUNT = 8;

struct Named {
    virtual ~Named() = default;
    int id = 0; // NOLINT(misc-non-private-member-variables-in-classes)
};

class Field : public Named
{
  public:
    __attribute__((noinline)) void share()
    {
        MPI_Datatype type = chosen("member") ? MPI_INT : MPI_FLOAT;
        MPI_Bcast(values.data(), COUNT, type, 0, MPI_COMM_WORLD); /* HERE: member */
        type = chosen("inherited") ? MPI_FLOAT : MPI_INT;
        MPI_Bcast(&id, 1, type, 0, MPI_COMM_WORLD); /* HERE: inherited */
        id++;
    }

  private:
    std::vector<float> values = std::vector<float>(COUNT);
};

} // namespace

int main(int argc, char **argv)
{
    start(argc, argv);
    std::vector<double> weights(COUNT);
    MPI_Datatype type = chosen("vector") ? MPI_FLOAT : MPI_DOUBLE;
    MPI_Bcast(weights.data(), COUNT, type, 0, MPI_COMM_WORLD); /* HERE: vector */

    std::array<int, COUNT> counts{};
    type = chosen("array") ? MPI_FLOAT : MPI_INT;
    MPI_Bcast(counts.data(), COUNT, type, 0, MPI_COMM_WORLD); /* HERE: array */

    std::vector<int> few(chosen("short") ? 1 : 2);
    MPI_Allgather(&rank, 1, MPI_INT, few.data(), 1, MPI_INT, MPI_COMM_WORLD); /* HERE: short */

    std::vector<std::complex<double>> waves(COUNT);
    MPI_Bcast(waves.data(), 2 * COUNT, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    MPI_Bcast(reinterpret_cast<int *>(weights.data()), COUNT, MPI_INT, 0, MPI_COMM_WORLD);
    std::make_unique<Field>()->share();
    MPI_Finalize();
    return 0;
}
