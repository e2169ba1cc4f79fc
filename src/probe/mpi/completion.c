/* The calls that act on existing requests: start, wait, test, cancel and free. */
#include "probe/mpi/checks/arguments.h"
#include "probe/mpi/checks/pending.h"
#include "probe/mpi/checks/variables.h"
#include "probe/mpi/pending/misuse.h"
#include "probe/mpi/pending/partitions.h"
#include "probe/mpi/recorders.h"
#include "probe/mpi/routine.h"

/* In a list: a null or an inactive request, which the call ignores. */
static const uint32_t IGNORED = UINT32_MAX;

enum {
    LONGEST_ROUTINE_LIST = 64
};

struct request_list {
    const MPI_Request *variables;
    size_t length;
    uint32_t *numbers;
    MPI_Request *handles; /* as they were before the call */
    MPI_Status *spare_statuses;
    bool needs_statuses;
    bool is_news; /* it holds a request that this thread has not yet polled in vain */
    bool is_empty;
    bool has_persistent;
    bool needs_checks; /* it holds something that may be a misuse */
};

/* The entries of a list that a call has completed, in the order of their statuses. */
struct completed {
    size_t count;
    const int *indices; /* NULL for all */
};

static uint32_t claim(struct call *call, struct request_list *list, const MPI_Request *variable)
{
    uint32_t number = *variable == MPI_REQUEST_NULL ? IGNORED : request_claim(variable);
    list->needs_checks |= number == NO_REQUEST;
    if (number == IGNORED || number == NO_REQUEST)
        return number;
    struct request *request = &request_table[number];
    if (!request->is_active && call->function->info.kind == KIND_COMPLETION)
        return IGNORED;
    list->has_persistent |= request->is_persistent;
    if (request->is_persistent)
        list->needs_checks |= request->function->info.traits & TRAIT_PARTITIONED;
    list->needs_statuses |= request->is_wildcard || request->is_cancelled;
    if (call_is(call, TRAIT_POLL)) {
        list->is_news |= request->polled_in != call->recorder->progress;
        request->polled_in = call->recorder->progress;
    }
    return number;
}

static int list_length(const struct call *call)
{
    return call_has(call, ROLE_REQUEST_COUNT) ? call_int(call, ROLE_REQUEST_COUNT) : 1;
}

static struct request_list claim_list(struct call *call)
{
    /* Another thread may cancel a request while this one waits for it. */
    struct request_list list = {.needs_statuses = turns_are_threaded(), .is_empty = true};
    bool by_value = call_has(call, ROLE_REQUEST_VALUE);
    int length = list_length(call);
    list.variables = by_value ? (void *)&call->frame->words[call->function->word_of[ROLE_REQUEST_VALUE]]
                              : call_pointer(call, ROLE_REQUESTS);
    list.needs_checks = length < 0 || misuse_may_be_in_arguments(call);
    if (length <= 0 || !list.variables)
        return list;
    size_t entry_size = sizeof(MPI_Request) + sizeof(MPI_Status) + sizeof *list.numbers;
    list.handles = call_scratch(call, (size_t)length * entry_size);
    if (!list.handles) {
        ring_writer_give_up(&call->recorder->ring);
        return list;
    }
    list.length = (size_t)length;
    list.spare_statuses = (MPI_Status *)(list.handles + length);
    list.numbers = (uint32_t *)(list.spare_statuses + length);
    call_hold_tables(call);
    requests_begin_list();
    for (size_t i = 0; i < list.length; i++) {
        list.handles[i] = list.variables[i];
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
        values[count] = number;
        count += number != IGNORED;
        if (count == NOTE_MAX_VALUES) {
            call_note(call, type, values, count);
            count = 0;
        }
    }
    if (count > 0)
        call_note(call, type, values, count);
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

static __attribute__((noinline)) void check_list(struct call *call, const struct request_list *list)
{
    if (!mpi_is_usable())
        return;
    bool is_completion = call->function->info.kind == KIND_COMPLETION;
    call_hold_tables(call);
    misuse_check_arguments(call);
    for (size_t i = 0; i < list->length; i++) {
        const struct request *request = request_at(list, i);
        if (list->numbers[i] == NO_REQUEST || (!request && !is_completion))
            misuse_check_unclaimed(call, list->variables, i);
        else if (request && request->is_persistent && is_completion && !call_is(call, TRAIT_POLL | TRAIT_ANY))
            partitions_check_wait(call, request);
    }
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

static __attribute__((noinline)) void release_buffers(struct call *call, const struct request_list *list,
                                                      const struct completed *done)
{
    for (size_t i = 0; i < done->count; i++) {
        size_t index = index_at(done, i);
        if (list->numbers[index] != IGNORED)
            holds_complete_request(call, list->handles[index]);
    }
}

static void note_all_completed(struct call *call, const struct request_list *list)
{
    call_note(call, NOTE_COMPLETED_ALL, NULL, 0);
    if (call_has(call, ROLE_REQUEST_COUNT))
        requests_note_passed_over(call, list->variables, list->length);
}

static void retire(struct call *call, const struct request_list *list, const struct completed *done,
                   const MPI_Status *statuses)
{
    struct mark here = call_mark(call);
    for (size_t i = 0; i < done->count; i++) {
        size_t index = index_at(done, i);
        struct request *request = request_at(list, index);
        if (!request)
            continue;
        if (!request->exists || request->handle != list->handles[index]) {
            requests_note_confusion();
            continue;
        }
        if (statuses)
            note_outcome(call, list->numbers[index], &statuses[i]);
        if (request->is_persistent) {
            request->is_active = false;
            request->is_cancelled = false;
        } else {
            request_forget(list->numbers[index], here);
        }
    }
    if (done->indices)
        note_requests(call, NOTE_COMPLETED, list, done);
    else
        note_all_completed(call, list);
}

static void note_seen_complete(struct call *call, const struct request_list *list)
{
    struct request *request = list->length > 0 ? request_at(list, 0) : NULL;
    if (request)
        request->is_seen_complete = true;
    call_note(call, NOTE_FOUND, NULL, 0);
}

/* After an error, only the variables tell which requests are gone. */
static __attribute__((noinline)) void retire_after_failure(struct call *call, const struct request_list *list)
{
    for (size_t i = 0; i < list->length; i++) {
        struct request *request = request_at(list, i);
        holds_drop_request(list->handles[i]);
        if (request)
            request->is_doubtful = true;
        if (request && list->variables[i] == MPI_REQUEST_NULL) {
            request_forget(list->numbers[i], call_mark(call));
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

static __attribute__((noinline)) void check_thread(struct call *call)
{
    call_release_tables(call);
    check_thread_level(call);
}

static bool is_longest_of_site(const struct call *call, const struct request_list *list)
{
    return list->length > 1 && list->length > sample_of_site(call)->longest_list;
}

static __attribute__((cold, noinline)) void check_lengths(struct call *call, const struct request_list *list)
{
    if (!mpi_is_usable())
        return;
    call_hold_tables(call);
    sample_of_site(call)->longest_list = (uint32_t)list->length;
    check_array_length(call, ROLE_REQUESTS, list->length * sizeof(MPI_Request));
    /* A call with indices writes only as many statuses as it completes. */
    if (!call_has(call, ROLE_STATUSES) || call_has(call, ROLE_INDICES))
        return;
    const MPI_Status *statuses = call_pointer(call, ROLE_STATUSES);
    if (statuses != MPI_STATUSES_IGNORE && statuses != list->spare_statuses)
        check_array_length(call, ROLE_STATUSES, list->length * sizeof *statuses);
}

/* For the rare paths, so that the original's address is not taken and it can stay in registers. */
#define COPY(value) ((typeof(value)[]){value})

/* Whether a repeat with the same arguments would need no checks of them. */
static bool is_routine_wait(const struct call *call, const struct request_list *list)
{
    return !call_is(call, TRAIT_POLL | TRAIT_ANY) && !list->needs_statuses && !list->has_persistent &&
           list->length > 0 && list->length <= LONGEST_ROUTINE_LIST && hold_count == 0;
}

HOT __attribute__((noinline)) void record_completion(struct call *call)
{
    struct request_list list = claim_list(call);
    const MPI_Status *statuses = supply_statuses(call, &list);
    if (call_is(call, TRAIT_POLL))
        call_enter_idle(call, list.is_news);
    else
        call_enter(call);
    bool list_is_noted = call->has_entry;
    if (list_is_noted) {
        note_list(call, &list);
        if (is_longest_of_site(call, &list))
            check_lengths(call, COPY(list));
    }
    if (turns_are_threaded())
        check_thread(call);
    if (list.needs_checks)
        check_list(call, COPY(list));
    else if (is_routine_wait(call, &list))
        routine_learn(call, ROUTINE_WAIT);
    open_completions++;
    call_invoke(call);
    open_completions--;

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
    call_hold_tables(call);
    if (hold_count > 0)
        release_buffers(call, COPY(list), COPY(done));
    if (!call_succeeded(call))
        retire_after_failure(call, COPY(list));
    else if (call_is(call, TRAIT_PEEKS))
        note_seen_complete(call, &list);
    else
        retire(call, &list, &done, statuses);
    call_leave(call);
}

/* Claims the list if each of its entries is null or plain. Returns how many are plain, or else 0. */
static size_t claim_plain_list(const struct request_list *list, uint64_t *claimed)
{
    size_t count = 0;
    requests_begin_list();
    for (size_t i = 0; i < list->length; i++) {
        list->handles[i] = list->variables[i];
        list->numbers[i] = IGNORED;
        if (list->handles[i] == MPI_REQUEST_NULL)
            continue;
        claimed[count++] = list->numbers[i] = request_claim_plain(&list->variables[i]);
        if (list->numbers[i] == NO_REQUEST)
            return 0;
    }
    return count;
}

static void retire_plain_list(struct call *call, const struct request_list *list)
{
    struct mark here = call_mark(call);
    for (size_t i = 0; i < list->length; i++) {
        if (list->numbers[i] == IGNORED)
            continue;
        const struct request *request = &request_table[list->numbers[i]];
        if (request->exists && request->handle == list->handles[i])
            request_forget(list->numbers[i], here);
        else
            requests_note_confusion();
    }
    note_all_completed(call, list);
}

HOT __attribute__((noinline)) void record_routine_wait(struct call *call)
{
    MPI_Request handles[LONGEST_ROUTINE_LIST];
    uint32_t numbers[LONGEST_ROUTINE_LIST];
    uint64_t claimed[LONGEST_ROUTINE_LIST];
    struct request_list list = {.variables = call_pointer(call, ROLE_REQUESTS),
                                .length = (size_t)list_length(call),
                                .numbers = numbers,
                                .handles = handles};
    size_t count = hold_count == 0 ? claim_plain_list(&list, claimed) : 0;
    if (count == 0) {
        record_completion(call);
        return;
    }
    call_enter_routine(call);
    call_note(call, NOTE_REQUESTS, claimed, count);
    open_completions++;
    call_invoke(call);
    open_completions--;
    call_hold_tables(call);
    if (call_succeeded(call))
        retire_plain_list(call, &list);
    else
        retire_after_failure(call, COPY(list));
    call_leave(call);
}

static void doubt_after_failure(struct call *call, const struct request_list *list)
{
    call_hold_tables(call);
    /* A request that could not be freed is still the program's. */
    if (call->function->info.kind == KIND_REQUEST_FREE)
        requests_expect_unknown();
    for (size_t i = 0; i < list->length; i++) {
        struct request *request = request_at(list, i);
        holds_drop_request(list->handles[i]);
        if (request)
            request->is_doubtful = true;
    }
}

typedef void request_change(struct call *call, uint32_t number, const MPI_Request *variable);

/* The change comes before the library acts, so that no other thread can see the library's side of it first.
 */
static void record_change(struct call *call, request_change *change)
{
    struct request_list list = claim_list(call);
    call_enter(call);
    note_list(call, &list);
    for (size_t i = 0; i < list.length; i++)
        list.needs_checks |= list.numbers[i] == IGNORED;
    if (list.needs_checks)
        check_list(call, &list);
    for (size_t i = 0; i < list.length; i++) {
        if (request_at(&list, i))
            change(call, list.numbers[i], &list.variables[i]);
        else if (hold_count > 0)
            holds_drop_request(list.handles[i]);
    }
    if (call->function->info.kind == KIND_START && sampling_takes(call))
        sampling_count_visit(call);
    if (turns_are_threaded())
        check_thread(call);
    open_completions++;
    call_invoke(call);
    open_completions--;
    if (!call_succeeded(call))
        doubt_after_failure(call, &list);
    call_leave(call);
}

static void activate(struct call *call, uint32_t number, const MPI_Request *variable)
{
    struct request *request = &request_table[number];
    if (misuse_check_start(call, request, variable)) {
        request->started_at = call_mark(call);
        request->is_seen_complete = false;
        request->fate = FATE_UNKNOWN;
        pending_start(call, request);
    } else {
        request->is_doubtful = true;
        holds_drop_request(request->handle);
    }
    request->is_active = true;
}

static void mark_cancelled(struct call *call, uint32_t number, const MPI_Request *variable)
{
    struct request *request = &request_table[number];
    request->is_doubtful |= !misuse_check_cancel_or_free(call, request, variable);
    request->is_cancelled = true;
    holds_note_cancel(request->handle);
}

/* Nothing tells when its operation ends, so its buffers are not followed any further. */
static void forget(struct call *call, uint32_t number, const MPI_Request *variable)
{
    struct request *request = &request_table[number];
    request->is_doubtful |= !misuse_check_cancel_or_free(call, request, variable);
    holds_drop_request(request->handle);
    request_forget(number, call_mark(call));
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
    record_change(call, forget);
}
