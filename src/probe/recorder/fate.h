/* The process's own stream: who it is, and how it ends. It is apart from the threads' streams, because a
 * signal can interrupt a thread in the middle of a record, or strike one that has no stream.
 *
 * A signal is recorded and then treated exactly as it would have been without the probe. */
#pragma once

#include "log/ring_writer.h"

/* Returns -1 with errno set on failure. */
int fate_watch(struct ring_hub *hub, const char *ring_folder);

/* Gets in front of the handlers that libraries have installed since, and starts to watch requests to
 * terminate. */
void fate_watch_again(void);

/* `describe` runs on a thread that faults or calls exit(), before that is recorded. */
void fate_call_first(void (*describe)(void));

/* False in a forked child, which shares its parent's rings and must leave them alone. */
bool fate_is_watched(void);

uint32_t fate_process_number(void);

/* Tells the agent that some of the process's calls are missing. */
void fate_mark_unrecorded(void);
