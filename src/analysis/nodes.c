#include "analysis/nodes.h"

#include "base/clock.h"
#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"
#include "model/ranks.h"

enum {
    MOST_NODES_NAMED = 8,
    MOST_RANKS_PLACED = 3
};

static const char *const TRANSPORT_NAMES[TRANSPORT_KINDS] = {
    [TRANSPORT_NONE] = "local", [TRANSPORT_TCP] = "tcp", [TRANSPORT_DIRECTORY] = "directory"};

static const char *host_of(const struct node *node)
{
    return node->host ? node->host : "an unnamed node";
}

const char *phrase_host(struct case_file *file, const struct process *process)
{
    return arrlen(file->run->nodes) > 1 ? phrase(file, " on %s", host_of(process->node)) : "";
}

static struct node_summary summarize(const struct node *node)
{
    struct node_summary summary = {.host = text_copy(host_of(node)),
                                   .transport = text_copy(TRANSPORT_NAMES[node->transport]),
                                   .clock_offset_ns = node->clock_offset_ns,
                                   .clock_error_ns = node->clock_error_ns,
                                   .clock_is_measured = node->clock_is_measured || node->number == ROOT_NODE};
    FOR_EACH (process, node->processes) {
        if (process_rank(*process) >= 0)
            rank_set_add(&summary.ranks, process_rank(*process));
        summary.is_lost |= process_is_cut_off(*process);
    }
    summary.is_lost |= node->is_lost && !node->processes;
    return summary;
}

static void describe_loss(struct case_file *file, const struct node *node, const int *ranks)
{
    double seconds = (double)node->last_heard_ms / MILLISECONDS_PER_SECOND;
    const char *how =
        node->last_heard_ms
            ? phrase(file, "%.1f s into the run: it or its agent died, or was cut off%s", seconds,
                     node->transport == TRANSPORT_DIRECTORY ? ", or could not write to the run directory"
                                                            : "")
            : "when the root's agent died";
    sentences_add(&file->diagnosis->gaps,
                  "node %s was lost %s; what %s did after that is unknown, and nothing is concluded from it",
                  host_of(node), how, ranks ? phrase_ranks(file, ranks) : "its ranks");
}

void describe_nodes(struct case_file *file)
{
    int lost = 0;
    FOR_EACH (node, file->run->nodes) {
        /* Older runs do not name their only node. */
        if (!(*node)->host && arrlen(file->run->nodes) == 1)
            return;
        struct node_summary summary = summarize(*node);
        arrput(file->diagnosis->nodes, summary);
        if (summary.is_lost && ++lost <= MOST_NODES_NAMED)
            describe_loss(file, *node, summary.ranks);
    }
    if (lost > MOST_NODES_NAMED)
        sentences_add(&file->diagnosis->gaps, "%d more nodes were lost; the JSON report lists them",
                      lost - MOST_NODES_NAMED);
}

static bool is_hang(const struct finding *finding)
{
    const enum finding_id hangs[] = {FINDING_DEADLOCK, FINDING_LIVELOCK, FINDING_STALL};
    for (size_t i = 0; i < COUNT_OF(hangs); i++) {
        if (text_equal(finding->id, FINDING_KINDS[hangs[i]].id))
            return true;
    }
    return false;
}

void place_hung_ranks(struct case_file *file)
{
    /* Among several jobs, a finding's rank does not say which process it is. */
    if (arrlen(file->run->nodes) < 2 || arrlen(file->mpi->jobs) != 1)
        return;
    const struct job *job = file->mpi->jobs[0];
    FOR_EACH (finding, file->diagnosis->findings) {
        char *list = NULL;
        const int *guiltiest = is_hang(finding) && finding->locations ? finding->locations[0].ranks : NULL;
        for (ptrdiff_t i = 0; i < arrlen(guiltiest) && i < MOST_RANKS_PLACED; i++) {
            int rank = guiltiest[i];
            const struct mpi_process *mpi = rank >= 0 && rank < job->size ? job->processes[rank] : NULL;
            if (mpi)
                text_append(&list, "%s %d is process %d%s", list ? "; rank" : "Rank", rank, mpi->process->pid,
                            phrase_host(file, mpi->process));
        }
        if (list)
            sentences_add(&finding->notes, "%s.", list);
        free(list);
    }
}
