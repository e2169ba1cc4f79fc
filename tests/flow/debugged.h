/* Runs a cluster in the background, with a small debugger on each rank. The test's thread is the debugger's.
 */
#pragma once

#include "cluster.h"

enum {
    WORDS_SIZE = 128
};

struct sighting {
    int rank;
    void *handle;
    char words[WORDS_SIZE];
};

/* What the observers have done. The lock guards the vectors. */
extern struct debugged {
    struct cluster cluster;
    struct gate *_Atomic gates[MOST_RANKS];
    _Atomic bool is_called_for;
    bool starts_paused;
    /* For all but GATE_STUCK. A computation that it holds joins `held`. */
    enum gate_verdict (*observe)(struct gate *gate, const struct gate_event *event);
    _Atomic bool lets_hang_end;
    _Atomic unsigned stuck_count; /* over all ranks */
    _Atomic unsigned held_count;
    _Atomic unsigned left_count;
    struct sighting *held;
} debugged;

/* Set `debugged` up first. These two are a pair. */
void debugged_start(const struct parlens_flow_program *program);
enum task_ending debugged_finish(void);

void debugged_await_gates(void);
/* Until nothing runs and no message is under way. */
void debugged_await_rest(void);
/* Until each rank has been told so often. */
void debugged_await_stuck(unsigned times);
void debugged_pause(bool is_paused);
/* The oldest that has not been taken. */
struct sighting debugged_take_held(void);

void nap_briefly(void);

#define AWAIT(condition) \
    while (!(condition)) \
    nap_briefly()

// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a declarator
#define FOR_EACH_GATE(item)                           \
    for (struct gate *item = debugged.gates[0]; item; \
         item = item->rank + 1 < item->ranks ? debugged.gates[item->rank + 1] : NULL)
// NOLINTEND(bugprone-macro-parentheses)
