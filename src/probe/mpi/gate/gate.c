#include "probe/mpi/gate/gate.h"

#include <errno.h>

#include "probe/mpi/gate/messages.h"
#include "probe/mpi/gate/services.h"
#include "probe/mpi/sessions.h"
#include "probe/mpi/thread.h"
#include "probe/mpi/violation.h"
#include "probe/recorder/debugger.h"
#include "probe/recorder/fate.h"

static const uint8_t SILENCE;
const volatile uint8_t *_Atomic gate_bell = &SILENCE;

static struct gate_kind kinds[FUNCTION_COUNT];
static const struct gate_kind DATA_KINDS[DATA_KIND_COUNT] = {
    [DATA_MESSAGE] = {.name = MESSAGE_WORD}, [DATA_FINDING] = {.name = "finding"}};
static _Atomic uint8_t interests[FUNCTION_COUNT];
static _Atomic uint8_t data_interests[DATA_KIND_COUNT];

static struct gate gate = {.model = GATE_MODEL_MPI,
                           .kinds = kinds,
                           .kind_count = FUNCTION_COUNT,
                           .data_kinds = DATA_KINDS,
                           .data_kind_count = DATA_KIND_COUNT,
                           .services = &MPI_GATE_SERVICES,
                           .waits_in_observer = true,
                           .interests = interests,
                           .data_interests = data_interests};

static pthread_mutex_t admission = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool was_summoned;
static _Atomic bool has_guest;

void gate_listen(void)
{
    /* The processor is little-endian, so the first byte tells. */
    gate_bell = (const volatile uint8_t *)&recording_hub()->calls_for_debugger;
}

static void admit_guest(void)
{
    MPI_Group world = world_group();
    REAL(Group_rank)(world, &gate.rank);
    REAL(Group_size)(world, &gate.ranks);
    REAL(Group_free)(&world);
    for (size_t i = 0; i < FUNCTION_COUNT; i++)
        kinds[i] = (struct gate_kind){.name = mpi_functions[i].info.name, .role = GATE_ROLE_MPI};
    has_guest = debugger_admit(&gate);
    gate_bell = has_guest ? (const volatile uint8_t *)&gate.is_armed : &SILENCE;
    was_summoned = true;
}

/* A guest needs its rank, so it comes only while MPI is open. */
static void answer_summons(const struct call *call)
{
    const struct mpi_thread *thread = call->recorder->model_state;
    if (was_summoned || !mpi_is_usable() || thread->depth > 1)
        return;
    pthread_mutex_lock(&admission);
    if (!was_summoned)
        admit_guest();
    pthread_mutex_unlock(&admission);
}

static void dismiss_guest(void)
{
    gate_bell = &SILENCE;
    if (atomic_exchange(&has_guest, false))
        gate.leave(&gate);
}

static void tell_call(struct call *call, enum gate_event_code code, const struct receipts *receipts)
{
    if (!gate_wants(interests, (unsigned)function_index(call->function), code))
        return;
    struct call_view view;
    view_open(&view, call, code == GATE_FINISHED ? GATE_DONE : GATE_READY);
    if (receipts)
        receipts_complete_view(receipts, call, &view);
    gate.observe(&gate, &(struct gate_event){.code = code, .computation = &view.computation, .peer = -1});
    view_close(&view);
}

/* The root has the words for it, as it judges the log. */
static void tell_finding(struct call *call, enum gate_progress progress)
{
    if (!gate_wants(data_interests, DATA_FINDING, GATE_COMPUTED))
        return;
    struct call_view view;
    view_open(&view, call, progress);
    const struct gate_datum datum = {.kind = DATA_FINDING,
                                     .presence = GATE_STORED,
                                     .name.word = DATA_KINDS[DATA_FINDING].name,
                                     .reads_left = -1};
    gate.observe(&gate, &(struct gate_event){GATE_COMPUTED, &view.computation, &datum, -1, NULL});
    view_close(&view);
}

static bool ends_mpi(const struct call *call)
{
    unsigned kind = call->function->info.kind;
    return (kind == KIND_FINALIZE || kind == KIND_SESSION_FINALIZE) && !mpi_is_usable();
}

void gate_record(struct call *call, call_recorder *record)
{
    /* A binding makes these on its own. */
    if (call_is(call, TRAIT_CONVERSION)) {
        record(call);
        return;
    }
    int saved_errno = errno;
    struct receipts receipts = {0};
    answer_summons(call);
    if (has_guest) {
        tell_call(call, GATE_ABOUT_TO_RUN, NULL);
        messages_tell_sent(&gate, call);
        receipts_expect(&receipts, call);
    }
    unsigned violations_before = thread_violations;
    errno = saved_errno;
    record(call);
    saved_errno = errno;

    answer_summons(call);
    if (has_guest) {
        receipts_tell(&receipts, &gate, call);
        if (thread_violations != violations_before)
            tell_finding(call, GATE_DONE);
        tell_call(call, GATE_FINISHED, &receipts);
        if (ends_mpi(call))
            dismiss_guest();
    }
    receipts_free(&receipts);
    errno = saved_errno;
}

void gate_tell_fatal_error(const char *description)
{
    struct mpi_thread *thread = thread_recorder && fate_is_watched() ? thread_recorder->model_state : NULL;
    if (!has_guest || !gate.catches_failures || !thread || thread->busy || thread->depth == 0)
        return;
    thread_set_busy(thread, true);
    struct call *call = &thread->open[thread->depth - 1].call;
    tell_finding(call, GATE_BROKEN);
    struct call_view view;
    view_open(&view, call, GATE_BROKEN);
    gate.observe(&gate, &(struct gate_event){GATE_FAILED, &view.computation, NULL, -1, description});
    view_close(&view);
    thread_set_busy(thread, false);
}
