/* The cross-reference for people: each sub with its callers, then its names. */
#include "base/containers.h"
#include "base/text.h"
#include "lang/luna/xref/views.h"

static const char *const EFFECT_WORDS[XREF_EFFECT_COUNT] = {
    [LUNA_READS] = "read", [LUNA_WRITES] = "written", [LUNA_DELETES] = "deleted"};
static const enum luna_effect EFFECT_ORDER[XREF_EFFECT_COUNT] = {LUNA_WRITES, LUNA_READS, LUNA_DELETES};

static void print_place(FILE *out, struct luna_position position)
{
    char *file = text_printable(path_leaf(position.file->name));
    fprintf(out, "%s:%d:%d", file, position.line, position.column);
    free(file);
}

static void print_use(FILE *out, const struct luna_use *use, enum luna_effect effect)
{
    fprintf(out, "    %-7s  ", EFFECT_WORDS[effect]);
    print_place(out, luna_use_position(use));
    char *ref = xref_ref_text(use);
    if (use->parameter)
        fprintf(out, "  %s  through %s of %s\n", ref, use->parameter->name, use->statement->callee->name);
    else
        fprintf(out, "  %s  by %s\n", ref, xref_actor(use->statement));
    free(ref);
}

static void print_name(FILE *out, const struct luna_uses *uses, const struct luna_symbol *symbol)
{
    const struct luna_name_uses *name = &uses->of_symbol[symbol->id];
    fprintf(out, "  %s %s  ", xref_symbol_kind(symbol), symbol->name);
    print_place(out, symbol->position);
    fputc('\n', out);
    for (size_t i = 0; i < XREF_EFFECT_COUNT; i++) {
        enum luna_effect effect = EFFECT_ORDER[i];
        FOR_EACH (use, name->uses) {
            if (luna_use_effect(uses, *use, effect))
                print_use(out, *use, effect);
        }
        if (!name->effects[effect] && symbol->kind == LUNA_SYMBOL_DF && effect != LUNA_DELETES)
            fprintf(out, "    never %s\n", EFFECT_WORDS[effect]);
    }
}

static void print_sub(FILE *out, const struct luna_uses *uses, const struct luna_sub *sub)
{
    fprintf(out, "%s %s  ", xref_sub_kind(sub), sub->name);
    print_place(out, sub->position);
    fputc('\n', out);
    const struct luna_statement **callers = uses->of_sub[sub->id].callers;
    FOR_EACH (call, callers) {
        fputs("  called  ", out);
        print_place(out, (*call)->position);
        fprintf(out, "  by %s\n", (*call)->parent->sub->name);
    }
    if (!callers && sub != uses->program->main)
        fputs("  never called\n", out);
}

void xref_text(FILE *out, const struct luna_uses *uses)
{
    const struct luna_symbol ***names = xref_names_by_sub(uses->program);
    FOR_EACH (sub, uses->program->subs) {
        if (sub != uses->program->subs)
            fputc('\n', out);
        print_sub(out, uses, *sub);
        FOR_EACH (symbol, names[(*sub)->id])
            print_name(out, uses, *symbol);
    }
    xref_names_free(uses->program, names);
}
