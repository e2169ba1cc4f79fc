#include "probe/mpi/agreed.h"

#include "probe/mpi/handles.h"

/* Positions in the functions' prototypes. */
enum {
    OPEN_MODE = 2,
    FILE_SETTING = 1,
    SEEK_WHENCE = 2,
    VIEW_UNIT = 2,
    GRID_DIMENSIONS = 1,
    GRID_SIZES = 2,
    GRID_PERIODS = 3,
    SUBGRID_KEPT = 1,
    GRAPH_NODES = 1,
};

/* A count past this is rubbish, and the library's to refuse. */
enum {
    MAX_DIMENSIONS = 64
};

static uintptr_t argument(const struct call *call, unsigned position)
{
    return call->frame->words[word_of_argument(position)];
}

static void put(struct array_writer *array, int64_t value)
{
    array_put(array, varint_from_signed(value));
}

static void put_axes(struct array_writer *array, unsigned position, int dimensions, bool are_flags)
{
    const int *values = (const int *)argument(array->call, position);
    for (int axis = 0; values && dimensions <= MAX_DIMENSIONS && axis < dimensions; axis++)
        put(array, are_flags ? values[axis] != 0 : values[axis]);
}

static void put_grid(struct array_writer *array)
{
    int dimensions = (int)argument(array->call, GRID_DIMENSIONS);
    put(array, dimensions);
    put_axes(array, GRID_SIZES, dimensions, false);
    put_axes(array, GRID_PERIODS, dimensions, true);
}

static void put_subgrid(struct array_writer *array)
{
    call_hold_tables(array->call);
    const struct handle *comm = call_live_handle(array->call, HANDLE_COMM, FIELD_COMM);
    put_axes(array, SUBGRID_KEPT, comm ? comm->comm.dimensions : 0, true);
}

static void put_view(struct array_writer *array)
{
    call_hold_tables(array->call);
    const struct handle *unit =
        handle_find(HANDLE_DATATYPE, handle_bits_of_word(HANDLE_DATATYPE, argument(array->call, VIEW_UNIT)));
    if (unit && unit->map)
        put(array, unit->map->extent);
}

void note_agreed_arguments(struct call *call)
{
    struct array_writer array;
    array_begin(&array, call, ARRAY_AGREED);
    switch (call->function - mpi_functions) {
    case FUNCTION_MPI_File_open:
        put(&array, (int)argument(call, OPEN_MODE));
        break;
    case FUNCTION_MPI_File_set_size:
    case FUNCTION_MPI_File_preallocate:
        put(&array, (int64_t)argument(call, FILE_SETTING));
        break;
    case FUNCTION_MPI_File_seek_shared:
        put(&array, (int64_t)argument(call, FILE_SETTING));
        put(&array, (int)argument(call, SEEK_WHENCE));
        break;
    case FUNCTION_MPI_File_set_atomicity:
        put(&array, (int)argument(call, FILE_SETTING) != 0);
        break;
    case FUNCTION_MPI_File_set_view:
        put_view(&array);
        break;
    case FUNCTION_MPI_Cart_create:
        put_grid(&array);
        break;
    case FUNCTION_MPI_Cart_sub:
        put_subgrid(&array);
        break;
    case FUNCTION_MPI_Graph_create:
        put(&array, (int)argument(call, GRAPH_NODES));
        break;
    default:
        break;
    }
    array_end(&array);
}
