#include "probe/mpi/inspection.h"

#include "probe/mpi/checks/variables.h"

static const struct buffer_list NO_BUFFERS;

static bool needs_notes(const struct call *call, const struct sides *sides)
{
    bool is_in_place = sides->side[SIDE_SEND].is_in_place || sides->side[SIDE_RECEIVE].is_in_place;
    return call_is(call, TRAIT_NEIGHBOURS) || call_has(call, ROLE_COUNTS) ||
           call_has(call, ROLE_RECEIVE_COUNTS) || (is_in_place && !call_has(call, FIELD_OPERATION));
}

static void remember(struct memo *memo, const struct call *call)
{
    memo->epoch = handles_epoch;
    for (size_t i = 0; i < call->function->buffer_count; i++)
        memo->buffer_arguments[i] = call->frame->words[call->function->buffer_words[i]];
}

static const struct buffer_list *inspect(struct call *call, struct memo *memo)
{
    struct sides sides = sides_of_call(call);
    if (!check_arguments(call, &sides))
        return &NO_BUFFERS;
    size_t bound = buffer_list_bound(&sides);
    struct buffer_use *room = bound <= MEMO_USES ? memo->uses : call_scratch(call, bound * sizeof *room);
    memo->buffers = (struct buffer_list){room, 0};
    if (room)
        buffer_list_fill(&memo->buffers, call, &sides);
    bool is_noted = needs_notes(call, &sides);
    if (is_noted)
        sides_note(call, &sides);
    /* First, as a buffer that is too small often runs into the call's other one. */
    check_variables(call, &memo->buffers);
    if (!check_buffer_arguments(call, &sides, &memo->buffers))
        return &NO_BUFFERS;
    if (!is_noted && call->function->is_decided_by_shape)
        remember(memo, call);
    return &memo->buffers;
}

const struct buffer_list *inspect_afresh(struct call *call, struct memo *memo)
{
    memo->epoch = 0;
    if (!mpi_is_usable())
        return &NO_BUFFERS;
    call_hold_tables(call);
    return inspect(call, memo);
}
