#include "probe/recorder/recorder.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "probe/recorder/fate.h"
#include "probe/recorder/pages.h"
#include "probe/recorder/turns.h"

/* The first thread makes nearly all calls in most programs. Its lanes hold some 25 ms of the fastest ones. */
enum {
    FIRST_LANE_SIZE = 1024 * 1024,
    LATER_LANE_SIZE = 256 * 1024,
    SIGNAL_STACK_SIZE = 256 * 1024
};

__thread struct recorder *thread_recorder;

static struct {
    const char *ring_folder;
    struct ring_hub *hub;
    enum programming_model model;
    size_t model_state_size;
    pthread_key_t thread_exit;
    pthread_mutex_t lock;
    struct recorder *unused;
    struct recorder *first;
    bool has_busy_threads;
    _Atomic bool out_of_room;
} process = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void report_no_ring(void)
{
    ring_report_trouble(process.ring_folder, "no ring could be made in shared memory: %s", strerror(errno));
}

/* Without a stack of its own, a signal handler cannot record a stack overflow. */
static void lend_signal_stack(struct recorder *recorder)
{
    stack_t current;
    if (!recorder->signal_stack)
        recorder->signal_stack = pages_reserve(SIGNAL_STACK_SIZE);
    if (recorder->signal_stack && sigaltstack(NULL, &current) == 0 && (current.ss_flags & SS_DISABLE))
        sigaltstack(&(stack_t){.ss_sp = recorder->signal_stack, .ss_size = SIGNAL_STACK_SIZE}, NULL);
}

static void release_recorder(void *owned)
{
    struct recorder *recorder = owned;
    if (!fate_is_watched())
        return;
    stack_t current;
    if (sigaltstack(NULL, &current) == 0 && current.ss_sp == recorder->signal_stack)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    if (recorder->ring.header->repeats)
        recorder_write_repeats(recorder);
    recorder->ring.header->thread_id = 0;
    ring_write_note(&recorder->ring, NOTE_THREAD, VALUES(0, process.model), NULL);
    thread_recorder = NULL;
    pthread_mutex_lock(&process.lock);
    recorder->next_unused = process.unused;
    process.unused = recorder;
    pthread_mutex_unlock(&process.lock);
}

static struct recorder *create_recorder(void)
{
    bool is_first = !process.first;
    if (!is_first)
        turns_expect_threads(process.first);
    struct recorder *recorder = pages_reserve(sizeof *recorder + process.model_state_size);
    if (!recorder ||
        ring_writer_open(&recorder->ring, process.hub, process.ring_folder, fate_process_number(),
                         is_first || process.has_busy_threads ? FIRST_LANE_SIZE : LATER_LANE_SIZE) < 0) {
        report_no_ring();
        process.out_of_room = true;
        fate_mark_unrecorded();
        return NULL;
    }
    recorder->model_state = recorder + 1;
    process.first = is_first ? recorder : process.first;
    return recorder;
}

struct recorder *recorder_adopt(void)
{
    if (process.out_of_room)
        return NULL;
    pthread_mutex_lock(&process.lock);
    struct recorder *recorder = process.unused;
    if (recorder)
        process.unused = recorder->next_unused;
    else
        recorder = create_recorder();
    pthread_mutex_unlock(&process.lock);
    if (!recorder)
        return NULL;

    recorder->progress++;
    pid_t thread_id = (pid_t)syscall(SYS_gettid);
    recorder->ring.header->thread_id = thread_id;
    ring_write_note(&recorder->ring, NOTE_THREAD, VALUES((uint64_t)thread_id, process.model), NULL);
    lend_signal_stack(recorder);
    pthread_setspecific(process.thread_exit, recorder);
    thread_recorder = recorder;
    return recorder;
}

bool recording_start(const char *ring_folder, enum programming_model model, size_t model_state_size)
{
    python_detect();
    process.ring_folder = ring_folder;
    process.model = model;
    process.model_state_size = model_state_size;
    process.hub = ring_hub_join(ring_folder);
    if (!process.hub || fate_watch(process.hub, ring_folder) < 0) {
        report_no_ring();
        return false;
    }
    return pthread_key_create(&process.thread_exit, release_recorder) == 0;
}

struct ring_hub *recording_hub(void)
{
    return process.hub;
}

const char *recording_ring_folder(void)
{
    return process.ring_folder;
}

void recording_expect_busy_threads(void)
{
    process.has_busy_threads = true;
}

void recorder_write_repeats(struct recorder *recorder)
{
    uint64_t repeats = atomic_load_explicit(&recorder->ring.header->repeats, memory_order_relaxed);
    atomic_store_explicit(&recorder->ring.header->repeats, 0, memory_order_relaxed);
    ring_write_note(&recorder->ring, NOTE_REPEATS, VALUES(repeats, recorder->ring.header->repeat_ticks),
                    NULL);
    atomic_store_explicit(&recorder->ring.header->repeat_ticks, 0, memory_order_relaxed);
}
