/* Buffers that are null, wrongly in place, or that share memory within one call. */
#include <stdlib.h>

#include "probe/mpi/checks/arguments.h"
#include "probe/mpi/checks/arguments/rules.h"
#include "probe/mpi/checks/overlap.h"

enum {
    /* No system maps the first page, so data in it is not an absolute address from MPI_BOTTOM. */
    NULL_PAGE_SIZE = 4096,
    /* A v or w collective is inspected at each call, so the search among its blocks is bounded. */
    MAX_COMPARISONS = 32,
    MAX_BLOCKS_APART = 8
};

static __attribute__((cold)) bool reject_in_place(struct call *call, const struct sides *sides, unsigned role)
{
    bool is_ever_allowed = call->function->info.kind == KIND_COLLECTIVE && call->function->buffer_count > 1 &&
                           !call_is(call, TRAIT_NEIGHBOURS);
    unsigned allowed_role = call_is(call, TRAIT_FROM_ROOT) ? ROLE_RECEIVE_BUFFER : ROLE_BUFFER;
    struct words name = parameter_name(call, role);
    if (!is_ever_allowed)
        return reject(call, "pass the buffer itself.", "MPI_IN_PLACE for %s, but has no such form",
                      name.text);
    if (sides->comm && sides->comm->is_inter)
        return reject(call, "pass two separate buffers.", "MPI_IN_PLACE for %s on an intercommunicator",
                      name.text);
    if (role != allowed_role)
        return reject(call, "swap the two buffer arguments.", "MPI_IN_PLACE for %s, but takes it only for %s",
                      name.text, parameter_name(call, allowed_role).text);
    return reject(call, words_of("on the other ranks, pass the data itself as %s.", name.text).text,
                  "MPI_IN_PLACE for %s on a rank that is not the root", name.text);
}

static __attribute__((cold)) bool reject_null_buffer(struct call *call, const struct buffer_use *use)
{
    return reject(call, "allocate the buffer on this rank, and test that the allocation succeeded.",
                  "a null pointer for %s, where it is to %s %" PRIu64 " bytes",
                  parameter_name(call, use->role).text, use->is_written ? "write" : "read",
                  (uint64_t)use->count * (uint64_t)use->map->size);
}

static __attribute__((cold)) bool reject_self_overlap(struct call *call, const struct buffer_use *use)
{
    struct buffer_use item = *use;
    item.count = 1;
    bool is_within_item = buffer_overlaps_itself(&item);
    struct violation violation = {
        .kind = VIOLATION_BUFFER_OVERLAP,
        .places = {{.note = NULL}, {use->datatype->made_at, "the datatype is made here"}},
        .fix = is_within_item ? "make the stride or the displacements at least as large as the blocks."
                              : "resize the datatype to an extent at which its items do not meet."};
    struct words name = use->role == NO_ROLE ? words_of("the window") : parameter_name(call, use->role);
    if (is_within_item)
        return reject_as(call, violation,
                         "a datatype whose entries overlap, so it would write parts of %s twice", name.text);
    return reject_as(call, violation,
                     "%" PRId64 " items of a datatype that overlap at its extent of %" PRId64
                     " bytes, so it would write parts of %s twice",
                     use->count, use->map->extent, name.text);
}

static bool check_use(struct call *call, const struct sides *sides, const struct buffer_use *use)
{
    const void *argument = call_pointer(call, use->role);
    if (argument == MPI_IN_PLACE)
        return reject_in_place(call, sides, use->role);
    if (!argument && use->low < NULL_PAGE_SIZE)
        return reject_null_buffer(call, use);
    return !use->is_written || !buffer_overlaps_itself(use) || reject_self_overlap(call, use);
}

static bool check_written_target(struct call *call)
{
    bool fetches_only =
        !call_has(call, ROLE_BUFFER) ||
        (call_has(call, FIELD_OPERATION) && CALL_HANDLE(MPI_Op, call, FIELD_OPERATION) == MPI_NO_OP);
    if (fetches_only || call_int(call, FIELD_DESTINATION) == MPI_PROC_NULL)
        return true;
    const struct handle *datatype = call_live_handle(call, HANDLE_DATATYPE, FIELD_TARGET_DATATYPE);
    int64_t count = call_count(call, FIELD_TARGET_COUNT);
    int64_t low = 0;
    int64_t high = 0;
    if (!datatype || datatype->name || !datatype->map || !type_map_span(datatype->map, count, &low, &high))
        return true;
    const struct buffer_use target = {.map = datatype->map,
                                      .count = count,
                                      .low = (uintptr_t)low,
                                      .high = (uintptr_t)high,
                                      .datatype = datatype,
                                      .role = NO_ROLE,
                                      .is_written = true};
    return !buffer_overlaps_itself(&target) || reject_self_overlap(call, &target);
}

static struct words fix_for_aliasing(const struct call *call, const struct sides *sides)
{
    enum mpi_kind kind = call->function->info.kind;
    if (kind == KIND_TRANSFER)
        return words_of("receive into other memory, or use MPI_Sendrecv_replace to exchange in place.");
    if (kind != KIND_COLLECTIVE || call_is(call, TRAIT_NEIGHBOURS) || sides->comm->is_inter)
        return words_of("pass two separate buffers.");
    return words_of("pass MPI_IN_PLACE for %s%s, or two separate buffers.",
                    call_is(call, TRAIT_FROM_ROOT) ? "recvbuf" : "sendbuf",
                    call_has(call, FIELD_ROOT) ? " on the root" : "");
}

/* What is the same address on rank 0 is this on the others. */
static bool is_own_block(const struct call *call, const struct sides *sides, const struct buffer_use *block,
                         const struct buffer_use *whole)
{
    if (call->function->info.kind != KIND_COLLECTIVE || !sides->comm ||
        !call_is(call, whole->is_written ? TRAIT_RECEIVE_SPLIT : TRAIT_SEND_SPLIT))
        return false;
    uintptr_t length = (uintptr_t)block->count * (uintptr_t)block->map->extent;
    return call_word(call, block->role) ==
           call_word(call, whole->role) + (uintptr_t)sides->comm->rank * length;
}

static __attribute__((cold)) void report_pair(struct call *call, const struct sides *sides,
                                              const struct buffer_use *first, const struct buffer_use *second,
                                              uintptr_t shared)
{
    const struct buffer_use *written = second->is_written ? second : first;
    const struct buffer_use *other = second->is_written ? first : second;
    struct words written_name = parameter_name(call, written->role);
    struct words other_name = parameter_name(call, other->role);
    int64_t offset = (int64_t)(shared - call_word(call, written->role));
    struct words fix = fix_for_aliasing(call, sides);
    struct violation violation = {
        .kind = VIOLATION_BUFFER_OVERLAP, .fix = fix.text, .is_aliasing = !other->is_written};
    if (other->is_written) {
        violation.fix =
            call_has(call, ROLE_RECEIVE_OFFSETS)
                ? "start each block where the one before it ends: its displacement plus its count."
                : "resize the datatype to an extent at which its items do not meet.";
        reject_as(call, violation, "blocks of %s that overlap, so it would write byte %" PRId64 " twice",
                  written_name.text, offset);
    } else if (call_word(call, written->role) != call_word(call, other->role) &&
               !is_own_block(call, sides, other, written) && !is_own_block(call, sides, written, other)) {
        reject_as(call, violation, "%s and %s that overlap, at byte %" PRId64 " of %s", other_name.text,
                  written_name.text, offset, written_name.text);
    } else {
        if (call->function->info.kind == KIND_COLLECTIVE)
            violation.kind = VIOLATION_INVALID_ARGUMENT;
        reject_as(call, violation, "the same memory for %s and %s", other_name.text, written_name.text);
    }
}

/* The standard does not keep the value to compare with apart from the result. */
static bool must_be_disjoint(const struct buffer_use *first, const struct buffer_use *second)
{
    return (first->is_written || second->is_written) && first->role != ROLE_COMPARE_BUFFER &&
           second->role != ROLE_COMPARE_BUFFER;
}

/* The usual case: the written blocks ascend, and what is read lies before or behind them all. */
static bool is_plainly_disjoint(const struct buffer_list *buffers)
{
    uintptr_t written_low = UINTPTR_MAX;
    uintptr_t written_high = 0;
    const struct buffer_use *end = buffers->uses + buffers->count;
    for (const struct buffer_use *use = buffers->uses; use < end; use++) {
        if (!use->is_written)
            continue;
        if (use->low < written_high)
            return false;
        written_low = use->low < written_low ? use->low : written_low;
        written_high = use->high;
    }
    for (const struct buffer_use *use = buffers->uses; use < end; use++) {
        if (!use->is_written && use->low < written_high && use->high > written_low)
            return false;
    }
    return true;
}

static int compare_starts(const void *first, const void *second)
{
    uintptr_t first_low = ((const struct buffer_use *)first)->low;
    uintptr_t second_low = ((const struct buffer_use *)second)->low;
    return (first_low > second_low) - (first_low < second_low);
}

/* Nearer pairs come first, as the likeliest to meet. */
static bool check_nearby_pairs(struct call *call, const struct sides *sides, const struct buffer_use *uses,
                               size_t count)
{
    unsigned comparisons = 0;
    for (size_t apart = 1; apart <= MAX_BLOCKS_APART; apart++) {
        for (size_t i = 0; i + apart < count && comparisons < MAX_COMPARISONS; i++) {
            const struct buffer_use *first = &uses[i];
            const struct buffer_use *second = &uses[i + apart];
            uintptr_t shared = 0;
            if (second->low >= first->high || first->low >= second->high || !must_be_disjoint(first, second))
                continue;
            if (buffers_overlap_at(first, second, &shared)) {
                report_pair(call, sides, first, second, shared);
                /* One variable may run into another. The checks that follow can name that cause. */
                return call_word(call, first->role) != call_word(call, second->role);
            }
            comparisons++;
        }
    }
    return true;
}

static bool check_pairs(struct call *call, const struct sides *sides, const struct buffer_list *buffers)
{
    if (buffers->count <= MAX_BUFFER_ARGUMENTS)
        return check_nearby_pairs(call, sides, buffers->uses, buffers->count);
    struct buffer_use *sorted = malloc(buffers->count * sizeof *sorted);
    if (!sorted)
        return true;
    memcpy(sorted, buffers->uses, buffers->count * sizeof *sorted);
    qsort(sorted, buffers->count, sizeof *sorted, compare_starts);
    bool is_sound = check_nearby_pairs(call, sides, sorted, buffers->count);
    free(sorted);
    return is_sound;
}

bool check_buffer_arguments(struct call *call, const struct sides *sides, const struct buffer_list *buffers)
{
    for (const struct buffer_use *use = buffers->uses; use < buffers->uses + buffers->count; use++) {
        if (!check_use(call, sides, use))
            return false;
    }
    if (call_has(call, FIELD_TARGET_COUNT) && !check_written_target(call))
        return false;
    return buffers->count < 2 || is_plainly_disjoint(buffers) || check_pairs(call, sides, buffers);
}
