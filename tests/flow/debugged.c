#include "debugged.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum {
    NAP_MICROSECONDS = 200
};

struct debugged debugged;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_t background;
static enum task_ending ending;
static _Atomic bool may_leave;

void nap_briefly(void)
{
    usleep(NAP_MICROSECONDS);
}

static enum gate_verdict observe(struct gate *gate, const struct gate_event *event)
{
    if (event->code == GATE_STUCK) {
        bool lets_end = debugged.lets_hang_end;
        debugged.stuck_count++;
        return lets_end ? GATE_GO_ON : GATE_HOLD;
    }
    enum gate_verdict verdict = debugged.observe ? debugged.observe(gate, event) : GATE_GO_ON;
    if (verdict == GATE_HOLD) {
        struct sighting sighting = {gate->rank, event->computation->handle, ""};
        snprintf(sighting.words, sizeof sighting.words, "%s", event->words ? event->words : "");
        pthread_mutex_lock(&lock);
        arrput(debugged.held, sighting);
        pthread_mutex_unlock(&lock);
        debugged.held_count++;
    }
    return verdict;
}

static void leave(struct gate *gate)
{
    (void)gate;
    debugged.left_count++;
    AWAIT(may_leave);
}

static bool admit(struct gate *gate)
{
    for (size_t i = 0; i < gate->kind_count; i++)
        gate->interests[i] = UINT8_MAX;
    for (size_t i = 0; i < gate->data_kind_count; i++)
        gate->data_interests[i] = UINT8_MAX;
    gate->observe = observe;
    gate->leave = leave;
    gate->catches_failures = true;
    gate->is_paused = debugged.starts_paused;
    gate->is_armed = true;
    debugged.gates[gate->rank] = gate;
    return true;
}

static bool is_called_for(void)
{
    return debugged.is_called_for;
}

static struct ring_writer *open_no_stream(void)
{
    return NULL;
}

static void *run_cluster(void *program)
{
    ending = cluster_run(&debugged.cluster, program, 0);
    return NULL;
}

void debugged_start(const struct parlens_flow_program *program)
{
    static const struct task_probe PROBE = {
        .open_thread = open_no_stream, .is_debugger_called_for = is_called_for, .admit_debugger = admit};
    debugged.cluster.probe = &PROBE;
    may_leave = false;
    assert_int_equal(pthread_create(&background, NULL, run_cluster, (void *)program), 0);
    if (debugged.is_called_for)
        debugged_await_gates();
}

enum task_ending debugged_finish(void)
{
    may_leave = true;
    pthread_join(background, NULL);
    assert_int_equal(debugged.left_count, debugged.is_called_for ? debugged.cluster.ranks : 0);
    arrfree(debugged.held);
    return ending;
}

void debugged_await_gates(void)
{
    for (unsigned rank = 0; rank < debugged.cluster.ranks; rank++)
        AWAIT(debugged.gates[rank]);
}

static struct gate_activity total_activity(void)
{
    struct gate_activity total = {0};
    FOR_EACH_GATE (gate) {
        struct gate_activity own = gate->services->activity(gate);
        total.running += own.running;
        total.sent += own.sent;
        total.received += own.received;
    }
    return total;
}

static bool is_at_rest(void)
{
    struct gate_activity first = total_activity();
    struct gate_activity second = total_activity();
    return first.running + second.running == 0 && first.received == second.sent &&
           second.sent == second.received;
}

void debugged_await_rest(void)
{
    AWAIT(is_at_rest());
}

void debugged_await_stuck(unsigned times)
{
    AWAIT(debugged.stuck_count >= times * debugged.cluster.ranks);
}

void debugged_pause(bool is_paused)
{
    FOR_EACH_GATE (gate) {
        gate->is_paused = is_paused;
        gate->services->wake(gate);
    }
}

struct sighting debugged_take_held(void)
{
    AWAIT(debugged.held_count > 0);
    debugged.held_count--;
    pthread_mutex_lock(&lock);
    struct sighting sighting = debugged.held[0];
    arrdel(debugged.held, 0);
    pthread_mutex_unlock(&lock);
    return sighting;
}
