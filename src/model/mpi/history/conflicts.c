#include "model/mpi/history/conflicts.h"

#include "base/rank_set.h"
#include "log/type_signature.h"
#include "model/mpi/communicators.h"

enum {
    MAX_CONFLICTS = 1024
};

static void keep(struct job_history *job, const struct conflict *conflict)
{
    struct conflict *kept = NULL;
    FOR_EACH (known, job->results.conflicts) {
        if (known->kind == conflict->kind && known->sender.site == conflict->sender.site &&
            known->receiver.site == conflict->receiver.site)
            kept = known;
    }
    if (!kept && arrlen(job->results.conflicts) == MAX_CONFLICTS)
        return;
    if (!kept) {
        arrput(job->results.conflicts, *conflict);
        kept = &arrlast(job->results.conflicts);
        kept->envelope.comm->pins++;
    }
    kept->count++;
    kept->is_unfinished |= conflict->is_unfinished;
    rank_set_add(&kept->senders, conflict->sender.rank);
    rank_set_add(&kept->receivers, conflict->receiver.rank);
}

static bool is_known(struct payload payload)
{
    return payload.count == 0 || (payload.count > 0 && payload.datatype);
}

static bool has_elements(struct payload payload)
{
    return payload.count > 0 && payload.datatype->map && !payload.datatype->map->has_packed;
}

static bool is_packed(struct payload payload)
{
    return payload.count > 0 && payload.datatype->map && payload.datatype->map->has_packed;
}

/* Fills in the kind. Packed data matches any type, and may take more room than its elements. */
static bool payloads_conflict(struct conflict *conflict, bool must_fill)
{
    struct payload sent = conflict->sender.payload;
    struct payload received = conflict->receiver.payload;
    if (!is_known(sent) || !is_known(received))
        return false;
    conflict->position = SIGNATURES_AGREE;
    if (has_elements(sent) && has_elements(received))
        conflict->position =
            signature_first_difference((struct signature){sent.datatype->map, sent.count},
                                       (struct signature){received.datatype->map, received.count});
    if (conflict->position != SIGNATURES_AGREE)
        conflict->kind = CONFLICT_TYPES;
    else if (payload_bytes(sent, 0) > payload_bytes(received, 0))
        conflict->kind = CONFLICT_TOO_LONG;
    else if (must_fill && !is_packed(sent) && !is_packed(received) &&
             payload_bytes(sent, 0) < payload_bytes(received, 0))
        conflict->kind = CONFLICT_TOO_SHORT;
    else
        return false;
    return true;
}

void conflict_check_message(struct job_history *job, const struct half *send, const struct half *receive)
{
    const struct envelope *envelope = &send->envelope;
    const int *ranks = envelope->comm->ranks;
    struct conflict conflict = {
        .sender = {send->site, ranks[envelope->source], send->payload},
        .receiver = {receive->receiving_site ? receive->receiving_site : receive->site,
                     ranks[envelope->destination], receive->payload},
        .envelope = *envelope,
        .is_unfinished = receive->is_unfinished};
    if (!envelope->comm->is_uncertain && payloads_conflict(&conflict, false))
        keep(job, &conflict);
}

bool conflict_derails_collective(const struct conflict *conflict)
{
    bool lengths_differ =
        payload_bytes(conflict->sender.payload, 0) != payload_bytes(conflict->receiver.payload, 0);
    return conflict->sender.site->kind != KIND_TRANSFER &&
           (lengths_differ || conflict->kind == CONFLICT_EDGE ||
            (conflict->kind == CONFLICT_ARGUMENTS && conflict->is_unfinished));
}

void conflicts_drop_contested(struct job_history *job)
{
    for (ptrdiff_t i = arrlen(job->results.conflicts) - 1; i >= 0 && job->contested; i--) {
        struct conflict *conflict = &job->results.conflicts[i];
        if (conflict->sender.site->kind == KIND_TRANSFER && hmgeti(job->contested, conflict->envelope) >= 0) {
            arrfree(conflict->senders);
            arrfree(conflict->receivers);
            arrdel(job->results.conflicts, i);
        }
    }
}

/* The comparisons of one collective, which stop at its first conflict. */
struct comparison {
    struct job_history *job;
    const struct meeting *meeting;
    bool has_conflict;
};

static const struct contribution *part_of(const struct comparison *comparison, int member)
{
    const struct contribution *part = &comparison->meeting->members[member].contribution;
    return part->site ? part : NULL;
}

static const uint64_t *array_of(const struct contribution *part, enum mpi_array kind)
{
    return part->arrays ? part->arrays[kind] : NULL;
}

static struct payload block_of(struct payload whole, const uint64_t *counts, const uint64_t *datatypes,
                               size_t block)
{
    const struct payload unknown = {UNKNOWN_COUNT, NULL};
    if ((counts && block >= arrlenu(counts)) || (datatypes && block >= arrlenu(datatypes)))
        return unknown;
    return (struct payload){counts ? (int64_t)counts[block] : whole.count,
                            datatypes ? (const struct datatype *)(uintptr_t)datatypes[block]
                                      : whole.datatype};
}

static struct payload received_block(const struct contribution *part, size_t block)
{
    return block_of(part->received, array_of(part, ARRAY_RECEIVE_COUNTS),
                    array_of(part, ARRAY_RECEIVE_DATATYPES), block);
}

static struct payload sent_block(const struct contribution *part, size_t block)
{
    return block_of(part->sent, array_of(part, ARRAY_SEND_COUNTS), array_of(part, ARRAY_SEND_DATATYPES),
                    block);
}

static struct conflict conflict_between(const struct comparison *comparison, int sender, int receiver)
{
    const struct meeting *meeting = comparison->meeting;
    return (struct conflict){
        .sender = {.site = part_of(comparison, sender)->site, .rank = meeting->comm->ranks[sender]},
        .receiver = {.site = part_of(comparison, receiver)->site, .rank = meeting->comm->ranks[receiver]},
        .envelope = {.comm = meeting->comm},
        .is_unfinished = meeting->is_unfinished};
}

static void compare(struct comparison *comparison, int sender, struct payload sent, int receiver,
                    struct payload received)
{
    if (comparison->has_conflict || (sent.count == received.count && sent.datatype == received.datatype))
        return;
    struct conflict conflict = conflict_between(comparison, sender, receiver);
    conflict.sender.payload = sent;
    conflict.receiver.payload = received;
    if (payloads_conflict(&conflict, true)) {
        keep(comparison->job, &conflict);
        comparison->has_conflict = true;
    }
}

static size_t index_in_group(const struct communicator *comm, int member)
{
    return (size_t)(member < comm->first_group_size ? member : member - comm->first_group_size);
}

/* In place, what a member sends is described by its receive arguments. */
static void compare_pair(struct comparison *comparison, int sender, int receiver)
{
    const struct contribution *from = part_of(comparison, sender);
    const struct contribution *to = part_of(comparison, receiver);
    if (!from || !to || (sender == receiver && from->is_in_place))
        return;
    size_t sender_index = index_in_group(comparison->meeting->comm, sender);
    size_t receiver_index = index_in_group(comparison->meeting->comm, receiver);
    struct payload sent = sent_block(from, receiver_index);
    if (from->is_in_place && !(from->site->traits & TRAIT_FROM_ROOT))
        sent = received_block(from, from->site->traits & TRAIT_SEND_SPLIT ? receiver_index : sender_index);
    compare(comparison, sender, sent, receiver, received_block(to, sender_index));
}

static void compare_with_root(struct comparison *comparison, bool root_sends)
{
    const struct meeting *meeting = comparison->meeting;
    if (meeting->root < 0)
        return;
    struct peers peers = communicator_peers(meeting->comm, meeting->root);
    for (int member = peers.first; member < peers.first + peers.count; member++)
        compare_pair(comparison, root_sends ? meeting->root : member, root_sends ? member : meeting->root);
}

static int first_present(const struct comparison *comparison, struct peers group)
{
    int member = group.first;
    while (member + 1 < group.first + group.count && !part_of(comparison, member))
        member++;
    return member;
}

/* Where all blocks are alike, agreement with one peer on each side implies the rest. */
static void compare_all_pairs(struct comparison *comparison, bool blocks_differ)
{
    const struct communicator *comm = comparison->meeting->comm;
    for (int member = 0; member < communicator_size(comm) && !comparison->has_conflict; member++) {
        struct peers peers = communicator_peers(comm, member);
        if (!blocks_differ) {
            compare_pair(comparison, member, first_present(comparison, peers));
            compare_pair(comparison, first_present(comparison, peers), member);
        }
        for (int peer = peers.first; blocks_differ && peer < peers.first + peers.count; peer++)
            compare_pair(comparison, member, peer);
    }
}

/* All members of a reduction give the same counts and datatype, whatever goes where. */
static void compare_reduction(struct comparison *comparison, int model)
{
    const struct contribution *first = part_of(comparison, model);
    size_t blocks = array_of(first, ARRAY_SEND_COUNTS) ? arrlenu(array_of(first, ARRAY_SEND_COUNTS)) : 1;
    for (int member = 0; member < communicator_size(comparison->meeting->comm); member++) {
        const struct contribution *part = part_of(comparison, member);
        for (size_t block = 0; part && block < blocks; block++) {
            struct payload own = block_of(part->received, array_of(part, ARRAY_SEND_COUNTS), NULL, block);
            struct payload theirs =
                block_of(first->received, array_of(first, ARRAY_SEND_COUNTS), NULL, block);
            if (payload_bytes(own, 0) >= payload_bytes(theirs, 0))
                compare(comparison, member, own, model, theirs);
            else
                compare(comparison, model, theirs, member, own);
        }
    }
}

/* The peer's block for an edge, or SIZE_MAX. Several edges between two members pair up in order. */
static size_t opposite_block(const uint64_t *own_list, size_t block, const uint64_t *peers_list, int member)
{
    size_t earlier_edges = 0;
    for (size_t i = 0; i < block; i++)
        earlier_edges += own_list[i] == own_list[block];
    for (size_t opposite = 0; opposite < arrlenu(peers_list); opposite++) {
        if (varint_to_signed(peers_list[opposite]) == member && earlier_edges-- == 0)
            return opposite;
    }
    return SIZE_MAX;
}

/* NULL unless there is such a member, and all its lists were logged. */
static const struct contribution *neighbour_part(const struct comparison *comparison, int64_t member)
{
    bool is_member = member >= 0 && member < communicator_size(comparison->meeting->comm);
    const struct contribution *part = is_member ? part_of(comparison, (int)member) : NULL;
    return part && array_of(part, ARRAY_IS_CARTESIAN) ? part : NULL;
}

static void keep_lone_edge(struct comparison *comparison, int sender, int receiver, bool is_receivers)
{
    struct conflict conflict = conflict_between(comparison, sender, receiver);
    conflict.kind = CONFLICT_EDGE;
    conflict.position = is_receivers;
    if (!comparison->has_conflict)
        keep(comparison->job, &conflict);
    comparison->has_conflict = true;
}

static void compare_outgoing_edges(struct comparison *comparison, int sender, const struct contribution *from)
{
    const uint64_t *destinations = array_of(from, ARRAY_DESTINATIONS);
    bool is_cartesian = array_of(from, ARRAY_IS_CARTESIAN)[0];
    for (size_t block = 0; block < arrlenu(destinations); block++) {
        int receiver = (int)varint_to_signed(destinations[block]);
        const struct contribution *to = neighbour_part(comparison, receiver);
        if (!to)
            continue;
        size_t opposite = is_cartesian
                              ? block ^ 1
                              : opposite_block(destinations, block, array_of(to, ARRAY_SOURCES), sender);
        /* Libraries differ on which block is which where both neighbours on an axis are one rank. */
        bool is_ambiguous = is_cartesian && array_of(from, ARRAY_RECEIVE_COUNTS) &&
                            opposite < arrlenu(destinations) && destinations[opposite] == destinations[block];
        if (opposite == SIZE_MAX)
            keep_lone_edge(comparison, sender, receiver, false);
        else if (!is_ambiguous)
            compare(comparison, sender, sent_block(from, block), receiver, received_block(to, opposite));
    }
}

static void compare_neighbours(struct comparison *comparison)
{
    for (int member = 0; member < communicator_size(comparison->meeting->comm); member++) {
        const struct contribution *part = neighbour_part(comparison, member);
        if (!part)
            continue;
        compare_outgoing_edges(comparison, member, part);
        const uint64_t *sources = array_of(part, ARRAY_SOURCES);
        for (size_t block = 0; block < arrlenu(sources); block++) {
            int sender = (int)varint_to_signed(sources[block]);
            const struct contribution *from = neighbour_part(comparison, sender);
            if (from &&
                opposite_block(sources, block, array_of(from, ARRAY_DESTINATIONS), member) == SIZE_MAX)
                keep_lone_edge(comparison, sender, member, true);
        }
    }
}

static void compare_arguments(struct comparison *comparison, int model)
{
    const uint64_t *theirs = array_of(part_of(comparison, model), ARRAY_AGREED);
    for (int member = 0; theirs && member < communicator_size(comparison->meeting->comm); member++) {
        const struct contribution *part = part_of(comparison, member);
        const uint64_t *own = part ? array_of(part, ARRAY_AGREED) : NULL;
        for (size_t i = 0; i < arrlenu(own) && i < arrlenu(theirs); i++) {
            /* A negative one is rejected where it is given, and the member may call again. */
            if (own[i] == theirs[i] || varint_to_signed(own[i]) < 0 || varint_to_signed(theirs[i]) < 0)
                continue;
            struct conflict conflict = conflict_between(comparison, member, model);
            conflict.kind = CONFLICT_ARGUMENTS;
            /* A member that is refused leaves early, and the library's own exchanges fall out of step. */
            conflict.is_unfinished |= comparison->meeting->is_excused;
            conflict.position = (int64_t)i;
            conflict.arguments[0] = varint_to_signed(own[i]);
            conflict.arguments[1] = varint_to_signed(theirs[i]);
            keep(comparison->job, &conflict);
            break;
        }
    }
}

void conflict_check_meeting(struct job_history *job, const struct meeting *meeting)
{
    const struct communicator *comm = meeting->comm;
    struct comparison comparison = {job, meeting, false};
    int model = first_present(&comparison, (struct peers){0, communicator_size(comm)});
    const struct contribution *first = part_of(&comparison, model);
    /* A log without type maps is of a release that did not say which arguments count on which rank. */
    if (!first || job->model->datatype_values == 0 ||
        (comm->mismatch && meeting->ordinal >= comm->mismatch->ordinal))
        return;
    unsigned traits = first->site->traits;
    /* Errors on files are returned by default, so that is no sign that the program deals with them. */
    if (!meeting->is_excused || strstr(first->site->function, "_File_"))
        compare_arguments(&comparison, model);
    if (meeting->is_excused || comm->is_uncertain || comm->kind == OBJECT_FILE || comm->kind == OBJECT_WINDOW)
        return;
    if (traits & TRAIT_NEIGHBOURS)
        compare_neighbours(&comparison);
    else if (traits & (TRAIT_FROM_ROOT | TRAIT_TO_ROOT))
        compare_with_root(&comparison, traits & TRAIT_FROM_ROOT);
    else if (traits & TRAIT_RECEIVE_SPLIT)
        compare_all_pairs(&comparison, array_of(first, ARRAY_RECEIVE_COUNTS) != NULL);
    else if (!communicator_is_inter(comm) || !(traits & TRAIT_SEND_SPLIT))
        compare_reduction(&comparison, model);
}
