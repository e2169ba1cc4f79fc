#include "model/checkpoint/findings.h"

#include "model/checkpoint/coder.h"
#include "model/mpi/communicators.h"
#include "model/mpi/history/records.h"
#include "model/mpi/windows/state.h"

/* The communicator itself may be long gone, so a stand-in keeps what names it in a report. */
static const void *describe_communicator(struct coder *coder, const void *object)
{
    struct communicator named = object ? *(const struct communicator *)object : (struct communicator){0};
    bool is_inter = communicator_is_inter(&named);
    CODE_WITHIN(coder, named.kind, 0, OBJECT_PARTITIONS + 1);
    code_site(coder, &named.made_at);
    CODE(coder, is_inter);
    if (!coder->is_reading)
        return object;
    const struct job *job = coder->job;
    struct communicator *stand_in =
        communicator_derive(job->world, named.kind, UINT64_MAX - job->last_comm_id, named.made_at);
    stand_in->first_group_size -= is_inter;
    stand_in->pins++;
    return stand_in;
}

static struct communicator *code_communicator(struct coder *coder, const struct communicator *comm)
{
    comm = code_shared(coder, SHARED_COMM, comm, describe_communicator);
    coder_require(coder, comm != NULL);
    return (struct communicator *)comm;
}

static void code_party(struct coder *coder, struct party *party)
{
    code_open(coder);
    code_call_site(coder, &party->site);
    CODE_WITHIN(coder, party->rank, 0, coder->job->size);
    code_payload(coder, &party->payload);
    code_close(coder);
}

static bool has_element(struct payload payload, int64_t position)
{
    const struct type_map *map = payload.datatype ? payload.datatype->map : NULL;
    return map && map->elements > 0 && position >= 0 && position / map->elements < payload.count;
}

static void code_conflict(struct coder *coder, struct conflict *conflict)
{
    code_open(coder);
    CODE_WITHIN(coder, conflict->kind, 0, CONFLICT_EDGE + 1);
    code_party(coder, &conflict->sender);
    code_party(coder, &conflict->receiver);
    conflict->envelope.comm = code_communicator(coder, conflict->envelope.comm);
    CODE(coder, conflict->envelope.tag);
    CODE(coder, conflict->envelope.source);
    CODE(coder, conflict->envelope.destination);
    CODE(coder, conflict->position);
    coder_require(coder, conflict->kind != CONFLICT_TYPES ||
                             (has_element(conflict->sender.payload, conflict->position) &&
                              has_element(conflict->receiver.payload, conflict->position)));
    CODE(coder, conflict->arguments[0]);
    CODE(coder, conflict->arguments[1]);
    CODE(coder, conflict->count);
    code_indexes(coder, &conflict->senders, coder->job->size);
    code_indexes(coder, &conflict->receivers, coder->job->size);
    CODE(coder, conflict->is_unfinished);
    code_close(coder);
}

static void code_cycle(struct coder *coder, struct cycle_link **cycle)
{
    bool has_cause = false;
    CODE_EACH (coder, link, *cycle) {
        code_open(coder);
        CODE_WITHIN(coder, link->reason, 0, HELD_BY_MEMBER + 1);
        code_party(coder, &link->party);
        code_call_site(coder, &link->call);
        link->comm = code_communicator(coder, link->comm);
        CODE(coder, link->tag);
        has_cause |= CODE(coder, link->is_optional);
        code_close(coder);
    }
    coder_require(coder, has_cause);
}

static void code_race(struct coder *coder, struct message_race *race)
{
    code_open(coder);
    code_party(coder, &race->receiver);
    code_party(coder, &race->winner);
    code_party(coder, &race->loser);
    race->comm = code_communicator(coder, race->comm);
    CODE(coder, race->tag);
    CODE(coder, race->count);
    code_indexes(coder, &race->receivers, coder->job->size);
    CODE_EACH (coder, rival, race->rivals) {
        code_call_site(coder, &rival->site);
        code_indexes(coder, &rival->ranks, coder->job->size);
    }
    code_close(coder);
}

static void code_results(struct coder *coder, struct history_results *results)
{
    CODE_EACH (coder, conflict, results->conflicts)
        code_conflict(coder, conflict);
    CODE_EACH (coder, cycle, results->cycles)
        code_cycle(coder, cycle);
    CODE_EACH (coder, race, results->races)
        code_race(coder, race);
    code_text(coder, &results->shortfall);
}

static bool awaits_a_receive(const struct job_history *job, size_t cycle)
{
    FOR_EACH (each, job->cycle_sends) {
        if (each->cycle == cycle && !each->send->is_received)
            return true;
    }
    return false;
}

static void write_results(struct coder *coder, struct job_history *job)
{
    struct history_results proven = {.races = job->results.races, .shortfall = job->results.shortfall};
    FOR_EACH (conflict, job->results.conflicts) {
        if (conflict->sender.site->kind != KIND_TRANSFER || hmgeti(job->contested, conflict->envelope) < 0)
            arrput(proven.conflicts, *conflict);
    }
    for (size_t cycle = 0; cycle < arrlenu(job->results.cycles); cycle++) {
        if (!awaits_a_receive(job, cycle))
            arrput(proven.cycles, job->results.cycles[cycle]);
    }
    code_results(coder, &proven);
    code_number(coder, job->misses_order && proven.races);
    arrfree(proven.conflicts);
    arrfree(proven.cycles);
}

static void code_job_findings(struct coder *coder, ptrdiff_t index)
{
    struct mpi_model *model = coder->replay->mpi;
    coder->job = model->jobs[index];
    code_introduce(coder, SHARED_JOB, coder->job);
    bool has_all_ranks = true;
    for (int rank = 0; rank < coder->job->size; rank++)
        has_all_ranks &= coder->job->processes[rank] != NULL;
    bool was_followed = code_number(coder, history_job(model->history, index, false) != NULL);
    struct job_history *job = was_followed ? history_job(model->history, index, has_all_ranks) : NULL;
    if (job && coder->is_reading) {
        code_results(coder, &job->results);
        CODE(coder, job->misses_order);
    } else if (job) {
        write_results(coder, job);
    }
}

static void code_fault(struct coder *coder, struct window_fault *fault)
{
    CODE_WITHIN(coder, fault->kind, 0, FAULT_UNPAIRED_POST + 1);
    CODE_REFERENCE(coder, SHARED_JOB, fault->job);
    if (!coder_require(coder, fault->job != NULL))
        return;
    for (size_t end = 0; end < COUNT_OF(fault->ends); end++) {
        code_open(coder);
        code_site(coder, &fault->ends[end].site);
        coder_require(coder, fault->ends[end].site ? fault->ends[end].site->function != NULL : end > 0);
        CODE_WITHIN(coder, fault->ends[end].rank, 0, fault->job->size);
        code_text(coder, &fault->ends[end].operation);
        code_text(coder, &fault->ends[end].element);
        CODE(coder, fault->epochs[end]);
        code_indexes(coder, &fault->ranks[end], fault->job->size);
        code_close(coder);
    }
    CODE_WITHIN(coder, fault->target, 0, fault->job->size);
    CODE(coder, fault->low);
    CODE(coder, fault->high);
    CODE(coder, fault->displacement);
    CODE(coder, fault->size);
    CODE(coder, fault->unit);
    CODE(coder, fault->assertion);
    CODE(coder, fault->epoch);
    CODE(coder, fault->count);
}

static void code_fault_entry(struct coder *coder, struct fault_key *key, struct window_fault *fault)
{
    code_fault(coder, fault);
    *key = (struct fault_key){fault->job, {fault->ends[0].site, fault->ends[1].site}, fault->kind};
    for (size_t end = 0; coder->has_failed && end < COUNT_OF(fault->ranks); end++)
        arrfree(fault->ranks[end]);
}

/* A race becomes a fault only at the end, but some are beyond doubt before. */
static struct fault_entry *settled_races(const struct mpi_model *model)
{
    struct fault_entry *races = NULL;
    FOR_EACH (search, model->windows->has_unfollowed_window ? NULL : model->windows->searches) {
        if (!history_misses_order(model->history, (*search)->job))
            hidden_order_judge_settled((*search)->order, (*search)->actors, &races);
    }
    for (ptrdiff_t i = 0; i < hmlen(model->windows->faults); i++) {
        struct fault_entry *known = hmgetp_null(races, model->windows->faults[i].key);
        for (size_t end = 0; known && end < COUNT_OF(known->value.ranks); end++)
            arrfree(known->value.ranks[end]);
        (void)hmdel(races, model->windows->faults[i].key);
    }
    return races;
}

static void code_window_findings(struct coder *coder)
{
    struct mpi_model *model = coder->replay->mpi;
    if (!code_number(coder, model->windows != NULL))
        return;
    struct windows *windows = model->windows = model->windows ? model->windows : NEW(struct windows);
    CODE_MAP(coder, windows->faults, code_fault_entry);
    if (coder->is_reading) {
        CODE_MAP(coder, windows->faults, code_fault_entry);
    } else {
        struct fault_entry *races = settled_races(model);
        CODE_MAP(coder, races, code_fault_entry);
        faults_free(races);
    }
    CODE(coder, windows->has_too_many_regions);
    CODE(coder, windows->has_unproven_races);
    const struct job *overtaxed = NULL;
    FOR_EACH (search, windows->searches)
        overtaxed = (*search)->was_cut_short ? (*search)->job : overtaxed;
    if (CODE_REFERENCE(coder, SHARED_JOB, overtaxed))
        race_search_of(windows, overtaxed)->was_cut_short = true;
}

static void code_findings(struct coder *coder)
{
    ptrdiff_t jobs = arrlen(coder->replay->mpi->jobs);
    CODE_WITHIN(coder, jobs, 0, jobs + 1);
    for (ptrdiff_t index = 0; index < jobs; index++) {
        code_open(coder);
        code_job_findings(coder, index);
        code_close(coder);
    }
    code_open(coder);
    code_window_findings(coder);
    code_close(coder);
}

uint8_t *history_findings_of(const struct replay *past)
{
    struct coder coder = coder_for_writing(past);
    code_findings(&coder);
    return coder_finish(&coder);
}

bool history_findings_restore(struct replay *past, const uint8_t *findings)
{
    struct coder coder = coder_for_reading(past, (struct cursor){findings, findings + arrlen(findings)});
    code_findings(&coder);
    coder_finish(&coder);
    return !coder.has_failed;
}
