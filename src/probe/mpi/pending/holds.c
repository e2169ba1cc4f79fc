#include "probe/mpi/pending/holds.h"

#include <inttypes.h>
#include <stdio.h>

#include "probe/mpi/checks/overlap.h"
#include "probe/mpi/pending/free_watch.h"
#include "probe/mpi/pending/sampling.h"
#include "probe/mpi/requests.h"
#include "probe/mpi/violation.h"
#include "probe/recorder/hash.h"
#include "probe/recorder/pages.h"

enum {
    MAX_HOLDS = 64 * 1024,
    REQUEST_BUCKET_BITS = 12,
    TARGET_BUCKETS = 64,
    /* Columns of one matrix all meet by their bounds, and comparing every pair would take quadratic time. */
    MAX_CANDIDATES = 256,
    MAX_GUARDED_CANDIDATES = 4096,
    SMALL_BUFFER = 4096,
    LARGEST_STACK = 64 * 1024 * 1024,
    MAX_SENTENCE = 256,
    TICKS_PER_HOLD = 15,
    TICKS_PER_SEARCH = 5,
};

_Atomic size_t hold_count;
uint64_t holds_version;

static struct {
    struct hold *pool;
    size_t pool_used;
    struct hold *unused;
    struct interval *trees[2]; /* by `is_written`, so that many sends of one buffer never meet each other */
    struct hold *by_request[1 << REQUEST_BUCKET_BITS];
    struct hold *by_target[TARGET_BUCKETS];
} holds;

static struct hold **request_bucket(MPI_Request request)
{
    return &holds.by_request[hash_index(hash_step(0, HANDLE_BITS(request)), REQUEST_BUCKET_BITS)];
}

static struct hold **target_bucket(int target)
{
    return &holds.by_target[(unsigned)target % TARGET_BUCKETS];
}

static bool is_one_sided(const struct mpi_function *function)
{
    return function->info.kind == KIND_ONE_SIDED;
}

const char *buffer_noun(const struct mpi_function *function, const struct buffer_use *use)
{
    if (is_one_sided(function))
        return use->is_written && function->word_of[ROLE_BUFFER] != NO_WORD ? "result buffer"
                                                                            : "origin buffer";
    if (function->word_of[FIELD_FILE] != NO_WORD)
        return "buffer";
    return use->is_written ? "receive buffer" : "send buffer";
}

static uint64_t bytes_of(const struct buffer_use *use)
{
    return (uint64_t)use->map->size * (uint64_t)use->count;
}

static bool is_contiguous(const struct buffer_use *use)
{
    return use->map->is_dense && bytes_of(use) == use->high - use->low;
}

struct search {
    struct call *call;
    const struct mpi_function *user;
    const struct buffer_use *use;
    unsigned candidates;
    struct hold *found;
    uintptr_t shared;
};

/* Programs give unwanted results one variable, and MPI orders the atomic operations that write it. */
static bool is_atomic_result(const struct mpi_function *function, const struct buffer_use *use)
{
    return is_one_sided(function) && use->is_written && function->word_of[ROLE_BUFFER] != NO_WORD;
}

static uint64_t source_of(const struct call *call)
{
    if (!is_one_sided(call->function))
        return 0;
    uint64_t hash = hash_step(HANDLE_BITS(CALL_HANDLE(MPI_Win, call, FIELD_WINDOW)), 0);
    hash = hash_step(hash, (uint32_t)call_int(call, FIELD_DESTINATION));
    return hash_step(hash, call_word(call, ROLE_TARGET_OFFSET));
}

/* Fetching the same data to the same place again, as benchmarks do, cannot change the result. */
static bool repeats_get(const struct search *search, const struct hold *hold)
{
    return is_one_sided(search->user) && search->user == hold->owner.function && search->use->is_written &&
           search->use->address == hold->use.address && search->use->map == hold->use.map &&
           source_of(search->call) == hold->source;
}

static bool consider(struct interval *node, void *context)
{
    struct search *search = context;
    struct hold *hold = (struct hold *)node;
    const struct buffer_use *use = search->use;
    unsigned most = sampling.takes_all ? MAX_GUARDED_CANDIDATES : MAX_CANDIDATES;
    if (search->candidates++ == most || repeats_get(search, hold))
        return false;
    if (is_atomic_result(hold->owner.function, &hold->use) && is_atomic_result(search->user, use))
        return true;
    if (is_contiguous(use) && is_contiguous(&hold->use)) {
        search->shared = use->low > node->low ? use->low : node->low;
        search->found = hold;
    } else if (sampling_takes_bytes(search->call, bytes_of(use) + bytes_of(&hold->use))) {
        uint64_t start = clock_ticks();
        search->found = buffers_overlap_at(use, &hold->use, &search->shared) ? hold : NULL;
        budget_spend(BUDGET_BYTES, search->call, clock_ticks() - start);
    }
    return !search->found;
}

static void report_overlap(const struct search *search)
{
    struct hold *hold = search->found;
    const struct buffer_use *use = search->use;
    const char *pending = hold->owner.function->info.name;
    char detail[MAX_SENTENCE];
    if (is_contiguous(use) && is_contiguous(&hold->use))
        snprintf(detail, sizeof detail,
                 "They share %" PRIuPTR " bytes, from byte %" PRIuPTR " of this buffer's %" PRIu64
                 " and byte %" PRIuPTR " of the pending one's %" PRIu64 ".",
                 (use->high < hold->use.high ? use->high : hold->use.high) - search->shared,
                 search->shared - use->low, bytes_of(use), search->shared - hold->use.low,
                 bytes_of(&hold->use));
    else
        snprintf(detail, sizeof detail,
                 "By their datatypes, byte %" PRIuPTR " of this buffer is byte %" PRIuPTR
                 " of the pending one.",
                 search->shared - use->low, search->shared - hold->use.low);
    /* A change of its data would only follow from this. */
    hold->is_reported = true;
    holds_version++;
    violation_report(search->call,
                     &(struct violation){.kind = VIOLATION_BUFFER_OVERLAP,
                                         .places = {{.note = "uses the buffer"},
                                                    {hold->started_at, "started the pending operation"}},
                                         .detail = detail,
                                         .fix =
                                             "give each operation its own memory, or complete the first one "
                                             "before the second starts."},
                     "the %s of %s overlaps the %s of a pending %s", buffer_noun(search->user, use),
                     search->user->info.name, buffer_noun(hold->owner.function, &hold->use), pending);
}

void holds_check_overlap(struct call *call, const struct mpi_function *user,
                         const struct buffer_list *buffers)
{
    if (requests_may_be_stale())
        return;
    for (const struct buffer_use *use = buffers->uses; use < buffers->uses + buffers->count; use++) {
        struct search search = {.call = call, .user = user, .use = use};
        if (interval_visit(holds.trees[true], use->low, use->high, consider, &search) && use->is_written)
            interval_visit(holds.trees[false], use->low, use->high, consider, &search);
        budget_spend(BUDGET_CALLS, call, TICKS_PER_SEARCH + search.candidates);
        if (search.found) {
            report_overlap(&search);
            return;
        }
    }
}

static void link_hold(struct hold *hold, enum hold_list list, struct hold **first)
{
    hold->links[list].next = *first;
    hold->links[list].from = first;
    if (*first)
        (*first)->links[list].from = &hold->links[list].next;
    *first = hold;
}

static struct hold *take_unused(void)
{
    struct hold *hold = holds.unused;
    if (hold) {
        holds.unused = hold->links[0].next;
        return hold;
    }
    if (!holds.pool)
        holds.pool = pages_reserve(MAX_HOLDS * sizeof *holds.pool);
    return holds.pool && holds.pool_used < MAX_HOLDS ? &holds.pool[holds.pool_used++] : NULL;
}

static void change_count(int change)
{
    atomic_store_explicit(&hold_count, hold_count + (size_t)change, memory_order_relaxed);
    holds_version++;
}

static void take_digest(struct call *call, struct hold *hold)
{
    uint64_t bytes = bytes_of(&hold->use);
    bool is_small = bytes <= SMALL_BUFFER && is_contiguous(&hold->use);
    enum digest_extent extent = is_small || sampling_takes_bytes(call, bytes) ? DIGEST_WHOLE : DIGEST_SAMPLE;
    struct digest digest = digest_of(&hold->use, extent);
    budget_spend(is_small || extent == DIGEST_SAMPLE ? BUDGET_CALLS : BUDGET_BYTES, call, 2 * digest.ticks);
    hold->extent = digest.is_readable ? extent : DIGEST_NONE;
    hold->hash = digest.hash;
}

void holds_add(struct call *call, const struct buffer_list *buffers, const struct hold_owner *owner)
{
    struct mark started_at = call_mark(call);
    budget_spend(BUDGET_CALLS, call, buffers->count * TICKS_PER_HOLD);
    for (const struct buffer_use *use = buffers->uses; use < buffers->uses + buffers->count; use++) {
        struct hold *hold = use->low < use->high && !use->map->lacks_places ? take_unused() : NULL;
        if (!hold)
            continue;
        *hold = (struct hold){.bounds = {.low = use->low, .high = use->high},
                              .use = *use,
                              .owner = *owner,
                              .started_at = started_at,
                              .frame = call->frame,
                              .free_watch = free_watch_begin(call, use->low),
                              .source = source_of(call)};
        type_map_retain(use->map);
        interval_insert(&holds.trees[use->is_written], &hold->bounds);
        if (owner->request != MPI_REQUEST_NULL)
            link_hold(hold, HOLDS_OF_REQUEST, request_bucket(owner->request));
        if (is_one_sided(owner->function))
            link_hold(hold, HOLDS_OF_TARGET, target_bucket(owner->target));
        if (!use->is_written)
            take_digest(call, hold);
        change_count(1);
    }
}

static void drop(struct hold *hold)
{
    for (enum hold_list list = 0; list < HOLD_LISTS; list++) {
        struct hold *next = hold->links[list].next;
        if (hold->links[list].from)
            *hold->links[list].from = next;
        if (next)
            next->links[list].from = hold->links[list].from;
    }
    interval_remove(&holds.trees[hold->use.is_written], &hold->bounds);
    type_map_release(hold->use.map);
    free_watch_end(hold->free_watch);
    hold->links[0].next = holds.unused;
    holds.unused = hold;
    change_count(-1);
}

/* It lay above the call that started it, and lies below the one that completes it. */
static bool has_lost_its_frame(const struct call *call, const struct hold *hold)
{
    uintptr_t then = (uintptr_t)hold->frame;
    uintptr_t now = (uintptr_t)call->frame;
    return then < hold->use.low && hold->use.low < now && now - then < LARGEST_STACK;
}

static void report_freed(struct call *call, const struct hold *hold)
{
    struct violation violation = {
        .kind = VIOLATION_BUFFER_MODIFIED,
        .places = {{hold->started_at, "starts the operation"},
                   {call_mark(call), "completes it"},
                   {free_watch_place(call, hold->free_watch), "frees the buffer"}},
        .detail =
            "MPI may use the memory at any time in between. A block is also freed when realloc moves it, "
            "or when its container grows.",
        .fix = "complete the operation before the buffer is freed or resized."};
    violation_report(call, &violation, "the %s of %s is freed before %s completes the operation",
                     buffer_noun(hold->owner.function, &hold->use), hold->owner.function->info.name,
                     call->function->info.name);
}

static void check_unchanged(struct call *call, const struct hold *hold)
{
    if (hold->is_reported)
        return;
    if (hold->free_watch && heap_read(&hold->free_watch->freed_by) && !requests_may_be_stale()) {
        report_freed(call, hold);
        return;
    }
    if (hold->extent == DIGEST_NONE)
        return;
    struct digest digest = digest_of(&hold->use, hold->extent);
    if ((digest.is_readable && digest.hash == hold->hash) || requests_may_be_stale())
        return;
    struct violation violation = {
        .kind = VIOLATION_BUFFER_MODIFIED,
        .places = {{hold->started_at, "starts the operation"}, {call_mark(call), "completes it"}},
        .detail =
            "MPI may read the buffer at any time in between, so either the old or the new data is sent.",
        .fix = "complete the operation before the buffer is written or freed, or use a second buffer; "
               "--guard finds the line that writes."};
    if (has_lost_its_frame(call, hold)) {
        violation.detail = "The buffer is a local variable of a function that has returned meanwhile.";
        violation.fix =
            "complete the operation before that function returns, or use a buffer that outlives it.";
    }
    violation_report(call, &violation, "the %s of %s is %s before %s completes the operation",
                     buffer_noun(hold->owner.function, &hold->use), hold->owner.function->info.name,
                     digest.is_readable ? "changed" : "freed", call->function->info.name);
}

/* Without a call, nothing is checked. */
static void end_request(struct call *call, MPI_Request request)
{
    for (struct hold *hold = *request_bucket(request), *next = NULL; hold; hold = next) {
        next = hold->links[HOLDS_OF_REQUEST].next;
        if (hold->owner.request != request)
            continue;
        if (call)
            check_unchanged(call, hold);
        drop(hold);
    }
}

void holds_complete_request(struct call *call, MPI_Request request)
{
    end_request(call, request);
}

void holds_note_cancel(MPI_Request request)
{
    for (struct hold *hold = *request_bucket(request); hold; hold = hold->links[HOLDS_OF_REQUEST].next) {
        if (hold->owner.request != request)
            continue;
        free_watch_end(hold->free_watch);
        hold->free_watch = NULL;
    }
}

void holds_drop_request(MPI_Request request)
{
    end_request(NULL, request);
}

void holds_complete_target(struct call *call, const void *window, int target)
{
    bool takes_all = target == ALL_TARGETS;
    struct hold **first = takes_all ? holds.by_target : target_bucket(target);
    for (struct hold **bucket = first; bucket < first + (takes_all ? TARGET_BUCKETS : 1); bucket++) {
        for (struct hold *hold = *bucket, *next = NULL; hold; hold = next) {
            next = hold->links[HOLDS_OF_TARGET].next;
            const struct hold_owner *owner = &hold->owner;
            if ((owner->window && owner->window != window) || (!takes_all && owner->target != target))
                continue;
            check_unchanged(call, hold);
            drop(hold);
        }
    }
}

void holds_drop_all(void)
{
    while (hold_count > 0)
        drop((struct hold *)(holds.trees[false] ? holds.trees[false] : holds.trees[true]));
}

void holds_visit(uintptr_t low, uintptr_t high, interval_visitor *visit, void *context)
{
    if (interval_visit(holds.trees[true], low, high, visit, context))
        interval_visit(holds.trees[false], low, high, visit, context);
}
