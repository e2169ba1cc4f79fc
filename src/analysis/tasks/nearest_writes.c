#include "analysis/tasks/nearest_writes.h"

#include <inttypes.h>

#include "analysis/places.h"
#include "analysis/tasks/naming.h"
#include "base/containers.h"
#include "base/spelling.h"
#include "base/text.h"

/* Keys that were written, or that a waiting fragment has among its outputs. */
struct source {
    struct key_run run;
    bool is_promised;
};

struct search {
    const struct task_case *task_case;
    struct finding *finding;
    const struct data_key *missing;
    struct source *sources; /* a vector */
};

/* Values of one index. */
struct spread {
    int64_t lowest;
    int64_t highest;
    int64_t count;
    int64_t step; /* divides all their differences; 0 for one value */
};

/* The keys that differ from the missing one in one index alone. */
struct row {
    uint32_t position;
    struct spread below;
    struct spread above;
    bool has_promised;
    const struct source *nearest;
    int64_t nearest_index;
};

static struct source *sources_of(const struct evidence *evidence)
{
    struct source *sources = NULL;
    FOR_EACH (run, evidence->runs) {
        if (run->writer != NO_STATEMENT)
            arrput(sources, ((struct source){*run, false}));
    }
    FOR_EACH (output, evidence->promised_outputs) {
        struct key_run run = {.first = output->key,
                              .length = 1,
                              .stride = 1,
                              .writer = fragment_statement(&evidence->fragments[output->fragment])};
        arrput(sources, ((struct source){run, true}));
    }
    return sources;
}

static int64_t common_divisor(int64_t first, int64_t second)
{
    while (second != 0) {
        int64_t rest = first % second;
        first = second;
        second = rest;
    }
    return llabs(first);
}

static void spread_add(struct spread *spread, int64_t first, int64_t count, int64_t stride)
{
    if (count <= 0)
        return;
    int64_t last = first + (count - 1) * stride;
    if (spread->count == 0)
        *spread = (struct spread){.lowest = first, .highest = last};
    spread->step =
        common_divisor(spread->step, common_divisor(first - spread->lowest, count > 1 ? stride : 0));
    spread->lowest = first < spread->lowest ? first : spread->lowest;
    spread->highest = last > spread->highest ? last : spread->highest;
    spread->count += count;
}

static int64_t row_distance(const struct search *search, const struct row *row)
{
    return row->nearest ? llabs(row->nearest_index - search->missing->indices[row->position]) : INT64_MAX;
}

/* Of two that are as near, the lower is taken, so that the order of the ranks' notes does not matter. */
static void offer_nearest(const struct search *search, struct row *row, const struct source *source,
                          int64_t index)
{
    int64_t distance = llabs(index - search->missing->indices[row->position]);
    if (distance > row_distance(search, row) ||
        (distance == row_distance(search, row) && index > row->nearest_index))
        return;
    /* A key that is written already, and promised too, is where a wrong index went. */
    if (row->nearest && index == row->nearest_index && source->is_promised && !row->nearest->is_promised)
        return;
    row->nearest = source;
    row->nearest_index = index;
}

static void row_add(const struct search *search, struct row *row, const struct source *source, int64_t count)
{
    int64_t first = source->run.first.indices[row->position];
    int64_t stride = source->run.stride;
    int64_t wanted = search->missing->indices[row->position];
    int64_t below = wanted > first ? (wanted - first + stride - 1) / stride : 0;
    below = below < count ? below : count;
    spread_add(&row->below, first, below, stride);
    spread_add(&row->above, first + below * stride, count - below, stride);
    if (below > 0)
        offer_nearest(search, row, source, first + (below - 1) * stride);
    if (below < count)
        offer_nearest(search, row, source, first + below * stride);
    row->has_promised |= source->is_promised;
}

static bool has_same_shape(const struct data_key *first, const struct data_key *second)
{
    return keys_share_name(first, second) && first->count == second->count;
}

static struct row row_along(const struct search *search, uint32_t position)
{
    const struct data_key *missing = search->missing;
    uint32_t last = missing->count - 1;
    struct row row = {.position = position};
    FOR_EACH (source, search->sources) {
        bool is_in_row = has_same_shape(&source->run.first, missing) &&
                         (position == last || key_run_has_index(&source->run, missing->indices[last]));
        for (uint32_t i = 0; is_in_row && i < last; i++)
            is_in_row = i == position || source->run.first.indices[i] == missing->indices[i];
        if (is_in_row)
            row_add(search, &row, source, position == last ? source->run.length : 1);
    }
    return row;
}

static bool is_better_row(const struct search *search, const struct row *row, const struct row *other)
{
    if (row_distance(search, row) != row_distance(search, other))
        return row_distance(search, row) < row_distance(search, other);
    return row->below.count + row->above.count > other->below.count + other->above.count;
}

static const char *phrase_spread(const struct search *search, uint32_t position, const struct spread *spread)
{
    struct case_file *file = search->task_case->file;
    const char *range = phrase(file, "%" PRId64, spread->lowest);
    if (spread->highest > spread->lowest)
        range = phrase(file, "%s..%" PRId64, range, spread->highest);
    const char *keys = phrase_key_with(search->task_case, search->missing, position, range);
    if (spread->step > 0 && spread->count < (spread->highest - spread->lowest) / spread->step + 1)
        return phrase(file, "%" PRId64 " of %s", spread->count, keys);
    return spread->step > 1 ? phrase(file, "%s in steps of %" PRId64, keys, spread->step) : keys;
}

static void add_writer(const struct search *search, const struct source *source, const char *key)
{
    const struct task_case *task_case = search->task_case;
    const char *note = phrase(task_case->file, "%s %s %s", phrase_statement(task_case, source->run.writer),
                              source->is_promised ? "is to write" : "wrote", key);
    locations_add_statement(task_case, &search->finding->locations, source->run.writer, note);
}

static const char *describe_row(const struct search *search)
{
    const struct task_case *task_case = search->task_case;
    const struct data_key *missing = search->missing;
    struct row best = {0};
    for (uint32_t i = first_shown_index(task_case, missing); i < missing->count; i++) {
        struct row row = row_along(search, i);
        best = is_better_row(search, &row, &best) ? row : best;
    }
    if (!best.nearest)
        return NULL;
    const char **parts = NULL;
    if (best.below.count > 0)
        arrput(parts, phrase_spread(search, best.position, &best.below));
    if (best.above.count > 0)
        arrput(parts, phrase_spread(search, best.position, &best.above));
    bool is_one = best.below.count + best.above.count == 1;
    const char *were_written = is_one ? "was written" : "were written";
    const char *have_writers = is_one ? "has a writer" : "have writers";
    sentences_add(&search->finding->notes, "Near miss: %s %s, %s is read.",
                  phrase_list(task_case->file, parts, arrlenu(parts)),
                  best.has_promised ? have_writers : were_written, phrase_key(task_case, missing));
    const char *index = phrase(task_case->file, "%" PRId64, best.nearest_index);
    add_writer(search, best.nearest, phrase_key_with(task_case, missing, best.position, index));
    arrfree(parts);
    if (best.below.count > 0 && best.above.count > 0)
        return "check the ranges of the writers, and each `if` around them, for a hole.";
    if (best.above.count > 0)
        return "write the first value too, or check the reader's index and the lower bounds of the loops.";
    return "check the reader's index and the upper bounds of the loops; a range includes both ends.";
}

typedef bool likeness(const struct search *search, const struct key_run *run);

static bool is_better_example(const struct source *source, const struct source *other)
{
    if (other && source->is_promised != other->is_promised)
        return other->is_promised;
    return !other || key_compare(&source->run.first, &other->run.first) < 0;
}

/* The lowest, so that the order of the ranks' notes does not matter. */
static const struct source *first_source(const struct search *search, likeness *is_like)
{
    const struct source *first = NULL;
    FOR_EACH (source, search->sources) {
        if (is_better_example(source, first) && is_like(search, &source->run))
            first = source;
    }
    return first;
}

static bool has_its_shape(const struct search *search, const struct key_run *run)
{
    return has_same_shape(&run->first, search->missing);
}

static bool has_its_name(const struct search *search, const struct key_run *run)
{
    return keys_share_name(&run->first, search->missing);
}

static bool has_its_declaration(const struct search *search, const struct key_run *run)
{
    return run->first.declaration == search->missing->declaration;
}

static bool is_of_its_sub(const struct search *search, const struct key_run *run)
{
    const struct site *own = declaration_of(search->task_case, search->missing)->site;
    const struct site *other = declaration_of(search->task_case, &run->first)->site;
    if (!own || !other || !own->frames || !other->frames)
        return true;
    return own->frames[0].script_function == other->frames[0].script_function;
}

static bool is_spelt_the_same(const struct search *search, const struct key_run *run)
{
    const char *own = declaration_of(search->task_case, search->missing)->name;
    return own && text_equal(own, declaration_of(search->task_case, &run->first)->name) &&
           is_of_its_sub(search, run);
}

static bool is_spelt_alike(const struct search *search, const struct key_run *run)
{
    const char *own = declaration_of(search->task_case, search->missing)->name;
    const char *other = declaration_of(search->task_case, &run->first)->name;
    if (!own || !other || !is_of_its_sub(search, run))
        return false;
    struct guess guess = {.typed = own};
    guess_offer(&guess, other);
    return guess.best != NULL;
}

static const char *phrase_bounds(const struct search *search)
{
    const struct data_key *missing = search->missing;
    char *text = text_copy(phrase_name(search->task_case, missing));
    for (uint32_t i = first_shown_index(search->task_case, missing); i < missing->count; i++) {
        struct spread spread = {0};
        FOR_EACH (source, search->sources) {
            const struct key_run *run = &source->run;
            if (has_its_shape(search, run))
                spread_add(&spread, run->first.indices[i], i + 1 == missing->count ? run->length : 1,
                           run->stride);
        }
        if (spread.lowest == spread.highest)
            text_append(&text, "[%" PRId64 "]", spread.lowest);
        else
            text_append(&text, "[%" PRId64 "..%" PRId64 "]", spread.lowest, spread.highest);
    }
    return phrase_keep(search->task_case->file, text);
}

static const char *add_example(const struct search *search, const struct source *source)
{
    const char *key = phrase_key(search->task_case, &source->run.first);
    add_writer(search, source, key);
    return key;
}

static const char *describe_same_name(const struct search *search)
{
    const struct task_case *task_case = search->task_case;
    char ***notes = &search->finding->notes;
    const char *read = phrase_key(task_case, search->missing);
    bool has_indices = first_shown_index(task_case, search->missing) < search->missing->count;
    const struct source *source = has_indices ? first_source(search, has_its_shape) : NULL;
    if (source) {
        add_example(search, source);
        sentences_add(notes, "Near miss: all that is written lies in %s, %s is read.", phrase_bounds(search),
                      read);
        return "check the order of the indices, and the bounds of the loops.";
    }
    source = first_source(search, has_its_name);
    if (!source || source->run.first.count == search->missing->count)
        return NULL;
    sentences_add(notes,
                  "Near miss: %s is written, %s is read. Keys with more or fewer indices are unrelated.",
                  add_example(search, source), read);
    return "use the same number of indices in the reader and in the writer.";
}

static const char *describe_other_name(const struct search *search)
{
    const struct task_case *task_case = search->task_case;
    char ***notes = &search->finding->notes;
    const char *name = phrase_name(task_case, search->missing);
    const char *declared = phrase_place(task_case->file, declaration_of(task_case, search->missing)->site);
    const struct source *source = first_source(search, has_its_declaration);
    if (source) {
        add_writer(search, source, phrase(task_case->file, "another %s", name));
        sentences_add(
            notes,
            "Near miss: each iteration or call has its own %s, declared %s, and only others are written.",
            name, declared);
        return "write it in this iteration or call too, or declare it further out.";
    }
    source = first_source(search, is_spelt_the_same);
    if (source) {
        add_writer(search, source, phrase(task_case->file, "the other %s", name));
        sentences_add(
            notes, "Near miss: the %s that is declared %s is written, the one declared %s is read.", name,
            phrase_place(task_case->file, declaration_of(task_case, &source->run.first)->site), declared);
        return "remove one of the two declarations, or rename it.";
    }
    source = first_source(search, is_spelt_alike);
    if (!source)
        return NULL;
    sentences_add(notes, "Near miss: %s is written, %s is read.", add_example(search, source),
                  phrase_key(task_case, search->missing));
    return "spell the name alike in the reader and in the writer.";
}

const char *describe_nearest_writes(const struct task_case *task_case, struct finding *finding,
                                    const struct data_key *missing)
{
    struct search search = {task_case, finding, missing, sources_of(task_case->evidence)};
    const char *remedy = describe_row(&search);
    remedy = remedy ? remedy : describe_same_name(&search);
    remedy = remedy ? remedy : describe_other_name(&search);
    arrfree(search.sources);
    if (remedy)
        return remedy;
    sentences_add(&finding->notes, "No value of %s was written at all.", phrase_name(task_case, missing));
    return "add a statement that writes it, or see why its writer's loop is empty or its `if` false.";
}
