/* The arguments of datatype constructors. Empty sizes pass, since some libraries take them. */
#include "probe/mpi/checks/arguments/rules.h"

bool check_blocks(struct call *call, const struct sides *sides)
{
    (void)sides;
    int64_t count = call_count(call, ROLE_BLOCKS);
    if (!check_not_negative(call, ROLE_BLOCKS, WHOLE, count) ||
        !check_array(call, ROLE_BLOCK_LENGTHS, count) || !check_array(call, ROLE_DISPLACEMENTS, count) ||
        !check_array(call, ROLE_BYTE_DISPLACEMENTS, count) || !check_array(call, ROLE_OLD_DATATYPES, count))
        return false;
    for (size_t block = 0; call_has(call, ROLE_BLOCK_LENGTHS) && block < (size_t)count; block++) {
        int64_t length = call_count_at(call, ROLE_BLOCK_LENGTHS, block);
        if (!check_not_negative(call, ROLE_BLOCK_LENGTHS, block, length))
            return false;
        if (length > 0 && call_has(call, ROLE_OLD_DATATYPES) &&
            !check_datatype(call, ROLE_OLD_DATATYPES, block, false))
            return false;
    }
    return true;
}

static bool check_order(struct call *call)
{
    int order = call_int(call, ROLE_ORDER);
    return order == MPI_ORDER_C || order == MPI_ORDER_FORTRAN ||
           reject(call, "pass the one that says how the array lies in memory.",
                  "order = %d, which is neither MPI_ORDER_C nor MPI_ORDER_FORTRAN", order);
}

static bool check_part(struct call *call, size_t axis)
{
    int64_t size = call_count_at(call, ROLE_SIZES, axis);
    int64_t subsize = call_count_at(call, ROLE_SUBSIZES, axis);
    int64_t start = call_count_at(call, ROLE_STARTS, axis);
    if (!check_not_negative(call, ROLE_SIZES, axis, size) ||
        !check_not_negative(call, ROLE_SUBSIZES, axis, subsize) ||
        !check_not_negative(call, ROLE_STARTS, axis, start))
        return false;
    return start <= size - subsize ||
           reject(call, "count starts from 0, in Fortran too, and keep start + subsize within the size.",
                  "array_of_starts[%zu] = %" PRId64 " and array_of_subsizes[%zu] = %" PRId64
                  ", which reach past array_of_sizes[%zu] = %" PRId64,
                  axis, start, axis, subsize, axis, size);
}

bool check_subarray(struct call *call, const struct sides *sides)
{
    (void)sides;
    int dimensions = call_int(call, ROLE_DIMENSIONS);
    if (!check_array(call, ROLE_SIZES, dimensions) || !check_array(call, ROLE_SUBSIZES, dimensions) ||
        !check_array(call, ROLE_STARTS, dimensions))
        return false;
    for (size_t axis = 0; axis < (size_t)dimensions; axis++) {
        if (!check_part(call, axis))
            return false;
    }
    return check_order(call);
}

static bool check_distribution(struct call *call, size_t axis)
{
    int64_t size = call_count_at(call, ROLE_SIZES, axis);
    int owners = call_int_at(call, ROLE_GRID_SIZES, axis);
    int chunk = call_int_at(call, ROLE_DISTRIBUTION_ARGUMENTS, axis);
    int distribution = call_int_at(call, ROLE_DISTRIBUTIONS, axis);
    if (!check_not_negative(call, ROLE_SIZES, axis, size) ||
        !check_not_negative(call, ROLE_GRID_SIZES, axis, owners))
        return false;
    if (distribution == MPI_DISTRIBUTE_NONE)
        return true;
    if (distribution != MPI_DISTRIBUTE_BLOCK && distribution != MPI_DISTRIBUTE_CYCLIC)
        return reject(call, "pass MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC or MPI_DISTRIBUTE_NONE.",
                      "array_of_distribs[%zu] = %d, which is no distribution", axis, distribution);
    if (chunk == MPI_DISTRIBUTE_DFLT_DARG)
        return true;
    if (chunk <= 0)
        return reject(call, "pass the length of a block, or MPI_DISTRIBUTE_DFLT_DARG.",
                      "array_of_dargs[%zu] = %d, which must be positive", axis, chunk);
    return distribution == MPI_DISTRIBUTE_CYCLIC || (int64_t)chunk * owners >= size ||
           reject(call, "pass longer blocks, or MPI_DISTRIBUTE_DFLT_DARG.",
                  "array_of_dargs[%zu] = %d, but %d such blocks do not cover array_of_gsizes[%zu] = %" PRId64,
                  axis, chunk, owners, axis, size);
}

bool check_distributed_array(struct call *call, const struct sides *sides)
{
    (void)sides;
    int dimensions = call_int(call, ROLE_DIMENSIONS);
    int size = call_int(call, ROLE_GRID_SIZE);
    if (!check_index(call, ROLE_GRID_RANK, WHOLE, call_int(call, ROLE_GRID_RANK), size,
                     "the ranks of the grid") ||
        !check_array(call, ROLE_SIZES, dimensions) || !check_array(call, ROLE_DISTRIBUTIONS, dimensions) ||
        !check_array(call, ROLE_DISTRIBUTION_ARGUMENTS, dimensions) ||
        !check_array(call, ROLE_GRID_SIZES, dimensions))
        return false;
    double processes = 1;
    for (size_t axis = 0; axis < (size_t)dimensions; axis++) {
        if (!check_distribution(call, axis))
            return false;
        processes *= call_int_at(call, ROLE_GRID_SIZES, axis);
    }
    if (dimensions > 0 && processes != size)
        return reject(call,
                      "make the grid's sizes multiply to the number of processes, as MPI_Dims_create does.",
                      "array_of_psizes with a product of %.0f, but size = %d", processes, size);
    return check_order(call);
}
