#include "flow/work/limits.h"

#include <stdio.h>
#include <stdlib.h>

#include "flow/graph/value.h"
#include "flow/record/incidents.h"

enum {
    MICROSECONDS_BETWEEN_CHECKS = 200,
    KIBIBYTE = 1024,
    BYTES_BETWEEN_LOOKS = 64 * KIBIBYTE * KIBIBYTE,
    SCARCE_FRACTION = 20, /* of the node's memory */
    LINE_SIZE = 128,
    DECIMAL = 10
};

struct node_memory {
    uint64_t total;
    uint64_t available;
};

static void read_field(const char *line, const char *name, uint64_t *bytes)
{
    if (strncmp(line, name, strlen(name)) == 0)
        *bytes = strtoull(line + strlen(name), NULL, DECIMAL) * KIBIBYTE;
}

static struct node_memory read_node_memory(void)
{
    struct node_memory memory = {0};
    FILE *file = fopen("/proc/meminfo", "re");
    if (!file)
        return memory;
    char line[LINE_SIZE];
    while (!memory.available && fgets(line, sizeof line, file)) {
        read_field(line, "MemTotal:", &memory.total);
        read_field(line, "MemAvailable:", &memory.available);
    }
    fclose(file);
    return memory;
}

/* Blocks have no limit of their own, as a sound program may fill the node with them. */
static void check_node(struct worker *worker, uint64_t held)
{
    struct runtime *runtime = worker->runtime;
    if (held < PEEK(runtime->next_memory_check))
        return;
    POKE(runtime->next_memory_check, held + BYTES_BETWEEN_LOOKS);
    struct node_memory memory = held < BYTES_BETWEEN_LOOKS ? (struct node_memory){0} : read_node_memory();
    uint64_t half_share = memory.total / runtime->ranks_on_node / 2;
    if (memory.available < memory.total / SCARCE_FRACTION && held > half_share)
        incident_over_limit(worker, LIMIT_MEMORY, held, held);
}

void limits_check(struct worker *worker)
{
    if (!worker_sees_elapsed(worker, worker->limits_tick, MICROSECONDS_BETWEEN_CHECKS))
        return;
    worker->limits_tick = worker->tick;
    struct runtime *runtime = worker->runtime;
    int64_t graph_bytes = runtime_graph_bytes(runtime);
    if (graph_bytes <= 0)
        return;
    if ((uint64_t)graph_bytes > runtime->graph_limit)
        incident_over_limit(worker, LIMIT_GRAPH, runtime->graph_limit, (uint64_t)graph_bytes);
    check_node(worker, (uint64_t)graph_bytes + values_total_bytes());
}
