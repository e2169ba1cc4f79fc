#include "probe/mpi/agreed.h"

#include "probe/mpi/handles.h"

/* A count past this is rubbish, and the library's to refuse. */
enum {
    MAX_DIMENSIONS = 64
};

static void put(struct array_writer *array, int64_t value)
{
    array_put(array, varint_from_signed(value));
}

static void put_axes(struct array_writer *array, unsigned role, int dimensions)
{
    const int *values = call_has(array->call, role) ? call_pointer(array->call, role) : NULL;
    for (int axis = 0; values && dimensions <= MAX_DIMENSIONS && axis < dimensions; axis++)
        put(array, role == ROLE_GRID_LENGTHS ? values[axis] : values[axis] != 0);
}

static void put_topology(struct array_writer *array, struct call *call)
{
    if (call_has(call, ROLE_NODES))
        put(array, call_int(call, ROLE_NODES));
    if (call_has(call, ROLE_DIMENSIONS)) {
        put(array, call_int(call, ROLE_DIMENSIONS));
        put_axes(array, ROLE_GRID_LENGTHS, call_int(call, ROLE_DIMENSIONS));
        put_axes(array, ROLE_PERIODS, call_int(call, ROLE_DIMENSIONS));
    }
    if (call_has(call, ROLE_KEPT_DIMENSIONS)) {
        call_hold_tables(call);
        const struct handle *comm = call_live_handle(call, HANDLE_COMM, FIELD_COMM);
        put_axes(array, ROLE_KEPT_DIMENSIONS, comm ? comm->comm.dimensions : 0);
    }
}

static void put_file_settings(struct array_writer *array, struct call *call)
{
    if (call_has(call, ROLE_ACCESS_MODE))
        put(array, call_int(call, ROLE_ACCESS_MODE));
    if (call_has(call, ROLE_ATOMICITY))
        put(array, call_int(call, ROLE_ATOMICITY) != 0);
    if (call_has(call, ROLE_FILE_SIZE))
        put(array, (int64_t)call_word(call, ROLE_FILE_SIZE));
    if (call_has(call, ROLE_SEEK_OFFSET)) {
        put(array, (int64_t)call_word(call, ROLE_SEEK_OFFSET));
        put(array, call_int(call, ROLE_WHENCE));
    }
    if (call_has(call, ROLE_ELEMENT_DATATYPE)) {
        call_hold_tables(call);
        const struct handle *element = call_live_handle(call, HANDLE_DATATYPE, ROLE_ELEMENT_DATATYPE);
        if (element && element->map)
            put(array, element->map->extent);
    }
}

void note_agreed_arguments(struct call *call)
{
    struct array_writer array;
    array_begin(&array, call, ARRAY_AGREED);
    put_topology(&array, call);
    put_file_settings(&array, call);
    array_end(&array);
}
