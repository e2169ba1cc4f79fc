#include "probe/mpi/gate/view.h"

#include <stdio.h>

#include "base/memory.h"
#include "probe/mpi/gate/call_data.h"
#include "probe/mpi/sessions.h"

/* Where two rows have one name, the later one wins. */
static const struct {
    const char *name;
    enum mpi_field field;
} NUMBERS[] = {
    {"destination", FIELD_DESTINATION}, {"source", FIELD_SOURCE},
    {"tag", FIELD_RECEIVE_TAG},         {"tag", FIELD_SEND_TAG},
    {"count", FIELD_RECEIVE_COUNT},     {"count", FIELD_COUNT},
    {"partitions", FIELD_PARTITIONS},   {"root", FIELD_ROOT},
    {"error_code", FIELD_ERROR_CODE},
};

static void set_variable(struct call_view *view, struct variable variable)
{
    size_t place = 0;
    while (place < view->variable_count && strcmp(view->variables[place].name, variable.name) != 0)
        place++;
    if (place == MOST_VARIABLES)
        return;
    view->variables[place] = variable;
    view->variable_count += place == view->variable_count;
}

void view_set_number(struct call_view *view, const char *name, int64_t number)
{
    set_variable(view, (struct variable){.name = name, .number = number});
}

void view_set_data(struct call_view *view, const struct region *data, int64_t size)
{
    region_release(&view->data);
    view->data = region_make(data->address, data->count, data->map);
    view->data_size = size;
}

static int64_t number_of(const struct call *call, enum mpi_field field)
{
    return field_value(call->function, field, call_word(call, field));
}

static void set_handle_name(struct call_view *view, const char *name, const struct handle *handle)
{
    if (handle && (handle->name || handle->made_by))
        set_variable(view,
                     (struct variable){.name = name, .text = handle->name ? handle->name : handle->made_by});
}

static void add_arguments(struct call_view *view, const struct call *call)
{
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++) {
        if (call_has(call, NUMBERS[i].field))
            view_set_number(view, NUMBERS[i].name, number_of(call, NUMBERS[i].field));
    }
    if (call_has(call, FIELD_SEND_TAG) && call_has(call, FIELD_RECEIVE_TAG))
        view_set_number(view, "receive_tag", number_of(call, FIELD_RECEIVE_TAG));
    if (call_has(call, FIELD_COUNT) && call_has(call, FIELD_RECEIVE_COUNT))
        view_set_number(view, "receive_count", number_of(call, FIELD_RECEIVE_COUNT));
    if (call_has(call, ROLE_REQUEST_COUNT))
        view_set_number(view, "count", call_int(call, ROLE_REQUEST_COUNT));
    const struct handle *received = call_live_handle(call, HANDLE_DATATYPE, FIELD_RECEIVE_DATATYPE);
    set_handle_name(view, call_has(call, FIELD_DATATYPE) ? "receive_datatype" : "datatype", received);
    set_handle_name(view, "datatype", call_live_handle(call, HANDLE_DATATYPE, FIELD_DATATYPE));
    set_handle_name(view, "op", call_live_handle(call, HANDLE_OPERATION, FIELD_OPERATION));
}

static MPI_Comm comm_of(const struct handle *comm)
{
    return (MPI_Comm)(uintptr_t)comm->bits;
}

static void add_comm(struct call_view *view, const struct handle *comm, bool may_call_mpi)
{
    int length = 0;
    if (!comm->name && may_call_mpi)
        REAL(Comm_get_name)(comm_of(comm), view->comm_name, &length);
    if (!comm->name && length == 0)
        snprintf(view->comm_name, sizeof view->comm_name, "%s#%u", comm->made_by, comm->ordinal);
    set_variable(view, (struct variable){.name = "comm", .text = comm->name ? comm->name : view->comm_name});
    view_set_number(view, "comm_rank", comm->comm.rank);
    view_set_number(view, "comm_size", comm->comm.size);
}

void view_set_comm(struct call_view *view, const struct handle *comm, unsigned ordinal)
{
    if (comm->references && comm->ordinal == ordinal)
        add_comm(view, comm, true);
}

int world_rank_of(const struct handle *comm, int peer)
{
    if (!comm || peer < 0 || peer >= comm->comm.peers)
        return UNKNOWN_RANK;
    if (comm_of(comm) == MPI_COMM_WORLD)
        return peer;
    MPI_Group group = MPI_GROUP_NULL;
    if (comm->comm.is_inter)
        REAL(Comm_remote_group)(comm_of(comm), &group);
    else
        REAL(Comm_group)(comm_of(comm), &group);
    MPI_Group world = world_group();
    int rank = MPI_UNDEFINED;
    REAL(Group_translate_ranks)(group, 1, &peer, world, &rank);
    REAL(Group_free)(&world);
    REAL(Group_free)(&group);
    return rank == MPI_UNDEFINED ? UNKNOWN_RANK : rank;
}

static void add_peer(struct call_view *view, const struct call *call, const struct handle *comm,
                     bool may_call_mpi)
{
    enum mpi_field field = call_has(call, FIELD_DESTINATION) ? FIELD_DESTINATION : FIELD_SOURCE;
    if (!call_has(call, field))
        return;
    int peer = (int)number_of(call, field);
    if (peer < 0 || comm_of(comm) == MPI_COMM_WORLD)
        view_set_number(view, "peer", peer);
    else if (may_call_mpi)
        view_set_number(view, "peer", world_rank_of(comm, peer));
}

static void begin_view(struct call_view *view, const struct call *call, enum gate_progress progress)
{
    view->computation = (struct gate_computation){.kind = (unsigned)function_index(call->function),
                                                  .progress = progress,
                                                  .name.word = call->function->info.name,
                                                  .site = view->frames.count ? view->frames.sites[0] : 0};
    view->variable_count = 0;
    view->data = (struct region){0};
    view->data_size = WHOLE_REGION;
    add_arguments(view, call);
}

void view_open(struct call_view *view, struct call *call, enum gate_progress progress)
{
    frames_of_own_call(&view->frames, call);
    call_hold_tables(call);
    begin_view(view, call, progress);
    view->computation.handle = call;
    view->data = call_data(call, progress == GATE_DONE);
    const struct handle *comm = call_live_handle(call, HANDLE_COMM, FIELD_COMM);
    call_release_tables(call);
    if (comm) {
        add_comm(view, comm, mpi_is_usable());
        add_peer(view, call, comm, mpi_is_usable());
    }
}

void view_open_from_afar(struct call_view *view, const struct call *call, const struct call_frames *frames)
{
    view->frames = *frames;
    begin_view(view, call, GATE_RUNNING);
    const struct handle *comm = call_live_handle(call, HANDLE_COMM, FIELD_COMM);
    if (comm) {
        add_comm(view, comm, false);
        add_peer(view, call, comm, false);
    }
}

void view_close(struct call_view *view)
{
    region_release(&view->data);
}

static void visit_variables(const struct call_view *view, gate_part_visitor *visit, void *context)
{
    struct gate_part part = {.kind = PART_VARIABLE};
    for (const struct variable *variable = view->variables; variable < view->variables + view->variable_count;
         variable++) {
        part.word = variable->name;
        part.value = (struct gate_value){.type = GATE_INT, .integer = variable->number};
        if (variable->text)
            part.value = (struct gate_value){
                .type = GATE_STRING, .bytes = variable->text, .size = strlen(variable->text)};
        visit(context, &part);
    }
    struct payload payload = payload_read(&view->data, view->data_size);
    if (payload.value.type != GATE_UNSET)
        visit(context, &(struct gate_part){.kind = PART_VARIABLE, .word = "payload", .value = payload.value});
    payload_free(&payload);
}

void view_visit_parts(const struct call_view *view, unsigned parts, gate_part_visitor *visit, void *context)
{
    if (parts & 1U << PART_VARIABLE)
        visit_variables(view, visit, context);
    for (size_t i = 0; parts & 1U << PART_FRAME && i < view->frames.count; i++)
        visit(context, &(struct gate_part){.kind = PART_FRAME, .address = view->frames.sites[i]});
}
