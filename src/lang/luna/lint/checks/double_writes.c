/* Two writes of one fragment, of which one cannot happen without the other. */
#include "base/containers.h"
#include "base/text.h"
#include "lang/luna/lint/checks.h"

enum {
    MOST_RIVALS = 16, /* a write is compared with this many of the first, and of the nearest, of its key */
    MOST_STEPS = 4000000
};

struct clash {
    const struct access *first;
    const struct access *second;
    struct key key;
    bool is_certain;
};

struct search {
    struct lint *lint;
    const struct unfolding *unfolding;
    struct clash *clashes; /* the best for each symbol id */
    size_t steps;
};

static const struct scope *scope_of(const struct search *search, const struct access *access)
{
    return &search->unfolding->scopes[access->scope];
}

static bool is_published(struct search *search, const struct access *write)
{
    const struct luna_use *uses = search->lint->uses->of_statement[write->use->statement->id];
    search->steps += arrlenu(uses);
    FOR_EACH (use, uses) {
        if (use->role == LUNA_ROLE_WITHHELD && use->ref->symbol == write->use->ref->symbol)
            return false;
    }
    return write->use->role != LUNA_ROLE_PASSED;
}

/* Whether they differ only in the iterations of their loops. */
static bool have_one_path(struct search *search, const struct access *first, const struct access *second)
{
    if (first->use != second->use)
        return false;
    const struct scope *one = scope_of(search, first);
    const struct scope *other = scope_of(search, second);
    for (; one != other && one->statement && one->statement == other->statement; search->steps++) {
        one = &search->unfolding->scopes[one->parent];
        other = &search->unfolding->scopes[other->parent];
    }
    return one == other;
}

static bool is_swept(const struct search *search, const struct access *write)
{
    return scope_of(search, write)->sweep > search->unfolding->instances[write->key.instance].scope;
}

/* Whether `outer` happens whenever `inner`, which has more conditions, does. */
static bool is_implied(const struct search *search, const struct access *outer, const struct access *inner)
{
    const struct scope *scope = scope_of(search, outer);
    return !scope->is_assumed && !is_swept(search, inner) &&
           scope_holds(search->unfolding, scope->guard, inner->scope);
}

static bool happen_together(struct search *search, const struct access *one, const struct access *other)
{
    bool have_one_guard = scope_of(search, one)->guard == scope_of(search, other)->guard;
    /* A sweep repeats its samples, and a condition may hold only where two samples are one iteration. */
    if (have_one_path(search, one, other))
        return have_one_guard && !is_swept(search, one) && !is_swept(search, other);
    bool is_outer = scope_of(search, one)->guard < scope_of(search, other)->guard;
    return have_one_guard || is_implied(search, is_outer ? one : other, is_outer ? other : one);
}

static void consider(struct search *search, const struct access *one, const struct access *other,
                     struct key key)
{
    const struct unfolding *unfolding = search->unfolding;
    struct clash *best = &search->clashes[unfolding->instances[key.instance].symbol->id];
    bool is_certain = scope_is_certain(unfolding, one->scope) && scope_is_certain(unfolding, other->scope);
    search->steps++;
    if ((best->first && best->is_certain >= is_certain) || !happen_together(search, one, other) ||
        !is_published(search, one) || !is_published(search, other))
        return;
    search->steps += scope_of(search, one)->depth + scope_of(search, other)->depth;
    if (lint_is_past_endless(search->lint, one->scope) || lint_is_past_endless(search->lint, other->scope))
        return;
    bool is_in_order = one->use->statement->id <= other->use->statement->id;
    *best = (struct clash){is_in_order ? one : other, is_in_order ? other : one, key, is_certain};
}

static void compare_equal_keys(struct search *search, const struct access *start, const struct access *end)
{
    const struct access *group = start;
    for (const struct access *write = start; write < end && search->steps < MOST_STEPS; write++) {
        if (keys_compare(search->unfolding, group->key, write->key) != 0)
            group = write;
        if (group == write || !key_is_exact(search->unfolding, write->key))
            continue;
        for (const struct access *rival = group; rival < write; rival++) {
            if (rival - group == MOST_RIVALS && write - rival > MOST_RIVALS)
                rival = write - MOST_RIVALS;
            consider(search, rival, write, write->key);
        }
    }
}

/* Whether it writes every fragment within its ranges: each of them must be a counter of its own. */
static bool fills_its_ranges(const struct search *search, const struct access *write)
{
    const struct range *indices = key_indices(search->unfolding, write->key);
    for (uint32_t i = 0; i < write->key.index_count; i++) {
        if (range_is_exact(indices[i]))
            continue;
        if (!indices[i].sweep ||
            search->unfolding->scopes[indices[i].sweep].guard != scope_of(search, write)->guard)
            return false;
        for (uint32_t k = 0; k < i; k++) {
            if (indices[k].sweep == indices[i].sweep)
                return false;
        }
    }
    return true;
}

static bool lies_within(const struct unfolding *unfolding, struct key point, struct key block)
{
    for (uint32_t i = 0; i < point.index_count; i++) {
        struct range index = key_indices(unfolding, point)[i];
        if (!range_is_exact(index) || !range_holds(key_indices(unfolding, block)[i], index))
            return false;
    }
    return true;
}

static void compare_with_sweeps(struct search *search, const struct access *start, const struct access *end)
{
    for (const struct access *block = start; block < end && search->steps < MOST_STEPS; block++) {
        if (key_is_exact(search->unfolding, block->key) || !fills_its_ranges(search, block))
            continue;
        for (const struct access *point = start; point < end && search->steps < MOST_STEPS; point++) {
            search->steps += block->key.index_count;
            if (scope_of(search, point)->guard == scope_of(search, block)->guard &&
                lies_within(search->unfolding, point->key, block->key))
                consider(search, point, block, point->key);
        }
    }
}

/* The statement through which a scope around the access leads to it. */
static const struct luna_statement *statement_below(const struct unfolding *unfolding, uint32_t common,
                                                    const struct access *access)
{
    const struct luna_statement *statement = access->use->statement;
    for (uint32_t scope = access->scope; scope != common; scope = unfolding->scopes[scope].parent) {
        if (unfolding->scopes[scope].statement->kind == LUNA_CALL)
            statement = unfolding->scopes[scope].statement;
    }
    return statement;
}

/* The calls at which the ways to two writes part, or else the writers themselves. */
struct parting {
    const struct luna_statement *first;
    const struct luna_statement *second;
};

static struct parting parting_of(const struct unfolding *unfolding, const struct clash *clash)
{
    uint32_t common = clash->first->scope;
    while (!scope_holds(unfolding, common, clash->second->scope))
        common = unfolding->scopes[common].parent;
    return (struct parting){statement_below(unfolding, common, clash->first),
                            statement_below(unfolding, common, clash->second)};
}

static void explain_doubt(const struct search *search, struct finding *finding, const struct clash *clash)
{
    const struct scope *first = scope_of(search, clash->first);
    const struct scope *second = scope_of(search, clash->second);
    uint32_t guard = first->guard > second->guard ? first->guard : second->guard;
    if (first->is_assumed || second->is_assumed)
        sentences_add(&finding->notes, "This happens if the loops have enough iterations.");
    const struct luna_statement *condition = search->unfolding->scopes[guard].statement;
    if (condition) {
        char *place = lint_place_text(condition->position);
        sentences_add(&finding->notes, "This happens if the condition at %s lets it.", place);
        free(place);
    } else if (guard) {
        sentences_add(&finding->notes, "The text does not prove that a run gets here.");
    }
}

static void report(struct search *search, const struct clash *clash, struct parting parting)
{
    struct lint *lint = search->lint;
    char *fragment = lint_key_text(lint, clash->key);
    bool is_repeated = have_one_path(search, clash->first, clash->second);
    struct finding *finding =
        lint_report(lint, FINDING_DOUBLE_ASSIGNMENT, clash->is_certain, "%s is written %s", fragment,
                    is_repeated ? "in more than one iteration of a loop" : "twice");
    lint_locate_access(lint, finding, clash->second, "one write");
    lint_locate_access(lint, finding, clash->first, "the other");
    if (parting.second != clash->second->use->statement)
        lint_locate(finding, parting.second->position, parting.second->parent->sub, "passes the name");
    if (parting.first != clash->first->use->statement && parting.first != parting.second)
        lint_locate(finding, parting.first->position, parting.first->parent->sub, "passes the name");
    explain_doubt(search, finding, clash);
    if (is_repeated)
        lint_advise(finding, "index the fragment by the loop's counter, or declare it inside the loop.");
    else if (clash->key.index_count > 0)
        lint_advise(finding, "make the indices of the two writers disjoint; a range includes both its ends.");
    else
        lint_advise(finding, "remove one write, or give each value a name or an index of its own.");
    free(fragment);
}

struct reported {
    struct parting key;
};

static void report_all(struct search *search, bool are_certain, struct reported **reported)
{
    for (ptrdiff_t id = 0; id < arrlen(search->lint->program->symbols); id++) {
        const struct clash *clash = &search->clashes[id];
        if (!clash->first || clash->is_certain != are_certain)
            continue;
        search->lint->is_explained[id] = true;
        /* A faulty sub is one cause, whatever names it is given. */
        struct parting parting = parting_of(search->unfolding, clash);
        if (hmgeti(*reported, parting) >= 0 || !lint_has_room(search->lint, FINDING_DOUBLE_ASSIGNMENT))
            continue;
        hmputs(*reported, ((struct reported){parting}));
        report(search, clash, parting);
    }
}

void check_double_writes(struct lint *lint)
{
    const struct unfolding *unfolding = lint->unfolding;
    struct search search = {lint, unfolding, allocate(arrlenu(lint->program->symbols), sizeof(struct clash)),
                            0};
    const struct access *start = unfolding->writes;
    FOR_EACH (write, unfolding->writes) {
        const struct access *end = write + 1;
        if (end != write_end && end->key.instance == start->key.instance &&
            end->key.index_count == start->key.index_count)
            continue;
        compare_equal_keys(&search, start, end);
        compare_with_sweeps(&search, start, end);
        start = end;
    }
    struct reported *reported = NULL;
    report_all(&search, true, &reported);
    report_all(&search, false, &reported);
    hmfree(reported);
    free(search.clashes);
}
