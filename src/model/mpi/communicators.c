#include "model/mpi/communicators.h"

#include <xxhash.h>

#include "model/mpi/windows/standing.h"

enum {
    LOCAL_GROUP,
    REMOTE_GROUP,
    GROUPS,
    NO_PARENT = 0
};

/* It takes over `ranks`, a vector. */
static struct communicator *add(struct job *job, struct identity identity, const struct site *made_at,
                                int *ranks, int first_group_size)
{
    struct communicator *comm = NEW(struct communicator);
    *comm = (struct communicator){.id = ++job->last_comm_id,
                                  .job = job,
                                  .kind = (enum object_kind)identity.kind,
                                  .made_at = made_at,
                                  .first_group_size = first_group_size,
                                  .members = allocate(arrlenu(ranks), sizeof *comm->members)};
    comm->ranks = ranks;
    hmput(job->comms, identity, comm);
    return comm;
}

static void append_run(int **ranks, struct rank_run run)
{
    for (int rank = run.first; rank < run.first + run.length; rank++)
        arrput(*ranks, rank);
}

static struct communicator *add_predefined(struct job *job, enum object_kind kind, struct rank_run run)
{
    int *ranks = NULL;
    append_run(&ranks, run);
    return add(job, (struct identity){.ordinal = (uint64_t)run.first, .kind = kind}, NULL, ranks, run.length);
}

struct communicator *communicator_make_world(struct job *job)
{
    return add_predefined(job, OBJECT_WORLD, (struct rank_run){0, job->size});
}

struct communicator *communicator_derive(const struct communicator *parent, enum object_kind kind,
                                         uint64_t ordinal, const struct site *made_at)
{
    struct identity identity = {.parent = parent->id, .ordinal = ordinal, .kind = kind};
    struct communicator *comm = hmget(parent->job->comms, identity);
    if (!comm) {
        int *ranks = NULL;
        FOR_EACH (rank, parent->ranks)
            arrput(ranks, *rank);
        comm = add(parent->job, identity, made_at, ranks, parent->first_group_size);
    }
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

static void bind(struct mpi_process *process, enum mpi_field field, uint64_t handle, struct binding binding)
{
    hmput(process->bindings, ((struct handle_key){field, handle}), binding);
    process->epoch++;
}

void bind_predefined_comms(struct mpi_process *process, uint64_t world_handle, uint64_t self_handle)
{
    struct communicator *self =
        add_predefined(process->job, OBJECT_SELF, (struct rank_run){process->rank, 1});
    bind(process, FIELD_COMM, world_handle, (struct binding){process->job->world, process->rank});
    bind(process, FIELD_COMM, self_handle, (struct binding){self, 0});
}

void release_handle(struct mpi_process *process, enum mpi_field field, uint64_t handle)
{
    struct binding binding = binding_of(process, field, handle);
    if (binding.comm)
        binding.comm->releases++;
    (void)hmdel(process->bindings, ((struct handle_key){field, handle}));
    process->epoch++;
}

/* Runs that meet become one, so that equal groups have equal lists. */
void listed_group_extend(struct listed_group *group, struct rank_run run)
{
    struct rank_run *last = arrlen(group->runs) ? &arrlast(group->runs) : NULL;
    if (last && last->first + last->length == run.first)
        last->length += run.length;
    else if (run.length > 0)
        arrput(group->runs, run);
    group->size += run.length;
}

void forget_listed_groups(struct mpi_thread *thread)
{
    for (size_t group = 0; group < COUNT_OF(thread->listed); group++) {
        arrfree(thread->listed[group].runs);
        thread->listed[group].size = 0;
    }
}

/* Returns -1 unless the process is in one of the two groups, and all their ranks are of its job. */
static int own_member(const struct mpi_process *process, const struct listed_group *groups)
{
    int member = -1;
    int passed = 0;
    for (size_t group = 0; group < GROUPS; group++) {
        FOR_EACH (run, groups[group].runs) {
            if (run->first + run->length > process->job->size)
                return -1;
            if (process->rank >= run->first && process->rank < run->first + run->length)
                member = passed + process->rank - run->first;
            passed += run->length;
        }
    }
    return member;
}

/* Only the first member to come spells out the ranks. */
static struct communicator *find_or_add_listed(struct job *job, struct identity identity,
                                               const struct site *made_at, const struct listed_group *groups)
{
    struct communicator *comm = hmget(job->comms, identity);
    if (comm)
        return comm;
    int *ranks = NULL;
    for (size_t group = 0; group < GROUPS; group++) {
        FOR_EACH (run, groups[group].runs)
            append_run(&ranks, *run);
    }
    return add(job, identity, made_at, ranks, groups[0].size);
}

static struct binding bind_listed(struct mpi_thread *thread, const struct operation *maker,
                                  struct identity identity)
{
    struct mpi_process *process = thread->process;
    struct listed_group local = thread->listed[LOCAL_GROUP];
    struct listed_group remote = thread->listed[REMOTE_GROUP];
    /* Both sides of an intercommunicator must list its groups in one order. */
    bool remote_first = local.runs && remote.runs && remote.runs[0].first < local.runs[0].first;
    const struct listed_group groups[GROUPS] = {remote_first ? remote : local, remote_first ? local : remote};
    struct binding binding = {NULL, own_member(process, groups)};
    if (binding.member < 0 || local.size == 0)
        return binding;
    for (size_t group = 0; group < GROUPS; group++) {
        size_t bytes = arrlenu(groups[group].runs) * sizeof(struct rank_run);
        identity.members_hash = XXH3_64bits_withSeed(groups[group].runs, bytes, identity.members_hash);
    }
    if (identity.parent == NO_PARENT) {
        identity.ordinal = hmget(process->intercomms_made, identity.members_hash);
        hmput(process->intercomms_made, identity.members_hash, identity.ordinal + 1);
    }
    binding.comm = find_or_add_listed(process->job, identity, maker->site, groups);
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
        if (thread->listed[LOCAL_GROUP].size > 0)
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
