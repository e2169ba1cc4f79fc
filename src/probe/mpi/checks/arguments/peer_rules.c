/* Ranks, roots, tags, and which sort of communicator a call takes. */
#include "probe/mpi/checks/arguments/rules.h"

/* The libraries give these constants different values, so a -1 is another thing in each. */
static struct words describe_rank(int rank)
{
    if (rank == MPI_ANY_SOURCE)
        return words_of("%d (MPI_ANY_SOURCE in this library)", rank);
    if (rank == MPI_PROC_NULL)
        return words_of("%d (MPI_PROC_NULL in this library)", rank);
    return words_of(rank == MPI_ROOT ? "%d (MPI_ROOT in this library)" : "%d", rank);
}

static __attribute__((cold)) bool reject_rank(struct call *call, const struct comm_facts *comm,
                                              enum mpi_field field, const char *fix)
{
    struct words name = parameter_name(call, field);
    struct words rank = describe_rank(call_int(call, field));
    if (!comm)
        return reject(call, fix, "%s = %s, which is no rank", name.text, rank.text);
    const char *owner = call_has(call, FIELD_WINDOW) ? "window" : "communicator";
    struct words range =
        comm->peers == 1 ? words_of("only rank 0") : words_of("ranks 0 to %d", comm->peers - 1);
    return reject(call, fix, "%s = %s, but the %s has %s", name.text, rank.text,
                  comm->is_inter ? "remote group" : owner, range.text);
}

static bool is_rank_of(const struct comm_facts *comm, int rank)
{
    return rank >= 0 && (!comm || rank < comm->peers);
}

bool check_peer(struct call *call, const struct comm_facts *comm, enum mpi_field field)
{
    int rank = call_int(call, field);
    bool takes_wildcard = field == FIELD_SOURCE && !call_is(call, TRAIT_PARTITIONED);
    if (is_rank_of(comm, rank) || rank == MPI_PROC_NULL || (rank == MPI_ANY_SOURCE && takes_wildcard))
        return true;
    return reject_rank(
        call, comm, field,
        "pass a rank of this communicator, or MPI_PROC_NULL by name where there is no such neighbour.");
}

bool check_root(struct call *call, const struct comm_facts *comm)
{
    int root = call_int(call, FIELD_ROOT);
    if (!comm || is_rank_of(comm, root))
        return true;
    if (!comm->is_inter)
        return reject_rank(call, comm, FIELD_ROOT,
                           "pass the same rank of this communicator on every member.");
    return root == MPI_ROOT || root == MPI_PROC_NULL ||
           reject_rank(call, comm, FIELD_ROOT,
                       "pass MPI_ROOT on the root, MPI_PROC_NULL on the rest of its group, and the root's "
                       "rank in the "
                       "other group.");
}

bool check_tag(struct call *call, enum mpi_field field)
{
    int tag = call_int(call, field);
    bool takes_wildcard = field == FIELD_RECEIVE_TAG && !call_is(call, TRAIT_PARTITIONED);
    if ((tag >= 0 && tag <= largest_tag) || (tag == MPI_ANY_TAG && takes_wildcard))
        return true;
    if (tag == MPI_ANY_TAG)
        return reject(call, "pass a tag of 0 or more.", "%s = %d (MPI_ANY_TAG), but it takes no wildcard",
                      parameter_name(call, field).text, tag);
    return reject(call, "keep tags in that range; only 0 to 32767 work with every library.",
                  "%s = %d, but this library's tags are 0 to %d (MPI_TAG_UB)",
                  parameter_name(call, field).text, tag, largest_tag);
}

bool check_intracomm(struct call *call, const struct sides *sides)
{
    return !sides->comm || !sides->comm->is_inter ||
           reject(call, "pass the communicator of one group, or join the two with MPI_Intercomm_merge.",
                  "an intercommunicator for %s, but works only within one group",
                  parameter_name(call, FIELD_COMM).text);
}

bool check_intercomm(struct call *call, const struct sides *sides)
{
    return !sides->comm || sides->comm->is_inter ||
           reject(call, "pass a communicator for which MPI_Comm_test_inter is true.",
                  "an intracommunicator for %s, which has no remote group",
                  parameter_name(call, FIELD_COMM).text);
}

/* The way to the other group counts only on the leader. */
bool check_intercomm_create(struct call *call, const struct sides *sides)
{
    if (!check_intracomm(call, sides))
        return false;
    if (!sides->comm || sides->comm->rank != call_int(call, FIELD_ROOT))
        return true;
    if (!check_handle(call, HANDLE_COMM, FIELD_PEER_COMM) || !check_tag(call, FIELD_SEND_TAG))
        return false;
    const struct handle *bridge = call_live_handle(call, HANDLE_COMM, FIELD_PEER_COMM);
    return !bridge || check_index(call, FIELD_DESTINATION, WHOLE, call_int(call, FIELD_DESTINATION),
                                  bridge->comm.peers, "the ranks of peer_comm");
}

bool check_colour(struct call *call, const struct sides *sides)
{
    (void)sides;
    int colour = call_int(call, ROLE_COLOUR);
    return colour >= 0 || colour == MPI_UNDEFINED ||
           reject(call, "pass MPI_UNDEFINED on a rank that is to be left out, and 0 or more on the others.",
                  "color = %d, which must not be negative", colour);
}
