#include "model/mpi/communicators.h"

#include "model/mpi/windows/standing.h"

enum {
    LOCAL_GROUP,
    REMOTE_GROUP,
    NO_PARENT = 0
};

static struct communicator *find_or_add(struct job *job, struct identity identity, const struct site *made_at,
                                        const int *ranks, size_t size, size_t first_group_size)
{
    struct communicator *comm = hmget(job->comms, identity);
    if (comm)
        return comm;
    comm = NEW(struct communicator);
    *comm = (struct communicator){.id = ++job->last_comm_id,
                                  .job = job,
                                  .kind = (enum object_kind)identity.kind,
                                  .made_at = made_at,
                                  .first_group_size = (int)first_group_size,
                                  .members = allocate(size, sizeof *comm->members)};
    memcpy(arraddnptr(comm->ranks, size), ranks, size * sizeof *ranks);
    hmput(job->comms, identity, comm);
    return comm;
}

struct communicator *communicator_make_world(struct job *job)
{
    size_t size = (size_t)job->size;
    int *ranks = allocate(size, sizeof *ranks);
    for (int rank = 0; rank < job->size; rank++)
        ranks[rank] = rank;
    struct communicator *world =
        find_or_add(job, (struct identity){.kind = OBJECT_WORLD}, NULL, ranks, size, size);
    free(ranks);
    return world;
}

struct communicator *communicator_derive(const struct communicator *parent, enum object_kind kind,
                                         uint64_t ordinal, const struct site *made_at)
{
    struct communicator *comm =
        find_or_add(parent->job, (struct identity){.parent = parent->id, .ordinal = ordinal, .kind = kind},
                    made_at, parent->ranks, arrlenu(parent->ranks), (size_t)parent->first_group_size);
    /* Members that disagree on the parent's ordinals would not find the same child. */
    if (parent->is_uncertain || parent->mismatch)
        communicator_doubt(comm);
    return comm;
}

void communicator_destroy(struct communicator *comm)
{
    if (comm->mismatch) {
        free(comm->mismatch->calls);
        free(comm->mismatch->site_is_borrowed);
        free(comm->mismatch);
    }
    window_standing_destroy(comm->standing);
    arrfree(comm->ranks);
    arrfree(comm->runs);
    arrfree(comm->meetings);
    free(comm->members);
    free(comm);
}

void communicator_doubt(struct communicator *comm)
{
    if (comm) {
        comm->is_uncertain = true;
        comm->job->has_uncertain_comms = true;
    }
}

void communicator_doubt_after(struct communicator *comm, uint64_t ordinal)
{
    if (comm && !comm->is_uncertain)
        comm->sure_collectives = ordinal + 1;
    communicator_doubt(comm);
}

struct peers communicator_peers(const struct communicator *comm, int member)
{
    if (communicator_is_inter(comm) && member < comm->first_group_size)
        return (struct peers){comm->first_group_size, communicator_size(comm) - comm->first_group_size};
    return (struct peers){0, comm->first_group_size};
}

struct binding binding_of(struct mpi_process *process, enum mpi_field field, uint64_t handle)
{
    return hmget(process->bindings, ((struct handle_key){field, handle}));
}

static void bind(struct mpi_process *process, enum mpi_field field, uint64_t handle, struct binding binding)
{
    hmput(process->bindings, ((struct handle_key){field, handle}), binding);
    process->epoch++;
}

void bind_predefined_comms(struct mpi_process *process, uint64_t world_handle, uint64_t self_handle)
{
    struct identity self = {.ordinal = (uint64_t)process->rank, .kind = OBJECT_SELF};
    bind(process, FIELD_COMM, world_handle, (struct binding){process->job->world, process->rank});
    bind(process, FIELD_COMM, self_handle,
         (struct binding){find_or_add(process->job, self, NULL, &process->rank, 1, 1), 0});
}

void release_handle(struct mpi_process *process, enum mpi_field field, uint64_t handle)
{
    struct binding binding = binding_of(process, field, handle);
    if (binding.comm)
        binding.comm->releases++;
    (void)hmdel(process->bindings, ((struct handle_key){field, handle}));
    process->epoch++;
}

/* Both sides of an intercommunicator must list its groups in one order. */
static int *join_listed_groups(const struct mpi_thread *thread, size_t *first_group_size)
{
    const int *local = thread->listed_ranks[LOCAL_GROUP];
    const int *remote = thread->listed_ranks[REMOTE_GROUP];
    bool remote_first = arrlen(local) && arrlen(remote) && remote[0] < local[0];
    const int *groups[] = {remote_first ? remote : local, remote_first ? local : remote};
    int *ranks = NULL;
    for (size_t group = 0; group < COUNT_OF(groups); group++) {
        FOR_EACH (rank, groups[group])
            arrput(ranks, *rank);
    }
    *first_group_size = arrlenu(groups[0]);
    return ranks;
}

/* Returns -1 unless the process is among the ranks, and all of them are of its job. */
static int own_member(const struct mpi_process *process, const int *ranks)
{
    int member = -1;
    FOR_EACH (rank, ranks) {
        if (*rank >= process->job->size)
            return -1;
        if (*rank == process->rank)
            member = (int)(rank - ranks);
    }
    return member;
}

static struct binding bind_listed(struct mpi_thread *thread, const struct operation *maker,
                                  struct identity identity)
{
    struct mpi_process *process = thread->process;
    size_t first_group_size = 0;
    int *ranks = join_listed_groups(thread, &first_group_size);
    struct binding binding = {NULL, own_member(process, ranks)};
    if (binding.member >= 0 && first_group_size > 0) {
        identity.members_hash = stbds_hash_bytes(ranks, arrlenu(ranks) * sizeof *ranks, first_group_size);
        if (identity.parent == NO_PARENT) {
            identity.ordinal = hmget(process->intercomms_made, identity.members_hash);
            hmput(process->intercomms_made, identity.members_hash, identity.ordinal + 1);
        }
        binding.comm =
            find_or_add(process->job, identity, maker->site, ranks, arrlenu(ranks), first_group_size);
    }
    arrfree(ranks);
    return binding;
}

struct binding binding_of_group(struct mpi_thread *thread, const struct operation *call)
{
    return bind_listed(
        thread, call,
        (struct identity){.parent = call->comm->id, .ordinal = (uint64_t)call->tag, .kind = OBJECT_GROUP});
}

static enum object_kind kind_of_field(enum mpi_field field)
{
    if (field == FIELD_FILE)
        return OBJECT_FILE;
    return field == FIELD_WINDOW ? OBJECT_WINDOW : OBJECT_COMM;
}

void bind_new_handle(struct mpi_thread *thread, const struct operation *maker, enum mpi_field field,
                     uint64_t handle)
{
    const struct communicator *parent = maker->comm;
    bool is_intercomm = maker->site->kind == KIND_INTERCOMM_CREATE;
    struct binding binding = {0};
    if (parent) {
        struct identity identity = {.kind = kind_of_field(field)};
        identity.parent = is_intercomm ? NO_PARENT : parent->id;
        identity.ordinal = maker->ordinal;
        if (arrlen(thread->listed_ranks[LOCAL_GROUP]) > 0)
            binding = bind_listed(thread, maker, identity);
        else if (!is_intercomm)
            binding = (struct binding){
                communicator_derive(parent, kind_of_field(field), maker->ordinal, maker->site),
                maker->member};
        /* Members that disagree on the parent's ordinals would not find the same child. */
        if (parent->is_uncertain || parent->mismatch || (is_intercomm && thread->process->intercomms_raced))
            communicator_doubt(binding.comm);
    }
    bind(thread->process, field, handle, binding);
}
