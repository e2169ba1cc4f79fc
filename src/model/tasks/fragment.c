#include "model/tasks/fragment.h"

#include "base/order.h"

int fragment_statement(const struct fragment *fragment)
{
    return fragment->depth ? fragment->trail[fragment->depth - 1].statement : NO_STATEMENT;
}

int fragment_rank(const struct fragment *fragment)
{
    return fragment->worker->stream->process->task_rank->rank;
}

bool fragment_is_known_by_statement(const struct fragment *fragment)
{
    return fragment->depth == 2 && fragment->trail[0].statement == NO_STATEMENT;
}

int64_t fragment_full_depth(const struct fragment *fragment)
{
    int64_t depth = 0;
    for (uint32_t i = 0; i < fragment->depth; i++)
        depth += fragment->trail[i].statement == NO_STATEMENT ? fragment->trail[i].counter : 1;
    return depth;
}

int fragment_compare(const struct fragment *first, const struct fragment *second)
{
    for (uint32_t i = 0; i < first->depth && i < second->depth; i++) {
        struct trail_step own = first->trail[i];
        struct trail_step other = second->trail[i];
        if (own.statement != other.statement)
            return ORDER(own.statement, other.statement);
        if (own.counter != other.counter)
            return ORDER(own.counter, other.counter);
    }
    return ORDER(first->depth, second->depth);
}

bool fragment_precedes(const struct fragment *first, const struct fragment *second)
{
    return !second || fragment_compare(first, second) < 0;
}
