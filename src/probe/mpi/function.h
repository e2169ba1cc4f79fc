/* The table of MPI functions, made ready for use: where each argument lies, and which ones go into a shape.
 */
#pragma once

#include "log/mpi_events.h"
#include "probe/mpi/library.h"
#include "probe/recorder/sites.h"

/* What an argument is for. The first ones are the log's fields. */
enum role {
    ROLE_OTHER = FIELD_LIMIT,
    ROLE_BUFFER,
    ROLE_GROUP,
    ROLE_STATUS,
    ROLE_STATUSES,
    ROLE_FLAG,
    ROLE_REQUEST_COUNT,
    ROLE_REQUESTS,
    ROLE_REQUEST_VALUE,
    ROLE_INDEX_COUNT,
    ROLE_INDICES,
    ROLE_NEW_REQUEST,
    ROLE_NEW_MESSAGE,
    ROLE_NEW_COMM,
    ROLE_NEW_WINDOW,
    ROLE_NEW_FILE,
    ROLE_NEW_ERROR_HANDLER,
    ROLE_FOUND_ERROR_HANDLER,
    ROLE_LIMIT,

    ROLE_BY_POINTER = 1 << 6, /* added to a field whose argument points to the handle */
    ROLE_END = 1 << 7,
};

enum {
    NO_WORD = -1
};

struct function_row {
    const char *name;
    enum mpi_kind kind;
    unsigned traits;
    uint8_t roles[MAX_ARGUMENTS + 1];
};

struct mpi_function {
    struct function_info info;
    uint8_t key_fields[MAX_KEYS];
    int8_t word_of[ROLE_LIMIT];
    /* An argument that points to a handle. The handle is copied to the spare word, which `word_of` then
     * names. */
    int8_t handle_pointer_word;
    uint8_t handle_size;
};

extern const struct function_row FUNCTION_ROWS[FUNCTION_COUNT];
extern struct mpi_function mpi_functions[FUNCTION_COUNT];

void mpi_functions_prepare(void);

/* An argument's bits in the log's terms, which are the same for every library. */
int64_t field_value(const struct mpi_function *function, enum mpi_field field, uint64_t bits);
