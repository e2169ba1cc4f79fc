#include "probe/mpi/parameter_names.h"

// clang-format off
static const char *const USUAL_NAMES[ROLE_LIMIT] = {
    [FIELD_COMM] = "comm", [FIELD_PEER_COMM] = "peer_comm", [FIELD_FILE] = "fh", [FIELD_WINDOW] = "win",
    [FIELD_DESTINATION] = "dest", [FIELD_SOURCE] = "source", [FIELD_ROOT] = "root",
    [FIELD_SEND_TAG] = "tag", [FIELD_RECEIVE_TAG] = "tag", [FIELD_OPERATION] = "op",
    [FIELD_COUNT] = "count", [FIELD_RECEIVE_COUNT] = "count", [FIELD_TARGET_COUNT] = "target_count",
    [FIELD_DATATYPE] = "datatype", [FIELD_RECEIVE_DATATYPE] = "datatype",
    [FIELD_TARGET_DATATYPE] = "target_datatype",
    [ROLE_BUFFER] = "buf", [ROLE_RECEIVE_BUFFER] = "buf", [ROLE_COMPARE_BUFFER] = "compare_addr",
    [ROLE_COUNTS] = "sendcounts", [ROLE_OFFSETS] = "displs", [ROLE_DATATYPES] = "sendtypes",
    [ROLE_RECEIVE_COUNTS] = "recvcounts", [ROLE_RECEIVE_OFFSETS] = "displs", [ROLE_RECEIVE_DATATYPES] = "recvtypes",
    [ROLE_GIVEN_STATUS] = "status", [ROLE_BYTE_AMOUNT] = "size", [ROLE_OTHER_GROUP] = "group2",
    [ROLE_LOCAL_WINDOW] = "win", [ROLE_FOUND_ERROR_HANDLER] = "errhandler",
    [ROLE_NEW_REQUEST] = "request", [ROLE_NEW_MESSAGE] = "message", [ROLE_NEW_COMM] = "newcomm",
    [ROLE_NEW_WINDOW] = "win", [ROLE_NEW_FILE] = "fh", [ROLE_NEW_DATATYPE] = "newtype",
    [ROLE_NEW_OPERATION] = "op", [ROLE_NEW_GROUP] = "newgroup", [ROLE_NEW_BASE] = "baseptr",
    [ROLE_OLD_DATATYPE] = "oldtype", [ROLE_OLD_DATATYPES] = "array_of_types", [ROLE_BLOCKS] = "count",
    [ROLE_BLOCK_LENGTH] = "blocklength", [ROLE_BLOCK_LENGTHS] = "array_of_blocklengths",
    [ROLE_DISPLACEMENTS] = "array_of_displacements", [ROLE_BYTE_DISPLACEMENTS] = "array_of_displacements",
    [ROLE_DIMENSIONS] = "ndims", [ROLE_SIZES] = "array_of_sizes", [ROLE_SUBSIZES] = "array_of_subsizes",
    [ROLE_STARTS] = "array_of_starts", [ROLE_GRID_SIZE] = "size", [ROLE_GRID_RANK] = "rank",
    [ROLE_GRID_SIZES] = "array_of_psizes", [ROLE_DISTRIBUTIONS] = "array_of_distribs",
    [ROLE_DISTRIBUTION_ARGUMENTS] = "array_of_dargs",
    [ROLE_MEMBER] = "rank", [ROLE_MEMBER_COUNT] = "n", [ROLE_MEMBERS] = "ranks", [ROLE_MEMBER_RANGES] = "ranges",
    [ROLE_COLOUR] = "color", [ROLE_GRID_LENGTHS] = "dims", [ROLE_KEPT_DIMENSIONS] = "remain_dims",
    [ROLE_COORDINATES] = "coords", [ROLE_NODES] = "nnodes", [ROLE_EDGE_INDEX] = "index",
    [ROLE_SOURCE_COUNT] = "indegree", [ROLE_DESTINATION_COUNT] = "outdegree",
    [ROLE_FILE_OFFSET] = "offset", [ROLE_SEEK_OFFSET] = "offset", [ROLE_ACCESS_MODE] = "amode",
    [ROLE_FILE_SIZE] = "size", [ROLE_VIEW_START] = "disp", [ROLE_ELEMENT_DATATYPE] = "etype",
    [ROLE_FILE_DATATYPE] = "filetype",
};

/* In a call that both sends and receives. */
static const char *const PAIRED_NAMES[ROLE_LIMIT] = {
    [ROLE_BUFFER] = "sendbuf", [FIELD_COUNT] = "sendcount", [FIELD_DATATYPE] = "sendtype",
    [ROLE_RECEIVE_BUFFER] = "recvbuf", [FIELD_RECEIVE_COUNT] = "recvcount", [FIELD_RECEIVE_DATATYPE] = "recvtype",
    [FIELD_SEND_TAG] = "sendtag", [FIELD_RECEIVE_TAG] = "recvtag",
    [ROLE_OFFSETS] = "sdispls", [ROLE_RECEIVE_OFFSETS] = "rdispls",
};

static const char *const ORIGIN_NAMES[ROLE_LIMIT] = {
    [ROLE_BUFFER] = "origin_addr", [FIELD_COUNT] = "origin_count", [FIELD_DATATYPE] = "origin_datatype",
    [ROLE_RECEIVE_BUFFER] = "origin_addr", [FIELD_RECEIVE_COUNT] = "origin_count",
    [FIELD_RECEIVE_DATATYPE] = "origin_datatype", [FIELD_DESTINATION] = "target_rank",
};

static const char *const RESULT_NAMES[ROLE_LIMIT] = {
    [ROLE_RECEIVE_BUFFER] = "result_addr", [FIELD_RECEIVE_COUNT] = "result_count",
    [FIELD_RECEIVE_DATATYPE] = "result_datatype",
};
// clang-format on

static const char *one_sided_name(const struct call *call, unsigned role)
{
    if (role == FIELD_DATATYPE && !call_has(call, FIELD_COUNT))
        return USUAL_NAMES[role];
    return call_has(call, ROLE_BUFFER) && RESULT_NAMES[role] ? RESULT_NAMES[role] : ORIGIN_NAMES[role];
}

static bool has_counterpart(const struct call *call, unsigned role)
{
    bool has_two_buffers = call_has(call, ROLE_BUFFER) && call_has(call, ROLE_RECEIVE_BUFFER);
    switch (role) {
    case FIELD_SEND_TAG:
    case FIELD_RECEIVE_TAG:
        return call_has(call, FIELD_SEND_TAG) && call_has(call, FIELD_RECEIVE_TAG);
    case ROLE_OFFSETS:
    case ROLE_RECEIVE_OFFSETS:
        return call_has(call, ROLE_OFFSETS) && call_has(call, ROLE_RECEIVE_OFFSETS);
    case FIELD_RECEIVE_COUNT:
        return has_two_buffers && (!call_has(call, FIELD_OPERATION) || call_is(call, TRAIT_SEND_SPLIT));
    case FIELD_RECEIVE_DATATYPE:
        return has_two_buffers && !call_has(call, FIELD_OPERATION);
    default:
        return has_two_buffers;
    }
}

/* NULL if it is the role's own. */
static const char *name_of_role(const struct call *call, unsigned role)
{
    enum mpi_kind kind = call->function->info.kind;
    if (kind == KIND_ONE_SIDED && one_sided_name(call, role))
        return one_sided_name(call, role);
    if (PAIRED_NAMES[role] && has_counterpart(call, role))
        return PAIRED_NAMES[role];
    if (role == ROLE_BUFFER && call_has(call, FIELD_ROOT))
        return "buffer";
    return role == FIELD_DESTINATION && kind == KIND_WINDOW_SYNC ? "rank" : USUAL_NAMES[role];
}

static const char *end_of_argument(const char *text)
{
    const char *end = text + strcspn(text, ",(");
    return *end == '(' ? strchr(end, ')') + 1 : end;
}

struct words parameter_name_at(const struct call *call, unsigned position)
{
    const char *start = FUNCTION_ROW_TEXTS[function_index(call->function)];
    for (unsigned i = 0; i < position; i++)
        start = end_of_argument(start) + 1;
    const char *end = end_of_argument(start);
    unsigned role = call->function->roles[position];
    bool is_wrapped = end[-1] == ')';
    const char *name = name_of_role(call, role & ~(unsigned)ROLE_BY_POINTER);
    if (name && (!is_wrapped || (role & ROLE_BY_POINTER)))
        return words_of("%s", name);
    end -= is_wrapped;
    const char *word = end;
    while (word > start && !strchr(" ,(", word[-1]))
        word--;
    return words_of("%.*s", (int)(end - word), word);
}

struct words parameter_name(const struct call *call, unsigned role)
{
    const uint16_t *roles = call->function->roles;
    unsigned position = 0;
    while (roles[position + 1] != ROLE_END && (roles[position] & ~(unsigned)ROLE_BY_POINTER) != role)
        position++;
    return parameter_name_at(call, position);
}
