#include "lang/luna/lint/unfolding.h"

#include "base/containers.h"
#include "lang/luna/syntax/tree.h"

/* Work is counted in the nodes of expressions. Every body has the same share of visits, so that a heavy part
 * of a program cannot hide a plain fault in another. */
enum {
    USUAL_WORK = 12000,
    MOST_WORK = 1000000, /* past it, each remaining body is entered once */
    FEWEST_VISITS = 8,
    MOST_VISITS = 128,
    SAMPLED_PASSES = 4,
    MOST_DEPTH = 500,
    MOST_PREFIX_LENGTH = 32,
    MOST_UNCERTAIN_RECURSIONS = 2
};

enum entry {
    NOT_ENTERED,
    ENTERED_PERHAPS,
    ENTERED_CERTAINLY
};

enum pass {
    PASS_GUARDED = 1,
    PASS_ASSUMED = 2,
    PASS_SAMPLE = 4,
    PASS_SWEEP = 8
};

struct binding {
    const struct luna_symbol *symbol;
    struct range value;
    struct key key;
};

struct sub_state {
    unsigned activations;
    bool is_visited;
    enum entry as_root; /* what it is queued for */
};

struct walk {
    struct unfolding *result;
    const struct luna_uses *uses;
    struct binding *bindings; /* by symbol id */
    struct binding *hidden;   /* a stack of those that inner ones have replaced */
    unsigned *visits;         /* by body id */
    bool *is_followed;        /* by statement id */
    size_t *weights;          /* by statement id */
    struct sub_state *subs;
    const struct luna_sub **roots;
    uint32_t scope;
    unsigned most_visits;
    size_t work;
};

// NOLINTBEGIN(misc-no-recursion): MOST_DEPTH and bounds.h limit the depth

/* Names */

static void bind(struct walk *walk, struct binding binding)
{
    struct binding *slot = &walk->bindings[binding.symbol->id];
    slot->symbol = binding.symbol;
    arrput(walk->hidden, *slot);
    *slot = binding;
}

static void bind_value(struct walk *walk, const struct luna_symbol *symbol, struct range value)
{
    bind(walk, (struct binding){.symbol = symbol, .value = value});
}

static void bind_instance(struct walk *walk, const struct luna_symbol *symbol)
{
    uint32_t instance = (uint32_t)arrlen(walk->result->instances);
    arrput(walk->result->instances, ((struct instance){symbol, walk->scope}));
    bind(walk, (struct binding){symbol, ANY_INT, {.instance = instance}});
}

static void unbind_to(struct walk *walk, ptrdiff_t mark)
{
    while (arrlen(walk->hidden) > mark) {
        struct binding binding = arrpop(walk->hidden);
        walk->bindings[binding.symbol->id] = binding;
    }
}

static struct range value_of(struct walk *walk, const struct luna_expression *expression)
{
    return evaluate(&walk->result->evaluator, expression);
}

/* Puts the indices on top of `indices`. */
static struct key key_of(struct walk *walk, const struct luna_expression *ref)
{
    struct unfolding *result = walk->result;
    struct key prefix = walk->bindings[ref->symbol->id].key;
    struct key key = {prefix.instance, (uint32_t)arrlen(result->indices),
                      prefix.index_count + (uint32_t)arrlen(ref->operands)};
    for (uint32_t i = 0; i < prefix.index_count; i++) {
        struct range index = key_indices(result, prefix)[i];
        arrput(result->indices, index);
    }
    FOR_EACH (operand, ref->operands) {
        struct range index = value_of(walk, *operand);
        arrput(result->indices, index);
    }
    walk->work += prefix.index_count + ref->size;
    return key;
}

static struct range look_up(const struct luna_expression *ref, void *context)
{
    struct walk *walk = context;
    struct unfolding *result = walk->result;
    if (!luna_names_fragments(ref->symbol))
        return walk->bindings[ref->symbol->id].value;
    if (walk->work > MOST_WORK)
        return ANY_INT;
    struct key key = key_of(walk, ref);
    /* A df of a sweep stands for many, which may hold different values. */
    bool is_one_fragment =
        !result->scopes[result->instances[key.instance].scope].sweep && key_is_exact(result, key);
    struct range value = ANY_INT;
    if (is_one_fragment)
        value = evaluator_fragment(&result->evaluator, ref, key.instance, key_indices(result, key),
                                   key.index_count);
    arrsetlen(result->indices, key.first_index);
    return value;
}

/* Scopes */

static void enter(struct walk *walk, const struct luna_statement *statement, unsigned pass)
{
    uint32_t number = (uint32_t)arrlen(walk->result->scopes);
    struct scope scope = walk->result->scopes[walk->scope];
    scope.parent = statement ? walk->scope : number;
    scope.statement = statement;
    scope.counter = ANY_INT;
    scope.depth++;
    scope.is_assumed |= (pass & PASS_ASSUMED) != 0;
    scope.guard = pass & PASS_GUARDED ? number : scope.guard;
    scope.sample = pass & PASS_SAMPLE ? number : scope.sample;
    scope.sweep = pass & PASS_SWEEP ? number : scope.sweep;
    arrput(walk->result->scopes, scope);
    walk->scope = number;
}

static void leave(struct walk *walk)
{
    struct scope *scope = &walk->result->scopes[walk->scope];
    scope->end = (uint32_t)arrlen(walk->result->scopes);
    walk->scope = scope->statement ? scope->parent : 0;
}

static bool can_visit(const struct walk *walk, const struct luna_body *body, int64_t times)
{
    return walk->work <= MOST_WORK && walk->visits[body->id] + times <= walk->most_visits;
}

static void record(struct walk *walk, const struct luna_statement *statement, enum luna_role role)
{
    FOR_EACH (use, walk->uses->of_statement[statement->id]) {
        if (use->role != role)
            continue;
        struct access access = {use, key_of(walk, use->ref), walk->scope};
        if (luna_use_effect(walk->uses, use, LUNA_READS))
            arrput(walk->result->reads, access);
        if (luna_use_effect(walk->uses, use, LUNA_WRITES))
            arrput(walk->result->writes, access);
    }
}

static void unfold_statement(struct walk *walk, const struct luna_statement *statement);

static void unfold_body(struct walk *walk, const struct luna_body *body)
{
    ptrdiff_t mark = arrlen(walk->hidden);
    walk->visits[body->id]++;
    walk->work += arrlenu(body->dfs);
    FOR_EACH (df, body->dfs)
        bind_instance(walk, *df);
    FOR_EACH (statement, body->statements)
        unfold_statement(walk, *statement);
    unbind_to(walk, mark);
}

static void enter_pass(struct walk *walk, const struct luna_statement *statement, struct range counter,
                       unsigned pass)
{
    enter(walk, statement, pass);
    if (statement->counter) {
        walk->result->scopes[walk->scope].counter = counter;
        bind_value(walk, statement->counter, counter);
    }
}

static void unfold_pass(struct walk *walk, const struct luna_statement *statement, struct range counter,
                        unsigned pass)
{
    ptrdiff_t mark = arrlen(walk->hidden);
    enter_pass(walk, statement, counter, pass);
    unfold_body(walk, statement->body);
    leave(walk);
    unbind_to(walk, mark);
}

/* Loops */

static void sample_for(struct walk *walk, const struct luna_statement *loop, struct range first,
                       struct range last, unsigned pass)
{
    struct range second = range_plus(first, 1);
    if (!range_is_exact(second) || !can_visit(walk, loop->body, SAMPLED_PASSES))
        return;
    unfold_pass(walk, loop, first, pass);
    unfold_pass(walk, loop, second, pass);
    unfold_pass(walk, loop, last, pass);
}

static void unfold_for(struct walk *walk, const struct luna_statement *loop)
{
    struct range first = value_of(walk, loop->first);
    struct range last = value_of(walk, loop->last);
    if (bound_is_below(last.high, first.low))
        return;
    bool runs = bound_is_at_most(first.high, last.low);
    struct range counter = {first.low, last.high, 0};
    if (!range_is_exact(first) || !range_is_exact(last)) {
        unfold_pass(walk, loop, counter, PASS_SWEEP | (runs ? 0 : PASS_GUARDED));
        return;
    }
    int64_t count = (int64_t)last.low.offset - first.low.offset + 1;
    if (runs && (count == 1 || can_visit(walk, loop->body, count))) {
        for (int32_t i = 0; i < count; i++)
            unfold_pass(walk, loop, range_plus(first, i), 0);
        return;
    }
    unsigned doubt = runs ? 0 : PASS_ASSUMED;
    sample_for(walk, loop, first, last, PASS_SAMPLE | doubt);
    counter.sweep = (uint32_t)arrlen(walk->result->scopes);
    unfold_pass(walk, loop, counter, PASS_SWEEP | doubt);
}

/* Returns the truth of the condition. */
static enum truth test_while(struct walk *walk, const struct luna_statement *loop, struct range counter,
                             unsigned pass)
{
    ptrdiff_t mark = arrlen(walk->hidden);
    enter_pass(walk, loop, counter, pass);
    walk->work += walk->weights[loop->id];
    record(walk, loop, LUNA_ROLE_INPUT);
    enum truth truth = range_truth(value_of(walk, loop->condition));
    leave(walk);
    unbind_to(walk, mark);
    return truth;
}

static void sample_while(struct walk *walk, const struct luna_statement *loop, struct range counter)
{
    const unsigned pass = PASS_SAMPLE | PASS_ASSUMED;
    struct range next = range_plus(counter, 1);
    if (!range_is_exact(next) || !can_visit(walk, loop->body, SAMPLED_PASSES))
        return;
    unfold_pass(walk, loop, counter, pass);
    if (test_while(walk, loop, next, pass) != ALWAYS_FALSE)
        unfold_pass(walk, loop, next, pass);
}

static void unfold_while(struct walk *walk, const struct luna_statement *loop)
{
    struct range counter = value_of(walk, loop->first);
    enum truth truth = test_while(walk, loop, counter, 0);
    while (truth == ALWAYS_TRUE && can_visit(walk, loop->body, 1)) {
        unfold_pass(walk, loop, counter, 0);
        counter = range_plus(counter, 1);
        truth = test_while(walk, loop, counter, 0);
    }
    if (truth == UNDECIDED)
        sample_while(walk, loop, counter);
    if (truth != ALWAYS_FALSE) {
        counter = (struct range){counter.low, ANY_INT.high, 0};
        unfold_pass(walk, loop, counter, PASS_SWEEP | PASS_GUARDED);
    }
    ptrdiff_t mark = arrlen(walk->hidden);
    bind_value(walk, loop->counter, counter);
    record(walk, loop, LUNA_ROLE_LOOP_RESULT);
    unbind_to(walk, mark);
}

/* Calls */

static void queue_root(struct walk *walk, const struct luna_sub *sub, enum entry entry)
{
    if (walk->subs[sub->id].as_root >= entry)
        return;
    walk->subs[sub->id].as_root = entry;
    arrput(walk->roots, sub);
}

static bool can_follow(const struct walk *walk, const struct luna_statement *call)
{
    const struct luna_sub *callee = call->callee;
    bool has_turn = walk->is_followed[call->id] ? can_visit(walk, callee->body, 1) : walk->work <= MOST_WORK;
    if (!has_turn || walk->result->scopes[walk->scope].depth >= MOST_DEPTH)
        return false;
    FOR_EACH (use, walk->uses->of_statement[call->id]) {
        size_t length = walk->bindings[use->ref->symbol->id].key.index_count + arrlenu(use->ref->operands);
        if (use->role == LUNA_ROLE_PASSED && length > MOST_PREFIX_LENGTH)
            return false;
    }
    return walk->subs[callee->id].activations < MOST_UNCERTAIN_RECURSIONS ||
           scope_is_certain(walk->result, walk->scope);
}

static void unfold_sub(struct walk *walk, const struct luna_sub *sub)
{
    struct sub_state *state = &walk->subs[sub->id];
    state->is_visited = true;
    state->activations++;
    unfold_body(walk, sub->body);
    state->activations--;
}

static void follow(struct walk *walk, const struct luna_statement *call)
{
    /* In a recursion, the arguments name the very parameters that they are about to replace. */
    struct binding *arguments = NULL;
    for (ptrdiff_t i = 0; i < arrlen(call->arguments); i++) {
        const struct luna_parameter *parameter = &call->callee->parameters[i];
        struct binding argument = {.symbol = parameter->symbol, .value = ANY_INT};
        if (parameter->type == LUNA_PARAMETER_NAME)
            argument.key = key_of(walk, call->arguments[i]->expanded);
        else if (parameter->type == LUNA_PARAMETER_INT)
            argument.value = value_of(walk, call->arguments[i]);
        arrput(arguments, argument);
    }
    ptrdiff_t mark = arrlen(walk->hidden);
    FOR_EACH (argument, arguments)
        bind(walk, *argument);
    arrfree(arguments);
    enter(walk, call, 0);
    unfold_sub(walk, call->callee);
    leave(walk);
    unbind_to(walk, mark);
}

static void unfold_call(struct walk *walk, const struct luna_statement *call)
{
    record(walk, call, LUNA_ROLE_OUTPUT);
    if (call->callee->kind != LUNA_SUB_STRUCTURED)
        return;
    if (can_follow(walk, call)) {
        walk->is_followed[call->id] = true;
        follow(walk, call);
        return;
    }
    record(walk, call, LUNA_ROLE_PASSED);
    queue_root(walk, call->callee,
               scope_is_certain(walk->result, walk->scope) ? ENTERED_CERTAINLY : ENTERED_PERHAPS);
}

static void unfold_if(struct walk *walk, const struct luna_statement *statement)
{
    enum truth truth = range_truth(value_of(walk, statement->condition));
    if (truth != ALWAYS_FALSE)
        unfold_pass(walk, statement, ANY_INT, truth == UNDECIDED ? PASS_GUARDED : 0);
}

static void unfold_statement(struct walk *walk, const struct luna_statement *statement)
{
    walk->work += walk->weights[statement->id];
    walk->result->is_certain[statement->id] |= scope_is_certain(walk->result, walk->scope);
    if (statement->kind != LUNA_WHILE)
        record(walk, statement, LUNA_ROLE_INPUT);
    switch (statement->kind) {
    case LUNA_CALL:
        unfold_call(walk, statement);
        break;
    case LUNA_FOR:
        unfold_for(walk, statement);
        break;
    case LUNA_WHILE:
        unfold_while(walk, statement);
        break;
    case LUNA_IF:
        unfold_if(walk, statement);
        break;
    case LUNA_LET:
        unfold_pass(walk, statement, ANY_INT, 0);
        break;
    }
}

// NOLINTEND(misc-no-recursion)

/* The program */

/* What is certain with unknown arguments is certain with any. */
static void unfold_root(struct walk *walk, const struct luna_sub *sub)
{
    enter(walk, NULL, walk->subs[sub->id].as_root == ENTERED_CERTAINLY ? 0 : PASS_GUARDED);
    FOR_EACH (parameter, sub->parameters) {
        if (parameter->type == LUNA_PARAMETER_NAME)
            bind_instance(walk, parameter->symbol);
        else if (parameter->type == LUNA_PARAMETER_INT)
            bind_value(walk, parameter->symbol,
                       evaluator_parameter(&walk->result->evaluator, parameter->symbol));
    }
    unfold_sub(walk, sub);
    unbind_to(walk, 0);
    leave(walk);
}

static void unfold_from(struct walk *walk, const struct luna_sub *sub, enum entry entry)
{
    if (sub->kind != LUNA_SUB_STRUCTURED || walk->subs[sub->id].is_visited)
        return;
    queue_root(walk, sub, entry);
    while (arrlen(walk->roots) > 0)
        unfold_root(walk, arrpop(walk->roots));
}

static bool add_weight(const struct luna_expression *expression, void *weight)
{
    *(size_t *)weight += expression->expanded->size;
    return false;
}

static void share_out_work(struct walk *walk)
{
    size_t total = 1;
    FOR_EACH (statement, walk->uses->program->statements) {
        size_t *weight = &walk->weights[(*statement)->id];
        *weight = 1;
        luna_walk_statement(*statement, add_weight, weight);
        total += *weight;
    }
    size_t share = USUAL_WORK / total;
    share = share < FEWEST_VISITS ? FEWEST_VISITS : share;
    walk->most_visits = share > MOST_VISITS ? MOST_VISITS : (unsigned)share;
}

struct unfolding *unfolding_create(const struct luna_uses *uses)
{
    const struct luna_program *program = uses->program;
    struct unfolding *result = NEW(struct unfolding);
    struct walk walk = {.result = result,
                        .uses = uses,
                        .bindings = allocate(arrlenu(program->symbols), sizeof *walk.bindings),
                        .visits = allocate(arrlenu(program->bodies), sizeof *walk.visits),
                        .is_followed = allocate(arrlenu(program->statements), sizeof(bool)),
                        .weights = allocate(arrlenu(program->statements), sizeof *walk.weights),
                        .subs = allocate(arrlenu(program->subs), sizeof *walk.subs)};
    result->evaluator = (struct evaluator){.look_up = look_up, .context = &walk};
    result->is_certain = allocate(arrlenu(program->statements), sizeof(bool));
    arrput(result->scopes, (struct scope){0});
    arrput(result->indices, ANY_INT);
    for (ptrdiff_t id = 0; id < arrlen(program->symbols); id++)
        walk.bindings[id].value = ANY_INT;
    share_out_work(&walk);

    unfold_from(&walk, program->main, ENTERED_CERTAINLY);
    FOR_EACH (sub, program->subs) {
        if ((*sub)->position.file == program->files[0])
            unfold_from(&walk, *sub, ENTERED_PERHAPS);
    }
    accesses_sort(result, result->writes);

    result->evaluator.context = NULL;
    arrfree(walk.roots);
    arrfree(walk.hidden);
    free(walk.subs);
    free(walk.weights);
    free(walk.is_followed);
    free(walk.visits);
    free(walk.bindings);
    return result;
}

void unfolding_destroy(struct unfolding *unfolding)
{
    evaluator_free(&unfolding->evaluator);
    arrfree(unfolding->scopes);
    arrfree(unfolding->instances);
    arrfree(unfolding->indices);
    arrfree(unfolding->reads);
    arrfree(unfolding->writes);
    free(unfolding->is_certain);
    free(unfolding);
}
