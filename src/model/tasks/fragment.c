#include "model/tasks/fragment.h"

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

uint32_t fragments_common_depth(const struct fragment *first, const struct fragment *second)
{
    uint32_t depth = 0;
    while (depth < first->depth && depth < second->depth &&
           first->trail[depth].statement == second->trail[depth].statement &&
           first->trail[depth].counter == second->trail[depth].counter)
        depth++;
    return depth;
}

bool fragment_precedes(const struct fragment *first, const struct fragment *second)
{
    if (!second)
        return true;
    uint32_t common = fragments_common_depth(first, second);
    if (common == first->depth || common == second->depth)
        return first->depth < second->depth;
    struct trail_step own = first->trail[common];
    struct trail_step other = second->trail[common];
    return own.statement != other.statement ? own.statement < other.statement : own.counter < other.counter;
}
