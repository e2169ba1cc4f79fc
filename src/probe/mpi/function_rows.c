#include "probe/mpi/function.h"

/* Lower-case names for the roles, so that a row reads like the function's prototype. */
enum {
    comm = FIELD_COMM,
    file = FIELD_FILE,
    window = FIELD_WINDOW,
    destination = FIELD_DESTINATION,
    send_tag = FIELD_SEND_TAG,
    source = FIELD_SOURCE,
    receive_tag = FIELD_RECEIVE_TAG,
    count = FIELD_COUNT,
    datatype = FIELD_DATATYPE,
    receive_count = FIELD_RECEIVE_COUNT,
    receive_datatype = FIELD_RECEIVE_DATATYPE,
    root = FIELD_ROOT,
    operation = FIELD_OPERATION,
    peer_comm = FIELD_PEER_COMM,
    message = FIELD_MESSAGE,
    error_code = FIELD_ERROR_CODE,
    other = ROLE_OTHER,
    buffer = ROLE_BUFFER,
    group = ROLE_GROUP,
    status = ROLE_STATUS,
    statuses = ROLE_STATUSES,
    flag = ROLE_FLAG,
    request_count = ROLE_REQUEST_COUNT,
    requests = ROLE_REQUESTS,
    request_value = ROLE_REQUEST_VALUE,
    index_count = ROLE_INDEX_COUNT,
    indices = ROLE_INDICES,
    new_request = ROLE_NEW_REQUEST,
    new_message = ROLE_NEW_MESSAGE,
    new_comm = ROLE_NEW_COMM,
    new_window = ROLE_NEW_WINDOW,
    new_file = ROLE_NEW_FILE,
    new_error_handler = ROLE_NEW_ERROR_HANDLER,
    found_error_handler = ROLE_FOUND_ERROR_HANDLER,
};

#define pointer_to(field) ((field) | ROLE_BY_POINTER)

const struct function_row FUNCTION_ROWS[FUNCTION_COUNT] = {
#define FUNCTION(name, kind, traits, ...) {#name, kind, traits, {__VA_ARGS__, ROLE_END}},
#include "probe/mpi_functions.def"
};
