#include "probe/mpi/requests.h"

#include <stdlib.h>

#include "probe/mpi/buffer_list.h"
#include "probe/recorder/hash.h"
#include "probe/recorder/pages.h"

enum {
    BUCKET_BITS = 14
};

struct request *request_table;
__thread unsigned open_completions;

static struct {
    uint32_t last_number;
    uint32_t first_unused;
    uint64_t list;
    bool overflow_is_noted;
    bool has_unknown;
    bool is_confused;
    MPI_Request shared_handle;   /* the last that was seen to be ambiguous */
    MPI_Request idle_handles[2]; /* those of a receive and of a send that move nothing */
    bool is_indexed; /* `by_handle` is kept only once a program has been seen to move its requests */
    uint32_t by_handle[1 << BUCKET_BITS];   /* the newest request of a circular list */
    uint32_t by_variable[1 << BUCKET_BITS]; /* only a hint */
} requests;

static uint32_t *handle_bucket(MPI_Request handle)
{
    return &requests.by_handle[hash_index(hash_step(0, HANDLE_BITS(handle)), BUCKET_BITS)];
}

static uint32_t *variable_hint(const MPI_Request *variable)
{
    /* The variables of an array get hints side by side, which spares the cache. */
    uintptr_t place = (uintptr_t)variable / sizeof(MPI_Request);
    size_t start = hash_index(hash_step(0, place >> BUCKET_BITS), BUCKET_BITS);
    return &requests.by_variable[(start + place) % (1 << BUCKET_BITS)];
}

static uint32_t take_number(void)
{
    uint32_t number = requests.first_unused;
    if (number != NO_REQUEST) {
        requests.first_unused = request_table[number].next;
        return number;
    }
    if (!request_table)
        request_table = pages_reserve(MAX_REQUESTS * sizeof *request_table);
    return request_table && requests.last_number < MAX_REQUESTS - 1 ? ++requests.last_number : NO_REQUEST;
}

static void link_first(uint32_t number)
{
    struct request *request = &request_table[number];
    uint32_t *bucket = handle_bucket(request->handle);
    request->next = *bucket ? *bucket : number;
    request->previous = *bucket ? request_table[*bucket].previous : number;
    request_table[request->next].previous = number;
    request_table[request->previous].next = number;
    *bucket = number;
}

static struct envelope envelope_of(const struct call *call)
{
    const struct handle *comm = call_live_handle(call, HANDLE_COMM, FIELD_COMM);
    if (!comm || call->function->info.kind != KIND_TRANSFER)
        return (struct envelope){0};
    bool sends = call_has(call, FIELD_DESTINATION);
    return (struct envelope){comm, comm->ordinal, call_int(call, sends ? FIELD_DESTINATION : FIELD_SOURCE),
                             call_int(call, sends ? FIELD_SEND_TAG : FIELD_RECEIVE_TAG)};
}

static __attribute__((noinline)) struct request_plan *make_plan(const struct call *call,
                                                                const struct buffer_list *buffers)
{
    int partitions = call_has(call, FIELD_PARTITIONS) ? call_int(call, FIELD_PARTITIONS) : 0;
    size_t size = sizeof(struct request_plan) + buffers->count * sizeof *buffers->uses;
    struct request_plan *plan = partitions < 0 ? NULL : calloc(1, size + (size_t)partitions);
    if (!plan)
        return NULL;
    *plan = (struct request_plan){
        {plan->uses, buffers->count}, partitions, (bool *)plan + size, envelope_of(call)};
    for (size_t i = 0; i < buffers->count; i++) {
        plan->uses[i] = buffers->uses[i];
        type_map_retain(plan->uses[i].map);
    }
    return plan;
}

static __attribute__((noinline)) void free_plan(struct request_plan *plan)
{
    for (size_t i = 0; plan && i < plan->buffers.count; i++)
        type_map_release(plan->uses[i].map);
    free(plan);
}

static __attribute__((noinline)) void note_if_idle(const struct call *call, struct request *request)
{
    bool sends = call_has(call, FIELD_DESTINATION);
    bool receives = call_has(call, FIELD_SOURCE);
    if (call_has(call, FIELD_MESSAGE))
        request->moves_nothing = CALL_HANDLE(MPI_Message, call, FIELD_MESSAGE) == MPI_MESSAGE_NO_PROC;
    else
        request->moves_nothing = (sends || receives) &&
                                 (!sends || call_int(call, FIELD_DESTINATION) == MPI_PROC_NULL) &&
                                 (!receives || call_int(call, FIELD_SOURCE) == MPI_PROC_NULL);
    if (request->moves_nothing && !request->is_persistent)
        requests.idle_handles[sends] = request->handle;
}

static __attribute__((noinline)) void note_overwritten(struct call *call, struct request *request)
{
    /* A binding that converts handles puts every request in one variable of its own, just above our frame. */
    const uintptr_t binding_frame = 512;
    if (request->fate != FATE_UNKNOWN ||
        ((uintptr_t)request->variable - (uintptr_t)call->frame < binding_frame && !HANDLES_ARE_NUMBERS &&
         library_kind_at(call->frame->words[WORD_RETURN_ADDRESS]) != LIBRARY_PROGRAM))
        return;
    request->fate = FATE_OVERWRITTEN;
    request->later_at = call_mark(call);
}

/* NULL if the variable is not known to hold one. */
static struct request *request_made_in(const MPI_Request *variable)
{
    struct request *request = &request_table[*variable_hint(variable)];
    return request->exists && request->variable == variable ? request : NULL;
}

static __attribute__((cold, noinline)) void note_overflow(struct call *call)
{
    if (!requests.overflow_is_noted)
        call_note(call, NOTE_REQUESTS_LOST, NULL, 0);
    requests.overflow_is_noted = true;
    requests.has_unknown = true;
}

static inline void note_request(struct call *call, const MPI_Request *variable,
                                const struct buffer_list *buffers, bool is_wildcard, bool is_persistent)
{
    call_hold_tables(call);
    uint32_t number = take_number();
    if (number == NO_REQUEST) {
        note_overflow(call);
        return;
    }
    struct request *overwritten = request_made_in(variable);
    if (overwritten)
        note_overwritten(call, overwritten);

    struct request *request = &request_table[number];
    request->handle = *variable;
    request->variable = variable;
    request->function = call->function;
    request->made_at = call_mark(call);
    memset(&request->claimed_in, 0, offsetof(struct request, next) - offsetof(struct request, claimed_in));
    request->exists = true;
    request->is_wildcard = is_wildcard;
    if (is_persistent) {
        request->is_persistent = true;
        request->plan = make_plan(call, buffer_list_as_touched(call, buffers));
    } else {
        request->is_active = true;
    }
    if (buffers->count == 0)
        note_if_idle(call, request);
    if (requests.is_indexed)
        link_first(number);
    *variable_hint(variable) = number;
    call_note(call, NOTE_NEW_REQUEST, VALUES(number));
}

void request_note_new(struct call *call, const struct buffer_list *buffers)
{
    note_request(call, call_pointer(call, ROLE_NEW_REQUEST), buffers, call_has_wildcard(call),
                 call_is(call, TRAIT_PERSISTENT | TRAIT_PLANS));
}

void request_note_plain(struct call *call, const MPI_Request *variable, const struct buffer_list *buffers)
{
    note_request(call, variable, buffers, false, false);
}

void requests_begin_list(void)
{
    requests.list++;
}

static bool can_claim(uint32_t number, MPI_Request handle)
{
    const struct request *request = &request_table[number];
    return request->exists && request->handle == handle && request->claimed_in != requests.list;
}

static void start_index(void)
{
    for (uint32_t number = 1; number <= requests.last_number; number++) {
        if (request_table[number].exists)
            link_first(number);
    }
    requests.is_indexed = true;
}

static __attribute__((noinline)) uint32_t find_by_handle(MPI_Request handle)
{
    if (!requests.is_indexed)
        start_index();
    uint32_t *bucket = handle_bucket(handle);
    uint32_t number = *bucket;
    while (number != NO_REQUEST && !can_claim(number, handle)) {
        number = request_table[number].next;
        if (number == *bucket)
            return NO_REQUEST;
    }
    /* The next search starts behind it, so that a long list of one shared handle takes linear time. */
    if (number == NO_REQUEST)
        return NO_REQUEST;
    *bucket = request_table[number].next;
    if (*bucket != number && request_table[*bucket].handle == handle)
        requests.shared_handle = handle;
    return number;
}

uint32_t request_claim_plain(const MPI_Request *variable)
{
    uint32_t number = *variable_hint(variable);
    if (number == NO_REQUEST)
        return NO_REQUEST;
    struct request *request = &request_table[number];
    if (!request->exists || request->variable != variable || request->handle != *variable ||
        request->is_persistent || request->is_wildcard || request->is_cancelled)
        return NO_REQUEST;
    request->claimed_in = requests.list;
    return number;
}

uint32_t request_claim(const MPI_Request *variable)
{
    uint32_t number = *variable_hint(variable);
    if (number == NO_REQUEST || request_table[number].variable != variable || !can_claim(number, *variable))
        number = find_by_handle(*variable);
    if (number != NO_REQUEST)
        request_table[number].claimed_in = requests.list;
    return number;
}

uint32_t request_peek(const MPI_Request *variable)
{
    if (!request_table)
        return NO_REQUEST;
    const struct request *hinted = request_made_in(variable);
    if (hinted && hinted->handle == *variable)
        return (uint32_t)(hinted - request_table);
    if (!requests.is_indexed)
        start_index();
    uint32_t first = *handle_bucket(*variable);
    uint32_t number = first;
    while (number != NO_REQUEST && request_table[number].handle != *variable)
        number = request_table[number].next == first ? NO_REQUEST : request_table[number].next;
    return number;
}

static __attribute__((noinline)) void note_passed_over(struct call *call, const MPI_Request *variables,
                                                       size_t length)
{
    struct request *request = NULL;
    for (size_t i = length; (request = request_made_in(&variables[i])) && request->fate != FATE_PASSED_OVER;
         i++) {
        if (!request->is_active)
            return;
        request->fate = FATE_PASSED_OVER;
        request->passed_count = (uint32_t)length;
        request->later_at = call_mark(call);
    }
}

void requests_note_passed_over(struct call *call, const MPI_Request *variables, size_t length)
{
    if (request_table && request_made_in(&variables[length]))
        note_passed_over(call, variables, length);
}

static void unlink_request(uint32_t number)
{
    const struct request *request = &request_table[number];
    uint32_t *bucket = handle_bucket(request->handle);
    request_table[request->previous].next = request->next;
    request_table[request->next].previous = request->previous;
    if (*bucket == number)
        *bucket = request->next == number ? NO_REQUEST : request->next;
}

void request_forget(uint32_t number, struct mark where)
{
    struct request *request = &request_table[number];
    if (!request->exists)
        return;
    if (requests.is_indexed)
        unlink_request(number);
    if (request->is_persistent)
        free_plan(request->plan);
    request->exists = false;
    request->later_at = where;
    request->next = requests.first_unused;
    requests.first_unused = number;
}

void requests_expect_unknown(void)
{
    requests.has_unknown = true;
}

void requests_note_confusion(void)
{
    requests.is_confused = true;
    requests.has_unknown = true;
}

bool request_is_sure(const struct request *request, const MPI_Request *variable)
{
    if (request->is_doubtful || requests.is_confused || requests_may_be_stale())
        return false;
    /* Another thread may not yet have forgotten the request that had this handle before. */
    return !turns_are_threaded() || request->variable == variable || !request_shares_handle(request);
}

bool request_shares_handle(const struct request *request)
{
    if (!requests.is_indexed)
        start_index();
    for (const struct request *other = &request_table[request->next]; other != request;
         other = &request_table[other->next]) {
        if (other->handle == request->handle && other->function != request->function)
            return true;
    }
    return false;
}

bool request_may_be_another(const struct request *request)
{
    return request->handle == requests.shared_handle;
}

const struct request *request_recall(MPI_Request handle)
{
    const struct request *found = NULL;
    for (uint32_t number = 1; number <= requests.last_number && !requests.has_unknown; number++) {
        const struct request *request = &request_table[number];
        if (request->handle == handle &&
            (!found || request->exists || (!found->exists && request->claimed_in > found->claimed_in)))
            found = request;
    }
    /* This also keeps a program with requests of its own from paying for the search again. */
    if (!found)
        requests.has_unknown = true;
    return requests.has_unknown || requests_may_be_stale() || found->is_doubtful ? NULL : found;
}

/* Leaving a request with MPI_PROC_NULL does no harm, and libraries give it the handle of a finished send. */
static bool may_move_nothing(const struct request *request)
{
    bool has_idle_handle =
        request->handle == requests.idle_handles[false] || request->handle == requests.idle_handles[true];
    return request->moves_nothing || (has_idle_handle && request_may_be_another(request));
}

const struct request *request_next_leftover(const struct request *request)
{
    if (requests.is_confused || requests_may_be_stale())
        return NULL;
    for (uint32_t number = request ? (uint32_t)(request - request_table) + 1 : 1;
         number <= requests.last_number; number++) {
        const struct request *next = &request_table[number];
        if (next->exists && !next->is_doubtful && next->handle != MPI_REQUEST_NULL &&
            !(next->is_active && may_move_nothing(next)))
            return next;
    }
    return NULL;
}
