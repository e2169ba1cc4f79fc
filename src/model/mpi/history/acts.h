/* Turns a process's calls into its acts. The replay calls these if the process has a `track`. */
#pragma once

#include "model/mpi/world.h"

/* A transfer or a collective has been entered or started. */
void acts_start(struct mpi_thread *thread, struct operation *operation);

/* The operation of a request has ended within `call`, which may have failed. */
void acts_complete_request(struct mpi_thread *thread, struct operation *operation,
                           const struct open_call *call);

/* A probe has found a message. Returns a reference to the receive if it also took it, else NULL. */
struct half *acts_probe(struct mpi_thread *thread, const struct operation *probe);

/* MPI_Mrecv or MPI_Imrecv takes over that reference. */
void acts_receive_held(struct operation *operation, struct half *half);

/* The call's operation goes on as a copy in a request. */
void acts_hand_over(struct mpi_thread *thread, struct open_call *call, struct operation *requested);

/* Something has ordered the process that no act tells of. */
void acts_miss_order(struct track *track);

/* Any call is about to return. */
void acts_leave(struct mpi_thread *thread, struct open_call *call);

/* Nothing more will be heard of an operation: its request was freed, or the log ended. */
void acts_abandon(struct track *track, struct operation *operation, bool is_unfinished);
