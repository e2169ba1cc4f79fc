/* Brings the members' calls of one collective together. */
#pragma once

#include "model/mpi/history/records.h"

/* Returns a reference, or NULL if the communicator's collectives cannot be lined up. */
struct meeting *meeting_enter(struct job_history *job, const struct operation *operation);
void meeting_release(struct meeting *meeting);

/* Takes the call's arguments, and empties the thread's arrays. */
void meeting_contribute(struct meeting *meeting, struct mpi_thread *thread, const struct open_call *call);

/* A member is done with it. After the last one, the arguments are compared. */
void meeting_settle(struct job_history *job, struct meeting *meeting);

/* Compares what is known of those that some member never entered, and drops them. */
void meetings_abandon(struct job_history *job, struct communicator *comm);

void meeting_arrive(struct job_history *job, struct meeting *meeting, int member, enum order order);

/* The rank of a member that has not arrived, or NOBODY_AWAITED. */
int meeting_absentee(struct meeting *meeting, enum order order);
