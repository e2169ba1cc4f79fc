/* What a checkpoint holds of each MPI process. The plans of its shapes are worked out again. */
#include "base/text.h"
#include "model/checkpoint/parts.h"
#include "model/mpi/communicators.h"

static void code_own_comm(struct coder *coder, struct communicator **comm)
{
    CODE_REFERENCE(coder, SHARED_COMM, *comm);
    coder_require(coder, !*comm || (*comm)->job == coder->job);
}

static void code_channel_of(struct coder *coder, const struct communicator *comm, struct channel **channel)
{
    CODE_REFERENCE(coder, SHARED_CHANNEL, *channel);
    coder_require(coder, !*channel || (comm && (*channel)->envelope.comm->job == comm->job));
}

static void code_operation(struct coder *coder, struct operation *operation)
{
    code_open(coder);
    code_call_site(coder, &operation->site);
    code_own_comm(coder, &operation->comm);
    int members = operation->comm ? communicator_size(operation->comm) : 1;
    code_channel_of(coder, operation->comm, &operation->out);
    code_channel_of(coder, operation->comm, &operation->in);
    code_payload(coder, &operation->sent);
    code_payload(coder, &operation->received);
    code_text(coder, &operation->reduction);
    CODE(coder, operation->ordinal);
    CODE(coder, operation->posted);
    CODE_WITHIN(coder, operation->member, 0, operation->comm ? members : MAX_RANKS);
    CODE_WITHIN(coder, operation->source, PEER_NOBODY, operation->comm ? members : PEER_NOBODY + 1);
    CODE(coder, operation->tag);
    CODE_WITHIN(coder, operation->root, PEER_NOBODY, operation->comm ? members : MAX_RANKS);
    CODE_WITHIN(coder, operation->remote_leader, PEER_NOBODY, coder->job ? coder->job->size : 0);
    CODE(coder, operation->has_count);
    CODE(coder, operation->is_cancelled);
    code_close(coder);
}

static void code_violations(struct coder *coder, struct violation **violations)
{
    CODE_EACH (coder, violation, *violations) {
        const char *text = violation->text;
        code_open(coder);
        CODE_WITHIN(coder, violation->kind, 0, VIOLATION_KINDS);
        CODE(coder, violation->count);
        for (size_t place = 0; place < MAX_VIOLATION_PLACES; place++) {
            CODE(coder, violation->marks[place].stream);
            CODE(coder, violation->marks[place].definition);
        }
        code_text(coder, &text);
        if (coder->is_reading && coder_require(coder, text != NULL))
            violation->text = text_copy(text);
        CODE(coder, violation->is_aliasing);
        code_close(coder);
    }
}

static void code_shape(struct coder *coder, struct mpi_shape **entry)
{
    struct mpi_shape head = coder->is_reading ? (struct mpi_shape){0} : **entry;
    code_open(coder);
    code_call_site(coder, &head.site);
    CODE_WITHIN(coder, head.present, 0, 1U << FIELD_LIMIT);
    size_t count = (size_t)__builtin_popcount(head.present);
    if (coder->is_reading) {
        *entry = allocate(1, sizeof head + count * sizeof *head.values);
        **entry = head;
    }
    struct mpi_shape *shape = *entry;
    for (enum mpi_field field = 0; field < FIELD_LIMIT; field++) {
        if (!(head.present & 1U << field))
            continue;
        if (coder->is_reading)
            shape->places[field] = shape->room++;
        CODE(coder, shape->values[shape->places[field]]);
    }
    code_close(coder);
}

static void code_listed_group(struct coder *coder, struct listed_group *group)
{
    int size = 0;
    CODE_EACH (coder, run, group->runs) {
        CODE_WITHIN(coder, run->first, 0, MAX_RANKS + 1);
        CODE_WITHIN(coder, run->length, 1, MAX_RANKS - size + 1);
        size += run->length;
    }
    group->size = size;
}

static void code_open_call(struct coder *coder, const struct mpi_thread *thread, struct open_call *call)
{
    code_open(coder);
    code_operation(coder, &call->operation);
    CODE_EACH (coder, request, call->requests)
        CODE(coder, *request);
    CODE_REFERENCE(coder, SHARED_COMM, call->released);
    CODE(coder, call->handle);
    CODE(coder, call->handle_field);
    CODE_WITHIN(coder, call->shape, 0, arrlen(thread->shapes));
    code_violations(coder, &call->violations);
    CODE(coder, call->is_faulty);
    CODE(coder, call->has_failed);
    CODE(coder, call->has_succeeded);
    CODE(coder, call->is_on_window);
    code_close(coder);
}

static void code_thread(struct coder *coder, struct mpi_thread *thread)
{
    code_open(coder);
    CODE_EACH (coder, shape, thread->shapes)
        code_shape(coder, shape);
    CODE_WITHIN(coder, thread->depth, 0, MAX_CALL_DEPTH + 1);
    if (coder->is_reading) {
        for (size_t slot = 0; slot < arrlenu(thread->shapes) && slot <= thread->process->plan_mask; slot++)
            arrput(thread->plans, (struct plan){0});
        thread->deepest = thread->depth;
        thread->calls = allocate(thread->depth + 1, sizeof *thread->calls);
    }
    for (unsigned depth = 0; depth < thread->depth; depth++)
        code_open_call(coder, thread, &thread->calls[depth]);
    code_site(coder, &thread->last_call);
    CODE_EACH (coder, poll, thread->polls) {
        code_operation(coder, &poll->operation);
        CODE(coder, poll->request);
    }
    for (size_t group = 0; group < COUNT_OF(thread->listed); group++)
        code_listed_group(coder, &thread->listed[group]);
    code_values(coder, &thread->arrays[ARRAY_TYPE_MAP]);
    /* The note comes before the call's entry. */
    bool next_is_in_place = thread->in_place_entry == thread->stream->entries + 1;
    if (CODE(coder, next_is_in_place) && coder->is_reading) {
        thread->in_place_entry = thread->stream->entries + 1;
        thread->is_in_place = true;
    }
    CODE(coder, thread->communicates);
    code_close(coder);
}

static void code_untimely(struct coder *coder, struct untimely_call *call)
{
    code_site(coder, &call->site);
    CODE_WITHIN(coder, call->phase, 0, PHASE_AFTER_FINALIZE + 1);
}

static void code_abort(struct coder *coder, struct mpi_abort *abort)
{
    uint32_t stream = abort->stream ? abort->stream->number : 0;
    code_open(coder);
    code_site(coder, &abort->site);
    code_text(coder, &abort->error);
    CODE(coder, stream);
    abort->stream = stream ? run_find_stream(coder->replay->run, stream) : NULL;
    coder_require(coder, !abort->site || (abort->stream && abort->stream->model_state));
    CODE(coder, abort->code);
    CODE(coder, abort->time);
    CODE(coder, abort->names_violation);
    CODE(coder, abort->violation);
    coder_require(coder, !abort->names_violation || abort->violation < VIOLATION_KINDS);
    code_close(coder);
}

static void code_life(struct coder *coder, struct mpi_process *process)
{
    code_open(coder);
    CODE_EACH (coder, thread, process->library_threads) {
        CODE(coder, thread->id);
        CODE(coder, thread->is_sure);
    }
    CODE(coder, process->allows_concurrent_calls);
    CODE(coder, process->uses_sessions);
    CODE(coder, process->open_sessions);
    CODE(coder, process->is_finishing);
    CODE(coder, process->intercomms_raced);
    code_site(coder, &process->init);
    code_site(coder, &process->finalize);
    code_untimely(coder, &process->untimely);
    code_untimely(coder, &process->unfinished_untimely);
    code_abort(coder, &process->abort);
    CODE_EACH (coder, use, process->special_uses) {
        code_call_site(coder, &use->site);
        CODE(coder, use->field);
        CODE(coder, use->value);
    }
    code_violations(coder, &process->violations);
    code_close(coder);
}

static void code_partitioned_count(struct coder *coder, struct envelope *envelope, uint64_t *count)
{
    code_envelope(coder, envelope);
    CODE(coder, *count);
}

static void code_buffered_send(struct coder *coder, const struct channel **channel, struct operation *send)
{
    code_operation(coder, send);
    *channel = send->out;
    coder_require(coder, send->out != NULL);
}

static void code_transfers(struct coder *coder, struct mpi_process *process)
{
    code_open(coder);
    CODE(coder, process->receives_posted);
    CODE_MAP(coder, process->partitioned_made, code_partitioned_count);
    CODE_EACH (coder, request, process->requests) {
        if (!CODE(coder, request->exists))
            continue;
        code_operation(coder, &request->operation);
        CODE(coder, request->is_active);
        CODE(coder, request->was_cancelled);
    }
    CODE_EACH (coder, receive, process->abandoned) {
        code_operation(coder, receive);
        coder_require(coder, receive->source != PEER_NOBODY);
    }
    CODE_EACH (coder, message, process->held) {
        code_open(coder);
        CODE(coder, message->handle);
        CODE_REFERENCE(coder, SHARED_CHANNEL, message->channel);
        coder_require(coder, message->channel != NULL);
        CODE(coder, message->ordinal);
        code_call_site(coder, &message->probed_at);
        code_close(coder);
    }
    CODE_MAP(coder, process->buffered, code_buffered_send);
    code_close(coder);
}

static void code_binding(struct coder *coder, struct handle_key *key, struct binding *binding)
{
    CODE(coder, key->field);
    CODE(coder, key->handle);
    code_own_comm(coder, &binding->comm);
    if (binding->comm)
        CODE_WITHIN(coder, binding->member, 0, communicator_size(binding->comm));
}

static const void *code_datatype_meaning(struct coder *coder, const void *meaning)
{
    const struct datatype *datatype = meaning;
    code_datatype(coder, &datatype);
    return datatype;
}

static const void *code_reduction_meaning(struct coder *coder, const void *meaning)
{
    const char *name = meaning;
    code_text(coder, &name);
    return name;
}

static void code_handle_map(struct coder *coder, struct handle_map *map, describer *code_meaning)
{
    const struct handle_entry *slot = map->slots;
    for (size_t i = 0, count = code_count(coder, map->count); i < count; i++) {
        struct handle_entry entry = {0};
        while (!coder->is_reading && !entry.meaning)
            entry = *slot++;
        code_open(coder);
        CODE(coder, entry.handle);
        entry.meaning = code_meaning(coder, entry.meaning);
        code_close(coder);
        if (coder->is_reading && !coder->has_failed)
            handle_map_set(map, entry.handle, entry.meaning);
    }
}

static void code_intercomm_count(struct coder *coder, uint64_t *members_hash, uint64_t *count)
{
    CODE(coder, *members_hash);
    CODE(coder, *count);
}

static void code_handles(struct coder *coder, struct mpi_process *process)
{
    code_open(coder);
    CODE_MAP(coder, process->bindings, code_binding);
    code_handle_map(coder, &process->datatypes, code_datatype_meaning);
    code_handle_map(coder, &process->reductions, code_reduction_meaning);
    CODE_MAP(coder, process->intercomms_made, code_intercomm_count);
    code_close(coder);
}

/* When reading, `process` is NULL, and its first thread brings it. */
static struct mpi_process *code_thread_streams(struct coder *coder, struct mpi_process *process)
{
    struct mpi_thread *const *known = process ? process->threads : NULL;
    for (size_t i = 0, count = code_count(coder, arrlenu(known)); i < count; i++) {
        uint64_t number = code_number(coder, known ? known[i]->stream->number : 0);
        struct stream *stream = run_find_stream(coder->replay->run, number);
        if (!coder_require(coder, stream && stream->model == MODEL_MPI && !stream->model_state &&
                                      stream->process->model_state == process))
            return NULL;
        process = mpi_thread_of(coder->replay->mpi, stream)->process;
    }
    return coder_require(coder, process != NULL) ? process : NULL;
}

static void code_process(struct coder *coder, struct mpi_process *process)
{
    process = code_thread_streams(coder, process);
    if (!process)
        return;
    code_introduce(coder, SHARED_PROCESS, process);
    struct job *job = coder->job = CODE_REFERENCE(coder, SHARED_JOB, process->job);
    CODE_WITHIN(coder, process->rank, job ? 0 : -1, job ? job->size : INT32_MAX);
    if (job && coder->is_reading && coder_require(coder, !job->processes[process->rank]))
        job_take_process(job, process, process->rank);
    FOR_EACH (thread, process->threads)
        code_thread(coder, *thread);
    code_life(coder, process);
    if (coder->is_reading)
        mpi_process_tell_stage(coder->replay->run, process);
    code_transfers(coder, process);
    code_handles(coder, process);
}

void code_mpi_processes(struct coder *coder)
{
    struct mpi_model *model = coder->replay->mpi;
    for (size_t i = 0, count = code_count(coder, arrlenu(model->processes)); i < count; i++) {
        code_open(coder);
        code_process(coder, coder->is_reading ? NULL : model->processes[i]);
        code_close(coder);
    }
}
