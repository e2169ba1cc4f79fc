#include "probe/mpi/requests.h"

#include "probe/recorder/hash.h"
#include "probe/recorder/pages.h"

enum {
    BUCKET_BITS = 14
};

struct request *request_table;

static struct {
    uint32_t last_number;
    uint32_t first_unused;
    uint64_t list;
    bool overflow_is_noted;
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
    return &requests.by_variable[hash_index(hash_step(0, (uintptr_t)variable), BUCKET_BITS)];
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

void request_note_new(struct call *call)
{
    if (!call_has(call, ROLE_NEW_REQUEST) || !call_succeeded(call))
        return;
    call_hold_tables(call);
    uint32_t number = take_number();
    if (number == NO_REQUEST) {
        if (!requests.overflow_is_noted)
            call_note(call, NOTE_REQUESTS_LOST, NULL, 0);
        requests.overflow_is_noted = true;
        return;
    }
    const MPI_Request *variable = call_pointer(call, ROLE_NEW_REQUEST);
    bool is_persistent = call_is(call, TRAIT_PERSISTENT | TRAIT_PLANS);
    request_table[number] = (struct request){.handle = *variable,
                                             .variable = variable,
                                             .exists = true,
                                             .is_active = !is_persistent,
                                             .is_persistent = is_persistent,
                                             .is_wildcard = call_has_wildcard(call)};
    if (requests.is_indexed)
        link_first(number);
    *variable_hint(variable) = number;
    call_note(call, NOTE_NEW_REQUEST, VALUES(number));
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
    if (number != NO_REQUEST)
        *bucket = request_table[number].next;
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

static void unlink_request(uint32_t number)
{
    const struct request *request = &request_table[number];
    uint32_t *bucket = handle_bucket(request->handle);
    request_table[request->previous].next = request->next;
    request_table[request->next].previous = request->previous;
    if (*bucket == number)
        *bucket = request->next == number ? NO_REQUEST : request->next;
}

void request_forget(uint32_t number)
{
    struct request *request = &request_table[number];
    if (!request->exists)
        return;
    if (requests.is_indexed)
        unlink_request(number);
    request->exists = false;
    request->next = requests.first_unused;
    requests.first_unused = number;
}
