#include "lang/luna/machine/rules.h"

#include "lang/luna/machine/evaluate.h"
#include "lang/luna/machine/locators.h"

void translate_requests(struct translator *translator, const struct luna_statement *statement)
{
    FOR_EACH (rule, statement->rules) {
        enum luna_rule_kind kind = (*rule)->kind;
        if (kind == LUNA_RULE_REQUEST || kind == LUNA_RULE_REQUEST_PRELIMINARY || kind == LUNA_RULE_WAIT)
            translate(translator, (*rule)->ref);
    }
}

static struct publication translate_publication(struct translator *translator, const struct luna_rule *rule)
{
    if (rule->kind == LUNA_RULE_REQ_COUNT)
        return (struct publication){.kind = PUBLICATION_COUNTED, .count = translate(translator, rule->value)};
    /* The receiver of a push asks for the value as any reader does. */
    if (rule->kind == LUNA_RULE_AFTERPUSH)
        return (struct publication){.kind = PUBLICATION_COUNTED, .count = constant_node(int_operand(1))};
    return (struct publication){.kind = rule->kind == LUNA_RULE_DROP ? PUBLICATION_DROPPED
                                                                     : PUBLICATION_UNLIMITED};
}

static void add_publication(struct translator *translator, struct step *step, const struct luna_rule *rule)
{
    const struct luna_expression *ref = rule->ref->expanded;
    FOR_EACH (output, step->outputs) {
        const struct luna_expression *written = output->key.source;
        if (written->symbol != ref->symbol || arrlen(written->operands) != arrlen(ref->operands))
            continue;
        translator->written = step->outputs;
        struct publication publication = translate_publication(translator, rule);
        translator->written = NULL;
        if (!is_same_key(written, ref)) {
            struct key_code *key = NEW(struct key_code);
            *key = translate_key(translator, ref);
            publication.key = key;
        }
        arrput(output->publications, publication);
        output->may_be_dropped |= publication.kind == PUBLICATION_DROPPED;
    }
}

void translate_final_actions(struct translator *translator, struct step *step)
{
    FOR_EACH (rule, step->statement->rules) {
        enum luna_rule_kind kind = (*rule)->kind;
        if (kind == LUNA_RULE_DELETE) {
            translator->written = step->outputs;
            struct key_code key = translate_key(translator, (*rule)->ref);
            translator->written = NULL;
            arrput(step->deletions, key);
        } else if (kind == LUNA_RULE_REQ_COUNT || kind == LUNA_RULE_REQ_UNLIMITED ||
                   kind == LUNA_RULE_AFTERPUSH || kind == LUNA_RULE_DROP) {
            add_publication(translator, step, *rule);
        }
    }
}

static const struct luna_rule *find_rule(const struct luna_statement *statement, enum luna_rule_kind kind)
{
    FOR_EACH (rule, statement->rules) {
        if ((*rule)->kind == kind)
            return *rule;
    }
    return NULL;
}

void translate_placement(struct translator *translator, struct step *step)
{
    const struct luna_rule *place = find_rule(step->statement, LUNA_RULE_PLACE);
    step->rank =
        place ? translate(translator, place->value) : locate_label(translator->code, step->statement);
    bool is_stealable = find_rule(step->statement, LUNA_RULE_STEALABLE) != NULL;
    if (step->rank)
        step->placement = is_stealable ? PARLENS_FLOW_STEALABLE : PARLENS_FLOW_ON_RANK;
    else if (is_stealable)
        step->placement = PARLENS_FLOW_ANYWHERE;
}
