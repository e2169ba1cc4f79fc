/* What a checkpoint holds of the things that a job's ranks share. */
#include "model/checkpoint/parts.h"
#include "model/mpi/channels.h"
#include "model/mpi/communicators.h"
#include "model/mpi/windows/standing.h"

static void code_collective_call(struct coder *coder, struct collective_call *call, int size)
{
    code_site(coder, &call->site);
    code_text(coder, &call->reduction);
    CODE_WITHIN(coder, call->root, PEER_NOBODY, size);
    coder_require(coder, !call->site || call->site->function);
}

static void code_collectives(struct coder *coder, struct communicator *comm)
{
    int size = communicator_size(comm);
    CODE_EACH (coder, run, comm->runs) {
        code_open(coder);
        code_collective_call(coder, &run->call, size);
        CODE(coder, run->end);
        CODE_WITHIN(coder, run->first_member, 0, size);
        CODE(coder, run->sites_differ);
        coder_require(coder, run->call.site != NULL);
        code_close(coder);
    }
    CODE(coder, comm->runs_before_trim);
    for (struct member *member = comm->members; member < comm->members + size; member++) {
        code_open(coder);
        CODE(coder, member->collectives);
        CODE_WITHIN(coder, member->run, 0, comm->runs ? arrlen(comm->runs) : 1);
        code_site(coder, &member->last_collective);
        coder_require(coder, member->collectives == 0 || member->last_collective);
        code_close(coder);
    }
}

static void code_mismatch(struct coder *coder, struct communicator *comm)
{
    size_t size = arrlenu(comm->ranks);
    if (!code_number(coder, comm->mismatch != NULL))
        return;
    if (!comm->mismatch) {
        comm->mismatch = NEW(struct mismatch);
        comm->mismatch->calls = allocate(size, sizeof *comm->mismatch->calls);
        comm->mismatch->site_is_borrowed = allocate(size, sizeof(bool));
    }
    CODE(coder, comm->mismatch->ordinal);
    for (size_t member = 0; member < size; member++) {
        code_open(coder);
        code_collective_call(coder, &comm->mismatch->calls[member], (int)size);
        CODE(coder, comm->mismatch->site_is_borrowed[member]);
        code_close(coder);
    }
}

static bool runs_cover_collectives(const struct communicator *comm)
{
    uint64_t covered = comm->runs ? arrlast(comm->runs).end : 0;
    if (comm->is_uncertain || (comm->mismatch && comm->mismatch->ordinal < covered))
        return true;
    for (int member = 0; member < communicator_size(comm); member++) {
        if (comm->members[member].collectives > covered)
            return false;
    }
    return !comm->mismatch;
}

static void code_account(struct coder *coder, struct account_key *key, struct account *account)
{
    CODE(coder, key->origin);
    CODE(coder, key->target);
    CODE(coder, account->posts);
    CODE(coder, account->starts);
    CODE(coder, account->completes);
    CODE_WITHIN(coder, account->lock, 0, EPOCH_LIMIT);
}

static void code_standing(struct coder *coder, struct communicator *comm)
{
    int size = communicator_size(comm);
    if (!code_number(coder, comm->standing != NULL))
        return;
    if (!comm->standing) {
        comm->standing = NEW(struct window_standing);
        comm->standing->size = size;
        comm->standing->members = allocate((size_t)size, sizeof(struct member_standing));
    }
    struct window_standing *standing = comm->standing;
    code_open(coder);
    CODE(coder, standing->is_in_doubt);
    for (struct member_standing *member = standing->members; member < standing->members + size; member++) {
        code_open(coder);
        code_indexes(coder, &member->listed, size);
        code_indexes(coder, &member->post_group, size);
        code_indexes(coder, &member->start_group, size);
        CODE(coder, member->moving_units);
        CODE(coder, member->locks_all);
        code_close(coder);
    }
    CODE_MAP(coder, standing->accounts, code_account);
    for (ptrdiff_t i = 0; i < hmlen(standing->accounts); i++)
        coder_require(coder,
                      standing->accounts[i].key.origin >= 0 && standing->accounts[i].key.origin < size);
    code_close(coder);
}

static void code_communicator(struct coder *coder, struct identity *identity, struct communicator **entry)
{
    struct communicator *comm = *entry = *entry ? *entry : NEW(struct communicator);
    code_introduce(coder, SHARED_COMM, comm);
    CODE(coder, identity->parent);
    CODE(coder, identity->ordinal);
    CODE(coder, identity->members_hash);
    CODE_WITHIN(coder, identity->kind, 0, OBJECT_PARTITIONS + 1);
    CODE(coder, comm->id);
    code_site(coder, &comm->made_at);
    code_indexes(coder, &comm->ranks, coder->job->size);
    CODE_WITHIN(coder, comm->first_group_size, 1, communicator_size(comm) + 1);
    if (coder->is_reading) {
        comm->job = coder->job;
        comm->kind = (enum object_kind)identity->kind;
        comm->members = allocate(arrlenu(comm->ranks) + 1, sizeof *comm->members);
    }
    CODE(coder, comm->releases);
    CODE(coder, comm->pins);
    CODE(coder, comm->is_uncertain);
    CODE(coder, comm->sure_collectives);
    code_collectives(coder, comm);
    code_mismatch(coder, comm);
    coder_require(coder, runs_cover_collectives(comm));
    code_standing(coder, comm);
    if (!coder_require(coder, coder->is_reading && hmgeti(coder->job->comms, *identity) < 0))
        communicator_destroy(comm);
}

void code_envelope(struct coder *coder, struct envelope *envelope)
{
    CODE_REFERENCE(coder, SHARED_COMM, envelope->comm);
    if (!coder_require(coder, envelope->comm && envelope->comm->job == coder->job))
        return;
    CODE(coder, envelope->tag);
    CODE_WITHIN(coder, envelope->source, 0, communicator_size(envelope->comm));
    CODE_WITHIN(coder, envelope->destination, 0, communicator_size(envelope->comm));
}

static void code_send_runs(struct coder *coder, struct channel *channel)
{
    size_t earlier = arrlenu(channel->earlier_runs);
    size_t count = code_count(coder, earlier + (channel->last_run.site != NULL));
    for (size_t i = 0; i < count; i++) {
        struct send_run run = i < earlier ? channel->earlier_runs[i] : channel->last_run;
        code_open(coder);
        code_call_site(coder, &run.site);
        code_payload(coder, &run.payload);
        CODE(coder, run.end);
        code_close(coder);
        if (coder->is_reading && i + 1 < count)
            arrput(channel->earlier_runs, run);
        else if (coder->is_reading)
            channel->last_run = run;
    }
}

/* `channel` is NULL when reading. */
static void code_channel(struct coder *coder, struct channel *channel)
{
    struct envelope envelope = channel ? channel->envelope : (struct envelope){0};
    code_envelope(coder, &envelope);
    if (coder->has_failed)
        return;
    if (!channel)
        channel = channel_for(envelope.comm, envelope.source, envelope.destination, (int)envelope.tag);
    code_introduce(coder, SHARED_CHANNEL, channel);
    CODE(coder, channel->sent);
    CODE(coder, channel->received);
    code_send_runs(coder, channel);
    coder_require(coder, channel_unreceived(channel) == 0 ||
                             (channel->last_run.site && channel->last_run.end >= channel->sent));
}

static void code_job(struct coder *coder, struct job *job)
{
    coder->job = job;
    code_introduce(coder, SHARED_JOB, job);
    code_open(coder);
    code_text(coder, &job->launch_key);
    CODE_WITHIN(coder, job->size, 1, MAX_RANKS + 1);
    if (coder->is_reading)
        job->processes = allocate((size_t)job->size + 1, sizeof(struct mpi_process *));
    CODE(coder, job->has_unknown_objects);
    CODE(coder, job->has_uncertain_comms);
    CODE(coder, job->needs_clocks);
    CODE(coder, job->last_comm_id);
    CODE(coder, job->objects_before_sweep);
    CODE_MAP(coder, job->comms, code_communicator);
    CODE_REFERENCE(coder, SHARED_COMM, job->world);
    coder_require(coder, job->world && job->world->job == job && communicator_size(job->world) == job->size);
    for (size_t i = 0, count = code_count(coder, arrlenu(job->channels)); i < count; i++) {
        code_open(coder);
        code_channel(coder, coder->is_reading ? NULL : job->channels[i]);
        code_close(coder);
    }
    code_close(coder);
}

void code_jobs(struct coder *coder)
{
    CODE_EACH (coder, job, coder->replay->mpi->jobs) {
        *job = coder->is_reading ? NEW(struct job) : *job;
        code_job(coder, *job);
    }
}
