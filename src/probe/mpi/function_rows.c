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
    target_count = FIELD_TARGET_COUNT,
    target_datatype = FIELD_TARGET_DATATYPE,
    partitions = FIELD_PARTITIONS,
#define ROLE(constant, name) name = ROLE_##constant,
#include "probe/mpi/roles.def"
#undef ROLE
};

/* This comes first, so that the names in the rows are still there. */
const char *const FUNCTION_ROW_TEXTS[FUNCTION_COUNT] = {
#define TEXT_OF(...) #__VA_ARGS__
#define FUNCTION(name, kind, traits, ...) TEXT_OF(__VA_ARGS__),
#include "probe/mpi_functions.def"
#undef FUNCTION
};

#define pointer_to(field) ((field) | ROLE_BY_POINTER)
#define named(role, name) (role)
#define pointer(name) pointer

const struct function_row FUNCTION_ROWS[FUNCTION_COUNT] = {
#define FUNCTION(name, kind, traits, ...) {#name, kind, traits, {__VA_ARGS__, ROLE_END}},
#include "probe/mpi_functions.def"
};
