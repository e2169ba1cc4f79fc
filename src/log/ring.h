/* What a probe and its node's agent share: a folder of files in memory.
 *
 *   hub          numbers the rings
 *   N            stream N's ring: this header, then each lane's bytes
 *   N.life       a pipe that process N holds open, so that the agent learns the order in which processes die
 *   trouble.PID  a symbolic link whose target says why that process is not recorded; it needs no free space
 *
 * Files outlive their writers, because launchers kill ranks without warning. A lane has one writer and one
 * reader. The writer commits whole records by storing `head`; the reader frees space by storing `tail`. */
#pragma once

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>

#include "log/format.h"

#define RING_FOLDER_VARIABLE "PARLENS_RINGS"
/* On any other host the rings lie in that folder's name plus "-HOST", and this subcommand serves them. */
#define ROOT_HOST_VARIABLE "PARLENS_HOST"
#define NODE_AGENT_COMMAND "node-agent"
#define RING_HUB_NAME "hub"
#define RING_LIFE_SUFFIX ".life"
#define RING_TROUBLE_PREFIX "trouble."

/* Not stored, so it changes freely. It keeps a probe from writing for an agent of another release. */
enum {
    RING_LAYOUT = 0x504c0004
};

enum {
    RING_HEADER_SIZE = 4096,
    RING_COMMAND_SIZE = 512,
    CACHE_LINE_SIZE = 64
};

struct ring_hub {
    uint32_t layout;
    _Atomic uint32_t last_stream;
    _Atomic uint32_t closed;             /* nobody drains the rings any more */
    _Atomic uint32_t calls_for_debugger; /* see gate/summons.h */

    int32_t agent;          /* its pid, or its parent's */
    uint64_t pid_namespace; /* the inode of the one in which that holds */
    uint32_t is_far;

    /* A far node's agent may be killed along with the last rank. So a process that is about to end draws a
     * ticket, which is served once the root has all that was written before. */
    _Atomic uint64_t tickets_drawn;
    _Atomic uint64_t tickets_served;
};

struct ring_header {
    _Atomic uint32_t layout; /* stored last */
    uint32_t process;
    int32_t pid;
    uint32_t lane_size;              /* a power of two */
    uint64_t pid_namespace;          /* the inode of the namespace in which `pid` means this process */
    char command[RING_COMMAND_SIZE]; /* in a process's first ring: the start of /proc/self/cmdline */
    uint32_t command_length;
    _Atomic int32_t thread_id; /* of the thread that has the ring, or 0 */

    alignas(CACHE_LINE_SIZE) _Atomic uint64_t head[LANE_COUNT];
    _Atomic uint64_t repeats;      /* calls that the next NOTE_REPEATS will stand for */
    _Atomic uint64_t repeat_ticks; /* spent inside them */
    _Atomic uint64_t failed_polls;
    _Atomic uint32_t gave_up; /* the writer found no room and writes no more */

    alignas(CACHE_LINE_SIZE) _Atomic uint64_t tail[LANE_COUNT];
};
