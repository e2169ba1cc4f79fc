/* Turns the arguments of a datatype constructor, which the library has accepted, into a type map. Lower
 * bounds do not move data, so the library's word on the extent is all that is needed of them. */
#include <stdlib.h>

#include "probe/mpi/lifetimes.h"

static const struct type_map *map_of(uint64_t bits)
{
    const struct handle *handle = handle_find(HANDLE_DATATYPE, bits);
    return handle ? handle->map : NULL;
}

/* A product that overflows fails the comparison with the library's size, or is never used. */
static int64_t times(int64_t first, int64_t second)
{
    return (int64_t)((uint64_t)first * (uint64_t)second);
}

/* Gives up the reference to the block's child. */
static const struct type_map *wrap(struct type_block block, int64_t extent)
{
    const struct type_map *map = block.child ? type_map_of_blocks(&block, 1, extent) : NULL;
    type_map_release(block.child);
    return map;
}

static const struct type_map *row_of(const struct type_map *item, int64_t length)
{
    return wrap((struct type_block){type_map_retain(item), 0, length, item->extent},
                times(length, item->extent));
}

static const struct type_map *map_of_vector(const struct call *call, const struct type_map *old,
                                            int64_t extent)
{
    int64_t stride = call_has(call, ROLE_STRIDE) ? times(call_count(call, ROLE_STRIDE), old->extent)
                                                 : (int64_t)call_word(call, ROLE_BYTE_STRIDE);
    const struct type_map *row = row_of(old, call_count(call, ROLE_BLOCK_LENGTH));
    return wrap((struct type_block){row, 0, call_count(call, ROLE_BLOCKS), stride}, extent);
}

static const struct type_map *map_of_list(const struct call *call, const struct type_map *old, int64_t extent)
{
    int64_t count = call_count(call, ROLE_BLOCKS);
    struct type_block *blocks = count >= 0 ? calloc((size_t)count + 1, sizeof *blocks) : NULL;
    if (!blocks)
        return NULL;
    for (size_t i = 0; i < (size_t)count; i++) {
        struct type_block *block = &blocks[i];
        block->child =
            old ? old : map_of(handle_bits_at(HANDLE_DATATYPE, call_pointer(call, ROLE_OLD_DATATYPES), i));
        block->stride = block->child ? block->child->extent : 0;
        block->count = call_has(call, ROLE_BLOCK_LENGTHS) ? call_count_at(call, ROLE_BLOCK_LENGTHS, i)
                                                          : call_count(call, ROLE_BLOCK_LENGTH);
        block->offset = call_has(call, ROLE_DISPLACEMENTS)
                            ? times(call_count_at(call, ROLE_DISPLACEMENTS, i), block->stride)
                            : ((const MPI_Aint *)call_pointer(call, ROLE_BYTE_DISPLACEMENTS))[i];
    }
    const struct type_map *map = type_map_of_blocks(blocks, (size_t)count, extent);
    free(blocks);
    return map;
}

static int int_at(const struct call *call, unsigned role, size_t index)
{
    return ((const int *)call_pointer(call, role))[index];
}

/* The process grid is in row-major order, whatever the array's is. */
static int64_t grid_position(const struct call *call, size_t axis)
{
    int rank = call_int(call, ROLE_GRID_RANK);
    for (size_t later = (size_t)call_int(call, ROLE_DIMENSIONS) - 1; later > axis; later--)
        rank /= int_at(call, ROLE_GRID_SIZES, later);
    return rank % int_at(call, ROLE_GRID_SIZES, axis);
}

/* Every distribution deals out chunks in turn: a block distribution's are so long that one round is enough.
 */
static const struct type_map *distribute(const struct call *call, size_t axis, const struct type_map *item)
{
    int64_t size = call_count_at(call, ROLE_SIZES, axis);
    int64_t owners = int_at(call, ROLE_GRID_SIZES, axis);
    int64_t chunk = int_at(call, ROLE_DISTRIBUTION_ARGUMENTS, axis);
    int distribution = int_at(call, ROLE_DISTRIBUTIONS, axis);
    if (distribution == MPI_DISTRIBUTE_NONE || chunk == MPI_DISTRIBUTE_DFLT_DARG)
        chunk = distribution == MPI_DISTRIBUTE_CYCLIC ? 1 : (size + owners - 1) / owners;
    if (chunk <= 0)
        return NULL;
    int64_t round = chunk * owners;
    int64_t first = chunk * grid_position(call, axis);
    int64_t whole_chunks = size - first >= chunk ? (size - first - chunk) / round + 1 : 0;
    int64_t rest_start = first + whole_chunks * round;
    const struct type_map *row = row_of(item, chunk);
    const struct type_block blocks[] = {
        {row, times(first, item->extent), whole_chunks, times(round, item->extent)},
        {item, times(rest_start, item->extent), rest_start < size ? size - rest_start : 0, item->extent}};
    const struct type_map *map = type_map_of_blocks(blocks, 2, times(size, item->extent));
    type_map_release(row);
    return map;
}

static const struct type_map *select_part(const struct call *call, size_t axis, const struct type_map *item)
{
    struct type_block part = {item, times(call_count_at(call, ROLE_STARTS, axis), item->extent),
                              call_count_at(call, ROLE_SUBSIZES, axis), item->extent};
    return type_map_of_blocks(&part, 1, times(call_count_at(call, ROLE_SIZES, axis), item->extent));
}

static bool has_empty_grid(const struct call *call, size_t dimensions)
{
    for (size_t axis = 0; call_has(call, ROLE_GRID_SIZES) && axis < dimensions; axis++) {
        if (int_at(call, ROLE_GRID_SIZES, axis) <= 0)
            return true;
    }
    return false;
}

static const struct type_map *map_of_array(const struct call *call, const struct type_map *old,
                                           int64_t extent)
{
    int dimensions = call_int(call, ROLE_DIMENSIONS);
    if (dimensions <= 0 || has_empty_grid(call, (size_t)dimensions))
        return NULL;
    const struct type_map *map = type_map_retain(old);
    for (int step = 0; map && step < dimensions; step++) {
        size_t axis = (size_t)(call_int(call, ROLE_ORDER) == MPI_ORDER_C ? dimensions - 1 - step : step);
        const struct type_map *item = map;
        map = call_has(call, ROLE_GRID_SIZES) ? distribute(call, axis, item) : select_part(call, axis, item);
        type_map_release(item);
    }
    return wrap((struct type_block){map, 0, 1, 0}, extent);
}

const struct type_map *type_map_of_constructor(const struct call *call, int64_t extent)
{
    if (call_has(call, ROLE_OLD_DATATYPES))
        return map_of_list(call, NULL, extent);
    const struct type_map *old =
        map_of(handle_bits_of_word(HANDLE_DATATYPE, call_word(call, ROLE_OLD_DATATYPE)));
    if (!old)
        return NULL;
    if (call_has(call, ROLE_DIMENSIONS))
        return map_of_array(call, old, extent);
    if (call_has(call, ROLE_STRIDE) || call_has(call, ROLE_BYTE_STRIDE))
        return map_of_vector(call, old, extent);
    if (call_has(call, ROLE_BLOCKS))
        return map_of_list(call, old, extent);
    int64_t length = call_has(call, ROLE_BLOCK_LENGTH) ? call_count(call, ROLE_BLOCK_LENGTH) : 1;
    return wrap((struct type_block){type_map_retain(old), 0, length, old->extent}, extent);
}
