/* Turns one line from the agent into its answer. For the guest's own thread, without the lock. */
#pragma once

#include "debug/guest/guest.h"

void guest_answer_line(struct guest *guest, const char *line, size_t size);

/* For what is no request at all. */
void guest_refuse_line(struct guest *guest, const char *reason);

/* Tells how many events each rule has had to leave out. This one needs the lock. */
void guest_tell_left_out(struct guest *guest);
