#include "probe/mpi/inspection.h"

#include "probe/mpi/checks/variables.h"

static const struct buffer_list NO_BUFFERS;

static bool needs_notes(const struct call *call)
{
    return call_is(call, TRAIT_NEIGHBOURS) || call_has(call, ROLE_COUNTS) ||
           call_has(call, ROLE_RECEIVE_COUNTS);
}

static void remember(struct memo *memo, const struct call *call)
{
    memo->epoch = handles_epoch;
    for (size_t i = 0; i < call->function->buffer_count; i++)
        memo->buffer_arguments[i] = call->frame->words[call->function->buffer_words[i]];
}

/* `check_variables` is first, as a buffer that is too small often runs into the call's other one. */
static bool buffers_are_sound(struct call *call, const struct memo *memo)
{
    check_variables(call, &memo->buffers);
    return check_buffer_arguments(call, &memo->sides, &memo->buffers);
}

static const struct buffer_list *inspect(struct call *call, struct memo *memo)
{
    struct sides sides = memo->sides = sides_of_call(call);
    if (!check_arguments(call, &sides))
        return &NO_BUFFERS;
    size_t bound = buffer_list_bound(&sides);
    struct buffer_use *room = bound <= MEMO_USES ? memo->uses : call_scratch(call, bound * sizeof *room);
    memo->buffers = (struct buffer_list){room, 0};
    if (room)
        buffer_list_fill(&memo->buffers, call, &sides);
    bool is_noted = needs_notes(call);
    if (is_noted)
        sides_note(call, &sides);
    if (!buffers_are_sound(call, memo))
        return &NO_BUFFERS;
    if (!is_noted && call->function->is_decided_by_shape)
        remember(memo, call);
    return &memo->buffers;
}

static bool is_address(uintptr_t argument)
{
    return argument && argument != (uintptr_t)MPI_IN_PLACE;
}

/* As in a loop over the rows of an array. */
static bool only_buffers_moved(const struct memo *memo, const struct call *call)
{
    const struct mpi_function *function = call->function;
    bool only_moved = memo->epoch == handles_epoch && call_has_its_pointers(call);
    for (size_t i = 0; i < function->buffer_count; i++) {
        uintptr_t before = memo->buffer_arguments[i];
        uintptr_t now = call->frame->words[function->buffer_words[i]];
        only_moved &= before == now || (is_address(before) && is_address(now));
    }
    return only_moved;
}

static const struct buffer_list *inspect_moved(struct call *call, struct memo *memo)
{
    for (struct buffer_use *use = memo->uses; use < memo->uses + memo->buffers.count; use++) {
        uintptr_t distance = call_word(call, use->role) - use->address;
        use->address += distance;
        use->low += distance;
        use->high += distance;
    }
    if (!buffers_are_sound(call, memo))
        return &NO_BUFFERS;
    remember(memo, call);
    return &memo->buffers;
}

const struct buffer_list *inspect_afresh(struct call *call, struct memo *memo)
{
    bool only_moved = only_buffers_moved(memo, call);
    memo_forget(memo);
    if (!mpi_is_usable())
        return &NO_BUFFERS;
    call_hold_tables(call);
    return only_moved ? inspect_moved(call, memo) : inspect(call, memo);
}
