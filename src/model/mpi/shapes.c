#include "model/mpi/shapes.h"

#include "base/cache.h"
#include "model/common_notes.h"
#include "model/mpi/channels.h"
#include "model/mpi/communicators.h"
#include "model/mpi/datatypes.h"

enum {
    MAX_SPECIAL_USES = 256,
    SHAPES_AHEAD = 2,
    USUAL_SHAPE_BYTES = 2 * CACHE_LINE_BYTES
};

_Static_assert((NOTE_MAX_VALUES - SHAPE_FIRST_PAIR) / 2 <= UINT8_MAX, "a place in a shape is a byte");

const char USER_REDUCTION[] = "a user-defined operation";

static __attribute__((noinline)) void notice_special_values(struct mpi_process *process,
                                                            const struct mpi_shape *shape)
{
    static const enum mpi_field FIELDS[] = {FIELD_DESTINATION, FIELD_SOURCE, FIELD_RECEIVE_TAG};
    enum mpi_kind kind = shape->site->kind;
    if (kind != KIND_TRANSFER && kind != KIND_PROBE && kind != KIND_ONE_SIDED)
        return;
    for (size_t i = 0; i < COUNT_OF(FIELDS); i++) {
        int64_t value = shape_field(shape, FIELDS[i]);
        bool is_new =
            FIELDS[i] == FIELD_RECEIVE_TAG ? value == TAG_ANY : value == PEER_ANY || value == PEER_NOBODY;
        FOR_EACH (use, is_new ? process->special_uses : NULL)
            is_new &= use->site != shape->site || use->field != FIELDS[i];
        if (is_new && arrlen(process->special_uses) < MAX_SPECIAL_USES)
            arrput(process->special_uses, ((struct special_use){shape->site, FIELDS[i], (int)value}));
    }
}

static __attribute__((noinline)) void add_shape(struct mpi_thread *thread)
{
    if ((arrlenu(thread->shapes) & thread->process->plan_mask) == arrlenu(thread->plans))
        arrput(thread->plans, (struct plan){0});
    arrput(thread->shapes, NULL);
}

/* Returns a shape with room for the fields and none of them yet, or NULL for an impossible id or site. */
static inline struct mpi_shape *begin_shape(struct mpi_thread *thread, uint64_t id, uint64_t site_id,
                                            size_t pairs)
{
    const struct site *site = stream_site(thread->stream, site_id);
    size_t count = arrlenu(thread->shapes);
    if (id > count || id >= MAX_SHAPES || !site || !site->function)
        return NULL;
    if (id == count)
        add_shape(thread);
    /* Ids are given in turn. */
    if (id + SHAPES_AHEAD < count)
        prefetch_bytes(thread->shapes[id + SHAPES_AHEAD], USUAL_SHAPE_BYTES);
    struct plan *plan = &thread->plans[id & thread->process->plan_mask];
    if (plan->shape == id)
        plan->epoch = 0;
    struct mpi_shape *shape = thread->shapes[id];
    if (!shape || shape->room < pairs) {
        shape = thread->shapes[id] = reallocate(shape, sizeof *shape + pairs * sizeof *shape->values);
        shape->room = (uint8_t)pairs;
    }
    shape->site = site;
    shape->present = 0;
    return shape;
}

/* Reads a shape as probes write it, without a look at the input's end: known fields, and numbers that fit in
 * a word. Returns NULL, and leaves the input as it was, for any other. */
static inline struct mpi_shape *read_plain_shape(struct mpi_thread *thread, struct cursor *in)
{
    enum {
        /* A note's head counts its values twice. */
        HEAD_PER_PAIR = 4,
        LONGEST_PLAIN_SHAPE = (SHAPE_FIRST_PAIR + FIELD_LIMIT) * (1 + sizeof(uint64_t))
    };
    if (in->end - in->at < LONGEST_PLAIN_SHAPE)
        return NULL;
    struct cursor rest = *in;
    size_t head = *rest.at++;
    size_t pairs = head / HEAD_PER_PAIR - SHAPE_FIRST_PAIR / 2;
    uint64_t id = 0;
    uint64_t site_id = 0;
    if (head % HEAD_PER_PAIR != 0 || pairs > FIELD_LIMIT || !cursor_varint_unchecked(&rest, &id) ||
        !cursor_varint_unchecked(&rest, &site_id))
        return NULL;
    struct mpi_shape *shape = begin_shape(thread, id, site_id, pairs);
    if (!shape)
        return NULL;
    uint32_t present = 0;
    for (size_t place = 0; place < pairs; place++) {
        unsigned field = *rest.at++;
        uint64_t coded = 0;
        if (field >= FIELD_LIMIT || !cursor_varint_unchecked(&rest, &coded))
            return NULL;
        present |= 1U << field;
        shape->places[field] = (uint8_t)place;
        shape->values[place] = varint_to_signed(coded);
    }
    shape->present = present;
    in->at = rest.at;
    return shape;
}

/* Returns NULL if it is malformed. */
static __attribute__((noinline)) struct mpi_shape *read_any_shape(struct mpi_thread *thread,
                                                                  struct cursor *in)
{
    struct note_head head;
    uint64_t id = 0;
    uint64_t site_id = 0;
    if (!note_read_head(in, &head) || (head.count > SHAPE_ID && !cursor_varint(in, &id)) ||
        (head.count > SHAPE_SITE && !cursor_varint(in, &site_id)))
        return NULL;
    size_t values = head.count > SHAPE_FIRST_PAIR ? head.count - SHAPE_FIRST_PAIR : 0;
    struct mpi_shape *shape = begin_shape(thread, id, site_id, values / 2);
    for (size_t place = 0; shape && place < values / 2; place++) {
        uint64_t field = 0;
        uint64_t coded = 0;
        if (!cursor_varint(in, &field) || !cursor_varint(in, &coded))
            return NULL;
        if (field < FIELD_LIMIT) {
            shape->present |= 1U << field;
            shape->places[field] = (uint8_t)place;
            shape->values[place] = varint_to_signed(coded);
        }
    }
    return note_skip_rest(in, values % 2, head.has_text) ? shape : NULL;
}

static bool has_special_value(const struct mpi_shape *shape)
{
    return (shape_field(shape, FIELD_DESTINATION) | shape_field(shape, FIELD_SOURCE) |
            shape_field(shape, FIELD_RECEIVE_TAG)) < 0;
}

bool shape_define(struct mpi_thread *thread, struct cursor *in)
{
    const struct mpi_shape *shape = read_plain_shape(thread, in);
    if (!shape)
        shape = read_any_shape(thread, in);
    if (shape && has_special_value(shape))
        notice_special_values(thread->process, shape);
    return shape != NULL;
}

enum mpi_field shape_subject(const struct mpi_shape *shape)
{
    static const enum mpi_field SUBJECTS[] = {FIELD_COMM, FIELD_FILE, FIELD_WINDOW, FIELD_MESSAGE};
    for (size_t i = 0; i < COUNT_OF(SUBJECTS); i++) {
        if (shape_has(shape, SUBJECTS[i]))
            return SUBJECTS[i];
    }
    return FIELD_DATATYPE;
}

static inline struct payload payload_of(struct mpi_process *process, const struct mpi_shape *shape,
                                        enum mpi_field count, enum mpi_field datatype)
{
    struct payload payload = {shape_field(shape, count), NULL};
    if (shape_has(shape, datatype))
        payload.datatype = datatype_of(process, (uint64_t)shape_field(shape, datatype));
    bool is_partitioned = shape_has(shape, FIELD_PARTITIONS);
    if (!shape_has(shape, count) ||
        (is_partitioned &&
         __builtin_mul_overflow(payload.count, shape_field(shape, FIELD_PARTITIONS), &payload.count)))
        payload.count = UNKNOWN_COUNT;
    return payload;
}

/* One buffer serves both ways in a broadcast, and one datatype in a reduction. */
static void plan_payloads(struct operation *plan, struct mpi_process *process, const struct mpi_shape *shape)
{
    bool is_reduction = shape_has(shape, FIELD_OPERATION);
    struct payload sent = is_reduction
                              ? payload_of(process, shape, FIELD_RECEIVE_COUNT, FIELD_RECEIVE_DATATYPE)
                              : payload_of(process, shape, FIELD_COUNT, FIELD_DATATYPE);
    plan->sent = sent;
    plan->received = !is_reduction && shape_has(shape, FIELD_RECEIVE_DATATYPE)
                         ? payload_of(process, shape, FIELD_RECEIVE_COUNT, FIELD_RECEIVE_DATATYPE)
                         : sent;
}

/* Returns a member, or one of the PEER_ values. */
static inline int member_for(struct binding binding, int64_t rank)
{
    struct peers peers = communicator_peers(binding.comm, binding.member);
    if (rank >= peers.count || rank < PEER_INVALID)
        return PEER_INVALID;
    return rank < 0 ? (int)rank : peers.first + (int)rank;
}

/* These return false for arguments that MPI must reject. */
static bool plan_send(struct operation *plan, const struct mpi_shape *shape, struct binding binding)
{
    int destination = member_for(binding, shape_field(shape, FIELD_DESTINATION));
    int64_t tag = shape_field(shape, FIELD_SEND_TAG);
    if (destination >= 0 && tag >= 0)
        plan->out = channel_for(binding.comm, binding.member, destination, (int)tag);
    return plan->out || destination == PEER_NOBODY;
}

static bool plan_receive(struct operation *plan, const struct mpi_shape *shape, struct binding binding)
{
    plan->source = member_for(binding, shape_field(shape, FIELD_SOURCE));
    plan->tag = (int)shape_field(shape, FIELD_RECEIVE_TAG);
    if (plan->source >= 0 && plan->tag >= 0)
        plan->in = channel_for(binding.comm, plan->source, binding.member, plan->tag);
    return plan->source >= PEER_NOBODY && plan->tag >= TAG_ANY;
}

static void plan_collective(struct operation *plan, struct mpi_process *process,
                            const struct mpi_shape *shape, struct binding binding)
{
    plan->tag = (int)shape_field(shape, FIELD_SEND_TAG);
    if (shape_has(shape, FIELD_OPERATION)) {
        const char *name =
            handle_map_get(&process->reductions, (uint64_t)shape_field(shape, FIELD_OPERATION));
        plan->reduction = name ? name : USER_REDUCTION;
    }
    if (shape_has(shape, FIELD_ROOT)) {
        int root = member_for(binding, shape_field(shape, FIELD_ROOT));
        bool is_inter = communicator_is_inter(binding.comm);
        plan->root = is_inter && root == PEER_SELF_AS_ROOT ? binding.member : root;
        if (is_inter && root == PEER_NOBODY) {
            plan->reduction = NULL;
        } else if (plan->root < 0) {
            plan->root = PEER_NOBODY;
            communicator_doubt(binding.comm);
        }
    }
    if (shape->site->kind == KIND_INTERCOMM_CREATE && plan->root == binding.member) {
        struct binding bridge =
            binding_of(process, FIELD_COMM, (uint64_t)shape_field(shape, FIELD_PEER_COMM));
        int leader = bridge.comm ? member_for(bridge, shape_field(shape, FIELD_DESTINATION)) : PEER_NOBODY;
        plan->remote_leader = leader >= 0 ? bridge.comm->ranks[leader] : PEER_NOBODY;
    }
}

static bool needs_communicator(enum mpi_kind kind)
{
    return kind == KIND_TRANSFER || kind == KIND_PROBE || kind == KIND_COLLECTIVE ||
           kind == KIND_CREATE_GROUP || kind == KIND_INTERCOMM_CREATE;
}

static void leave_unfollowed(struct operation *plan, const struct mpi_shape *shape)
{
    clear_in_pieces(plan, sizeof *plan);
    plan->site = shape->site;
    plan->source = PEER_NOBODY;
    plan->root = PEER_NOBODY;
    plan->remote_leader = PEER_NOBODY;
}

static __attribute__((noinline)) void plan_any(struct mpi_process *process, const struct mpi_shape *shape,
                                               struct operation *plan)
{
    enum mpi_kind kind = shape->site->kind;
    leave_unfollowed(plan, shape);
    if (kind == KIND_MATCHED_RECEIVE)
        plan->received = payload_of(process, shape, FIELD_RECEIVE_COUNT, FIELD_RECEIVE_DATATYPE);
    if (process->job && (shape_has(shape, FIELD_WINDOW) || shape_field(shape, FIELD_SOURCE) == PEER_ANY))
        process->job->needs_clocks = true;
    if (!needs_communicator(kind) || !process->job)
        return;
    enum mpi_field subject = shape_subject(shape);
    struct binding binding = binding_of(process, subject, (uint64_t)shape_field(shape, subject));
    /* A group from a session has no parent but the world. */
    if (kind == KIND_CREATE_GROUP && !shape_has(shape, FIELD_COMM))
        binding = (struct binding){process->job->world, process->rank};
    if (!binding.comm) {
        /* An unknown file is either none, or was opened on a communicator that is unknown too. */
        process->job->has_unknown_objects |= subject != FIELD_FILE;
        return;
    }
    plan->comm = binding.comm;
    plan->member = binding.member;
    plan->has_count = shape_has(shape, FIELD_COUNT) || shape_has(shape, FIELD_RECEIVE_COUNT);
    plan_payloads(plan, process, shape);
    if (kind != KIND_TRANSFER && kind != KIND_PROBE)
        plan_collective(plan, process, shape, binding);
    else if ((shape_has(shape, FIELD_DESTINATION) && !plan_send(plan, shape, binding)) ||
             (shape_has(shape, FIELD_SOURCE) && !plan_receive(plan, shape, binding)))
        leave_unfollowed(plan, shape);
}

/* The fields of a send or of a receive, beside its communicator. */
struct side {
    enum mpi_field peer;
    enum mpi_field tag;
    enum mpi_field count;
    enum mpi_field datatype;
};

static const struct side SENDING = {FIELD_DESTINATION, FIELD_SEND_TAG, FIELD_COUNT, FIELD_DATATYPE};
static const struct side RECEIVING = {FIELD_SOURCE, FIELD_RECEIVE_TAG, FIELD_RECEIVE_COUNT,
                                      FIELD_RECEIVE_DATATYPE};

/* A short cut for the commonest shapes: one message, with one named peer and one tag. Returns false, and
 * changes nothing, for any other. */
static inline __attribute__((always_inline)) bool plan_one_message(struct mpi_process *process,
                                                                   const struct mpi_shape *shape,
                                                                   struct side side, struct operation *plan)
{
    uint32_t fields =
        1U << FIELD_COMM | 1U << side.peer | 1U << side.tag | 1U << side.count | 1U << side.datatype;
    if (shape->present != fields || shape->site->kind != KIND_TRANSFER || !process->job)
        return false;
    int64_t rank = shape_field(shape, side.peer);
    int64_t tag = shape_field(shape, side.tag);
    uint64_t datatype = (uint64_t)shape_field(shape, side.datatype);
    struct payload payload = {shape_field(shape, side.count), datatype_of(process, datatype)};
    struct binding binding = binding_of(process, FIELD_COMM, (uint64_t)shape_field(shape, FIELD_COMM));
    int peer = binding.comm ? member_for(binding, rank) : PEER_INVALID;
    if (peer < 0 || tag < 0 || tag > INT_MAX)
        return false;
    leave_unfollowed(plan, shape);
    plan->comm = binding.comm;
    plan->member = binding.member;
    plan->has_count = true;
    plan->received = payload;
    if (side.peer == FIELD_DESTINATION) {
        plan->sent = payload;
        plan->out = channel_for(binding.comm, binding.member, peer, (int)tag);
    } else {
        plan->sent.count = UNKNOWN_COUNT;
        plan->source = peer;
        plan->tag = (int)tag;
        plan->in = channel_for(binding.comm, peer, binding.member, (int)tag);
    }
    return true;
}

void shape_plan(struct mpi_process *process, const struct mpi_shape *shape, struct operation *plan)
{
    if (!plan_one_message(process, shape, SENDING, plan) &&
        !plan_one_message(process, shape, RECEIVING, plan))
        plan_any(process, shape, plan);
}
