/* The table of MPI functions, made ready for use: where each argument lies, and which ones go into a shape.
 */
#pragma once

#include "log/mpi_events.h"
#include "probe/mpi/library.h"
#include "probe/recorder/sites.h"

/* What an argument is for. The first ones are the log's fields. */
enum role {
    ROLE_LAST_FIELD = FIELD_LIMIT - 1,
#define ROLE(constant, name) ROLE_##constant,
#include "probe/mpi/roles.def"
#undef ROLE
    ROLE_LIMIT,

    ROLE_BY_POINTER = 1 << 8, /* added to a field whose argument points to the handle */
    ROLE_END = 1 << 9,
};

enum {
    NO_WORD = -1,
    MAX_BUFFER_ARGUMENTS = 3
};

/* A split collective on a file is a pair of calls. */
enum split_step {
    SPLIT_NONE,
    SPLIT_BEGIN,
    SPLIT_END
};

struct function_row {
    const char *name;
    enum mpi_kind kind;
    unsigned traits;
    uint16_t roles[MAX_ARGUMENTS + 1];
};

struct mpi_function {
    struct function_info info;
    bool has_few_arguments; /* as call_forward_few() needs; only rows that list all arguments can tell */
    bool changes_handles;
    /* Whether the shape, the buffers and which pointers are null are all that the checks of arguments read.
     */
    bool is_decided_by_shape;
    bool is_routine;    /* a transfer or a collective whose recorder adds nothing to the common steps */
    uint8_t word_count; /* of the frame, up to its last argument */
    uint8_t buffer_count;
    uint8_t pointer_count;
    uint8_t buffer_words[MAX_BUFFER_ARGUMENTS];
    uint8_t pointer_words[MAX_ARGUMENTS]; /* those that must not be null */
    uint8_t key_fields[MAX_KEYS];
    int8_t word_of[ROLE_LIMIT];
    /* An argument that points to a handle. The handle is copied to the spare word, which `word_of` then
     * names. */
    int8_t handle_pointer_word;
    uint8_t handle_size;
    const uint16_t *roles; /* of its arguments in order, up to ROLE_END */
    enum split_step split_step;
    unsigned
        single_arguments; /* a bit for each position that is checked by itself, and not as part of data */
};

extern const struct function_row FUNCTION_ROWS[FUNCTION_COUNT];
/* Each row's roles as they are written, with commas between them. */
extern const char *const FUNCTION_ROW_TEXTS[FUNCTION_COUNT];
extern struct mpi_function mpi_functions[FUNCTION_COUNT];

/* Its FUNCTION_ constant. */
static inline size_t function_index(const struct mpi_function *function)
{
    return (size_t)(function - mpi_functions);
}

void mpi_functions_prepare(void);

/* An argument's bits in the log's terms, which are the same for every library. */
int64_t field_value(const struct mpi_function *function, enum mpi_field field, uint64_t bits);
