/* Gives each process's handles the communicators that the job shares.
 *
 * A communicator is identified by its parent, the ordinal of the collective that made it, and its members. An
 * intercommunicator has two parents, so its groups and the number of earlier ones between them serve instead.
 */
#pragma once

#include "base/containers.h"
#include "base/small_map.h"
#include "model/mpi/world.h"

struct communicator *communicator_make_world(struct job *job);

/* Finds or adds an object with the members of its parent. */
struct communicator *communicator_derive(const struct communicator *parent, enum object_kind kind,
                                         uint64_t ordinal, const struct site *made_at);
void communicator_destroy(struct communicator *comm);

void bind_predefined_comms(struct mpi_process *process, uint64_t world_handle, uint64_t self_handle);

void listed_group_extend(struct listed_group *group, struct rank_run run);
void forget_listed_groups(struct mpi_thread *thread);

/* Binds the handle that a call has made, whose members are the thread's listed ranks, or else the parent's.
 */
void bind_new_handle(struct mpi_thread *thread, const struct operation *maker, enum mpi_field field,
                     uint64_t handle);
void release_handle(struct mpi_process *process, enum mpi_field field, uint64_t handle);

/* `comm` is NULL for a handle that the model does not follow. */
static inline struct binding binding_of(struct mpi_process *process, enum mpi_field field, uint64_t handle)
{
    ptrdiff_t index = SMALL_MAP_INDEX(process->bindings, ((struct handle_key){field, handle}));
    return index < 0 ? (struct binding){0} : process->bindings[index].value;
}

/* Where the thread's listed ranks meet in MPI_Comm_create_group. */
struct binding binding_of_group(struct mpi_thread *thread, const struct operation *call);

void communicator_doubt(struct communicator *comm);

/* For a rejected collective, which the member may or may not call again. */
void communicator_doubt_after(struct communicator *comm, uint64_t ordinal);

static inline int communicator_size(const struct communicator *comm)
{
    return (int)arrlen(comm->ranks);
}

static inline bool communicator_is_inter(const struct communicator *comm)
{
    return comm->first_group_size < communicator_size(comm);
}

/* The members that one member's ranks refer to: the remote group, in an intercommunicator. */
struct peers {
    int first;
    int count;
};

static inline struct peers communicator_peers(const struct communicator *comm, int member)
{
    if (communicator_is_inter(comm) && member < comm->first_group_size)
        return (struct peers){comm->first_group_size, communicator_size(comm) - comm->first_group_size};
    return (struct peers){0, comm->first_group_size};
}

/* NULL if it was not recorded. */
static inline struct mpi_process *member_process(const struct communicator *comm, int member)
{
    return comm->job->processes[comm->ranks[member]];
}
