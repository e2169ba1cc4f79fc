/* A node's agent: it drains the probes' rings into the journal, and adds what only an outsider can see of
 * their processes. It judges nothing. One thread uses it. */
#pragma once

#include "agent/journal.h"
#include "agent/life.h"
#include "agent/memory_watch.h"
#include "agent/poll_meter.h"
#include "agent/ring_folder.h"
#include "agent/tasks.h"
#include "log/ring_reader.h"

enum {
    /* The fastest loop of calls fills a ring in a little over twice this. */
    DRAIN_EVERY_MS = 10,
    /* A thread that has only polled for so long is worth measuring. */
    POLLER_AFTER_MS = 200
};

struct watched_stream {
    struct ring_reader reader;
    uint64_t last_event_ms;
    uint64_t failed_polls;
    uint64_t last_poll_ms; /* 0 if it has not polled in vain since its last event */
    uint64_t longest_poll_gap_ms;
    pid_t thread_id; /* 0 unless its polls are to be measured */
    struct poll_meter meter;
};

struct watched_process {
    uint32_t number;
    struct life life;
    struct watched_stream *streams; /* vectors */
    struct task_sample *tasks;
    uint64_t death_order; /* 0 until its life pipe hangs up */
    uint64_t death_time;
    bool has_ended; /* or it is no longer followed */
    bool is_unrecorded;
};

struct agent {
    struct ring_folder *rings;
    struct journal *journal;
    struct memory_watch *memory;
    struct watched_process **processes; /* a vector, of those whose rings are still needed */
    uint32_t *unopened;                 /* a vector of streams that are numbered and not yet ready */
    uint32_t last_stream;
    uint64_t deaths;
    size_t troubles_noted;
    uint64_t start_ms;
    uint64_t tidied_ms;
    pid_t reaped_command; /* 0 until this process has reaped it; the kernel may then forget its status */
    int command_status;
    bool is_heir;    /* it took over from a dead agent, and so witnesses no death */
    int death_watch; /* readable when agent_collect() has a death to record */
};

/* An agent holds two descriptors for each rank. Children that are started afterwards inherit the limit. */
void agent_allow_many_descriptors(void);

/* It borrows both. */
struct agent *agent_create(struct ring_folder *rings, struct journal *journal);
void agent_destroy(struct agent *agent);

/* Moves all that is new to the journal, shows it, and stores it if that is due. */
void agent_collect(struct agent *agent);

/* Stores the journal now, and frees the rings' space. */
void agent_store(struct agent *agent);

/* Logs what the probes said they could not record, if there is more of it. */
void agent_note_troubles(struct agent *agent);

/* Adds what would otherwise never be written, and stores everything. Nothing may be collected after it. */
void agent_finish(struct agent *agent);

/* Logs a look: how long each stream has been silent, and what each thread did since the look before. */
void agent_look(struct agent *agent, uint64_t stall_ms);

/* Logs a look that shows nothing, so that no verdict rests on an earlier one. */
void agent_void_looks(struct agent *agent, uint64_t stall_ms);

/* A far node's part of a look that the root has logged. */
void agent_look_for_root(struct agent *agent);

/* Has later looks measure the threads that have polled in vain for a while. Returns the shortest such while,
 * or 0. */
uint64_t agent_single_out_pollers(struct agent *agent);

/* Whether some thread has polled in vain, and is now late with its next poll. */
bool agent_has_lapsed_poller(const struct agent *agent);

/* Logs how long the process's streams have been silent, and how they poll. */
void agent_note_streams(struct agent *agent, const struct watched_process *process);

/* Ends a process's record, so that it stays as the last look showed it. */
void agent_stop_process(struct agent *agent, uint32_t process, enum stop_reason reason);

/* NULL if it has ended or was never seen. */
struct watched_process *agent_find_process(const struct agent *agent, uint32_t number);

/* Adds threads' stacks to the last look. `thread_ids` is a vector. */
void agent_take_stacks(struct agent *agent, uint32_t process, const pid_t *thread_ids);

/* Adds the rings that a dead agent left on this node to its run's event file. `command_status` is
 * the command's wait status, or UNKNOWN_STATUS. */
int agent_recover(struct ring_folder *rings, const char *events_path, int command_status, struct error *err);
