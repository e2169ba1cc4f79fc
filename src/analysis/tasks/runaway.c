/* runaway: the loop or the recursion that had got furthest when the runtime passed its limit. */
#include <inttypes.h>

#include "analysis/checks.h"
#include "analysis/places.h"
#include "analysis/tasks/naming.h"
#include "base/containers.h"
#include "base/order.h"
#include "base/text.h"

enum {
    BYTES_PER_KIBIBYTE = 1024,
    MOST_HOLDERS = 3,
    /* A statement that holds less than this part of the most is not worth naming. */
    LEAST_SHARE_DIVISOR = 20
};

/* A loop or a recursive call. The fragment's trail ends with it. */
struct suspect {
    struct fragment fragment;
    int64_t progress; /* its counter, or its depth; 0 for no suspect */
    bool is_recursion;
};

static bool occurs_before(const struct fragment *fragment, uint32_t step)
{
    for (uint32_t i = 0; i < step; i++) {
        if (fragment->trail[i].statement == fragment->trail[step].statement)
            return true;
    }
    return false;
}

static struct suspect suspect_at(const struct task_case *task_case, const struct fragment *fragment,
                                 uint32_t step)
{
    struct suspect suspect = {.fragment = *fragment};
    suspect.fragment.depth = step + 1;
    if (fragment->trail[step].statement == NO_STATEMENT)
        return suspect;
    enum task_role role = statement_of(task_case, &suspect.fragment)->role;
    suspect.is_recursion =
        (role == TASK_ROLE_CALL || role == TASK_ROLE_COMPUTE) && occurs_before(fragment, step);
    if (suspect.is_recursion)
        suspect.progress = fragment_full_depth(&suspect.fragment);
    else if (role == TASK_ROLE_WHILE || role == TASK_ROLE_FOR)
        suspect.progress = llabs(fragment->trail[step].counter);
    return suspect;
}

static bool is_for_loop(const struct task_case *task_case, const struct suspect *suspect)
{
    return statement_of(task_case, &suspect->fragment)->role == TASK_ROLE_FOR;
}

/* Among the steps since those that are left out. */
static uint32_t latest_repeats(const struct fragment *fragment, int32_t statement)
{
    uint32_t repeats = 0;
    for (uint32_t i = fragment->depth; i > 0 && fragment->trail[i - 1].statement != NO_STATEMENT; i--)
        repeats += fragment->trail[i - 1].statement == statement;
    return repeats;
}

/* The deepest call may be a harmless one at the tip of the recursion. Those that drive it fill its trail, and
 * the first of them in the program is the same wherever the run was stopped. */
static struct suspect driver_of(const struct task_case *task_case, const struct suspect *tip)
{
    const struct fragment *fragment = &tip->fragment;
    struct suspect driver = *tip;
    uint32_t driver_repeats = latest_repeats(fragment, fragment_statement(fragment));
    for (uint32_t step = fragment->depth; step-- > 0;) {
        struct suspect outer = suspect_at(task_case, fragment, step);
        int32_t statement = fragment->trail[step].statement;
        uint32_t repeats = latest_repeats(fragment, statement);
        bool is_as_frequent = repeats + 1 >= driver_repeats && repeats > 1;
        bool is_earlier = statement < fragment_statement(&driver.fragment);
        if (outer.is_recursion && (repeats > driver_repeats + 1 || (is_as_frequent && is_earlier))) {
            driver = outer;
            driver_repeats = repeats;
        }
    }
    return driver;
}

static struct suspect furthest_suspect(const struct task_case *task_case)
{
    struct suspect furthest = {0};
    FOR_EACH (fragment, task_case->evidence->fragments) {
        for (uint32_t step = 0; fragment->state == FRAGMENT_UNFOLDING && step < fragment->depth; step++) {
            struct suspect suspect = suspect_at(task_case, fragment, step);
            if (suspect.progress > furthest.progress)
                furthest = suspect;
        }
    }
    return furthest.is_recursion ? driver_of(task_case, &furthest) : furthest;
}

/* A for loop always ends. What has started it over and over may not. */
static struct suspect repeater_of(const struct task_case *task_case, const struct suspect *loop)
{
    struct suspect repeater = {0};
    for (uint32_t step = 0; step + 1 < loop->fragment.depth; step++) {
        struct suspect outer = suspect_at(task_case, &loop->fragment, step);
        if (outer.progress > 1 && outer.progress > repeater.progress && !is_for_loop(task_case, &outer))
            repeater = outer;
    }
    return repeater.is_recursion ? driver_of(task_case, &repeater) : repeater;
}

static const char *phrase_bytes(struct case_file *file, uint64_t bytes)
{
    static const char UNITS[] = "KMGT";
    size_t unit = 0;
    uint64_t scale = BYTES_PER_KIBIBYTE;
    for (; UNITS[unit + 1] && bytes / scale >= BYTES_PER_KIBIBYTE; unit++)
        scale *= BYTES_PER_KIBIBYTE;
    int decimals = bytes % scale != 0;
    return phrase(file, "%.*f %ciB", decimals, (double)bytes / (double)scale, UNITS[unit]);
}

static int compare_holdings(const void *first, const void *second)
{
    return ORDER(((const struct holding *)second)->bytes, ((const struct holding *)first)->bytes);
}

/* A vector, the largest first. */
static struct holding *holdings_on_all_ranks(const struct task_case *task_case)
{
    struct holding *totals = NULL;
    for (int id = 0; id < arrlen(task_case->job->program->statements); id++)
        arrput(totals, (struct holding){.statement = id});
    FOR_EACH (holding, task_case->evidence->holdings) {
        if (holding->statement < 0 || holding->statement >= arrlen(totals))
            continue;
        totals[holding->statement].unfinished += holding->unfinished;
        totals[holding->statement].values += holding->values;
        totals[holding->statement].bytes += holding->bytes;
    }
    if (totals)
        qsort(totals, arrlenu(totals), sizeof *totals, compare_holdings);
    return totals;
}

static void add_holder(const struct task_case *task_case, struct finding *finding,
                       const struct holding *holding)
{
    struct case_file *file = task_case->file;
    const char **parts = NULL;
    if (holding->unfinished > 0)
        arrput(parts, phrase_count(file, holding->unfinished, "unfinished fragment"));
    if (holding->values > 0)
        arrput(parts, phrase_count(file, holding->values, "stored value"));
    const char *note = phrase(file, "%s holds %s%s%s", phrase_statement(task_case, holding->statement),
                              phrase_bytes(file, holding->bytes), parts ? ", in " : "",
                              phrase_list(file, parts, arrlenu(parts)));
    locations_add_statement(task_case, &finding->locations, holding->statement, note);
    arrfree(parts);
}

static const char *phrase_suspect(const struct task_case *task_case, const struct suspect *suspect)
{
    if (suspect->progress == 0)
        return "the program";
    const char *name = statement_of(task_case, &suspect->fragment)->name;
    if (suspect->is_recursion)
        return phrase(task_case->file, "the recursion of %s", name ? name : "a sub");
    return phrase_fragment(task_case, &suspect->fragment);
}

static void add_suspect(const struct task_case *task_case, struct finding *finding,
                        const struct suspect *suspect)
{
    const char *note = suspect->is_recursion
                           ? phrase(task_case->file, "it is %" PRId64 " steps deep", suspect->progress)
                           : "it has got this far";
    if (suspect->progress > 0)
        locations_add_fragment(task_case, &finding->locations, &suspect->fragment, note);
}

static void describe_limit(const struct task_case *task_case, struct finding *finding, const char *who)
{
    struct case_file *file = task_case->file;
    const struct excess *excess = task_case->evidence->excesses;
    finding->message = text_format("%s unfolds until it passes the memory limit", who);
    if (!excess)
        return;
    text_append(&finding->message, " of %s", phrase_bytes(file, excess->bytes_allowed));
    sentences_add(
        &finding->notes,
        excess->limit == LIMIT_GRAPH
            ? "Rank %d held %s in records of fragments, which --memory-limit bounds."
            : "Rank %d held %s in fragments and their blocks, more than its share of the node's memory.",
        excess->rank, phrase_bytes(file, excess->bytes_held));
}

static const char *remedy_for(const struct task_case *task_case, const struct suspect *guilty)
{
    const struct excess *excess = task_case->evidence->excesses;
    const char *advice = "see that the loop's condition becomes false";
    if (guilty->is_recursion)
        advice = "see that a condition ends the recursion";
    else if (guilty->progress == 0 || is_for_loop(task_case, guilty))
        advice = "check the bounds of the loops";
    return phrase(task_case->file, "%s; if the work is real, free values with req_count or delete, or %s.",
                  advice,
                  excess && excess->limit == LIMIT_MEMORY ? "use more nodes" : "raise --memory-limit");
}

static void report(struct task_case *task_case)
{
    struct suspect furthest = furthest_suspect(task_case);
    struct suspect repeater = {0};
    if (furthest.progress > 0 && is_for_loop(task_case, &furthest))
        repeater = repeater_of(task_case, &furthest);
    const struct suspect *guilty = repeater.progress > 0 ? &repeater : &furthest;

    struct finding *finding = task_case_explain(task_case, FINDING_RUNAWAY, OUTCOME_ABORTED);
    add_suspect(task_case, finding, &repeater);
    add_suspect(task_case, finding, &furthest);
    struct holding *holdings = holdings_on_all_ranks(task_case);
    for (ptrdiff_t i = 0; i < arrlen(holdings) && i < MOST_HOLDERS; i++) {
        if (holdings[i].bytes > holdings[0].bytes / LEAST_SHARE_DIVISOR)
            add_holder(task_case, finding, &holdings[i]);
    }
    arrfree(holdings);
    describe_limit(task_case, finding, phrase_suspect(task_case, guilty));
    finding->fix = text_copy(remedy_for(task_case, guilty));
}

void check_runaways(struct case_file *file)
{
    FOR_EACH (task_case, task_cases(file)) {
        enum task_ending ending = ENDING_FINISHED;
        task_job_ending(task_case->job, &ending);
        if (!task_case->is_explained && (ending == ENDING_RUNAWAY || task_case->evidence->excesses))
            report(task_case);
    }
}
