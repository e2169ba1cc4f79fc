#include "lang/luna/build/selection.h"

#include "base/containers.h"
#include "base/exit_status.h"
#include "base/text.h"
#include "lang/luna/build/compile.h"
#include "lang/luna/build/complaints.h"

static bool is_met(const struct workshop *workshop, const char *symbol)
{
    FOR_EACH (unit, workshop->units) {
        if (unit->state == UNIT_CHOSEN && unit->kind != UNIT_GLUE &&
            object_definition_of(&unit->symbols, symbol))
            return true;
    }
    return false;
}

struct need *unmet_needs(const struct workshop *workshop)
{
    struct need *needs = NULL;
    FOR_EACH (sub, workshop->called) {
        if ((*sub)->kind == LUNA_SUB_IMPORT && !is_met(workshop, (*sub)->c_name))
            arrput(needs, ((struct need){(*sub)->c_name, *sub}));
    }
    FOR_EACH (unit, workshop->units) {
        if (unit->state != UNIT_CHOSEN || unit->kind == UNIT_GLUE)
            continue;
        FOR_EACH (symbol, unit->symbols.needed) {
            if (!is_met(workshop, *symbol))
                arrput(needs, ((struct need){*symbol, NULL}));
        }
    }
    return needs;
}

static bool is_worth_compiling(const struct unit *unit, const struct need *needs, enum effort effort)
{
    bool has_main = unit->outline.has_main;
    FOR_EACH (need, needs) {
        enum effort least = need->import ? EFFORT_PROGRAMS : EFFORT_ALL;
        if ((!has_main || effort >= least) && outline_mentions(&unit->outline, need->symbol))
            return true;
    }
    return effort == EFFORT_ALL && !has_main;
}

static bool is_named_like_program(const struct workshop *workshop, const struct unit *unit)
{
    const char *name = path_leaf(unit->path);
    return text_starts_with(name, workshop->stem) && name + strlen(workshop->stem) == strrchr(name, '.');
}

/* Of the files that define a symbol, the one with the greatest claim supplies it. */
static int claim_of(const struct workshop *workshop, const struct unit *unit, const char *symbol)
{
    if (unit->state != UNIT_COMPILED || !object_definition_of(&unit->symbols, symbol))
        return 0;
    const bool merits[] = {object_definition_of(&unit->symbols, symbol) == DEFINITION_STRONG,
                           is_named_like_program(workshop, unit), !unit->outline.has_main};
    int claim = 1;
    for (size_t i = 0; i < COUNT_OF(merits); i++)
        claim = 2 * claim + merits[i];
    return claim;
}

/* Returns whether it chose a unit, or -1 if two have an equal claim. */
static int meet_need(struct workshop *workshop, const struct need *need)
{
    struct unit *best = NULL;
    const struct unit *rival = NULL;
    int best_claim = 0;
    FOR_EACH (unit, workshop->units) {
        int claim = claim_of(workshop, unit, need->symbol);
        if (claim > best_claim) {
            best = unit;
            best_claim = claim;
            rival = NULL;
        } else if (claim > 0 && claim == best_claim) {
            rival = unit;
        }
    }
    if (!best || is_met(workshop, need->symbol))
        return 0;
    if (rival && object_definition_of(&rival->symbols, need->symbol) == DEFINITION_STRONG) {
        complain_of_rivals(need, best, rival);
        return -1;
    }
    best->state = UNIT_CHOSEN;
    return 1;
}

static bool choose_required_units(struct workshop *workshop)
{
    bool are_sound = true;
    FOR_EACH (unit, workshop->units) {
        if (unit->kind == UNIT_CANDIDATE)
            continue;
        if (unit->state == UNIT_FAILED) {
            show_messages(unit);
            are_sound = false;
        } else {
            unit->state = UNIT_CHOSEN;
        }
    }
    return are_sound;
}

int select_units(struct workshop *workshop, enum effort effort)
{
    for (bool has_grown = true; has_grown;) {
        struct need *needs = unmet_needs(workshop);
        has_grown = false;
        FOR_EACH (unit, workshop->units) {
            if (unit->state == UNIT_UNTRIED && is_worth_compiling(unit, needs, effort))
                unit->state = UNIT_ORDERED;
            has_grown |= unit->state == UNIT_ORDERED;
        }
        int status = 0;
        if (compile_ordered_units(workshop) < 0) {
            tell_user("%s", workshop->err.text);
            status = EXIT_PARLENS_FAILED;
        } else if (!choose_required_units(workshop)) {
            status = EXIT_NOT_EXECUTABLE;
        }
        for (ptrdiff_t i = 0; status == 0 && i < arrlen(needs); i++) {
            int outcome = meet_need(workshop, &needs[i]);
            has_grown |= outcome > 0;
            status = outcome < 0 ? EXIT_NOT_EXECUTABLE : 0;
        }
        arrfree(needs);
        if (status != 0)
            return status;
    }
    return 0;
}
