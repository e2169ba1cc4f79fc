/* The probe for a task runtime, which writes its own events: this lends it streams, and records how the
 * process ends. */
#include "log/task_attach.h"
#include "probe/recorder/debugger.h"
#include "probe/recorder/fate.h"
#include "probe/recorder/recorder.h"

static uint64_t (*describe_thread)(void);

static struct ring_writer *open_thread(void)
{
    struct recorder *recorder = thread_recorder ? thread_recorder : recorder_adopt();
    return recorder ? &recorder->ring : NULL;
}

static void describe_failure(void)
{
    if (thread_recorder)
        thread_recorder->entries = describe_thread();
}

static void watch_faults(uint64_t (*describe)(void))
{
    describe_thread = describe;
    fate_call_first(describe_failure);
    fate_watch_again();
}

__attribute__((visibility("default"))) task_probe_start_function parlens_task_probe_start;

const struct task_probe *parlens_task_probe_start(const char *ring_folder)
{
    static const struct task_probe PROBE = {open_thread, watch_faults, debugger_is_called_for,
                                            debugger_admit};
    recording_expect_busy_threads();
    return recording_start(ring_folder, MODEL_TASKS, 0) ? &PROBE : NULL;
}
