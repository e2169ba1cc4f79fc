#include "probe/mpi/checks/pending.h"

#include "probe/mpi/buffer_list.h"
#include "probe/mpi/pending/bsend.h"
#include "probe/mpi/pending/misuse.h"
#include "probe/mpi/pending/partitions.h"

static void note_unnumbered_request(struct call *call, const struct buffer_list *buffers)
{
    (void)buffers;
    call_hold_tables(call);
    requests_expect_unknown();
}

/* Which requests it finds complete is not recorded. */
static void note_unseen_completions(struct call *call, const struct buffer_list *buffers)
{
    (void)buffers;
    call_hold_tables(call);
    holds_drop_all();
}

pending_hook *const PENDING_HOOKS[FUNCTION_COUNT] = {
    [FUNCTION_MPI_Bsend] = bsend_check_space,
    [FUNCTION_MPI_Bsend_c] = bsend_check_space,
    [FUNCTION_MPI_Ibsend] = bsend_check_space,
    [FUNCTION_MPI_Ibsend_c] = bsend_check_space,
    [FUNCTION_MPI_Buffer_attach] = bsend_attach,
    [FUNCTION_MPI_Buffer_attach_c] = bsend_attach,
    [FUNCTION_MPI_Buffer_detach] = bsend_detach,
    [FUNCTION_MPI_Buffer_detach_c] = bsend_detach,
    [FUNCTION_MPI_Comm_attach_buffer] = bsend_attach_elsewhere,
    [FUNCTION_MPI_Comm_attach_buffer_c] = bsend_attach_elsewhere,
    [FUNCTION_MPI_Session_attach_buffer] = bsend_attach_elsewhere,
    [FUNCTION_MPI_Session_attach_buffer_c] = bsend_attach_elsewhere,
    [FUNCTION_MPI_Pready] = partitions_mark_one,
    [FUNCTION_MPI_Pready_range] = partitions_mark_range,
    [FUNCTION_MPI_Pready_list] = partitions_mark_list,
    [FUNCTION_MPI_Parrived] = partitions_ask,
    [FUNCTION_MPI_Buffer_iflush] = note_unnumbered_request,
    [FUNCTION_MPI_Comm_iflush_buffer] = note_unnumbered_request,
    [FUNCTION_MPI_Session_iflush_buffer] = note_unnumbered_request,
    [FUNCTION_MPIX_Grequest_start] = note_unnumbered_request,
    [FUNCTION_MPIX_Grequest_class_allocate] = note_unnumbered_request,
    [FUNCTION_MPIX_Comm_iagree] = note_unnumbered_request,
    [FUNCTION_MPIX_Irecv_enqueue] = note_unnumbered_request,
    [FUNCTION_MPIX_Irecv_enqueue_c] = note_unnumbered_request,
    [FUNCTION_MPIX_Isend_enqueue] = note_unnumbered_request,
    [FUNCTION_MPIX_Isend_enqueue_c] = note_unnumbered_request,
    [FUNCTION_MPIX_Stream_irecv] = note_unnumbered_request,
    [FUNCTION_MPIX_Stream_irecv_c] = note_unnumbered_request,
    [FUNCTION_MPIX_Stream_isend] = note_unnumbered_request,
    [FUNCTION_MPIX_Stream_isend_c] = note_unnumbered_request,
    [FUNCTION_MPI_Request_get_status_all] = note_unseen_completions,
    [FUNCTION_MPI_Request_get_status_any] = note_unseen_completions,
    [FUNCTION_MPI_Request_get_status_some] = note_unseen_completions,
};

static bool makes_persistent_request(const struct call *call)
{
    return call_is(call, TRAIT_PERSISTENT | TRAIT_PLANS);
}

void pending_check(struct call *call, const struct buffer_list *buffers)
{
    call_hold_tables(call);
    if (makes_persistent_request(call) || !sampling_takes(call))
        return;
    holds_check_overlap(call, call->function, buffer_list_as_touched(call, buffers));
    if (!call_has(call, ROLE_NEW_REQUEST) && call->function->info.kind != KIND_ONE_SIDED)
        sampling_count_visit(call);
}

void pending_follow(struct call *call, const struct buffer_list *buffers)
{
    struct hold_owner owner = {.function = call->function,
                               .request = *(const MPI_Request *)call_pointer(call, ROLE_NEW_REQUEST)};
    if (call->function->info.kind == KIND_ONE_SIDED)
        owner.target = call_int(call, FIELD_DESTINATION);
    if (!makes_persistent_request(call) && owner.request != MPI_REQUEST_NULL)
        holds_add(call, buffer_list_as_touched(call, buffers), &owner);
    sampling_count_visit(call);
}

void pending_start(struct call *call, const struct request *request)
{
    struct request_plan *plan = request->plan;
    if (!plan)
        return;
    unsigned traits = request->function->info.traits;
    if (traits & TRAIT_BUFFERED)
        bsend_check_space(call, &plan->buffers);
    /* The program works on the partitions of an active request. */
    if (traits & TRAIT_PARTITIONED) {
        partitions_start(plan);
    } else if (sampling_takes(call)) {
        holds_check_overlap(call, request->function, &plan->buffers);
        holds_add(call, &plan->buffers,
                  &(struct hold_owner){.function = request->function, .request = request->handle});
    }
}

void pending_hold(struct call *call, const struct buffer_list *buffers, const void *window, int target)
{
    call_hold_tables(call);
    if (call_has(call, ROLE_NEW_REQUEST) || !sampling_takes(call))
        return;
    holds_add(call, buffers, &(struct hold_owner){call->function, MPI_REQUEST_NULL, window, target});
    sampling_count_visit(call);
}

void pending_release(struct call *call, const void *window, int target)
{
    call_hold_tables(call);
    if (hold_count > 0)
        holds_complete_target(call, window, target);
}

void pending_at_finalize(struct call *call)
{
    static bool is_done;
    call_hold_tables(call);
    if (!is_done && open_sessions == 0)
        misuse_report_leftovers(call);
    is_done = true;
    holds_drop_all();
}
