#include "base/text.h"
#include "lang/luna/syntax/bounds.h"
#include "lang/luna/syntax/checker.h"
#include "lang/luna/syntax/parser.h"
#include "lang/luna/syntax/store.h"
#include "lang/luna/syntax/tree.h"

static void ignore(struct luna_rule *rule)
{
    rule->kind = LUNA_RULE_IGNORED;
    rule->ref = NULL;
    rule->value = NULL;
}

static bool is_map(const struct luna_rule *rule)
{
    return rule->kind == LUNA_RULE_CYCLIC_MAP || rule->kind == LUNA_RULE_REPLICATING_MAP;
}

static bool is_plain_name(const struct luna_expression *expression)
{
    return expression->kind == LUNA_REF && !expression->operands;
}

static const struct luna_symbol *find_nfparam(const struct luna_sub *sub, const struct luna_expression *ref)
{
    FOR_EACH (nfparam, sub->nfparams) {
        if (is_plain_name(ref) && text_equal((*nfparam)->name, ref->text))
            return *nfparam;
    }
    return NULL;
}

void luna_collect_nfparams(struct luna_scope *scope, struct luna_sub *sub)
{
    FOR_EACH (each, sub->rules) {
        struct luna_rule *rule = *each;
        if (rule->kind != LUNA_RULE_NFPARAM)
            continue;
        if (arrlen(sub->nfparams) >= LUNA_MAX_LIST_LENGTH)
            luna_complain(scope, LUNA_ERROR_SYNTAX, rule->position, "a sub may have at most %d nfparams",
                          LUNA_MAX_LIST_LENGTH);
        if (scope->passed_limit || !is_plain_name(rule->ref) || find_nfparam(sub, rule->ref)) {
            ignore(rule);
            continue;
        }
        struct luna_symbol *nfparam =
            luna_new_symbol(scope->program, LUNA_SYMBOL_NFPARAM, rule->ref->text, rule->ref->position);
        nfparam->index = (unsigned)arrlen(sub->nfparams);
        LUNA_APPEND(scope->program, sub->nfparams, nfparam);
        rule->nfparam = nfparam;
        rule->ref = NULL;
    }
}

static void check_placing(struct luna_scope *scope, struct luna_rule *rule, const char *role)
{
    scope->is_placing = true;
    luna_check_number(scope, rule->value, role);
    scope->is_placing = false;
}

static void check_nfparam_value(struct luna_scope *scope, struct luna_rule *rule)
{
    const struct luna_sub *callee = rule->statement->callee;
    rule->nfparam = callee ? find_nfparam(callee, rule->ref) : NULL;
    rule->ref = NULL;
    if (rule->nfparam)
        check_placing(scope, rule, "an nfparam");
    else
        ignore(rule);
}

static void check_fragment_rule(struct luna_scope *scope, struct luna_rule *rule)
{
    scope->is_placing = rule->kind == LUNA_RULE_REQUEST_PRELIMINARY;
    if (text_equal(rule->word, "-->"))
        luna_check_fragment(scope, rule->ref, "what '-->' deletes");
    else
        luna_check_any(scope, rule->ref);
    scope->is_placing = false;
    if (!luna_is_fragment(rule->ref))
        ignore(rule); /* a plain value is always there, and is never stored */
    else if (rule->kind == LUNA_RULE_REQ_COUNT)
        luna_check_number(scope, rule->value, "a count of reads");
    else if (rule->kind == LUNA_RULE_AFTERPUSH)
        luna_check_label(scope, rule->value);
}

static void check_statement_rule(struct luna_scope *scope, struct luna_rule *rule)
{
    switch (rule->kind) {
    case LUNA_RULE_STEALABLE:
    case LUNA_RULE_TUNING:
        break;
    case LUNA_RULE_NFPARAM:
    case LUNA_RULE_IGNORED:
        ignore(rule);
        break;
    case LUNA_RULE_PLACE:
        check_placing(scope, rule, "a rank");
        break;
    case LUNA_RULE_NFPARAM_VALUE:
        check_nfparam_value(scope, rule);
        break;
    default:
        check_fragment_rule(scope, rule);
    }
}

void luna_check_rules(struct luna_scope *scope, struct luna_rule **rules,
                      const struct luna_statement *statement)
{
    FOR_EACH (each, rules) {
        struct luna_rule *rule = *each;
        rule->statement = statement;
        if (is_map(rule) || rule->nfparam)
            continue;
        if (statement && statement->kind != LUNA_LET)
            check_statement_rule(scope, rule);
        else
            ignore(rule);
    }
}

static void add_target(struct luna_scope *scope, struct luna_rule *map, struct luna_symbol *target)
{
    luna_count_nodes(scope, 1, map->position);
    LUNA_APPEND(scope->program, map->targets, target);
    LUNA_APPEND(scope->program, target->locators, map);
}

static void find_targets(struct luna_scope *scope, struct luna_rule *map, unsigned first_inner)
{
    struct luna_meaning *meaning = luna_meaning_of(scope, map->name);
    struct luna_symbol *visible = meaning->visible;
    if (visible && (visible->kind == LUNA_SYMBOL_DF || visible->kind == LUNA_SYMBOL_NAME_PARAMETER))
        add_target(scope, map, visible);
    for (ptrdiff_t i = arrlen(meaning->dfs) - 1; i >= 0 && !scope->passed_limit; i--) {
        if (meaning->dfs[i]->id < first_inner)
            break;
        if (meaning->dfs[i] != visible)
            add_target(scope, map, meaning->dfs[i]);
    }
    struct luna_symbol *label = luna_find_label(scope, map->name);
    if (label)
        add_target(scope, map, label);
}

static bool is_pattern(const struct luna_expression *ref)
{
    FOR_EACH (index, ref->operands) {
        if (!is_plain_name(*index))
            return false;
    }
    return arrlen(ref->operands) <= LUNA_MAX_INDICES;
}

struct map_survey {
    struct luna_scope *scope;
    const struct luna_expression *left;
    bool reads_inner_name;
};

static bool survey_node(const struct luna_expression *node, void *context)
{
    struct map_survey *survey = context;
    if (node->kind != LUNA_REF)
        return true;
    FOR_EACH (variable, survey->left->operands) {
        if (text_equal((*variable)->text, node->text))
            return true;
    }
    const struct luna_meaning *meaning = luna_meaning_of(survey->scope, node->text);
    if (!meaning->visible && meaning->last && meaning->last->body->sub == survey->scope->sub)
        survey->reads_inner_name = true;
    return true;
}

/* Such as the counter of a loop around the fragment's uses. That gives the fragment no single home, but is
 * no reason to refuse the program. */
static bool reads_inner_name(struct luna_scope *scope, const struct luna_rule *map)
{
    struct map_survey survey = {scope, map->ref, false};
    luna_walk_expression(map->value, survey_node, &survey);
    return survey.reads_inner_name;
}

static void check_map(struct luna_scope *scope, struct luna_rule *map, const struct luna_body *body,
                      unsigned first_inner)
{
    struct luna_expression *left = map->ref;
    map->ref = NULL;
    map->name = left->text;
    find_targets(scope, map, first_inner);
    size_t mark = luna_scope_mark(scope);
    FOR_EACH (index, left->operands) {
        struct luna_symbol *variable =
            luna_new_symbol(scope->program, LUNA_SYMBOL_PATTERN, (*index)->text, (*index)->position);
        variable->index = (unsigned)arrlen(map->pattern);
        LUNA_APPEND(scope->program, map->pattern, variable);
        luna_register(scope, variable, body);
        luna_declare(scope, variable);
    }
    check_placing(scope, map, "a rank");
    luna_leave(scope, mark);
}

void luna_check_maps(struct luna_scope *scope, struct luna_rule **rules, const struct luna_body *body,
                     unsigned first_inner)
{
    FOR_EACH (rule, rules) {
        if (!is_map(*rule))
            continue;
        if (is_pattern((*rule)->ref) && !reads_inner_name(scope, *rule))
            check_map(scope, *rule, body, first_inner);
        else
            ignore(*rule);
    }
}
