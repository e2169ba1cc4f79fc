/* rma-sync and rma-race: what it takes several ranks' records to prove about windows. */
#include <inttypes.h>

#include "analysis/checks.h"
#include "analysis/places.h"
#include "base/containers.h"
#include "base/text.h"
#include "model/mpi/windows/state.h"

struct wording {
    const char *message;
    const char *detail;
    const char *fix;
    const char *notes[2]; /* by end */
};

struct reported {
    const struct window_fault *first;
    size_t finding;
    const char *notes[2];
};

static const char *call_at(const struct window_fault *fault, size_t end)
{
    return fault->ends[end].site->function;
}

static const char *fix_for_bounds(const struct window_fault *fault)
{
    bool fits_as_bytes = fault->unit > 1 && fault->displacement > 0 && fault->displacement < fault->size &&
                         fault->displacement % fault->unit == 0 && fault->low >= fault->size;
    if (fits_as_bytes)
        return "count the displacement in the target's unit, not in bytes; or make its window larger.";
    return "keep the displacement and the count within the target's window, whose size is given in bytes.";
}

static struct wording word_bounds(struct case_file *file, const struct window_fault *fault)
{
    const char *bytes = fault->low < fault->high
                            ? phrase(file, "bytes %" PRId64 " to %" PRId64, fault->low, fault->high - 1)
                            : "past any address";
    return (struct wording){phrase(file, "%s reaches outside the target's window", call_at(fault, 0)),
                            phrase(file,
                                   "Rank %d's displacement of %" PRId64 ", in units of %" PRId64
                                   ", reaches %s of rank %d's window, "
                                   "which has %" PRId64 " bytes.",
                                   fault->ends[0].rank, fault->displacement, fault->unit, bytes,
                                   fault->target, fault->size),
                            fix_for_bounds(fault),
                            {NULL, "makes the target's window"}};
}

static struct wording word_attachment(struct case_file *file, const struct window_fault *fault)
{
    const char *detail =
        phrase(file, "Rank %d reaches %" PRId64 " bytes from address %#" PRIx64 " of rank %d.",
               fault->ends[0].rank, fault->high - fault->low, fault->low, fault->target);
    if (fault->kind == FAULT_DETACHED)
        return (struct wording){
            phrase(file, "%s reaches memory that the target has detached", call_at(fault, 0)),
            detail,
            "detach the memory only after every access to it is complete.",
            {NULL, "detaches it"}};
    return (struct wording){
        phrase(file, "%s reaches memory that the target has not attached", call_at(fault, 0)),
        detail,
        "attach all of it first, and give the target's address from MPI_Get_address as the displacement.",
        {NULL, "makes the dynamic window"}};
}

static struct wording word_forbidden_put(struct case_file *file, const struct window_fault *fault)
{
    return (struct wording){phrase(file, "%s changes a window for which %s asserts MPI_MODE_NOPUT",
                                   call_at(fault, 0), call_at(fault, 1)),
                            phrase(file,
                                   "Rank %d writes to rank %d, whose assertion is about its own window.",
                                   fault->ends[0].rank, fault->target),
                            "drop MPI_MODE_NOPUT on the ranks that are written to in this epoch.",
                            {NULL, "asserts MPI_MODE_NOPUT"}};
}

static struct wording word_lone_assertion(struct case_file *file, const struct window_fault *fault)
{
    const char *name = "MPI_MODE_NOCHECK";
    if (fault->assertion != ASSERTS_NO_CHECK)
        name = fault->assertion == ASSERTS_NO_PRECEDE ? "MPI_MODE_NOPRECEDE" : "MPI_MODE_NOSUCCEED";
    return (struct wording){
        phrase(file, "%s asserts %s, but the matching %s of another rank does not", call_at(fault, 0), name,
               call_at(fault, 1)),
        phrase(file, "Rank %d gives it and rank %d does not.", fault->ends[0].rank, fault->ends[1].rank),
        phrase(file, "give %s to all of the matching calls, or to none.", name),
        {"with the assertion", "without it"}};
}

static const char *phrase_racers(struct case_file *file, const struct window_fault *fault)
{
    int first = fault->ends[0].rank;
    int second = fault->ends[1].rank;
    const char *who = first == second ? phrase(file, "Two accesses of rank %d", first)
                                      : phrase(file, "Ranks %d and %d", first < second ? first : second,
                                               first < second ? second : first);
    const char *when =
        first == second ? "with no flush between them" : "under shared locks, in no fixed order";
    if (fault->epoch < EPOCH_SHARED_LOCK)
        when = fault->epoch == EPOCH_FENCE ? "between the same two fences" : "in one exposure epoch";
    return phrase(file, "%s both reach byte %" PRId64 " of rank %d's window, %s.", who, fault->low,
                  fault->target, when);
}

static const char *fix_for_race(const struct window_fault *fault)
{
    if (fault->epoch < EPOCH_SHARED_LOCK)
        return "give each access its own elements or its own epoch, or use MPI_Accumulate with one operation "
               "for both.";
    if (fault->ends[0].rank == fault->ends[1].rank)
        return "call MPI_Win_flush between the two, or use accumulates, which keep their order.";
    return "take exclusive locks, use MPI_Accumulate with one operation for both, or flush the first and "
           "then "
           "synchronise the ranks.";
}

static struct wording word_race(struct case_file *file, const struct window_fault *fault)
{
    const char *calls = text_equal(call_at(fault, 0), call_at(fault, 1))
                            ? phrase(file, "two calls of %s", call_at(fault, 0))
                            : phrase(file, "%s and %s", call_at(fault, 0), call_at(fault, 1));
    return (struct wording){phrase(file, "%s reach the same window memory at the same time", calls),
                            phrase_racers(file, fault),
                            fix_for_race(fault),
                            {NULL, NULL}};
}

static const char *phrase_atomic(struct case_file *file, const struct fault_end *end)
{
    return phrase(file, "%s on %s", end->operation ? end->operation : "an atomic access",
                  end->element ? end->element : "pairs");
}

static struct wording word_mixed_accumulates(struct case_file *file, const struct window_fault *fault)
{
    const char *first = phrase_atomic(file, &fault->ends[0]);
    const char *second = phrase_atomic(file, &fault->ends[1]);
    return (struct wording){
        phrase(file, "%s and %s reach the same window memory at the same time", first, second),
        phrase_racers(file, fault),
        "accumulates are atomic only with one operation and one basic type: use the same, or order them.",
        {first, second}};
}

static struct wording word_lost_update(struct case_file *file, const struct window_fault *fault)
{
    return (struct wording){
        phrase(
            file,
            "ranks update the same window memory with %s and %s at the same time, so an update can be lost",
            call_at(fault, 1), call_at(fault, 0)),
        phrase_racers(file, fault),
        "update it in one call, with MPI_Accumulate or MPI_Fetch_and_op, or hold an exclusive lock around "
        "both.",
        {"writes it back", "reads it"}};
}

static struct wording word_unpaired(struct case_file *file, const struct window_fault *fault)
{
    const char *counterpart = fault->kind == FAULT_UNPAIRED_START ? "MPI_Win_post" : "MPI_Win_start";
    int own = fault->ends[0].rank;
    int other = fault->ends[1].rank;
    return (struct wording){
        phrase(file, "%s names a rank that has no %s to match it", call_at(fault, 0), counterpart),
        phrase(file,
               "Calls of %s on rank %d that name rank %d: %" PRIu64
               ". Calls of %s on rank %d that name rank %d: %" PRIu64 ".",
               call_at(fault, 0), own, other, fault->epochs[0], counterpart, other, own, fault->epochs[1]),
        "give MPI_Win_start the ranks that this one accesses, and MPI_Win_post the ranks that access this "
        "one.",
        {NULL, text_equal(call_at(fault, 1), counterpart) ? "does not match it" : "makes the window"}};
}

static const struct {
    enum finding_id id;
    struct wording (*word)(struct case_file *file, const struct window_fault *fault);
} KINDS[] = {
    [FAULT_OUT_OF_BOUNDS] = {FINDING_RMA_SYNC, word_bounds},
    [FAULT_NOT_ATTACHED] = {FINDING_RMA_SYNC, word_attachment},
    [FAULT_DETACHED] = {FINDING_RMA_SYNC, word_attachment},
    [FAULT_FORBIDDEN_PUT] = {FINDING_RMA_SYNC, word_forbidden_put},
    [FAULT_LONE_ASSERTION] = {FINDING_RMA_SYNC, word_lone_assertion},
    [FAULT_RACE] = {FINDING_RMA_RACE, word_race},
    [FAULT_MIXED_ACCUMULATES] = {FINDING_RMA_RACE, word_mixed_accumulates},
    [FAULT_LOST_UPDATE] = {FINDING_RMA_RACE, word_lost_update},
    [FAULT_UNPAIRED_START] = {FINDING_RMA_SYNC, word_unpaired},
    [FAULT_UNPAIRED_POST] = {FINDING_RMA_SYNC, word_unpaired},
};

static bool is_race(const struct window_fault *fault)
{
    return KINDS[fault->kind].id == FINDING_RMA_RACE;
}

/* A race is one for each pair of lines, in either order. The rest are one for each guilty line. */
static bool is_repeat(struct case_file *file, const struct window_fault *first,
                      const struct window_fault *fault)
{
    if (first->kind != fault->kind || first->job != fault->job)
        return false;
    bool is_straight = same_place(file, first->ends[0].site, fault->ends[0].site);
    if (!is_race(fault))
        return is_straight;
    return same_place(file, first->ends[!is_straight].site, fault->ends[0].site) &&
           same_place(file, first->ends[is_straight].site, fault->ends[1].site);
}

static struct reported start_finding(struct case_file *file, const struct window_fault *fault)
{
    struct wording wording = KINDS[fault->kind].word(file, fault);
    struct finding *finding = diagnosis_add_finding(file->diagnosis, KINDS[fault->kind].id);
    finding->count = 0;
    finding->message = text_printable(wording.message);
    finding->fix = text_copy(wording.fix);
    sentences_add(&finding->notes, "%s", wording.detail);
    return (struct reported){
        fault, arrlenu(file->diagnosis->findings) - 1, {wording.notes[0], wording.notes[1]}};
}

static void report(struct case_file *file, struct reported **reported, const struct window_fault *fault)
{
    const struct reported *found = NULL;
    FOR_EACH (known, *reported) {
        if (is_repeat(file, known->first, fault))
            found = known;
    }
    if (!found) {
        arrput(*reported, start_finding(file, fault));
        found = &arrlast(*reported);
    }
    struct finding *finding = &file->diagnosis->findings[found->finding];
    bool is_crossed = !same_place(file, found->first->ends[0].site, fault->ends[0].site);
    finding->count += fault->count;
    for (size_t end = 0; end < COUNT_OF(fault->ends); end++) {
        FOR_EACH (rank, fault->ranks[end])
            locations_add(file, &finding->locations, fault->ends[end].site, *rank,
                          found->notes[end ^ is_crossed]);
    }
}

/* A library finds out about a fault in its own time, on the origin or on the target. */
static bool stopped_in_window_call(const struct job *job)
{
    for (int rank = 0; rank < job->size; rank++) {
        FOR_EACH (thread, job->processes[rank] ? job->processes[rank]->threads : NULL) {
            const struct open_call *call = mpi_thread_call(*thread);
            if (call && call->is_on_window)
                return true;
        }
    }
    return false;
}

static bool probe_found_epoch_fault(const struct job *job)
{
    for (int rank = 0; rank < job->size; rank++) {
        FOR_EACH (violation, job->processes[rank] ? job->processes[rank]->violations : NULL) {
            if (violation->kind == VIOLATION_RMA_SYNC)
                return true;
        }
    }
    return false;
}

static bool has_crashed(const struct job *job)
{
    for (int rank = 0; rank < job->size; rank++) {
        if (job->processes[rank] && job->processes[rank]->process->fault.number)
            return true;
    }
    return false;
}

static bool corrupts_memory(const struct window_fault *fault)
{
    return fault->kind == FAULT_OUT_OF_BOUNDS || fault->kind == FAULT_NOT_ATTACHED ||
           fault->kind == FAULT_DETACHED;
}

static void note_overwritten_target(struct case_file *file, const struct window_fault *fault)
{
    const struct mpi_process *target = corrupts_memory(fault) ? fault->job->processes[fault->target] : NULL;
    if (target)
        hmput(file->overwritten, run_find_process(file->run, target->process->number), true);
}

static bool may_stop_job(const struct window_fault *fault)
{
    return (corrupts_memory(fault) && has_crashed(fault->job)) ||
           (!is_race(fault) && stopped_in_window_call(fault->job));
}

static void describe_limits(struct case_file *file, const struct windows *windows)
{
    FOR_EACH (search, windows->searches) {
        if ((*search)->was_cut_short)
            sentences_add(
                &file->diagnosis->gaps,
                "some one-sided accesses were not checked for races: a target had more than %d unordered "
                "ones, a job more than %d, or one lay across more than %d others",
                MAX_ACCESSES_PER_TARGET, MAX_ACCESSES, MAX_COMPARISONS);
    }
    if (windows->has_unproven_races)
        sentences_add(
            &file->diagnosis->gaps,
            "some one-sided accesses conflict, but calls that could not be followed may have ordered them");
    if (windows->has_too_many_regions)
        sentences_add(&file->diagnosis->gaps,
                      "the bounds of a dynamic window with more than %d attached regions were not checked",
                      MAX_REGIONS);
}

void check_windows(struct case_file *file)
{
    const struct windows *windows = file->past ? file->past->windows : NULL;
    struct reported *reported = NULL;
    for (ptrdiff_t i = 0; windows && i < hmlen(windows->faults); i++) {
        if (!case_is_explained(file, windows->faults[i].value.job))
            report(file, &reported, &windows->faults[i].value);
    }
    FOR_EACH (each, reported) {
        note_overwritten_target(file, each->first);
        if (may_stop_job(each->first))
            case_explain(file, each->first->job);
    }
    FOR_EACH (job, file->mpi->jobs) {
        if (probe_found_epoch_fault(*job) && stopped_in_window_call(*job))
            case_explain(file, *job);
    }
    if (windows)
        describe_limits(file, windows);
    arrfree(reported);
}
