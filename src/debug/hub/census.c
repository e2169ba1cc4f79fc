#include "debug/hub/census.h"

#include <limits.h>

#include "base/containers.h"
#include "base/json_file.h"
#include "base/text.h"
#include "debug/hub/envelope.h"
#include "debug/hub/folding.h"
#include "debug/hub/patience.h"
#include "debug/language/rank_ranges.h"
#include "model/ranks.h"

void census_free(struct census *census)
{
    FOR_EACH (node, census->nodes) {
        free(node->trouble);
        json_decref(node->guests);
    }
    arrfree(census->nodes);
    json_decref(census->present);
    hmfree(census->processes);
}

struct census_node *census_node(struct census *census, uint32_t number)
{
    while (arrlenu(census->nodes) <= number)
        arrput(census->nodes, (struct census_node){0});
    return &census->nodes[number];
}

static void remove_rank_from(json_t **ranks, int rank)
{
    json_t *one = ranks_range(rank, rank);
    json_t *rest = ranks_without(*ranks, one);
    json_decref(one);
    json_decref(*ranks);
    *ranks = rest;
}

static json_int_t number_in(const json_t *event, const char *key)
{
    const json_t *number = json_object_get(event, key);
    json_int_t value = json_is_integer(number) ? json_integer_value(number) : -1;
    return value < INT_MAX ? value : -1;
}

bool census_take_event(struct census *census, uint32_t node, const json_t *event)
{
    struct census_node *known = census_node(census, node);
    const char *code = json_string_value(json_object_get(event, "event"));
    if (text_equal(code, NODE_OPENED_EVENT)) {
        known->has_opened = true;
        free(known->trouble);
        known->trouble = json_text_member(event, "trouble");
        return false;
    }
    json_int_t rank = number_in(event, "rank");
    if (!code || rank < 0)
        return false;
    if (text_equal(code, "came")) {
        if (number_in(event, "ranks") <= rank)
            return false;
        census->size = (int)number_in(event, "ranks");
        add_rank_to(&known->guests, (int)rank);
        add_rank_to(&census->present, (int)rank);
        uint32_t process = stream_named_by(first_stream_of_node(node), (uint64_t)number_in(event, "process"));
        hmput(census->processes, (int)rank, process);
    } else if (text_equal(code, "went")) {
        remove_rank_from(&known->guests, (int)rank);
        remove_rank_from(&census->present, (int)rank);
    }
    return true;
}

bool census_hears(const struct census *census, uint32_t node)
{
    /* One that the fleet has yet to list has only just spoken. */
    if (node > arrlenu(census->fleet->links))
        return true;
    const struct tree_node *link = &census->fleet->links[node - 1];
    /* The time that the root has spent on other work since is not the node's silence. */
    return link->transport == TRANSPORT_TCP &&
           link->heard_ms + NODE_SILENCE_PATIENCE_MS > census->fleet->listed_ms;
}

/* Ranks that are blocked in a call have no guest to say so. */
int census_size(const struct census *census)
{
    if (census->size)
        return census->size;
    const struct replay *replay = census->fleet->replay;
    if (replay->tasks->ranks)
        return arrlast(replay->tasks->ranks)->ranks;
    return replay->mpi->jobs ? arrlast(replay->mpi->jobs)->size : 0;
}

static bool is_rank_of_a_job(const struct process *process)
{
    return (process->model_state || process->task_rank) && process_rank(process) >= 0;
}

const struct process *census_process(const struct census *census, int rank)
{
    const struct run *run = census->fleet->replay->run;
    struct rank_process *processes = census->processes;
    ptrdiff_t place = processes ? hmgeti(processes, rank) : -1;
    const struct process *process = place >= 0 ? run_find_process(run, processes[place].value) : NULL;
    for (ptrdiff_t i = arrlen(run->processes) - 1; i >= 0 && !process; i--) {
        if (is_rank_of_a_job(run->processes[i]) && process_rank(run->processes[i]) == rank)
            process = run->processes[i];
    }
    return process;
}

static const char *trouble_of(const struct census *census, const struct node *node)
{
    return node->number < arrlenu(census->nodes) ? census->nodes[node->number].trouble : NULL;
}

json_t *census_unreachable_ranks(const struct census *census)
{
    json_t *ranks = json_array();
    FOR_EACH (node, census->fleet->replay->run->nodes) {
        bool is_reachable = (*node)->transport != TRANSPORT_DIRECTORY && !trouble_of(census, *node);
        FOR_EACH (process, is_reachable ? NULL : (*node)->processes) {
            if (is_rank_of_a_job(*process) && !(*process)->end.happened)
                add_rank_to(&ranks, process_rank(*process));
        }
    }
    return ranks;
}

/* What follows the ranks of a node in a line. The caller frees it. */
static char *cause_of_silence(const struct census *census, const struct node *node)
{
    if (node && trouble_of(census, node))
        return text_format("cannot be reached: %s", trouble_of(census, node));
    if (node && node->transport == TRANSPORT_DIRECTORY)
        return text_copy("cannot be reached: the debugger needs TCP between the nodes, and this one reports "
                         "through the run directory. Nothing there is paused or watched; unblock TCP, or "
                         "say --transport tcp if the node was only slow to connect");
    if (node && node->number != ROOT_NODE && !census_hears(census, node->number))
        return text_copy("did not answer, as the node is silent; it may be down or cut off");
    return text_copy("did not answer in time; a process that is stopped, as by gdb, must go on first");
}

struct silent_node {
    const struct node *key; /* NULL if it is unknown */
    json_t *value;
};

char *census_silence_words(const struct census *census, const json_t *ranks)
{
    struct silent_node *nodes = NULL;
    for (int rank = 0; rank < census_size(census); rank++) {
        if (!ranks_have(ranks, rank))
            continue;
        const struct process *process = census_process(census, rank);
        const struct node *node = process ? process->node : NULL;
        json_t *on_node = hmget(nodes, node);
        add_rank_to(&on_node, rank);
        hmput(nodes, node, on_node);
    }
    char *words = text_copy("");
    for (ptrdiff_t i = 0; i < hmlen(nodes); i++) {
        const struct node *node = nodes[i].key;
        char *host = node && census->fleet->nodes ? text_printable(node->host) : NULL;
        char *who = ranks_words(nodes[i].value);
        char *cause = cause_of_silence(census, node);
        text_append(&words, "%s%s%s %s\n", who, host ? " on " : "", host ? host : "", cause);
        free(cause);
        free(who);
        free(host);
        json_decref(nodes[i].value);
    }
    hmfree(nodes);
    return words;
}
