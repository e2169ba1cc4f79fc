/* Chooses the checks for a call: by the role of each argument, then by its data, then by its function. */
#include "probe/mpi/checks/arguments.h"

#include "probe/mpi/checks/arguments/rules.h"

#define BOTH_FORMS(name, rule) [FUNCTION_MPI_##name] = (rule), [FUNCTION_MPI_##name##_c] = (rule)

static argument_rule *const RULE_OF_FUNCTION[FUNCTION_COUNT] = {
    [FUNCTION_MPI_Comm_split] = check_colour,
    [FUNCTION_MPI_Comm_create_group] = check_intracomm,
    [FUNCTION_MPI_Comm_remote_size] = check_intercomm,
    [FUNCTION_MPI_Comm_remote_group] = check_intercomm,
    [FUNCTION_MPI_Intercomm_merge] = check_intercomm,
    [FUNCTION_MPI_Intercomm_create] = check_intercomm_create,

    [FUNCTION_MPI_Dims_create] = check_dims_create,
    [FUNCTION_MPI_Cart_create] = check_grid,
    [FUNCTION_MPI_Cart_map] = check_grid,
    [FUNCTION_MPI_Cart_coords] = check_grid_query,
    [FUNCTION_MPI_Cart_get] = check_grid_query,
    [FUNCTION_MPI_Cart_rank] = check_grid_query,
    [FUNCTION_MPI_Cart_shift] = check_grid_query,
    [FUNCTION_MPI_Cart_sub] = check_grid_query,
    [FUNCTION_MPI_Cartdim_get] = check_grid_query,
    [FUNCTION_MPI_Graph_create] = check_graph,
    [FUNCTION_MPI_Graph_map] = check_graph,
    [FUNCTION_MPI_Graph_get] = check_graph_query,
    [FUNCTION_MPI_Graph_neighbors] = check_graph_query,
    [FUNCTION_MPI_Graph_neighbors_count] = check_graph_query,
    [FUNCTION_MPI_Graphdims_get] = check_graph_query,
    [FUNCTION_MPI_Dist_graph_create] = check_distributed_graph,
    [FUNCTION_MPI_Dist_graph_create_adjacent] = check_adjacent_graph,
    [FUNCTION_MPI_Dist_graph_neighbors] = check_distributed_graph_query,
    [FUNCTION_MPI_Dist_graph_neighbors_count] = check_distributed_graph_query,

    [FUNCTION_MPI_Group_incl] = check_members,
    [FUNCTION_MPI_Group_excl] = check_members,
    [FUNCTION_MPI_Group_translate_ranks] = check_members,
    [FUNCTION_MPI_Group_range_incl] = check_member_ranges,
    [FUNCTION_MPI_Group_range_excl] = check_member_ranges,

    BOTH_FORMS(Type_create_subarray, check_subarray),
    BOTH_FORMS(Type_create_darray, check_distributed_array),
    BOTH_FORMS(Pack, check_packing),
    BOTH_FORMS(Unpack, check_packing),

    [FUNCTION_MPI_File_open] = check_file_open,
    [FUNCTION_MPI_File_set_view] = check_view,
    [FUNCTION_MPI_File_seek] = check_seek,
    [FUNCTION_MPI_File_seek_shared] = check_seek,
};

static uintptr_t word_at(const struct call *call, unsigned position)
{
    return call->frame->words[word_of_argument(position)];
}

static bool check_pointer(struct call *call, unsigned position)
{
    return word_at(call, position) ||
           reject_null(call, parameter_name_at(call, position).text, "pass the address of a variable.");
}

/* Open MPI and the standard ABI spell MPI_STATUS_IGNORE as null. MPICH's file layer lets null pass too. */
static bool check_status(struct call *call)
{
    if (!MPI_STATUS_IGNORE || call_pointer(call, ROLE_STATUS) || call_has(call, FIELD_FILE))
        return true;
    return reject_null(call, "status", "pass MPI_STATUS_IGNORE, or the address of an MPI_Status.");
}

static bool check_given_status(struct call *call)
{
    const MPI_Status *status = call_pointer(call, ROLE_GIVEN_STATUS);
    if (status && status != MPI_STATUS_IGNORE)
        return true;
    return reject(call, "give the receive a real MPI_Status, and pass that one here.",
                  "%s for status, which it must look into",
                  status == MPI_STATUS_IGNORE ? "MPI_STATUS_IGNORE" : "null");
}

static bool check_message(struct call *call)
{
    return CALL_HANDLE(MPI_Message, call, FIELD_MESSAGE) != MPI_MESSAGE_NULL ||
           reject(call,
                  "receive each message of MPI_Mprobe once, and one of MPI_Improbe only if its flag is true.",
                  "MPI_MESSAGE_NULL for message");
}

static bool check_amount(struct call *call, unsigned position)
{
    int amount = (int)word_at(call, position);
    return amount >= 0 || reject(call, "pass the length of the array.", "%s = %d, which must not be negative",
                                 parameter_name_at(call, position).text, amount);
}

/* HANDLE_KINDS if the role is not that of a single handle that always counts. */
static enum handle_kind kind_of_role(const struct call *call, unsigned role)
{
    switch (role) {
    case FIELD_COMM:
        return HANDLE_COMM;
    case FIELD_PEER_COMM:
        return call->function->info.kind == KIND_INTERCOMM_CREATE ? HANDLE_KINDS : HANDLE_COMM;
    case FIELD_WINDOW:
    case ROLE_LOCAL_WINDOW:
        return HANDLE_WINDOW;
    case FIELD_FILE:
        return HANDLE_FILE;
    case ROLE_GROUP:
    case ROLE_OTHER_GROUP:
        return HANDLE_GROUP;
    case FIELD_OPERATION:
        return HANDLE_OPERATION;
    case FIELD_DATATYPE:
    case ROLE_OLD_DATATYPE:
        return HANDLE_DATATYPE;
    default:
        return HANDLE_KINDS;
    }
}

static bool check_if_handle(struct call *call, unsigned role)
{
    enum handle_kind kind = kind_of_role(call, role);
    return kind == HANDLE_KINDS || check_handle(call, kind, role);
}

static bool check_variable_of_handle(struct call *call, unsigned role, unsigned position)
{
    if (!check_pointer(call, position))
        return false;
    if (role == FIELD_MESSAGE)
        return check_message(call);
    if (role == ROLE_INFO)
        return true;
    bool frees = call->function->info.kind == KIND_RELEASE || call_is(call, TRAIT_FREES);
    return check_if_handle(call, role) && (!frees || check_release(call, kind_of_role(call, role), role));
}

static bool check_argument(struct call *call, const struct sides *sides, unsigned position)
{
    unsigned role = call->function->roles[position];
    bool joins_groups = call->function->info.kind == KIND_INTERCOMM_CREATE;
    if (role & ROLE_BY_POINTER)
        return check_variable_of_handle(call, role & ~(unsigned)ROLE_BY_POINTER, position);
    switch (role) {
    case FIELD_COMM:
    case FIELD_WINDOW:
    case FIELD_FILE:
        return sides->comm || check_if_handle(call, role);
    case FIELD_DESTINATION:
    case FIELD_SOURCE:
        return joins_groups || check_peer(call, sides->comm, role);
    case FIELD_SEND_TAG:
    case FIELD_RECEIVE_TAG:
        return joins_groups || check_tag(call, role);
    case FIELD_ROOT:
        return check_root(call, sides->comm);
    case FIELD_COUNT:
    case ROLE_BLOCK_LENGTH:
        return check_not_negative(call, role, WHOLE, call_count(call, role));
    case ROLE_BLOCKS:
        return check_blocks(call, sides);
    case FIELD_PARTITIONS:
    case ROLE_DIMENSIONS:
    case ROLE_NODES:
    case ROLE_MEMBER_COUNT:
    case ROLE_SOURCE_COUNT:
    case ROLE_DESTINATION_COUNT:
        return check_not_negative(call, role, WHOLE, call_int(call, role));
    case ROLE_BYTE_AMOUNT:
    case ROLE_FILE_OFFSET:
    case ROLE_FILE_SIZE:
        return check_not_negative(call, role, WHOLE, (int64_t)call_word(call, role));
    case ROLE_AMOUNT:
        return check_amount(call, position);
    case ROLE_STATUS:
        return check_status(call);
    case ROLE_GIVEN_STATUS:
        return check_given_status(call);
    case ROLE_POINTER:
    case ROLE_FLAG:
    case ROLE_POSITION:
    case ROLE_FOUND_ERROR_HANDLER:
    case ROLE_NEW_REQUEST ... ROLE_NEW_GROUP:
    case ROLE_NEW_BASE:
        return check_pointer(call, position);
    default:
        return check_if_handle(call, role);
    }
}

static bool is_scan(const struct call *call)
{
    return call_has(call, FIELD_OPERATION) && !call_has(call, FIELD_ROOT) &&
           !call_is(call, TRAIT_ALL_NEED_ALL | TRAIT_SEND_SPLIT);
}

static bool check_collective(struct call *call, const struct sides *sides)
{
    if (call_is(call, TRAIT_NEIGHBOURS))
        return check_has_topology(call, sides);
    bool needs_one_group = is_scan(call) || call_has(call, ROLE_NEW_WINDOW) ||
                           call_has(call, ROLE_NEW_FILE) || call_is(call, TRAIT_EXTERNAL);
    return !needs_one_group || check_intracomm(call, sides);
}

bool check_arguments(struct call *call, const struct sides *sides)
{
    const struct mpi_function *function = call->function;
    for (unsigned left = function->single_arguments; left; left &= left - 1) {
        if (!check_argument(call, sides, (unsigned)__builtin_ctz(left)))
            return false;
    }
    if (function->info.kind == KIND_COLLECTIVE && !check_collective(call, sides))
        return false;
    if (function->buffer_count > 0 && !check_data(call, sides))
        return false;
    if (call_has(call, FIELD_FILE) && !check_file_use(call, sides))
        return false;
    argument_rule *rule = RULE_OF_FUNCTION[function_index(function)];
    return !rule || rule(call, sides);
}
