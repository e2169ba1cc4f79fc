#include "lang/luna/lint/call_graph.h"

#include "base/containers.h"

/* No function here recurses, since a chain of calls may be as long as the program. */

struct step {
    unsigned sub;
    ptrdiff_t next_call;
};

/* Appends each sub that is new and reachable from `start`, after those that it calls. */
static void search(const struct luna_uses *uses, const bool *counts, unsigned start, bool *is_seen,
                   unsigned **finished)
{
    struct step *path = NULL;
    is_seen[start] = true;
    arrput(path, ((struct step){start, 0}));
    while (arrlen(path) > 0) {
        struct step *step = &arrlast(path);
        const struct luna_statement **calls = uses->of_sub[step->sub].calls;
        if (step->next_call == arrlen(calls)) {
            arrput(*finished, arrpop(path).sub);
            continue;
        }
        const struct luna_statement *call = calls[step->next_call++];
        if ((counts && !counts[call->id]) || is_seen[call->callee->id])
            continue;
        is_seen[call->callee->id] = true;
        arrput(path, ((struct step){call->callee->id, 0}));
    }
    arrfree(path);
}

bool *subs_reachable_from_main(const struct luna_uses *uses)
{
    bool *is_seen = allocate(arrlenu(uses->program->subs), sizeof *is_seen);
    unsigned *finished = NULL;
    search(uses, NULL, uses->program->main->id, is_seen, &finished);
    arrfree(finished);
    return is_seen;
}

static void claim_callers(const struct luna_uses *uses, const bool *counts, unsigned leader, bool *is_free,
                          unsigned *components)
{
    unsigned *waiting = NULL;
    is_free[leader] = false;
    arrput(waiting, leader);
    while (arrlen(waiting) > 0) {
        unsigned sub = arrpop(waiting);
        components[sub] = leader;
        FOR_EACH (call, uses->of_sub[sub].callers) {
            unsigned caller = (*call)->parent->sub->id;
            if ((counts && !counts[(*call)->id]) || !is_free[caller])
                continue;
            is_free[caller] = false;
            arrput(waiting, caller);
        }
    }
    arrfree(waiting);
}

/* Kosaraju's algorithm. */
unsigned *sub_components(const struct luna_uses *uses, const bool *counts)
{
    size_t count = arrlenu(uses->program->subs);
    bool *marks = allocate(count, sizeof *marks);
    unsigned *finished = NULL;
    for (unsigned sub = 0; sub < count; sub++) {
        if (!marks[sub])
            search(uses, counts, sub, marks, &finished);
    }
    unsigned *components = allocate(count, sizeof *components);
    while (arrlen(finished) > 0) {
        unsigned sub = arrpop(finished);
        if (marks[sub])
            claim_callers(uses, counts, sub, marks, components);
    }
    arrfree(finished);
    free(marks);
    return components;
}
