/* A line that leaks again and again is a finding of its own. The objects of one kind that were made only once
 * are one finding together, since they cannot make the job grow. */
#include "probe/mpi/checks/leaks.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>

#include "probe/mpi/handle_terms.h"
#include "probe/mpi/origins.h"
#include "probe/mpi/violation.h"
#include "probe/mpi/words.h"

enum {
    /* mpi4py keeps a private duplicate of each communicator on which it reduces Python objects. It makes that
     * on the line of the user's reduction, and nobody frees those of MPI_COMM_WORLD and MPI_COMM_SELF. */
    MPI4PY_OWN_COMMS = 2
};

/* What one call in the program has made, whoever its callers were. */
struct tally {
    const struct origin *worst;
    uintptr_t caller;
    uint64_t made;
    uint64_t live;
};

static uint64_t live_of(const struct origin *origin)
{
    return origin->made - origin->freed;
}

static uintptr_t caller_behind_binding(const struct origin *origin)
{
    size_t index = 0;
    while (!origin->is_script && index + 1 < ORIGIN_CALLERS && origin->callers[index + 1] &&
           library_kind_at(origin->callers[index]) == LIBRARY_MPI_BINDING)
        index++;
    return origin->callers[index];
}

static bool is_same_call(const struct tally *tally, const struct origin *origin)
{
    return tally->worst->function == origin->function && tally->caller == caller_behind_binding(origin);
}

/* Returns how many calls have leaked. */
static size_t fill_tallies(struct tally *tallies, const struct origin *origins, size_t origin_count)
{
    size_t count = 0;
    for (const struct origin *origin = origins; origin < origins + origin_count; origin++) {
        if (live_of(origin) == 0)
            continue;
        struct tally *tally = tallies;
        while (tally < tallies + count && !is_same_call(tally, origin))
            tally++;
        if (tally == tallies + count)
            tallies[count++] = (struct tally){.worst = origin, .caller = caller_behind_binding(origin)};
        if (live_of(origin) > live_of(tally->worst))
            tally->worst = origin;
        tally->live += live_of(origin);
    }
    for (struct tally *tally = tallies; tally < tallies + count; tally++) {
        for (const struct origin *origin = origins; origin < origins + origin_count; origin++)
            tally->made += is_same_call(tally, origin) ? origin->made : 0;
    }
    return count;
}

static bool is_installed_library(const char *path)
{
    return library_is_toolkit(path) || strncmp(path, "/usr/lib", strlen("/usr/lib")) == 0 ||
           strncmp(path, "/lib", strlen("/lib")) == 0;
}

/* Libraries keep a few objects for as long as they live, and their users can do nothing about it. */
static bool is_kept_by_library(const struct tally *tally)
{
    const struct origin *origin = tally->worst;
    if (origin->is_script || library_kind_at(tally->caller) == LIBRARY_MPI4PY)
        return function_index(origin->function) == FUNCTION_MPI_Comm_dup && tally->live <= MPI4PY_OWN_COMMS;
    Dl_info module;
    return tally->live == 1 && dladdr((const void *)tally->caller, &module) && module.dli_fname &&
           is_installed_library(module.dli_fname);
}

static void report_repeated(struct call *call, const struct tally *tally)
{
    const struct handle_terms *terms = &HANDLE_TERMS[tally->worst->kind];
    uint64_t freed = tally->made - tally->live;
    struct words detail =
        freed ? words_of("This line made %" PRIu64 " on one rank, and %" PRIu64 " of them %s %s.",
                         tally->made, freed, freed == 1 ? "was" : "were", terms->freed)
              : words_of("This line made %" PRIu64
                         " on one rank and none was %s: the job grows by one with each "
                         "call.",
                         tally->made, terms->freed);
    struct words fix = words_of("call %s after the last use of each, or make one %s and use it again.",
                                terms->freeing_function, terms->noun);
    struct violation violation = {.kind = VIOLATION_RESOURCE_LEAK,
                                  .places = {{tally->worst->mark, NULL}},
                                  .detail = detail.text,
                                  .fix = fix.text,
                                  .count = tally->live};
    violation_report(call, &violation, "%" PRIu64 " %ss from %s are never %s", tally->live, terms->noun,
                     tally->worst->function->info.name, terms->freed);
}

static void report_single_ones(struct call *call, enum handle_kind kind, const struct tally *tallies,
                               size_t count)
{
    const struct handle_terms *terms = &HANDLE_TERMS[kind];
    struct words fix = words_of("call %s before MPI_Finalize.", terms->freeing_function);
    struct violation violation = {.kind = VIOLATION_RESOURCE_LEAK, .fix = fix.text};
    struct words notes[MAX_VIOLATION_PLACES];
    const struct tally *first = NULL;
    for (const struct tally *tally = tallies; tally < tallies + count; tally++) {
        if (tally->worst->kind != kind || tally->live != 1)
            continue;
        first = first ? first : tally;
        uint64_t index = violation.count++;
        if (index >= MAX_VIOLATION_PLACES)
            continue;
        notes[index] = tally->made == 1 ? words_of("made once")
                                        : words_of("made %" PRIu64 ", %s %" PRIu64, tally->made, terms->freed,
                                                   tally->made - 1);
        violation.places[index] = (struct violation_place){tally->worst->mark, notes[index].text};
    }
    struct words detail = words_of("The first %d are shown.", MAX_VIOLATION_PLACES);
    violation.detail = violation.count > MAX_VIOLATION_PLACES ? detail.text : NULL;
    if (violation.count > 1)
        violation_report(call, &violation, "%" PRIu64 " %ss are never %s", violation.count, terms->noun,
                         terms->freed);
    else if (first)
        violation_report(call, &violation, "%s %s from %s is never %s", terms->article, terms->noun,
                         first->worst->function->info.name, terms->freed);
}

void check_leaks_at_finalize(struct call *call)
{
    /* A session's objects may outlive MPI_Finalize. */
    if (open_sessions > 0)
        return;
    call_hold_tables(call);
    size_t origin_count = 0;
    const struct origin *origins = origins_list(&origin_count);
    struct tally *tallies = calloc(origin_count + 1, sizeof *tallies);
    size_t count = tallies ? fill_tallies(tallies, origins, origin_count) : 0;
    for (size_t i = 0; i < count; i++) {
        if (is_kept_by_library(&tallies[i]))
            tallies[i].live = 0;
        else if (tallies[i].live > 1)
            report_repeated(call, &tallies[i]);
    }
    for (enum handle_kind kind = 0; count > 0 && kind < HANDLE_KINDS; kind++)
        report_single_ones(call, kind, tallies, count);
    free(tallies);
}
