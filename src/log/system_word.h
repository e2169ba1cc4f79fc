/* What the kernel or the batch system has said, as the values of NOTE_SYSTEM_WORD. These numbers are stored
 * in users' run directories. */
#pragma once

enum system_word {
    WORD_NONE = 0,

    /* Of a process that is dying. Its details are its resident bytes and its cgroup's limit, or 0. */
    WORD_MEMORY_KILL = 1,         /* the out-of-memory killer struck in its cgroup */
    WORD_MEMORY_KILL_ON_NODE = 2, /* it struck somewhere on the node, and no cgroup says where */

    /* Of a Slurm job, whose id is the first detail. A later word on a job replaces an earlier one. */
    WORD_JOB_GOES_ON = 3,     /* the time limit has been raised */
    WORD_TIME_LIMIT_NEAR = 4, /* the second detail is the seconds left */
    WORD_STEP_KILLED = 5,     /* all tasks of a step died at one stroke */
    WORD_JOB_SIGNALLED = 6,   /* Slurm sent SIGTERM, and has not said why */
    WORD_JOB_CANCELLED = 7,
    WORD_TIME_LIMIT = 8,
    WORD_JOB_PREEMPTED = 9,
    WORD_NODE_FAILED = 10,
    WORD_JOB_OUT_OF_MEMORY = 11,
    SYSTEM_WORD_COUNT
};

enum system_word_value {
    WORD_PROCESS, /* 0 for a word on a job */
    WORD_KIND,
    WORD_FIRST_DETAIL,
    WORD_SECOND_DETAIL
};
