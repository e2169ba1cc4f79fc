/* The event format, which probes and agents write and the model reads. docs/run-format.md describes it.
 *
 * A stream belongs to one writer and has two lanes of varints. The event lane holds records: the entry of a
 * call, its return, or a note. The time lane holds one tick delta for each entry and each return. They are
 * apart because events repeat and times are noise: each then compresses well, and correctness never reads the
 * times.
 *
 * Every number here is stored in users' run directories. Add to them; never change one. */
#pragma once

enum {
    LOG_FORMAT = 3
};

enum lane {
    LANE_EVENTS,
    LANE_TIMES,
    LANE_COUNT
};

/* An agent's own stream. Probes' streams count from 1, and a process is numbered as its first stream.
 * stream_number.h says how the numbers of several nodes are kept apart. */
enum {
    AGENT_STREAM = 0
};

/* A record starts with one varint: RECORD_RETURN, a note type, or RECORD_FIRST_ENTRY plus the call's shape.
 */
enum {
    RECORD_RETURN = 0,
    RECORD_FIRST_ENTRY = 64
};

/* A note's values are listed beside it, then its text. A reader ignores values and notes that it does not
 * know. */
enum note_type {
    /* Definitions. An id is local to its stream, and may be defined anew. */
    NOTE_MODULE = 1, /* id, bytes of the build id...; path */
    NOTE_SITE = 2,   /* id, kind, traits, (module, offset)... innermost first; the called function, if any */
    NOTE_SHAPE = 3,  /* id, site, (field, signed value)... */

    /* From any probe. */
    NOTE_PROCESS = 4, /* pid, the launcher's rank + 1 or 0, its size + 1 or 0; a key that one launch shares */
    NOTE_THREAD = 5,  /* thread id or 0, programming model: the stream has a new owner, or none */
    NOTE_AFTER = 6,   /* stream, position: what follows happened after that much of a sibling's event lane */
    NOTE_REPEATS = 7, /* calls, ticks inside them: failed polls and queries that were seen before */
    NOTE_SIGNAL = 8,  /* time, site, signal, signed code, address, sender, thread id, stream, its entries */
    NOTE_SURVIVED = 9, /* the program's handler dealt with the last signal */
    NOTE_EXIT = 10,    /* time, site, status */

    /* From the agent. */
    NOTE_CLOCK = 11,        /* time, ticks */
    NOTE_ENDED = 12,        /* process, time, place among deaths or 0 if unwitnessed, wait status + 1 or 0 */
    NOTE_UNRECORDED = 13,   /* process: its record stops early */
    NOTE_TROUBLE = 14,      /* ; why something was not recorded */
    NOTE_LOOK = 15,         /* milliseconds since the start, stall threshold: forget the last look */
    NOTE_STREAM_STATE = 16, /* stream, milliseconds without an event, repeats not yet written, is polling,
                               nanoseconds of work for each poll + 1 or 0, makes queries between polls */
    NOTE_TASK_STATE = 17,   /* process, thread id, task_state */
    NOTE_STACK = 18,        /* process, thread id, site */
    NOTE_STOP = 19,         /* time, stop_reason, signal: nothing later is recorded */
    NOTE_COMMAND_END = 20,  /* time, wait status */

    /* A definition that takes a module's place. Its offsets are lines. */
    NOTE_SCRIPT = 21, /* id; the name of a function, a newline, the path of its script */

    /* From the agent, for commands that start several jobs. */
    NOTE_COMMAND_LINE = 22, /* process; its program and arguments. It precedes the process's events. */
    NOTE_PROCESS_STOP =
        23, /* process, stop_reason: it stays as it was last seen, and its death is no fault */

    /* From the root, of a node. Node 0 is lost when the root dies, and then so are all the others. */
    NOTE_NODE = 24,      /* node, node_transport; its host name */
    NOTE_NODE_LOST = 25, /* node, 1 or 0 if it is back, its last word in milliseconds of the run, as a time */
    NOTE_NODE_LOOKED = 26, /* node, whether its states answer the last look, milliseconds that they took */
    NOTE_NODE_CLOCK =
        27, /* node, signed nanoseconds to add to its times, their error + 1 or 0 if unmeasured */

    /* From an agent. system_word.h lists its values. */
    NOTE_SYSTEM_WORD = 31,

    /* The rest belong to the stream's programming model. */
    NOTE_FIRST_OF_MODEL = 32,
};

/* Where the values of NOTE_SITE and of NOTE_SHAPE stand. */
enum site_value {
    SITE_ID,
    SITE_KIND,
    SITE_TRAITS,
    SITE_FIRST_PAIR
};

enum shape_value {
    SHAPE_ID,
    SHAPE_SITE,
    SHAPE_FIRST_PAIR
};

enum programming_model {
    MODEL_NONE = 0,
    MODEL_MPI = 1,
    MODEL_TASKS = 2
};

enum signal_sender {
    SENDER_OTHER = 0,
    SENDER_SELF = 1,
    SENDER_LAUNCHER = 2
};

/* What an operating-system thread did between the two collections of a look. */
enum task_state {
    TASK_HELD_UP = 0,      /* stopped, starved or in the kernel: its silence proves nothing */
    TASK_HAD_TIME = 1,     /* it ran or slept of its own accord */
    TASK_PARKED = 2,       /* asleep throughout, until a thread of its own process wakes it */
    TASK_AWAITS_INPUT = 3, /* it had time, and sleeps in poll or epoll as a library's progress thread does */
};

/* How a node's events reach the root. */
enum node_transport {
    TRANSPORT_NONE = 0,
    TRANSPORT_TCP = 1,
    TRANSPORT_DIRECTORY = 2,
    TRANSPORT_KINDS
};

enum stop_reason {
    STOP_NONE = 0,
    STOP_HANG = 1,
    STOP_TIMEOUT = 2,
    STOP_SIGNAL = 3,
    STOP_OUTSIDE = 4, /* for one job: the command ended it, as a test suite does after its time limit */
};

enum {
    NOTE_MAX_VALUES = 512,
    NOTE_MAX_TEXT = 4096,
    MAX_MODULES = 1024,
    MAX_SITES = 4096,
    MAX_SHAPES = 4096,
    MAX_STACK_FRAMES = 48,
    MAX_CALL_DEPTH = 8, /* calls inside callbacks inside calls */
    MAX_BUILD_ID_BYTES = 32,
    MAX_STREAMS = 1 << 22, /* of the root's node */
    STREAMS_PER_FAR_NODE = 1 << 16,
    MAX_NODES = 65000,
    UNKNOWN_MODULE = 0,
};
