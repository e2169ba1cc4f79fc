/* Conditions that the text of their own sub decides, and loops that never run or never end. */
#include "base/containers.h"
#include "base/text.h"
#include "lang/luna/lint/checks.h"
#include "lang/luna/syntax/tree.h"

/* In a chain of ?:, each condition holds all those before it. */
enum {
    LARGEST_CHOICE = 50
};

struct survey {
    struct lint *lint;
    struct evaluator evaluator;
    struct range *values; /* by symbol id */
    const struct luna_sub *sub;
};

static struct range look_up(const struct luna_expression *ref, void *context)
{
    const struct survey *survey = context;
    return survey->values[ref->symbol->id];
}

struct search {
    const struct luna_symbol *symbol; /* NULL for any counter */
    const struct luna_symbol *found;
};

static bool find_counter(const struct luna_expression *expression, void *context)
{
    struct search *search = context;
    const struct luna_symbol *symbol = expression->symbol;
    if (symbol && symbol->kind == LUNA_SYMBOL_COUNTER && (!search->symbol || symbol == search->symbol))
        search->found = symbol;
    return !search->found;
}

static const struct luna_symbol *counter_in(const struct luna_expression *expression,
                                            const struct luna_symbol *wanted)
{
    struct search search = {wanted, NULL};
    luna_walk_expression(expression->expanded, find_counter, &search);
    return search.found;
}

static bool find_macro(const struct luna_expression *expression, void *is_found)
{
    *(bool *)is_found |= expression->position.macro != NULL;
    return true;
}

/* x < x is false for every real too, but x == x is a test for NaN. */
static enum truth truth_of_twins(const struct luna_expression *condition)
{
    bool has_macro = false;
    if (condition->kind != LUNA_BINARY ||
        !luna_expressions_equal(condition->operands[0], condition->operands[1]))
        return UNDECIDED;
    luna_walk_expression(condition, find_macro, &has_macro);
    enum luna_type type = condition->operands[0]->type;
    bool may_be_real = type == LUNA_TYPE_REAL || type == LUNA_TYPE_DYNAMIC;
    if (has_macro)
        return UNDECIDED;
    switch (condition->operation) {
    case LUNA_LESS:
    case LUNA_GREATER:
        return ALWAYS_FALSE;
    case LUNA_NOT_EQUAL:
        return may_be_real ? UNDECIDED : ALWAYS_FALSE;
    case LUNA_EQUAL:
    case LUNA_LESS_OR_EQUAL:
    case LUNA_GREATER_OR_EQUAL:
        return type == LUNA_TYPE_REAL ? UNDECIDED : ALWAYS_TRUE;
    default:
        return UNDECIDED;
    }
}

static enum truth truth_of(struct survey *survey, const struct luna_expression *condition)
{
    enum truth truth = range_truth(evaluate(&survey->evaluator, condition));
    return truth == UNDECIDED ? truth_of_twins(condition->expanded) : truth;
}

static void report_constant(struct survey *survey, const struct luna_expression *condition, enum truth truth,
                            const char *consequence)
{
    if (!lint_has_room(survey->lint, FINDING_CONSTANT_CONDITION))
        return;
    char *text = short_text(condition);
    struct finding *finding =
        lint_report(survey->lint, FINDING_CONSTANT_CONDITION, false, "the condition `%s` is always %s%s",
                    text, truth == ALWAYS_TRUE ? "true" : "false", consequence);
    lint_locate(finding, condition->position, survey->sub, NULL);
    const struct luna_symbol *counter = counter_in(condition, NULL);
    if (counter && truth_of_twins(condition->expanded) == UNDECIDED) {
        char *range = evaluator_text(&survey->evaluator, survey->values[counter->id]);
        sentences_add(&finding->notes, "The counter %s stays within [%s].", counter->name, range);
        free(range);
    }
    if (condition->type == LUNA_TYPE_REAL)
        sentences_add(&finding->notes, "A condition is truncated to an int.");
    lint_advise(finding, "correct the condition, or remove it. A switch that is meant is best made a macro.");
    free(text);
}

static bool check_choice(const struct luna_expression *expression, void *context)
{
    if (expression->kind != LUNA_CONDITIONAL || expression->operands[0]->size > LARGEST_CHOICE)
        return true;
    enum truth truth = truth_of(context, expression->operands[0]);
    if (truth != UNDECIDED)
        report_constant(context, expression->operands[0], truth, "");
    return truth == UNDECIDED;
}

static bool check_for(struct survey *survey, const struct luna_statement *loop)
{
    struct range first = evaluate(&survey->evaluator, loop->first);
    struct range last = evaluate(&survey->evaluator, loop->last);
    survey->values[loop->counter->id] = (struct range){first.low, last.high, 0};
    if (!bound_is_below(last.high, first.low))
        return true;
    if (lint_has_room(survey->lint, FINDING_CONSTANT_CONDITION)) {
        struct finding *finding =
            lint_report(survey->lint, FINDING_CONSTANT_CONDITION, false,
                        "the loop over %s never runs: its end is below its start", loop->counter->name);
        lint_locate(finding, loop->position, survey->sub, NULL);
        lint_advise(finding,
                    "swap the bounds. A `for` only counts upwards, and its iterations have no order.");
    }
    return false;
}

static void report_endless(struct survey *survey, const struct luna_statement *loop, bool ignores_counter)
{
    struct lint *lint = survey->lint;
    if (!lint_has_room(lint, FINDING_RUNAWAY))
        return;
    lint->is_endless[loop->id] = true;
    /* A counter wraps around in the end, so only a condition without it is a proof. */
    bool is_certain = ignores_counter && lint->unfolding->is_certain[loop->body->statements[0]->id];
    char *text = short_text(loop->condition);
    struct finding *finding =
        ignores_counter
            ? lint_report(lint, FINDING_RUNAWAY, is_certain,
                          "the while never ends%s: `%s` does not depend on %s",
                          is_certain ? "" : " once it starts", text, loop->counter->name)
            : lint_report(lint, FINDING_RUNAWAY, false, "the while never ends: `%s` holds for every %s", text,
                          loop->counter->name);
    lint_locate(finding, loop->position, survey->sub, NULL);
    if (ignores_counter)
        sentences_add(&finding->notes,
                      "A fragment is written once, so only the counter changes between two tests.");
    lint_advise(finding, "test something that becomes false as %s grows, such as a fragment with that index.",
                loop->counter->name);
    free(text);
}

static bool check_while(struct survey *survey, const struct luna_statement *loop)
{
    struct range first = evaluate(&survey->evaluator, loop->first);
    struct range *counter = &survey->values[loop->counter->id];
    *counter = first;
    bool never_starts = truth_of(survey, loop->condition) == ALWAYS_FALSE;
    if (never_starts) {
        report_constant(survey, loop->condition, ALWAYS_FALSE, " at the first test, so the loop never runs");
        return false;
    }
    *counter = (struct range){first.low, ANY_INT.high, 0};
    int32_t switched = 0;
    if (luna_fold_int(loop->condition, &switched) && switched == 0)
        return true;
    bool ignores_counter = !counter_in(loop->condition, loop->counter);
    if (ignores_counter || truth_of(survey, loop->condition) == ALWAYS_TRUE)
        report_endless(survey, loop, ignores_counter);
    return true;
}

static bool check_if(struct survey *survey, const struct luna_statement *statement)
{
    enum truth truth = truth_of(survey, statement->condition);
    if (truth != UNDECIDED)
        report_constant(survey, statement->condition, truth,
                        truth == ALWAYS_FALSE ? ", so the body never runs" : "");
    return truth != ALWAYS_FALSE;
}

static bool check_statement(const struct luna_statement *statement, void *context)
{
    bool may_enter = true;
    if (statement->kind == LUNA_FOR)
        may_enter = check_for(context, statement);
    else if (statement->kind == LUNA_WHILE)
        may_enter = check_while(context, statement);
    else if (statement->kind == LUNA_IF)
        may_enter = check_if(context, statement);
    if (may_enter)
        luna_walk_statement(statement, check_choice, context);
    return may_enter;
}

void check_conditions(struct lint *lint)
{
    const struct luna_program *program = lint->program;
    struct survey survey = {.lint = lint,
                            .values = allocate(arrlenu(program->symbols), sizeof *survey.values)};
    survey.evaluator = (struct evaluator){.look_up = look_up, .context = &survey, .hides_macros = true};
    FOR_EACH (each, program->symbols) {
        const struct luna_symbol *symbol = *each;
        bool is_int = symbol->kind == LUNA_SYMBOL_SCALAR_PARAMETER && symbol->type == LUNA_TYPE_INT;
        survey.values[symbol->id] = is_int ? evaluator_parameter(&survey.evaluator, symbol) : ANY_INT;
    }
    FOR_EACH (sub, program->subs) {
        survey.sub = *sub;
        if ((*sub)->body && lint_concerns(lint, *sub))
            luna_walk_body((*sub)->body, check_statement, &survey);
    }
    evaluator_free(&survey.evaluator);
    free(survey.values);
}
