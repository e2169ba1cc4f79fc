#include "probe/mpi/function.h"

struct mpi_function mpi_functions[FUNCTION_COUNT];

static size_t field_size(const struct mpi_function *function, unsigned field)
{
    switch (field) {
    case FIELD_COMM:
    case FIELD_PEER_COMM:
        return sizeof(MPI_Comm);
    case FIELD_FILE:
        return sizeof(MPI_File);
    case FIELD_WINDOW:
        return sizeof(MPI_Win);
    case FIELD_DATATYPE:
    case FIELD_RECEIVE_DATATYPE:
    case FIELD_TARGET_DATATYPE:
        return sizeof(MPI_Datatype);
    case FIELD_OPERATION:
        return sizeof(MPI_Op);
    case ROLE_GROUP:
        return sizeof(MPI_Group);
    case ROLE_INFO:
        return sizeof(MPI_Info);
    case FIELD_MESSAGE:
        return sizeof(MPI_Message);
    case FIELD_COUNT:
    case FIELD_RECEIVE_COUNT:
    case FIELD_TARGET_COUNT:
        return function->info.traits & TRAIT_LARGE_COUNT ? sizeof(MPI_Count) : sizeof(int);
    default:
        return sizeof(int);
    }
}

static void classify_argument(struct mpi_function *function, unsigned role, unsigned word)
{
    bool makes_handle = role >= ROLE_NEW_COMM && role <= ROLE_FOUND_DATATYPES;
    bool is_unchecked = role == ROLE_OTHER || role == ROLE_STATUS || role == ROLE_STATUSES;
    bool is_pointer =
        role == ROLE_NEW_REQUEST || role == ROLE_FLAG || role == ROLE_POINTER || role == ROLE_GIVEN_STATUS;
    function->changes_handles |= makes_handle;
    if (role == ROLE_BUFFER || role == ROLE_RECEIVE_BUFFER || role == ROLE_COMPARE_BUFFER)
        function->buffer_words[function->buffer_count++] = (uint8_t)word;
    else if (makes_handle || is_pointer || (role & ROLE_BY_POINTER))
        function->pointer_words[function->pointer_count++] = (uint8_t)word;
    else if (role >= FIELD_LIMIT && !is_unchecked && role != ROLE_TARGET_OFFSET)
        function->is_decided_by_shape = false;
    if (role == (ROLE_GROUP | ROLE_BY_POINTER))
        function->is_decided_by_shape = false;
}

static void add_argument(struct mpi_function *function, unsigned role, unsigned word)
{
    classify_argument(function, role, word);
    function->word_count = (uint8_t)(word + 1);
    if (role & ROLE_BY_POINTER) {
        role &= ~(unsigned)ROLE_BY_POINTER;
        function->handle_pointer_word = (int8_t)word;
        function->handle_size = (uint8_t)field_size(function, role);
        word = WORD_SPARE;
    }
    function->word_of[role] = (int8_t)word;
    if (role < FIELD_LIMIT) {
        unsigned key = function->info.key_count++;
        function->key_fields[key] = (uint8_t)role;
        function->info.keys[key].word = word;
        function->info.keys[key].mask = mask_of_size(field_size(function, role));
    }
}

static enum split_step split_step_of(const struct function_row *row)
{
    if (row->kind != KIND_COLLECTIVE || row->roles[0] != FIELD_FILE)
        return SPLIT_NONE;
    if (strstr(row->name, "_begin"))
        return SPLIT_BEGIN;
    return strstr(row->name, "_end") ? SPLIT_END : SPLIT_NONE;
}

static bool describes_data(unsigned role)
{
    return (role >= ROLE_BUFFER && role <= ROLE_RECEIVE_DATATYPES) ||
           (role >= FIELD_COUNT && role <= FIELD_RECEIVE_DATATYPE) || role == FIELD_OPERATION;
}

static unsigned single_arguments_of(const struct mpi_function *function)
{
    unsigned positions = 0;
    for (unsigned position = 0; function->roles[position] != ROLE_END; position++) {
        unsigned role = function->roles[position];
        if (role != ROLE_OTHER && !(function->buffer_count > 0 && describes_data(role)))
            positions |= 1U << position;
    }
    return positions;
}

static bool is_routine(const struct mpi_function *function)
{
    const unsigned special = TRAIT_BUFFERED | TRAIT_PERSISTENT | TRAIT_PLANS;
    if ((function->info.traits & special) || function->word_of[FIELD_WINDOW] != NO_WORD ||
        function->word_of[FIELD_FILE] != NO_WORD)
        return false;
    /* The others may be in place, which takes a note. */
    bool is_plain_collective = !(function->info.traits & (TRAIT_SEND_SPLIT | TRAIT_RECEIVE_SPLIT));
    return function->info.kind == KIND_TRANSFER ||
           (function->info.kind == KIND_COLLECTIVE && is_plain_collective);
}

void mpi_functions_prepare(void)
{
    for (size_t index = 0; index < FUNCTION_COUNT; index++) {
        const struct function_row *row = &FUNCTION_ROWS[index];
        struct mpi_function *function = &mpi_functions[index];
        function->info = (struct function_info){.name = row->name, .kind = row->kind, .traits = row->traits};
        function->roles = row->roles;
        function->handle_pointer_word = NO_WORD;
        function->is_decided_by_shape = true;
        function->split_step = split_step_of(row);
        function->changes_handles = row->kind == KIND_RELEASE || row->kind == KIND_TYPE_COMMIT ||
                                    (row->traits & TRAIT_FREES) || function->split_step != SPLIT_NONE;
        memset(function->word_of, NO_WORD, sizeof function->word_of);
        for (unsigned position = 0; row->roles[position] != ROLE_END; position++)
            add_argument(function, row->roles[position], word_of_argument(position));
        function->single_arguments = single_arguments_of(function);
        function->is_routine = is_routine(function);
        function->has_few_arguments =
            (row->kind == KIND_COMPLETION || (function->is_routine && !function->changes_handles)) &&
            function->word_count <= WORD_FIRST_ON_STACK + 1;
    }
}

static int64_t peer_value(enum mpi_field field, int peer)
{
    if (peer >= 0)
        return peer;
    if (peer == MPI_PROC_NULL)
        return PEER_NOBODY;
    if (peer == MPI_ANY_SOURCE && field == FIELD_SOURCE)
        return PEER_ANY;
    return peer == MPI_ROOT && field == FIELD_ROOT ? PEER_SELF_AS_ROOT : PEER_INVALID;
}

int64_t field_value(const struct mpi_function *function, enum mpi_field field, uint64_t bits)
{
    int number = (int)(uint32_t)bits;
    switch (field) {
    case FIELD_DESTINATION:
    case FIELD_SOURCE:
    case FIELD_ROOT:
        return peer_value(field, number);
    case FIELD_SEND_TAG:
    case FIELD_RECEIVE_TAG:
        if (number >= 0)
            return number;
        return number == MPI_ANY_TAG && field == FIELD_RECEIVE_TAG ? TAG_ANY : TAG_INVALID;
    case FIELD_COUNT:
    case FIELD_RECEIVE_COUNT:
    case FIELD_TARGET_COUNT:
    case FIELD_PARTITIONS:
    case FIELD_ERROR_CODE:
        return field_size(function, field) == sizeof number ? number : (int64_t)bits;
    default:
        return (int64_t)bits;
    }
}
