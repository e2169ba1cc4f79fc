#include "probe/mpi/pending/bsend.h"

#include <inttypes.h>

#include "probe/mpi/pending/paging.h"
#include "probe/mpi/violation.h"

enum {
    ATTACH_BUFFER,
    ATTACH_SIZE
};

static struct {
    bool is_attached;
    bool is_unknown;
    int64_t size;
    struct mark changed_at;
} space;

/* Null, or MPI_BUFFER_AUTOMATIC, which a library may know though the probe's header does not. */
static bool is_special_address(uintptr_t address)
{
    return (intptr_t)address < PAGE_BYTES;
}

void bsend_attach(struct call *call, const struct buffer_list *buffers)
{
    (void)buffers;
    uintptr_t word = call->frame->words[ATTACH_SIZE];
    int64_t size = call_is(call, TRAIT_LARGE_COUNT) ? (int64_t)word : (int)word;
    call_hold_tables(call);
    /* A library may refuse a buffer without a size, or take it. */
    space.is_unknown |= size <= 0 || is_special_address(call->frame->words[ATTACH_BUFFER]);
    if (space.is_attached && !space.is_unknown && space.size >= MPI_BSEND_OVERHEAD) {
        violation_report(
            call,
            &(struct violation){.kind = VIOLATION_INVALID_ARGUMENT,
                                .places = {{.note = NULL}, {space.changed_at, "attached the first"}},
                                .fix = "call MPI_Buffer_detach first, or attach one larger buffer.",
                                .is_excusable = true},
            "%s is called while another buffer is attached", call->function->info.name);
        space.is_unknown = true;
    }
    space.is_attached = true;
    space.size = size;
    space.changed_at = call_mark(call);
}

void bsend_detach(struct call *call, const struct buffer_list *buffers)
{
    (void)buffers;
    call_hold_tables(call);
    space.is_attached = false;
    space.changed_at = call_mark(call);
}

void bsend_attach_elsewhere(struct call *call, const struct buffer_list *buffers)
{
    (void)buffers;
    call_hold_tables(call);
    space.is_unknown = true;
}

void bsend_check_space(struct call *call, const struct buffer_list *buffers)
{
    call_hold_tables(call);
    int64_t bytes = 0;
    if (buffers->count == 0 || space.is_unknown ||
        __builtin_mul_overflow(buffers->uses->map->size, buffers->uses->count, &bytes) ||
        (space.is_attached && bytes < space.size))
        return;
    struct violation violation = {
        .kind = VIOLATION_INVALID_ARGUMENT,
        .places = {{.note = NULL},
                   {space.changed_at, space.is_attached ? "attached it" : "detached the last one"}},
        .fix =
            "give MPI_Buffer_attach room for each pending message's MPI_Pack_size plus MPI_BSEND_OVERHEAD.",
        .is_excusable = true};
    const char *name = call->function->info.name;
    if (space.is_attached)
        violation_report(call, &violation,
                         "%s must buffer %" PRId64
                         " bytes and a header, but the attached buffer has %" PRId64,
                         name, bytes, space.size);
    else
        violation_report(call, &violation, "%s must buffer %" PRId64 " bytes, but no buffer is attached",
                         name, bytes);
}
