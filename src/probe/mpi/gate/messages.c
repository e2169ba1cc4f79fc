#include "probe/mpi/gate/messages.h"

#include <stdlib.h>

#include "probe/mpi/gate/services.h"

static void show_message(struct call_view *view, const struct transfer *transfer, int64_t size)
{
    view_set_number(view, "peer", transfer->world_peer);
    view_set_number(view, "tag", transfer->tag);
    view_set_data(view, &transfer->data, size);
}

static void tell_message(struct gate *gate, struct call *call, enum gate_event_code code,
                         const struct transfer *transfer, int64_t size)
{
    bool is_named = transfer->comm && transfer->world_peer != UNKNOWN_RANK && transfer->tag >= 0;
    if (!is_named || !gate_wants(gate->data_interests, DATA_MESSAGE, code))
        return;
    bool is_sent = code == GATE_COMPUTED;
    struct call_view view;
    view_open(&view, call, is_sent ? GATE_READY : GATE_DONE);
    view_set_comm(&view, transfer->comm, transfer->comm_ordinal);
    show_message(&view, transfer, size);
    struct payload payload = payload_read(&transfer->data, size);
    const int32_t channel[CHANNEL_INDICES] = {is_sent ? gate->rank : transfer->world_peer,
                                              is_sent ? transfer->world_peer : gate->rank, transfer->tag};
    const struct gate_datum datum = {.kind = DATA_MESSAGE,
                                     .presence = is_sent ? GATE_STORED : GATE_COPIED,
                                     .name = {MESSAGE_WORD, CHANNEL_INDICES, channel},
                                     .value = payload.value,
                                     .reads_left = -1};
    services_remember_message(&datum);
    gate->observe(gate, &(struct gate_event){code, &view.computation, &datum, -1, NULL});
    payload_free(&payload);
    view_close(&view);
}

static const MPI_Request *request_variables(const struct call *call)
{
    if (call_has(call, ROLE_REQUEST_VALUE))
        return (const void *)&call->frame->words[call->function->word_of[ROLE_REQUEST_VALUE]];
    return call_pointer(call, ROLE_REQUESTS);
}

static size_t request_count(const struct call *call)
{
    int count = call_has(call, ROLE_REQUEST_COUNT) ? call_int(call, ROLE_REQUEST_COUNT) : 1;
    return count > 0 && request_variables(call) ? (size_t)count : 0;
}

static void tell_sent(struct gate *gate, struct call *call, struct transfer transfer)
{
    tell_message(gate, call, GATE_COMPUTED, &transfer, WHOLE_REGION);
    transfer_release(&transfer);
}

static bool is_direct_transfer(const struct call *call, enum mpi_field peer)
{
    return call->function->info.kind == KIND_TRANSFER && call_has(call, peer) &&
           !call_is(call, TRAIT_PERSISTENT);
}

void messages_tell_sent(struct gate *gate, struct call *call)
{
    if (!gate_wants(gate->data_interests, DATA_MESSAGE, GATE_COMPUTED) || !mpi_is_usable())
        return;
    if (is_direct_transfer(call, FIELD_DESTINATION))
        tell_sent(gate, call, transfer_of_call(call, SIDE_SEND));
    if (call->function->info.kind != KIND_START)
        return;
    const MPI_Request *variables = request_variables(call);
    for (size_t i = 0; i < request_count(call); i++)
        tell_sent(gate, call, transfer_of_request(call, &variables[i], SIDE_SEND));
}

static void supply_statuses(struct receipts *receipts, struct call *call)
{
    bool is_single = call_has(call, ROLE_STATUS);
    unsigned role = is_single ? ROLE_STATUS : ROLE_STATUSES;
    if (is_single && call_pointer(call, role) == MPI_STATUS_IGNORE)
        call_replace(call, role, (uintptr_t)&receipts->spare_status);
    if (!is_single && call_pointer(call, role) == MPI_STATUSES_IGNORE) {
        receipts->spare_statuses = calloc(receipts->count, sizeof *receipts->spare_statuses);
        if (!receipts->spare_statuses)
            return;
        call_replace(call, role, (uintptr_t)receipts->spare_statuses);
    }
    receipts->statuses = call_pointer(call, role);
}

static void expect_listed(struct receipts *receipts, struct call *call)
{
    receipts->count = request_count(call);
    for (size_t i = 0; i < receipts->count; i++) {
        const MPI_Request *variables = request_variables(call);
        struct transfer transfer = transfer_of_request(call, &variables[i], SIDE_RECEIVE);
        if (transfer.comm && !receipts->listed)
            receipts->listed = calloc(receipts->count, sizeof *receipts->listed);
        if (receipts->listed)
            receipts->listed[i] = transfer;
        else
            transfer_release(&transfer);
    }
    if (receipts->count > 0 && receipts->listed)
        supply_statuses(receipts, call);
}

/* Whatever the interests are, as they may change while the call blocks. */
void receipts_expect(struct receipts *receipts, struct call *call)
{
    if (!mpi_is_usable())
        return;
    unsigned kind = call->function->info.kind;
    if (kind == KIND_COMPLETION) {
        expect_listed(receipts, call);
    } else if (kind == KIND_MATCHED_RECEIVE || is_direct_transfer(call, FIELD_SOURCE)) {
        receipts->own = transfer_of_call(call, SIDE_RECEIVE);
        if (receipts->own.comm && call_has(call, ROLE_STATUS))
            supply_statuses(receipts, call);
    }
}

static int64_t tell_received(struct gate *gate, struct call *call, struct transfer *transfer,
                             const MPI_Status *status)
{
    int64_t size = transfer->comm ? transfer_complete(transfer, status) : WHOLE_REGION;
    tell_message(gate, call, GATE_USED, transfer, size);
    return size;
}

static void tell_listed(struct receipts *receipts, struct gate *gate, struct call *call)
{
    if (call_has(call, ROLE_FLAG) && !*(const int *)call_pointer(call, ROLE_FLAG))
        return;
    const int *indices = call_has(call, ROLE_INDICES) ? call_pointer(call, ROLE_INDICES) : NULL;
    int count = indices ? 1 : (int)receipts->count;
    if (call_has(call, ROLE_INDEX_COUNT))
        count = *(const int *)call_pointer(call, ROLE_INDEX_COUNT);
    for (int i = 0; i < count; i++) {
        int index = indices ? indices[i] : i;
        if (index >= 0 && (size_t)index < receipts->count)
            tell_received(gate, call, &receipts->listed[index], &receipts->statuses[i]);
    }
}

void receipts_tell(struct receipts *receipts, struct gate *gate, struct call *call)
{
    if (!call_succeeded(call))
        transfer_release(&receipts->own);
    else if (call_has(call, ROLE_NEW_MESSAGE))
        transfer_remember_message(call);
    else if (receipts->listed && receipts->statuses)
        tell_listed(receipts, gate, call);
    else if (receipts->own.comm && call_has(call, ROLE_NEW_REQUEST))
        transfer_remember_request(call, &receipts->own);
    else if (receipts->statuses)
        receipts->own_size = tell_received(gate, call, &receipts->own, receipts->statuses);
}

void receipts_complete_view(const struct receipts *receipts, const struct call *call, struct call_view *view)
{
    bool takes_message = call->function->info.kind == KIND_MATCHED_RECEIVE ||
                         (is_direct_transfer(call, FIELD_SOURCE) && !call_has(call, ROLE_NEW_REQUEST) &&
                          call_int(call, FIELD_SOURCE) != MPI_PROC_NULL);
    if (receipts->own.comm && receipts->statuses)
        show_message(view, &receipts->own, receipts->own_size);
    else if (takes_message) /* of which it is not known how much of the buffer it has filled */
        view_set_data(view, &(struct region){0}, WHOLE_REGION);
}

void receipts_free(struct receipts *receipts)
{
    transfer_release(&receipts->own);
    for (size_t i = 0; receipts->listed && i < receipts->count; i++)
        transfer_release(&receipts->listed[i]);
    free(receipts->listed);
    free(receipts->spare_statuses);
}
