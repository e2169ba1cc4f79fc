/* What the gate shows of the guest's state. */
#include "debug/guest/guest.h"

#include "base/clock.h"

struct gate *guest_gate(const struct guest *guest)
{
    return guest->gate;
}

void guest_publish_kind(struct guest *guest, unsigned kind)
{
    struct gate *gate = guest->gate;
    unsigned interests = rule_set_interests(guest->rules, false, kind);
    if (guest->heeds_every_beginning || keeps_expect_return(&guest->keeps, kind))
        interests |= 1U << GATE_ABOUT_TO_RUN;
    if (gate->waits_in_observer && guest->is_at_beginning)
        interests |= 1U << GATE_FINISHED;
    atomic_store_explicit(&gate->interests[kind], (uint8_t)interests, memory_order_release);
}

void guest_publish(struct guest *guest)
{
    struct gate *gate = guest->gate;
    const struct rule_set *rules = guest->rules;
    bool is_paused = guest_is_paused(guest);
    /* The MPI probe tells of failures without being armed, which would slow every call down. */
    bool is_armed = (guest->is_attended && !gate->waits_in_observer) || is_paused || arrlen(rules->all) > 0;
    if (!is_armed)
        keeps_forget_returning(&guest->keeps);
    guest->heeds_every_beginning = gate->waits_in_observer ? is_paused : guest->step.stage == STEP_OFFERED;
    for (unsigned kind = 0; kind < gate->kind_count; kind++)
        guest_publish_kind(guest, kind);
    for (unsigned kind = 0; kind < gate->data_kind_count; kind++)
        gate->data_interests[kind] = rule_set_interests(rules, true, kind);
    gate->catches_failures = guest->is_attended;
    gate->is_paused = is_paused;
    gate->is_armed = is_armed;
}

void guest_wait(struct guest *guest, int milliseconds)
{
    uint64_t end = clock_nanoseconds() + (uint64_t)milliseconds * NANOSECONDS_PER_MILLISECOND;
    struct timespec deadline = {(time_t)(end / NANOSECONDS_PER_SECOND), (long)(end % NANOSECONDS_PER_SECOND)};
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_cond_timedwait(&guest->changed, &guest->lock, &deadline);
    pthread_setcancelstate(cancel_state, NULL);
}

void guest_wake_runtime(struct guest *guest)
{
    struct gate *gate = guest->gate;
    bool is_paused = gate->is_paused;
    if (is_paused != guest->has_told_pause && gate->services->wake)
        gate->services->wake(gate);
    guest->has_told_pause = is_paused;
}

void guest_leave(struct gate *gate)
{
    struct guest *guest = gate->debugger;
    if (guest->is_forked)
        return;
    pthread_mutex_lock(&guest->lock);
    if (!guest->is_leaving && !guest->is_gone)
        outbox_tell(&guest->outbox, event_create("leaving"));
    guest->is_leaving = true;
    while (!guest->is_gone)
        guest_wait(guest, USUAL_WAIT_MS);
    pthread_mutex_unlock(&guest->lock);
}
