#include "probe/mpi/checks/arguments.h"

static bool is_null_array(const struct call *call, unsigned role)
{
    return role != NO_ROLE && !call_pointer(call, role);
}

bool check_arguments(struct call *call, const struct sides *sides)
{
    for (const struct side *side = sides->side; side < sides->side + SIDE_COUNT; side++) {
        if (side->has_data && (is_null_array(call, side->counts) || is_null_array(call, side->offsets) ||
                               is_null_array(call, side->datatypes)))
            return false;
    }
    return true;
}

bool check_buffer_arguments(struct call *call, const struct sides *sides, const struct buffer_list *buffers)
{
    (void)call, (void)sides, (void)buffers;
    return true;
}

void check_thread_level(struct call *call)
{
    (void)call;
}
