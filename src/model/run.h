/* What a replayed log says of a run, whatever its programming model: processes, their streams, how they
 * ended, and what the agent saw. replay.h fills it; analyses only read it. Everything belongs to the run. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/code_address.h"
#include "log/note.h"
#include "log/stream_number.h"
#include "model/system_words.h"

/* A call stack, with the function called from it. Equal sites are one object, across all processes that have
 * the same command line. */
struct site {
    const char *function; /* NULL for a stack that is not a call's */
    const char *family;   /* shared, as a pointer, by a function and its large-count form */
    unsigned kind;
    unsigned traits;
    const char *command_line;    /* of its processes; NULL if unknown, as for a stack that the agent took */
    struct code_address *frames; /* a vector, innermost first */
};

struct module {
    const char *path;
    const char *build_id;
    const char *script_function;
};

/* What the last look showed of a stream. */
struct stream_state {
    uint64_t quiet_ms;
    uint64_t unwritten_repeats;
    bool is_polling;
    bool polls_are_measured;
    uint64_t work_per_poll_ns; /* processor time between two polls, at most */
    bool queries_between_polls;
};

struct stream {
    uint32_t number;
    struct node *node;
    struct process *process; /* NULL for an agent's */
    enum programming_model model;
    pid_t thread_id; /* 0 once its thread has ended */
    uint64_t entries;
    uint64_t repeats;
    struct stream_state seen;
    void *model_state;

    uint64_t replayed; /* bytes of its event lane */
    uint8_t *backlog;  /* a vector: bytes that wait for a sibling to get to `awaited_position` */
    size_t backlog_taken;
    bool is_lost;
    uint32_t awaited_stream;
    uint64_t awaited_position;
    struct module *modules; /* vectors, by id */
    const struct site **sites;
    const struct site **definitions; /* a vector: every site in the order of its definition */
};

/* An operating-system thread, as of the last look. */
struct task {
    pid_t id;
    enum task_state state;
    const struct site *stack; /* NULL if none was taken */
};

struct caught_signal {
    int number; /* 0 if there was none */
    int code;
    uint64_t time;
    uint64_t address;
    enum signal_sender sender;
    pid_t thread_id;
    uint32_t stream; /* of the thread that it struck, or 0 */
    uint64_t entries;
    const struct site *stack;
};

struct process_end {
    bool happened;
    bool has_status;
    int wait_status;
    uint64_t time;  /* when the agent noticed */
    uint64_t order; /* among the deaths of its node; 0 if it was not witnessed */
};

struct process_exit {
    const struct site *stack; /* NULL unless exit() ran, which a return from main does too */
    int status;
    uint64_t time;
};

/* Clocks that the system keeps in step are taken to agree this well. */
enum {
    UNMEASURED_CLOCK_ERROR_NS = 100 * 1000 * 1000
};

/* A host, for as long as one agent served it. Every time in the model is on the root's clock. */
struct node {
    uint32_t number;
    const char *host; /* NULL if unknown */
    enum node_transport transport;
    struct process **processes; /* a vector */
    bool is_lost;
    uint64_t last_heard_ms; /* from the start, if it is lost */
    int64_t clock_offset_ns;
    uint64_t clock_error_ns;
    bool clock_is_measured;
};

struct process {
    uint32_t number;
    struct node *node;
    pid_t pid;
    int launch_rank; /* -1 if the launcher did not say */
    int launch_size; /* likewise */
    const char *launch_key;
    const char *command_line; /* NULL if unknown */
    struct stream **streams;  /* a vector */
    bool is_unrecorded;       /* some of its events are missing, so its silence means nothing */
    struct caught_signal fault;
    struct caught_signal termination;
    struct process_exit exit;
    struct process_end end;
    struct memory_kill memory_kill;
    enum stop_reason stop;       /* if its job was ended while the run went on */
    struct task *tasks;          /* a vector */
    void *model_state;           /* MPI's */
    struct task_rank *task_rank; /* NULL unless it runs tasks */
};

struct run_stop {
    enum stop_reason reason;
    int signal;
    uint64_t time;
};

/* How far the furthest of a launch's processes has come in starting its programming model. */
enum launch_stage {
    LAUNCH_IDLE,
    LAUNCH_STARTING,
    LAUNCH_STARTED
};

struct run {
    struct process **processes;   /* a vector, in order of appearance */
    struct node **nodes;          /* a vector, by number */
    const char **troubles;        /* a vector */
    struct batch_job *batch_jobs; /* a vector, of those that Slurm has ended or soon will */
    struct run_stop stop;
    struct process_end command_end;
    bool has_look;
    uint64_t look_ms; /* from the start to the last look */
    uint64_t stall_ms;

    struct {
        uint32_t key;
        struct stream *value;
    } * streams;
    struct {
        uint32_t key;
        struct process *value;
    } * processes_by_number;
    struct {
        const char *key; /* interned */
        enum launch_stage value;
    } * launch_stages;
    struct {
        char *key;
        struct site *value;
    } * sites;
    struct {
        char *key;
        bool value;
    } * texts;
};

struct run *run_create(void);
void run_destroy(struct run *run);

/* Finds a stream, or adds it to the process of that number. */
struct stream *run_stream(struct run *run, uint32_t number, uint32_t process);

/* Finds or adds. */
struct node *run_node(struct run *run, uint32_t number);

/* A reading of the node's clock, on the root's. 0 stays 0. */
static inline uint64_t node_time(const struct node *node, uint64_t reading)
{
    return reading ? reading + (uint64_t)node->clock_offset_ns : 0;
}

/* Its node was lost while it ran, so its silence means nothing. The node may come back. */
static inline bool process_is_cut_off(const struct process *process)
{
    return process->node->is_lost && !process->end.happened && process->stop == STOP_NONE;
}

/* Unless it has ended or was stopped, and so stays as it was last seen. */
void process_forget_look(struct process *process);

/* These return NULL if there is none. */
struct stream *run_find_stream(const struct run *run, uint64_t number);
struct process *run_find_process(const struct run *run, uint64_t number);
struct task *process_task(const struct process *process, pid_t id);

enum launch_stage run_launch_stage(const struct run *run, const char *launch_key);

/* Equal texts are one pointer. */
const char *run_intern(struct run *run, const char *text);
const char *run_note_text(struct run *run, const struct note *note);

void run_add_trouble(struct run *run, const char *text);
uint64_t run_call_count(const struct run *run);
