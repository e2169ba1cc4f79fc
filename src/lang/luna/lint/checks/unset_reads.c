/* A read that no write can satisfy, and the nearest thing that is written. */
#include "base/containers.h"
#include "base/spelling.h"
#include "base/text.h"
#include "lang/luna/lint/checks.h"

enum {
    MOST_STEPS = 4000000,
    MOST_READERS = 4,
    MOST_WRITERS = 3,
};

struct unset {
    const struct access *readers[MOST_READERS]; /* of different statements; a certain one is first */
    size_t count;
};

struct search {
    struct lint *lint;
    const struct unfolding *unfolding;
    size_t steps;
};

struct writes {
    const struct access *start;
    const struct access *end;
};

/* The first write whose key is not below this one. */
static size_t place_of(const struct unfolding *unfolding, struct key key)
{
    size_t low = 0;
    size_t high = arrlenu(unfolding->writes);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (keys_compare(unfolding, unfolding->writes[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct writes writes_of(const struct unfolding *unfolding, uint32_t instance)
{
    if (!unfolding->writes)
        return (struct writes){0};
    return (struct writes){unfolding->writes + place_of(unfolding, (struct key){.instance = instance}),
                           unfolding->writes + place_of(unfolding, (struct key){.instance = instance + 1})};
}

static bool is_sample(const struct unfolding *unfolding, const struct access *write)
{
    return unfolding->scopes[write->scope].sample > unfolding->instances[write->key.instance].scope;
}

static luna_shapes shapes_of(const struct search *search, const struct access *access,
                             enum luna_effect effect)
{
    const struct luna_symbol *parameter = access->use->parameter;
    luna_shapes rest =
        parameter ? search->lint->uses->of_symbol[parameter->id].effects[effect] : luna_shape_of(0);
    return luna_shapes_after(access->key.index_count, rest);
}

static bool may_satisfy(const struct search *search, const struct access *write, struct key key)
{
    const struct unfolding *unfolding = search->unfolding;
    if (!(shapes_of(search, write, LUNA_WRITES) & luna_shape_of(key.index_count)) ||
        is_sample(unfolding, write))
        return false;
    for (uint32_t i = 0; i < write->key.index_count && i < key.index_count; i++) {
        if (ranges_are_apart(key_indices(unfolding, write->key)[i], key_indices(unfolding, key)[i]))
            return false;
    }
    return true;
}

static bool is_unset(struct search *search, const struct access *read)
{
    const struct unfolding *unfolding = search->unfolding;
    const struct instance *instance = &unfolding->instances[read->key.instance];
    if (instance->symbol->kind != LUNA_SYMBOL_DF)
        return false;
    if (!(search->lint->uses->of_symbol[instance->symbol->id].effects[LUNA_WRITES] &
          shapes_of(search, read, LUNA_READS)))
        return true;
    if (read->use->parameter)
        return false;
    /* A condition that lint cannot decide may be there to keep the index in range. */
    if (unfolding->scopes[read->scope].guard != unfolding->scopes[instance->scope].guard)
        return false;
    size_t place = place_of(unfolding, read->key);
    if (place < arrlenu(unfolding->writes) &&
        keys_compare(unfolding, unfolding->writes[place].key, read->key) == 0)
        return false;
    struct writes writes = writes_of(unfolding, read->key.instance);
    for (const struct access *write = writes.start; write != writes.end; write++) {
        search->steps += 1 + read->key.index_count;
        if (search->steps > MOST_STEPS || may_satisfy(search, write, read->key))
            return false;
    }
    return true;
}

static bool is_certain(const struct unfolding *unfolding, const struct access *read)
{
    return !read->use->parameter && scope_is_certain(unfolding, read->scope);
}

static void add_reader(const struct unfolding *unfolding, struct unset *unset, const struct access *read)
{
    size_t place = 0;
    while (place < unset->count && unset->readers[place]->use->statement != read->use->statement)
        place++;
    if (place == unset->count && place < MOST_READERS)
        unset->readers[unset->count++] = read;
    if (!is_certain(unfolding, read) || is_certain(unfolding, unset->readers[0]))
        return;
    if (place < MOST_READERS)
        unset->readers[place] = unset->readers[0];
    unset->readers[0] = read;
}

/* Near misses */

static void note_writer(const struct search *search, struct finding *finding, struct writes writes,
                        const struct access *writer)
{
    const struct unfolding *unfolding = search->unfolding;
    uint32_t count = writer->key.index_count;
    struct range *hull = allocate(count, sizeof *hull);
    memcpy(hull, key_indices(unfolding, writer->key), count * sizeof *hull);
    for (const struct access *write = writes.start; write != writes.end; write++) {
        if (write->use != writer->use || write->key.index_count != count || is_sample(unfolding, write))
            continue;
        for (uint32_t i = 0; i < count; i++)
            hull[i] = range_join(hull[i], key_indices(unfolding, write->key)[i]);
    }
    char *text = key_text(unfolding, unfolding->instances[writer->key.instance].symbol->name, hull, count);
    char *place = lint_place_text(writer->use->statement->position);
    sentences_add(&finding->notes, "%s %s %s.", place, writer->use->parameter ? "passes on" : "writes", text);
    free(place);
    free(text);
    free(hull);
}

/* Returns how many writers have one of the shapes, counting no further than one past those shown. */
static size_t note_writers(const struct search *search, struct finding *finding, struct key key,
                           luna_shapes shapes)
{
    struct writes writes = writes_of(search->unfolding, key.instance);
    const struct luna_use *shown[MOST_WRITERS];
    size_t count = 0;
    for (const struct access *write = writes.start; write != writes.end; write++) {
        bool is_new =
            (shapes_of(search, write, LUNA_WRITES) & shapes) && !is_sample(search->unfolding, write);
        for (size_t i = 0; i < count; i++)
            is_new &= shown[i] != write->use;
        if (!is_new)
            continue;
        if (count == MOST_WRITERS) {
            sentences_add(&finding->notes, "`parlens xref` lists the other writers.");
            break;
        }
        shown[count++] = write->use;
        note_writer(search, finding, writes, write);
    }
    return count;
}

static bool is_visible_in(const struct luna_symbol *symbol, const struct luna_body *body)
{
    while (body != symbol->body && body->owner)
        body = body->owner->parent;
    return body == symbol->body;
}

/* A name of the same sub that is written, and either hidden by this one or spelt alike. */
static const struct luna_symbol *find_look_alike(const struct lint *lint, const struct luna_symbol *df)
{
    const struct luna_symbol *best = NULL;
    struct guess guess = {.typed = df->name};
    FOR_EACH (each, lint->program->symbols) {
        const struct luna_symbol *other = *each;
        if (other == df || !luna_names_fragments(other) || other->body->sub != df->body->sub ||
            !lint->uses->of_symbol[other->id].effects[LUNA_WRITES])
            continue;
        if ((is_visible_in(other, df->body) || is_visible_in(df, other->body)) &&
            guess_offer(&guess, other->name))
            best = other;
    }
    return best;
}

static void explain_unwritten(struct lint *lint, struct finding *finding, const struct luna_symbol *df)
{
    const struct luna_symbol *alike = find_look_alike(lint, df);
    if (!alike) {
        lint_advise(finding, "add a statement that writes %s, or correct the name.", df->name);
        return;
    }
    lint->is_explained[alike->id] = true;
    char *place = lint_place_text(alike->position);
    if (text_equal(alike->name, df->name)) {
        sentences_add(&finding->notes, "Another %s, declared at %s, is written. One of them hides the other.",
                      df->name, place);
        lint_advise(finding, "remove the inner declaration of %s.", df->name);
    } else {
        sentences_add(&finding->notes, "%s, declared at %s, is spelt alike and is written.", alike->name,
                      place);
        lint_advise(finding, "use %s if that was meant, or add a statement that writes %s.", alike->name,
                    df->name);
    }
    free(place);
}

static void explain_unreached(const struct lint *lint, struct finding *finding, const struct luna_symbol *df)
{
    FOR_EACH (use, lint->uses->of_symbol[df->id].uses) {
        if (!luna_use_effect(lint->uses, *use, LUNA_WRITES))
            continue;
        char *place = lint_place_text((*use)->statement->position);
        sentences_add(&finding->notes, "The write at %s is not reached.", place);
        free(place);
        break;
    }
    lint_advise(finding, "check the conditions and the loop bounds around the writer.");
}

static void explain(const struct search *search, struct finding *finding, const struct access *read)
{
    struct key key = read->key;
    const struct luna_symbol *df = search->unfolding->instances[key.instance].symbol;
    luna_shapes written = search->lint->uses->of_symbol[df->id].effects[LUNA_WRITES];
    luna_shapes wanted = shapes_of(search, read, LUNA_READS);
    if (!written) {
        explain_unwritten(search->lint, finding, df);
    } else if (note_writers(search, finding, key, wanted) > 0) {
        lint_advise(finding, "correct the index or the bounds of a loop, or write the missing fragment.");
    } else if (written & wanted) {
        explain_unreached(search->lint, finding, df);
    } else {
        note_writers(search, finding, key, written);
        lint_advise(finding, "use the same number of indices on both sides: %s and %s[0] are unrelated.",
                    df->name, df->name);
    }
}

static void report(const struct search *search, const struct unset *unset)
{
    struct lint *lint = search->lint;
    const struct access *read = unset->readers[0];
    bool is_proven = is_certain(search->unfolding, read);
    char *fragment = lint_key_text(lint, read->key);
    struct finding *finding =
        lint_report(lint, FINDING_UNSET_FRAGMENT, is_proven, "%s is read, but never written", fragment);
    for (size_t i = 0; i < unset->count; i++)
        lint_locate_access(lint, finding, unset->readers[i], i == 0 ? NULL : "waits in vain too");
    explain(search, finding, read);
    if (!is_proven)
        sentences_add(&finding->notes, "The text does not prove that a run gets here.");
    free(fragment);
}

void check_unset_reads(struct lint *lint)
{
    const struct unfolding *unfolding = lint->unfolding;
    struct search search = {lint, unfolding, 0};
    size_t symbol_count = arrlenu(lint->program->symbols);
    struct unset *unsets = allocate(symbol_count, sizeof *unsets);
    FOR_EACH (read, unfolding->reads) {
        if (is_unset(&search, read))
            add_reader(unfolding, &unsets[unfolding->instances[read->key.instance].symbol->id], read);
    }
    for (size_t id = 0; id < symbol_count; id++) {
        if (unsets[id].count == 0)
            continue;
        lint->is_explained[id] = true;
        if (lint_has_room(lint, FINDING_UNSET_FRAGMENT))
            report(&search, &unsets[id]);
    }
    free(unsets);
}
