/* The calls that act on existing requests: start, wait, test, cancel and free. */
#include "probe/mpi/recorders.h"
#include "probe/mpi/requests.h"

/* In a list: a null or an inactive request, which the call ignores. */
static const uint32_t IGNORED = UINT32_MAX;

struct request_list {
    const MPI_Request *variables;
    size_t length;
    uint32_t *numbers;
    MPI_Status *spare_statuses;
    bool needs_statuses;
    bool is_news; /* it holds a request that this thread has not yet polled in vain */
    bool is_empty;
};

/* The entries of a list that a call has completed, in the order of their statuses. */
struct completed {
    size_t count;
    const int *indices; /* NULL for all */
};

static uint32_t claim(struct call *call, struct request_list *list, const MPI_Request *variable)
{
    uint32_t number = *variable == MPI_REQUEST_NULL ? IGNORED : request_claim(variable);
    if (number == IGNORED || number == NO_REQUEST)
        return number;
    struct request *request = &request_table[number];
    if (!request->is_active && call->function->info.kind == KIND_COMPLETION)
        return IGNORED;
    list->needs_statuses |= request->is_wildcard || request->is_cancelled;
    list->is_news |= request->polled_in != call->recorder->progress;
    request->polled_in = call->recorder->progress;
    return number;
}

static struct request_list claim_list(struct call *call)
{
    /* Another thread may cancel a request while this one waits for it. */
    struct request_list list = {.needs_statuses = turns_are_threaded(), .is_empty = true};
    bool by_value = call_has(call, ROLE_REQUEST_VALUE);
    int length = call_has(call, ROLE_REQUEST_COUNT) ? call_int(call, ROLE_REQUEST_COUNT) : 1;
    list.variables = by_value ? (void *)&call->frame->words[call->function->word_of[ROLE_REQUEST_VALUE]]
                              : call_pointer(call, ROLE_REQUESTS);
    if (length <= 0 || !list.variables)
        return list;
    list.spare_statuses = call_scratch(call, (size_t)length * (sizeof(MPI_Status) + sizeof *list.numbers));
    if (!list.spare_statuses) {
        ring_writer_give_up(&call->recorder->ring);
        return list;
    }
    list.length = (size_t)length;
    list.numbers = (uint32_t *)(list.spare_statuses + length);
    call_hold_tables(call);
    requests_begin_list();
    for (size_t i = 0; i < list.length; i++) {
        list.numbers[i] = claim(call, &list, &list.variables[i]);
        list.is_empty &= list.numbers[i] == IGNORED;
    }
    return list;
}

static size_t index_at(const struct completed *chosen, size_t position)
{
    return chosen->indices ? (size_t)chosen->indices[position] : position;
}

static void note_requests(struct call *call, enum mpi_note type, const struct request_list *list,
                          const struct completed *chosen)
{
    uint64_t values[NOTE_MAX_VALUES];
    size_t count = 0;
    for (size_t i = 0; i < chosen->count; i++) {
        uint32_t number = list->numbers[index_at(chosen, i)];
        if (number != IGNORED)
            values[count++] = number;
        if (count == NOTE_MAX_VALUES || (count > 0 && i + 1 == chosen->count)) {
            call_note(call, type, values, count);
            count = 0;
        }
    }
}

static void note_list(struct call *call, const struct request_list *list)
{
    note_requests(call, NOTE_REQUESTS, list, &(struct completed){.count = list->length});
}

static struct request *request_at(const struct request_list *list, size_t index)
{
    uint32_t number = list->numbers[index];
    return number == IGNORED || number == NO_REQUEST ? NULL : &request_table[number];
}

static struct completed find_completed(const struct call *call, const struct request_list *list)
{
    struct completed none = {0};
    if (list->is_empty || (call_has(call, ROLE_FLAG) && !*(const int *)call_pointer(call, ROLE_FLAG)))
        return none;
    if (!call_has(call, ROLE_INDICES))
        return (struct completed){.count = list->length};
    const int *indices = call_pointer(call, ROLE_INDICES);
    int count = call_has(call, ROLE_INDEX_COUNT) ? *(const int *)call_pointer(call, ROLE_INDEX_COUNT) : 1;
    if (count <= 0 || indices[0] == MPI_UNDEFINED)
        return none;
    return (struct completed){(size_t)count, indices};
}

static void note_outcome(struct call *call, uint32_t number, const MPI_Status *status)
{
    const struct request *request = &request_table[number];
    int was_cancelled = 0;
    if (request->is_cancelled)
        REAL(Test_cancelled)(status, &was_cancelled);
    if (was_cancelled)
        call_note(call, NOTE_CANCELLED, VALUES(number));
    else if (request->is_wildcard)
        call_note(call, NOTE_STATUS, VALUES(number, (uint32_t)status->MPI_SOURCE, (uint32_t)status->MPI_TAG));
}

static void retire(struct call *call, const struct request_list *list, const struct completed *done,
                   const MPI_Status *statuses)
{
    call_hold_tables(call);
    for (size_t i = 0; i < done->count; i++) {
        size_t index = index_at(done, i);
        struct request *request = request_at(list, index);
        if (!request)
            continue;
        if (statuses)
            note_outcome(call, list->numbers[index], &statuses[i]);
        request->is_active = false;
        request->is_cancelled = false;
        if (!request->is_persistent)
            request_forget(list->numbers[index]);
    }
    if (done->indices)
        note_requests(call, NOTE_COMPLETED, list, done);
    else
        call_note(call, NOTE_COMPLETED_ALL, NULL, 0);
}

/* After an error, only the variables tell which requests are gone. */
static void retire_after_failure(struct call *call, const struct request_list *list)
{
    call_hold_tables(call);
    for (size_t i = 0; i < list->length; i++) {
        if (request_at(list, i) && list->variables[i] == MPI_REQUEST_NULL) {
            request_forget(list->numbers[i]);
            call_note(call, NOTE_COMPLETED, VALUES(list->numbers[i]));
        }
    }
}

/* Returns where the call will put its statuses, or NULL if they are not needed. */
static const MPI_Status *supply_statuses(struct call *call, const struct request_list *list)
{
    bool is_single = call_has(call, ROLE_STATUS);
    unsigned role = is_single ? ROLE_STATUS : ROLE_STATUSES;
    if (!list->needs_statuses || list->length == 0)
        return NULL;
    const void *const ignored[] = {MPI_STATUSES_IGNORE, MPI_STATUS_IGNORE};
    if (call_pointer(call, role) == ignored[is_single])
        call_replace(call, role, (uintptr_t)list->spare_statuses);
    return call_pointer(call, role);
}

HOT void record_completion(struct call *call)
{
    struct request_list list = claim_list(call);
    const MPI_Status *statuses = supply_statuses(call, &list);
    if (call_is(call, TRAIT_POLL))
        call_enter_idle(call, list.is_news);
    else
        call_enter(call);
    bool list_is_noted = call->has_entry;
    if (list_is_noted)
        note_list(call, &list);
    call_invoke(call);

    struct completed done = call_succeeded(call) ? find_completed(call, &list) : (struct completed){0};
    if (call_succeeded(call) && done.count == 0) {
        if (!list.is_empty)
            count_one(&call->recorder->ring.header->failed_polls);
        call_leave(call);
        return;
    }
    call_confirm(call);
    if (!list_is_noted)
        note_list(call, &list);
    if (!call_succeeded(call))
        retire_after_failure(call, &list);
    else if (call_is(call, TRAIT_PEEKS))
        call_note(call, NOTE_FOUND, NULL, 0);
    else
        retire(call, &list, &done, statuses);
    call_leave(call);
}

/* The change comes before the library acts, so that no other thread can see the library's side of it first.
 */
static void record_change(struct call *call, void (*change)(uint32_t number))
{
    struct request_list list = claim_list(call);
    call_enter(call);
    note_list(call, &list);
    for (size_t i = 0; i < list.length; i++) {
        if (request_at(&list, i))
            change(list.numbers[i]);
    }
    call_invoke(call);
    call_leave(call);
}

static void activate(uint32_t number)
{
    request_table[number].is_active = true;
}

static void mark_cancelled(uint32_t number)
{
    request_table[number].is_cancelled = true;
}

void record_start(struct call *call)
{
    record_change(call, activate);
}

void record_cancel(struct call *call)
{
    record_change(call, mark_cancelled);
}

void record_request_free(struct call *call)
{
    record_change(call, request_forget);
}
