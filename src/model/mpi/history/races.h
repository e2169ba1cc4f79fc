/* Finds receives from any source that another sender could have matched.
 *
 * A message is a rival of an earlier wildcard's if that would accept it, took one from another rank, and is
 * not known to have matched before the message was sent. The test is made when the rival is itself received.
 */
#pragma once

#include "model/mpi/history/records.h"

/* The causal order has come to the completion of a receive or a probe whose send is known. */
void races_follow_receive(struct track *track, const struct half *receive);

void choices_forget(struct track *track);
