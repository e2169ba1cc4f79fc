/* How each kind of call is recorded. intercept.c holds the table. */
#pragma once

#include "probe/mpi/call.h"

/* lifecycle.c */
call_recorder record_init, record_session_init, record_session_finalize, record_finalize, record_abort;

/* point_to_point.c */
call_recorder record_transfer, record_probe, record_matched_receive;

/* completion.c */
call_recorder record_start, record_completion, record_cancel, record_request_free;
/* For a repeat that routine_find() has recognised. */
call_recorder record_routine_wait;

/* collectives.c */
call_recorder record_collective, record_create_group;
/* Logs the communicator, window or file that a collective has made, if it has. */
void note_new_object(struct call *call);

/* windows/record.c: every call on a window, whatever its kind */
call_recorder record_window_call;

/* error_handlers.c */
call_recorder record_error_handler_access;
void error_handlers_install(void);
