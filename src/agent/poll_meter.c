#include "agent/poll_meter.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/containers.h"
#include "base/proc.h"

enum {
    SHORTEST_WINDOW_NS = 100 * NANOSECONDS_PER_MILLISECOND,
    /* The gap between the samples that are kept is this part of their age. */
    THINNING = 8,
    /* What the kernel and cold caches may cost a thread that leaves the processor and comes back. */
    SLEEP_COST_NS = 100 * 1000,
    PREEMPTION_COST_NS = 5 * 1000,
    /* The most that one idle system call costs, such as sched_yield(). */
    IDLE_CALL_COST_NS = 2 * 1000,
    /* A thread that runs for less than this part of the time does not compute. */
    NEGLIGIBLE_DIVISOR = 1000,
    /* In /proc/PID/stat, behind the command's name. */
    FIELDS_BEFORE_KERNEL_TIME = 12,
    LEAF_SIZE = 32,
    STATUS_SIZE = 8192,
    DECIMAL = 10
};

static uint64_t number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? strtoull(found + strlen(label), NULL, DECIMAL) : 0;
}

static uint64_t kernel_nanoseconds(pid_t thread_id)
{
    char leaf[LEAF_SIZE];
    char text[STATUS_SIZE];
    snprintf(leaf, sizeof leaf, "task/%d/stat", thread_id);
    const char *field = proc_read(thread_id, leaf, text, sizeof text) > 0 ? strrchr(text, ')') : NULL;
    for (int i = 0; field && i <= FIELDS_BEFORE_KERNEL_TIME; i++)
        field = strchr(field + 1, ' ');
    return field ? strtoull(field, NULL, DECIMAL) * (NANOSECONDS_PER_SECOND / (uint64_t)sysconf(_SC_CLK_TCK))
                 : 0;
}

bool poll_sample_take(struct poll_sample *sample, const struct ring_header *ring, pid_t thread_id)
{
    char text[STATUS_SIZE];
    if (proc_read(thread_id, "status", text, sizeof text) <= 0)
        return false;
    sample->sleeps = number_after(text, "\nvoluntary_ctxt_switches:");
    sample->preemptions = number_after(text, "\nnonvoluntary_ctxt_switches:");
    if (proc_read(thread_id, "schedstat", text, sizeof text) <= 0)
        return false;
    sample->run_ns = strtoull(text, NULL, DECIMAL);
    sample->kernel_ns = kernel_nanoseconds(thread_id);
    sample->polls_before = ring->failed_polls;
    sample->repeats = ring->repeats;
    sample->polls_after = ring->failed_polls;
    sample->ticks_in_polls = ring->repeat_ticks;
    sample->time_ns = clock_nanoseconds();
    sample->ticks = clock_ticks();
    /* A kernel that keeps no such statistics shows zeros. */
    return sample->run_ns > 0;
}

static uint64_t excess(uint64_t value, uint64_t allowed)
{
    return value > allowed ? value - allowed : 0;
}

static uint64_t smaller(uint64_t first, uint64_t second)
{
    return first < second ? first : second;
}

/* The processor time that a thread may use up just by waiting politely. */
static uint64_t cost_of_waiting(const struct poll_sample *earlier, const struct poll_sample *later,
                                uint64_t polls)
{
    return (later->sleeps - earlier->sleeps) * SLEEP_COST_NS +
           (later->preemptions - earlier->preemptions) * PREEMPTION_COST_NS +
           smaller(excess(later->kernel_ns, earlier->kernel_ns), polls * IDLE_CALL_COST_NS) +
           (later->time_ns - earlier->time_ns) / NEGLIGIBLE_DIVISOR;
}

/* The probe times polls by the clock, which also runs while the thread does not. So neither the time outside
 * them nor the processor time in all is what is sought, but it exceeds neither. */
static uint64_t work_between(const struct poll_sample *earlier, const struct poll_sample *later)
{
    uint64_t ticks = excess(later->ticks, earlier->ticks);
    uint64_t ticks_outside = excess(ticks, excess(later->ticks_in_polls, earlier->ticks_in_polls));
    double share_outside = ticks ? (double)ticks_outside / (double)ticks : 1;
    uint64_t outside_ns = (uint64_t)(share_outside * (double)(later->time_ns - earlier->time_ns));
    uint64_t polls = excess(later->polls_after, earlier->polls_after);
    uint64_t running_ns = excess(later->run_ns - earlier->run_ns, cost_of_waiting(earlier, later, polls));
    return smaller(outside_ns, running_ns) / (polls ? polls : 1);
}

/* The newest sample that is at least this much older, or NULL. */
static const struct poll_sample *sample_before(const struct poll_meter *meter, const struct poll_sample *now,
                                               uint64_t window_ns)
{
    const struct poll_sample *found = NULL;
    FOR_EACH (sample, meter->samples) {
        if (now->time_ns - sample->time_ns >= window_ns)
            found = sample;
    }
    return found;
}

/* The short window shows work that has just begun, and the long one work that comes in bursts. */
static void renew_reading(struct poll_meter *meter, const struct poll_sample *now, uint64_t age_ns)
{
    const struct poll_sample *recent = sample_before(meter, now, SHORTEST_WINDOW_NS);
    if (!recent)
        return;
    const struct poll_sample *old = sample_before(meter, now, age_ns / 2);
    old = old < recent ? old : recent;
    uint64_t recent_ns = work_between(recent, now);
    uint64_t old_ns = work_between(old, now);
    meter->work_ns = recent_ns > old_ns ? recent_ns : old_ns;
    /* A poll is counted as failed just before it is counted as a repeat. */
    meter->makes_queries = excess(now->repeats, old->repeats) > now->polls_after - old->polls_before + 1;
    meter->has_reading = true;
}

void poll_meter_add(struct poll_meter *meter, const struct poll_sample *sample)
{
    if (!meter->samples) {
        arrput(meter->samples, *sample);
        return;
    }
    uint64_t age_ns = sample->time_ns - meter->samples[0].time_ns;
    uint64_t gap_ns = sample->time_ns - arrlast(meter->samples).time_ns;
    renew_reading(meter, sample, age_ns);
    if (gap_ns >= SHORTEST_WINDOW_NS / 2 && gap_ns >= age_ns / THINNING)
        arrput(meter->samples, *sample);
}

void poll_meter_reset(struct poll_meter *meter)
{
    arrfree(meter->samples);
    *meter = (struct poll_meter){0};
}
