/* Tells whether the out-of-memory killer ended a process. The kernel counts a kill before it sends the
 * signal, but does not name the victim. So a kill is put down to a process only if it was counted after the
 * process was last seen unharmed, and no process that died earlier accounts for it. */
#pragma once

#include "agent/journal.h"
#include "agent/life.h"

struct memory_watch;

struct memory_watch *memory_watch_create(void);
void memory_watch_destroy(struct memory_watch *watch);

void memory_watch_add(struct memory_watch *watch, uint32_t process, const struct life *life);

/* Call it at each collection, after the deaths. It reads only what is due. */
void memory_watch_sample(struct memory_watch *watch);

/* Logs what is known of the death, and forgets the process. Call it in the order of the deaths. */
void memory_watch_note_death(struct memory_watch *watch, uint32_t process, struct journal *journal);
