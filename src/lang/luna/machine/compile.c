#include "lang/luna/machine/compile.h"

#include "base/text.h"
#include "lang/luna/machine/captures.h"
#include "lang/luna/machine/evaluate.h"
#include "lang/luna/machine/execute.h"
#include "lang/luna/machine/foresee.h"
#include "lang/luna/machine/locators.h"
#include "lang/luna/machine/rules.h"
#include "lang/luna/machine/stages.h"
#include "lang/luna/machine/written_names.h"

static struct parlens_flow_source source_of(const struct code *code, const struct luna_sub *sub,
                                            struct luna_position position)
{
    const char *file = position.file->name;
    if (file[0] != '/')
        file = text_format("%s/%s", code->image->directory, file);
    return (struct parlens_flow_source){sub->name, file, position.line};
}

static void add_kind(struct code *code, struct step *step)
{
    static const enum parlens_flow_role ROLES[] = {
        [STEP_ATOMIC] = PARLENS_FLOW_COMPUTE, [STEP_CALL] = PARLENS_FLOW_CALL,
        [STEP_BRANCH] = PARLENS_FLOW_BRANCH,  [STEP_LOOP_START] = PARLENS_FLOW_BRANCH,
        [STEP_ITERATION] = PARLENS_FLOW_FOR,  [STEP_TEST] = PARLENS_FLOW_WHILE,
        [STEP_FINISH] = PARLENS_FLOW_WHILE,   [STEP_FAULT] = PARLENS_FLOW_COMPUTE};
    static const char *const KEYWORDS[] = {
        [LUNA_FOR] = "for", [LUNA_WHILE] = "while", [LUNA_IF] = "if", [LUNA_LET] = "let"};
    const struct luna_statement *statement = step->statement;
    const struct luna_sub *main_sub = code->program->main;
    struct parlens_flow_kind kind = {.name = main_sub->name,
                                     .role = ROLES[step->type],
                                     .run = execute_fragment,
                                     .counter_name = step->counter ? step->counter->name : NULL,
                                     .data = step};
    if (statement) {
        kind.name = statement->kind == LUNA_CALL ? statement->callee_name : KEYWORDS[statement->kind];
        kind.source = source_of(code, statement->parent->sub, statement->position);
    } else {
        kind.source = source_of(code, main_sub, main_sub->position);
    }
    if (kind.role != PARLENS_FLOW_COMPUTE || step->output_stage > 0)
        kind.foresee = foresee_fragment;
    step->kind = (unsigned)arrlen(code->kinds);
    arrput(code->kinds, kind);
}

static struct step *new_step(const struct code *code, enum step_type type,
                             const struct luna_statement *statement)
{
    struct step *step = NEW(struct step);
    step->type = type;
    step->statement = statement;
    if (statement)
        step->slot_count = code->subs[statement->parent->sub->id].slot_count;
    if (type == STEP_ITERATION || type == STEP_TEST || type == STEP_FINISH) {
        step->counter = statement->counter;
        step->counter_slot = code->slots[statement->counter->id];
    }
    return step;
}

static void add_fault(struct code *code, struct step *step)
{
    struct step *fault = new_step(code, STEP_FAULT, step->statement);
    add_kind(code, fault);
    step->fault = fault;
}

/* Call it before the body is compiled, as kinds are in program order. */
static void seal_step(struct code *code, struct step *step, const struct translator *translator)
{
    step->reads = translator->reads;
    plan_stages(step);
    bool only_unfolds = step->type == STEP_BRANCH || step->type == STEP_LOOP_START;
    step->is_inline = only_unfolds && !step->reads && !step->deletions && !step->rank;
    if (!step->is_inline)
        add_kind(code, step);
    if (translator->may_divide_by_zero)
        add_fault(code, step);
}

static void add_output(struct translator *translator, struct step *step, const struct luna_expression *ref,
                       int parameter)
{
    struct output output = {.key = translate_key(translator, ref), .parameter = parameter};
    arrput(step->outputs, output);
}

static void call_absent_function(union luna_argument *arguments)
{
    (void)arguments;
    parlens_flow_fail("the function was left out when the program was built");
}

static struct step *new_call(const struct code *code, const struct luna_statement *statement,
                             const struct luna_sub *callee)
{
    bool is_structured = callee->kind == LUNA_SUB_STRUCTURED;
    struct step *step = new_step(code, is_structured ? STEP_CALL : STEP_ATOMIC, statement);
    FOR_EACH (parameter, callee->parameters) {
        struct argument argument = {.type = parameter->type,
                                    .slot = is_structured ? code->slots[parameter->symbol->id] : 0};
        arrput(step->arguments, argument);
    }
    /* An nfparam is 0 unless the call gives a value. */
    FOR_EACH (nfparam, callee->nfparams) {
        struct argument argument = {.type = LUNA_PARAMETER_INT,
                                    .slot = code->slots[(*nfparam)->id],
                                    .value = constant_node(int_operand(0))};
        arrput(step->arguments, argument);
    }
    if (is_structured) {
        step->callee = &code->subs[callee->id];
        return step;
    }
    step->function = call_absent_function;
    for (size_t i = 0; i < code->image->function_count; i++) {
        if (text_equal(code->image->functions[i].name, callee->name) && code->image->functions[i].call)
            step->function = code->image->functions[i].call;
    }
    return step;
}

static void translate_arguments(struct translator *translator, struct step *step)
{
    const struct luna_statement *statement = step->statement;
    int count = (int)arrlen(statement->arguments);
    for (int i = 0; i < count; i++) {
        struct argument *argument = &step->arguments[i];
        if (argument->type != LUNA_PARAMETER_NAME)
            argument->value = translate(translator, statement->arguments[i]);
        else if (step->type == STEP_CALL)
            argument->name = translate_key(translator, statement->arguments[i]);
        else
            add_output(translator, step, statement->arguments[i], i);
    }
    FOR_EACH (rule, statement->rules) {
        if ((*rule)->kind == LUNA_RULE_NFPARAM_VALUE)
            step->arguments[count + (int)(*rule)->nfparam->index].value =
                translate(translator, (*rule)->value);
    }
}

/* A label makes no fragment wait. */
static void translate_label(const struct code *code, struct step *step)
{
    struct translator translator = {.code = code};
    FOR_EACH (index, step->statement->label->operands) {
        const struct node *node = translate(&translator, *index);
        arrput(step->label_indices, node);
    }
    if (translator.reads)
        arrfree(step->label_indices);
    arrfree(translator.reads);
}

static struct step *compile_call(struct code *code, const struct luna_statement *statement)
{
    struct translator translator = {.code = code};
    struct step *step = new_call(code, statement, statement->callee);
    translate_arguments(&translator, step);
    if (statement->label)
        translate_label(code, step);
    FOR_EACH (signal, statement->signals)
        add_output(&translator, step, *signal, -1);
    translate_requests(&translator, statement);
    translate_final_actions(&translator, step);
    if (step->type == STEP_ATOMIC) {
        /* Calls that are made for their side effects may share a file or a global variable. */
        bool has_side_effects = statement->signals || (translator.reads && !step->outputs);
        step->placement = has_side_effects ? PARLENS_FLOW_ON_RANK : PARLENS_FLOW_WITH_OUTPUT;
    }
    translate_placement(&translator, step);
    seal_step(code, step, &translator);
    return step;
}

// NOLINTBEGIN(misc-no-recursion): the front end limits the depth of statements

static struct block compile_body(struct code *code, const struct luna_body *body);

static struct step *compile_branch(struct code *code, const struct luna_statement *statement)
{
    struct translator translator = {.code = code};
    struct step *step = new_step(code, STEP_BRANCH, statement);
    if (statement->condition)
        step->condition = translate(&translator, statement->condition);
    translate_requests(&translator, statement);
    translate_final_actions(&translator, step);
    translate_placement(&translator, step);
    seal_step(code, step, &translator);
    step->body = compile_body(code, statement->body);
    return step;
}

static struct step *compile_for(struct code *code, const struct luna_statement *statement)
{
    struct translator translator = {.code = code};
    struct step *start = new_step(code, STEP_LOOP_START, statement);
    struct step *iteration = new_step(code, STEP_ITERATION, statement);
    start->first = translate(&translator, statement->first);
    start->last = translate(&translator, statement->last);
    start->next = iteration;
    translate_requests(&translator, statement);
    translate_final_actions(&translator, start);
    translate_placement(&translator, iteration);
    seal_step(code, start, &translator);
    seal_step(code, iteration, &(struct translator){0});
    iteration->body = compile_body(code, statement->body);
    find_captures(code, iteration);
    return start;
}

static struct step *compile_finish(struct code *code, const struct luna_statement *statement)
{
    struct translator translator = {.code = code};
    struct step *finish = new_step(code, STEP_FINISH, statement);
    add_output(&translator, finish, statement->out, -1);
    translate_final_actions(&translator, finish);
    seal_step(code, finish, &translator);
    find_captures(code, finish);
    return finish;
}

static struct step *compile_while(struct code *code, const struct luna_statement *statement)
{
    struct translator translator = {.code = code};
    struct step *start = new_step(code, STEP_LOOP_START, statement);
    start->first = translate(&translator, statement->first);
    seal_step(code, start, &translator);

    translator = (struct translator){.code = code};
    struct step *test = new_step(code, STEP_TEST, statement);
    start->next = test;
    test->condition = translate(&translator, statement->condition);
    translate_requests(&translator, statement);
    translate_placement(&translator, test);
    seal_step(code, test, &translator);
    test->body = compile_body(code, statement->body);
    test->next = compile_finish(code, statement);
    find_captures(code, test);
    return start;
}

static struct step *compile_statement(struct code *code, const struct luna_statement *statement)
{
    switch (statement->kind) {
    case LUNA_CALL:
        return compile_call(code, statement);
    case LUNA_FOR:
        return compile_for(code, statement);
    case LUNA_WHILE:
        return compile_while(code, statement);
    default:
        return compile_branch(code, statement);
    }
}

static struct block compile_body(struct code *code, const struct luna_body *body)
{
    struct block block = {0};
    FOR_EACH (symbol, body->dfs) {
        struct block_df df = {code->slots[(*symbol)->id], code->declaration_ids[(*symbol)->id]};
        arrput(block.dfs, df);
    }
    FOR_EACH (statement, body->statements) {
        struct step *step = compile_statement(code, *statement);
        find_captures(code, step);
        arrput(block.steps, step);
    }
    return block;
}

// NOLINTEND(misc-no-recursion)

static void declare_symbol(struct code *code, const struct luna_symbol *symbol)
{
    enum luna_symbol_kind kind = symbol->kind;
    if (kind == LUNA_SYMBOL_LET || kind == LUNA_SYMBOL_PATTERN || kind == LUNA_SYMBOL_LABEL)
        return;
    const struct luna_sub *sub = symbol->body->sub;
    code->slots[symbol->id] = code->subs[sub->id].slot_count++;
    if (kind != LUNA_SYMBOL_DF)
        return;
    struct parlens_flow_declaration declaration = {.name = symbol->name,
                                                   .source = source_of(code, sub, symbol->position)};
    locate_df(code, symbol, &declaration);
    code->declaration_ids[symbol->id] = (unsigned)arrlen(code->declarations);
    arrput(code->declarations, declaration);
}

static const struct step *compile_entry(struct code *code, const struct operand *arguments)
{
    struct step *entry = new_call(code, NULL, code->program->main);
    for (ptrdiff_t i = 0; i < arrlen(arguments); i++)
        entry->arguments[i].value = constant_node(arguments[i]);
    seal_step(code, entry, &(struct translator){0});
    add_fault(code, entry);
    return entry;
}

const struct code *compile_program(const struct luna_program *program, const struct luna_image *image,
                                   const struct operand *main_arguments)
{
    struct code *code = NEW(struct code);
    code->program = program;
    code->image = image;
    code->slots = allocate(arrlenu(program->symbols), sizeof *code->slots);
    code->declaration_ids = allocate(arrlenu(program->symbols), sizeof *code->declaration_ids);
    code->subs = allocate(arrlenu(program->subs), sizeof *code->subs);
    FOR_EACH (symbol, program->symbols)
        declare_symbol(code, *symbol);
    code->entry = compile_entry(code, main_arguments);
    FOR_EACH (sub, program->subs) {
        if ((*sub)->body)
            code->subs[(*sub)->id].body = compile_body(code, (*sub)->body);
    }
    find_written_names(code);
    return code;
}
