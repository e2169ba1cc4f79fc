#include "probe/mpi/pending/partitions.h"

#include "probe/mpi/violation.h"

static int int_argument(const struct call *call, unsigned position)
{
    return (int)call->frame->words[position];
}

static struct violation misuse_of(const struct request *request, const char *fix)
{
    return (struct violation){.kind = VIOLATION_REQUEST_MISUSE,
                              .places = {{.note = NULL}, {request->made_at, "made the request"}},
                              .fix = fix,
                              .is_excusable = true};
}

/* NULL if it is unknown, or not of the side that has `peer`. */
static struct request *partitioned_request(struct call *call, unsigned position, enum mpi_field peer)
{
    MPI_Request handle = (MPI_Request)call->frame->words[position];
    call_hold_tables(call);
    requests_begin_list();
    uint32_t number = handle == MPI_REQUEST_NULL ? NO_REQUEST : request_claim(&handle);
    struct request *request = number == NO_REQUEST ? NULL : &request_table[number];
    if (!request || !request_is_sure(request, NULL))
        return NULL;
    if ((request->function->info.traits & TRAIT_PARTITIONED) && request->function->word_of[peer] != NO_WORD)
        return request->plan ? request : NULL;
    struct violation violation =
        misuse_of(request, "use MPI_Pready with MPI_Psend_init, and MPI_Parrived with MPI_Precv_init.");
    violation_report(call, &violation, "%s is given a request of %s", call->function->info.name,
                     request->function->info.name);
    return NULL;
}

static struct request *active_send(struct call *call, unsigned position)
{
    struct request *request = partitioned_request(call, position, FIELD_DESTINATION);
    if (!request || request->is_active)
        return request;
    struct violation violation = misuse_of(request, "call MPI_Start before each round of partitions.");
    violation_report(call, &violation, "%s is given a request that has not been started",
                     call->function->info.name);
    return NULL;
}

static bool check_range(struct call *call, struct request *request, int partition)
{
    int count = request->plan->partitions;
    if (partition >= 0 && partition < count)
        return true;
    struct violation violation =
        misuse_of(request, "count partitions from 0, up to one less than their number.");
    violation_report(call, &violation, "%s is given partition %d of a request that has %d",
                     call->function->info.name, partition, count);
    request->is_doubtful = true;
    return false;
}

static bool mark_ready(struct call *call, struct request *request, int partition)
{
    struct request_plan *plan = request->plan;
    if (!check_range(call, request, partition))
        return false;
    if (plan->is_ready[partition]) {
        struct violation violation = misuse_of(request, "mark each partition once after each MPI_Start.");
        violation_report(call, &violation, "%s marks partition %d, which is ready already",
                         call->function->info.name, partition);
        request->is_doubtful = true;
        return false;
    }
    plan->is_ready[partition] = true;
    return true;
}

void partitions_mark_one(struct call *call, const struct buffer_list *buffers)
{
    (void)buffers;
    struct request *request = active_send(call, 1);
    if (request)
        mark_ready(call, request, int_argument(call, 0));
}

void partitions_mark_range(struct call *call, const struct buffer_list *buffers)
{
    (void)buffers;
    struct request *request = active_send(call, 2);
    for (int partition = int_argument(call, 0); request && partition <= int_argument(call, 1); partition++) {
        if (!mark_ready(call, request, partition))
            return;
    }
}

void partitions_mark_list(struct call *call, const struct buffer_list *buffers)
{
    (void)buffers;
    struct request *request = active_send(call, 2);
    const int *partitions = (const int *)call->frame->words[1];
    for (int i = 0; request && partitions && i < int_argument(call, 0); i++) {
        if (!mark_ready(call, request, partitions[i]))
            return;
    }
}

void partitions_ask(struct call *call, const struct buffer_list *buffers)
{
    (void)buffers;
    struct request *request = partitioned_request(call, 0, FIELD_SOURCE);
    if (request && request->is_active)
        check_range(call, request, int_argument(call, 1));
}

void partitions_start(struct request_plan *plan)
{
    memset(plan->is_ready, false, (size_t)plan->partitions);
}

void partitions_check_wait(struct call *call, const struct request *request)
{
    const struct request_plan *plan = request->plan;
    bool is_send = request->function->word_of[FIELD_DESTINATION] != NO_WORD;
    if (!plan || !is_send || request->moves_nothing || turns_are_threaded() ||
        !request_is_sure(request, NULL))
        return;
    const bool *unready = memchr(plan->is_ready, false, (size_t)plan->partitions);
    if (!unready)
        return;
    struct violation violation = misuse_of(request, "call MPI_Pready for every partition before the wait.");
    violation_report(call, &violation,
                     "%s waits for a partitioned send whose partition %td is never made ready",
                     call->function->info.name, unready - plan->is_ready);
}
