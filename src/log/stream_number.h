/* Each node numbers its own streams from 0, its agent's. The log sets the nodes' numbers apart: node 0, on
 * which the run was started, has the first MAX_STREAMS, and each other node the next STREAMS_PER_FAR_NODE. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "log/format.h"

enum {
    ROOT_NODE = 0
};

static inline uint32_t first_stream_of_node(uint32_t node)
{
    return node == ROOT_NODE ? AGENT_STREAM : MAX_STREAMS + (node - 1) * STREAMS_PER_FAR_NODE;
}

static inline uint32_t node_of_stream(uint32_t number)
{
    return number < MAX_STREAMS ? ROOT_NODE : 1 + (number - MAX_STREAMS) / STREAMS_PER_FAR_NODE;
}

static inline bool is_agent_stream(uint32_t number)
{
    return number == first_stream_of_node(node_of_stream(number));
}

static inline bool is_stream_number(uint64_t number)
{
    return number < first_stream_of_node(MAX_NODES);
}

/* The log's number for one that stands in a note of the stream `writer`. Only the root's notes reach across
 * nodes. 0 stays 0, and so does a number that cannot be. */
static inline uint32_t stream_named_by(uint32_t writer, uint64_t named)
{
    uint32_t node = node_of_stream(writer);
    if (node == ROOT_NODE)
        return is_stream_number(named) ? (uint32_t)named : 0;
    return named > 0 && named < STREAMS_PER_FAR_NODE ? first_stream_of_node(node) + (uint32_t)named : 0;
}
