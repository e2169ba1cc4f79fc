/* The calls that make, use and free windows. */
#include "probe/mpi/inspection.h"
#include "probe/mpi/recorders.h"

void record_window_call(struct call *call)
{
    if (call->function->info.kind == KIND_QUERY)
        call_enter_idle(call, false);
    else
        call_enter(call);
    call_run(call);
    note_new_object(call);
    call_leave(call);
}
