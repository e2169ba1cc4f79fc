/* The events of MODEL_TASKS: computation fragments that write and read data fragments.
 *
 * Each worker thread has a stream. A fragment's run is an entry and a return. The entry's first varint is
 * RECORD_FIRST_ENTRY plus the fragment's kind; then come a size, and that many bytes:
 *
 *   the size of its trail, and the trail
 *   a reference to the run that spawned it, then one to the writer of each of its first 512 inputs
 *
 * A *trail* names a fragment by the chain of its ancestors, outermost first, and ends with its own step. A
 * step is two varints: a kind + 1 and the signed counter; or TRAIL_ELISION and the signed number of steps
 * left out. One entry covers a slice of a for-loop's iterations, and names the first.
 *
 * A *reference* is two varints: 0 for none, 1 for this worker, or else 2 + rank * TASK_WORKERS_PER_RANK +
 * worker; then the number of this entry in its stream minus that of the other in its own, signed.
 *
 * The runtime holds the graph, so the log does not repeat it. When a run ends badly, each rank writes down
 * what is left of the graph as notes, and the analysis judges those.
 *
 * Every number here is stored in users' run directories. Add to them; never change one. */
#pragma once

#include "log/format.h"

enum {
    TRAIL_ELISION = 0,
    TASK_WORKERS_PER_RANK = 256,
    REFERENCE_NONE = 0,
    REFERENCE_OWN = 1,
    REFERENCE_FIRST_OTHER = 2
};

/* A `key` is the rest of the values: instance, declaration, signed indices. A `trail` is the rest of the
 * values, two for each step. A `site` is the id of a NOTE_SITE of this stream, whose one frame is a line of a
 * NOTE_SCRIPT; or it has no frame. */
enum task_note {
    /* Each stream starts with the first. Worker 0's goes on with the program, which all ranks share, and no
     * other stream has an entry before that is written. */
    TASK_NOTE_WORKER = NOTE_FIRST_OF_MODEL, /* rank, ranks, worker, workers */
    TASK_NOTE_KIND =
        33, /* id, site, task_role, whether it foresees; its name, a newline, its counter's name */
    TASK_NOTE_DECLARATION = 34, /* id, site, hidden indices; its name */

    /* A fragment, and then notes that are about it. They may be in any stream of the process. */
    TASK_NOTE_FRAGMENT = 35,  /* fragment_state, trail */
    TASK_NOTE_INPUT = 36,     /* whether it has arrived, key; the value in words, for FRAGMENT_FAILING */
    TASK_NOTE_OUTPUT = 37,    /* key */
    TASK_NOTE_MAY_WRITE = 38, /* is open, instance, declaration, (signed first, signed last)... */

    /* Errors that end the run at once. Each follows the fragments that it is about. */
    TASK_NOTE_WRITTEN_TWICE =
        39, /* whether the first value was freed, key: after a FIRST_ and a SECOND_WRITER */
    TASK_NOTE_LEFT_UNSET = 40, /* output, key: after a FRAGMENT_FAILING */
    TASK_NOTE_FAILURE = 41,    /* ; the message. After a FRAGMENT_FAILING if one ran, and before SIGABRT */
    TASK_NOTE_OVER_LIMIT = 42, /* task_limit, bytes allowed, bytes held */

    /* After a hang, from the rank that stores them. They stand for `count` keys whose last index goes up by
     * `stride`. The deleter is a kind + 1, or 0 if counted reads used the value up. The writer is a kind + 1,
     * or 0 if the key was deleted and never written. */
    TASK_NOTE_STORED = 43, /* count, stride, writer, key */
    TASK_NOTE_FREED = 44,  /* count, stride, writer, deleter, reads allowed + 1 or 0, key */
    TASK_NOTE_FORGOTTEN =
        45, /* declaration: some of its freed keys are no longer known. Also without a hang */

    /* After a run that finished, for each output of a kind that wrote anything that this rank stored or read.
     * The key is one that was never read. It is left out if there is none, and may be if others were read. */
    TASK_NOTE_USE = 46, /* kind, output, whether any was read or deleted here, how many were not, key */

    /* After ENDING_RUNAWAY, for each kind that holds memory on this rank. */
    TASK_NOTE_CENSUS = 47, /* kind, its unfinished fragments, the values that it wrote, the bytes of both */

    /* The last note of a rank, in worker 0's stream. All ranks agree on it. */
    TASK_NOTE_END = 48, /* task_ending */
};

/* As enum parlens_flow_role. */
enum task_role {
    TASK_ROLE_COMPUTE = 0,
    TASK_ROLE_CALL = 1,
    TASK_ROLE_BRANCH = 2,
    TASK_ROLE_FOR = 3,
    TASK_ROLE_WHILE = 4
};

enum fragment_state {
    FRAGMENT_WAITING = 0,   /* after a hang; all are listed, with their inputs and what they would write */
    FRAGMENT_UNFOLDING = 1, /* after a runaway: the latest of its kind to unfold on this rank */
    FRAGMENT_FAILING = 2,   /* with its inputs: it is running, and a signal, exit() or an error has struck */
    FRAGMENT_FIRST_WRITER = 3, /* if its value was freed, the trail is one elision and its kind */
    FRAGMENT_SECOND_WRITER = 4,
};

enum task_limit {
    LIMIT_GRAPH = 0, /* the runtime's records of fragments: --memory-limit */
    LIMIT_MEMORY = 1 /* those and all blocks: the process's share of the node's memory */
};

enum task_ending {
    ENDING_FINISHED = 0,
    ENDING_HANG = 1,  /* no rank had work or a message under way, and some fragments still waited */
    ENDING_ERROR = 2, /* a note on some rank says which */
    ENDING_RUNAWAY = 3
};
