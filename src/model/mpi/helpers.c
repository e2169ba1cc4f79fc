#include "model/mpi/helpers.h"

#include "model/mpi/world.h"

/* A process that has inherited a rank's variables is on that rank's host. */
struct seat {
    const char *launch_key;
    const char *host;
    int64_t rank;
};

struct local_pid {
    const struct node *node;
    int64_t pid;
};

struct census {
    struct {
        struct seat key;
    } * seats; /* of the processes that have started as ranks */
    struct {
        struct local_pid key;
        uint32_t value;
    } * latest; /* the number of the last program that ran under each id */
};

static bool has_started_as_rank(const struct process *process)
{
    const struct mpi_process *mpi = process->model_state;
    return process->task_rank || (mpi && (mpi->init || mpi->uses_sessions));
}

static struct seat seat_of(const struct process *process)
{
    return (struct seat){process->launch_key, process->node->host, process->launch_rank};
}

static struct local_pid local_pid_of(const struct process *process)
{
    return (struct local_pid){process->node, process->pid};
}

static struct census take_census(const struct run *run)
{
    struct census census = {0};
    FOR_EACH (each, run->processes) {
        const struct process *process = *each;
        if (has_started_as_rank(process))
            hmputs(census.seats, (typeof(*census.seats)){seat_of(process)});
        if (hmget(census.latest, local_pid_of(process)) < process->number)
            hmput(census.latest, local_pid_of(process), process->number);
    }
    return census;
}

static bool has_given_way(struct census *census, const struct process *process)
{
    if (hmget(census->latest, local_pid_of(process)) > process->number)
        return true;
    return process->launch_rank < 0 ? hmlen(census->seats) > 0 : hmgeti(census->seats, seat_of(process)) >= 0;
}

bool *find_helpers(const struct run *run)
{
    bool *is_helper = allocate(arrlenu(run->processes), sizeof *is_helper);
    struct census census = {0};
    for (ptrdiff_t i = 0; i < arrlen(run->processes); i++) {
        if (has_started_as_rank(run->processes[i]))
            continue;
        if (!census.latest)
            census = take_census(run);
        is_helper[i] = has_given_way(&census, run->processes[i]);
    }
    hmfree(census.seats);
    hmfree(census.latest);
    return is_helper;
}
