/* Lint's errors against an exhaustive unfolding of random programs, which shares no code with lint's own. */
#include <stdio.h>

#include "base/text.h"
#include "lang/luna/lint/lint.h"
#include "lang/luna/lint/range.h"
#include "lang/luna/syntax/front_end.h"
#include "lang/luna/syntax/tree.h"
#include "support/testing.h"

enum {
    PROGRAMS = 1200,
    PLAIN_PROGRAMS = 600,
    RANGE_ROUNDS = 50000,
    FEWEST_PROOFS = 20, /* of each kind, so that the property is not empty */
    SUBS = 2,
    NESTING = 2,
    SMALL = 4,
    LONG_LOOP = 135, /* more iterations than lint takes one by one */
    MOST_STEPS = 1500,
    FEW_STEPS = 100,
    MOST_CALL_DEPTH = 40
};

static const int ARGUMENTS[] = {-1, 0, 1, 2, 5};

// NOLINTBEGIN(misc-no-recursion): NESTING and MOST_CALL_DEPTH limit the depth

/* Random programs */

struct author {
    char *text;
    bool is_plain; /* nothing depends on an argument or a fragment's value */
    char **names;
    char **ints;
    int serial;
};

#define PICK(choices) (choices)[random_below(COUNT_OF(choices))]

static const char *any_of(char **words)
{
    return words[random_below((int)arrlen(words))];
}

static void write_int(struct author *author, int depth);

static void write_ref(struct author *author, int depth)
{
    static const int INDEX_COUNTS[] = {0, 1, 1, 1, 1, 1, 2};
    text_append(&author->text, "%s", any_of(author->names));
    for (int left = PICK(INDEX_COUNTS); left > 0; left--) {
        text_append(&author->text, "[");
        write_int(author, depth);
        text_append(&author->text, "]");
    }
}

static void write_int(struct author *author, int depth)
{
    static const char *const OPERATORS[] = {"+", "+", "-", "-", "*", "<", "<=", "==", "!=", ">", "&&", "||"};
    static const char *const TAILS[] = {"+ 1", "- 1", "+ 1", "- 1", "/ 2", "% 2", "* 0.5 > 1", "? 1 : 2"};
    int choice = random_below(depth > 0 ? 2 * SMALL : SMALL);
    if (choice < SMALL) {
        if (choice == 0 || arrlen(author->ints) == 0)
            text_append(&author->text, "%d", random_below(SMALL));
        else
            text_append(&author->text, "%s", any_of(author->ints));
    } else if (choice == SMALL && !author->is_plain) {
        write_ref(author, depth - 1);
    } else {
        text_append(&author->text, "(");
        write_int(author, depth - 1);
        if (random_below(2)) {
            text_append(&author->text, " %s", PICK(TAILS));
        } else {
            text_append(&author->text, " %s ", PICK(OPERATORS));
            write_int(author, depth - 1);
        }
        text_append(&author->text, ")");
    }
}

static const char *declare(struct author *author, char ***words)
{
    arrput(*words, text_format("v%d", author->serial++));
    return arrlast(*words);
}

static void write_statement(struct author *author, int depth);

static void write_body(struct author *author, int depth, bool needs_df)
{
    bool has_df = needs_df || random_below(SMALL) == 0;
    text_append(&author->text, " {\n");
    if (has_df)
        text_append(&author->text, "df %s;\n", declare(author, &author->names));
    for (int left = 1 + random_below(depth + 1); left > 0; left--)
        write_statement(author, depth);
    text_append(&author->text, "}\n");
    if (has_df)
        free(arrpop(author->names));
}

static void write_for(struct author *author, int depth)
{
    char *counter = text_format("v%d", author->serial++);
    text_append(&author->text, "for %s = ", counter);
    write_int(author, 1);
    text_append(&author->text, " .. ");
    write_int(author, 1);
    if (!author->is_plain && random_below(SMALL) == 0)
        text_append(&author->text, " + %d", LONG_LOOP);
    arrput(author->ints, counter);
    write_body(author, depth, false);
    free(arrpop(author->ints));
}

static void write_while(struct author *author, int depth)
{
    char *first = text_copy(arrlen(author->ints) > 0 ? any_of(author->ints) : "0");
    const char *counter = declare(author, &author->ints);
    text_append(&author->text, "while %s < ", counter);
    write_int(author, 1);
    text_append(&author->text, ", %s = %s .. out ", counter, first);
    write_ref(author, 0);
    write_body(author, depth, false);
    free(arrpop(author->ints));
    free(first);
}

static void write_let(struct author *author, int depth)
{
    char *alias = text_format("v%d", author->serial++);
    text_append(&author->text, "let %s = ", alias);
    write_ref(author, 0);
    arrput(author->names, alias);
    write_body(author, depth, false);
    free(arrpop(author->names));
}

static void write_statement(struct author *author, int depth)
{
    enum {
        PUT,
        PUT_TOO,
        SHOW,
        CALL,
        FOR,
        FOR_TOO,
        IF,
        IF_TOO,
        WHILE,
        LET,
        KINDS
    };
    switch (random_below(depth > 0 ? KINDS : FOR)) {
    case PUT:
    case PUT_TOO:
        text_append(&author->text, "put(");
        write_ref(author, 1);
        text_append(&author->text, ");\n");
        break;
    case SHOW:
        text_append(&author->text, "show(");
        write_ref(author, 1);
        text_append(&author->text, ");\n");
        break;
    case CALL:
        text_append(&author->text, "s%d(%s%s, ", random_below(SUBS), any_of(author->names),
                    random_below(SMALL) ? "" : "[1]");
        write_int(author, 1);
        text_append(&author->text, ");\n");
        break;
    case FOR:
    case FOR_TOO:
        write_for(author, depth - 1);
        break;
    case WHILE:
        write_while(author, depth - 1);
        break;
    case LET:
        write_let(author, depth - 1);
        break;
    default:
        text_append(&author->text, "if ");
        write_int(author, 2);
        write_body(author, depth - 1, false);
    }
}

static char *random_program(bool is_plain)
{
    struct author author = {.text = text_copy("import put(name); import show(int);\n"), .is_plain = is_plain};
    for (int sub = 0; sub < SUBS; sub++) {
        text_append(&author.text, "sub s%d(name %s, ", sub, declare(&author, &author.names));
        text_append(&author.text, "int %s)", declare(&author, &author.ints));
        write_body(&author, 1, false);
        free(arrpop(author.names));
        free(arrpop(author.ints));
    }
    if (is_plain)
        text_append(&author.text, "sub main()");
    else
        text_append(&author.text, "sub main(int %s)", declare(&author, &author.ints));
    write_body(&author, NESTING, true);
    texts_free(author.names);
    texts_free(author.ints);
    return author.text;
}

/* The exhaustive unfolding. No statement waits, and each fragment has an arbitrary value. */

struct value {
    int32_t number;
    char *key; /* "v3 17 [2]": the df, its instance, the indices */
};

struct tally {
    char *key;
    int value;
};

struct trial {
    const struct luna_program *program;
    struct value *values; /* by symbol id, in the current call */
    struct tally *reads;
    struct tally *writes;
    char **keys;
    size_t salt;
    int steps;
    int depth;
    bool is_cut_short;
};

static int32_t number_of(struct trial *trial, const struct luna_expression *expression);

static char *key_of(struct trial *trial, const struct luna_expression *ref)
{
    char *key = text_copy(trial->values[ref->expanded->symbol->id].key);
    FOR_EACH (index, ref->expanded->operands)
        text_append(&key, "[%d]", number_of(trial, *index));
    arrput(trial->keys, key);
    return key;
}

static bool look_up(const struct luna_expression *ref, struct luna_number *value, void *context)
{
    struct trial *trial = context;
    *value = (struct luna_number){.integer = trial->values[ref->symbol->id].number};
    if (luna_is_fragment(ref))
        value->integer = (int32_t)(stbds_hash_string(key_of(trial, ref), trial->salt) % SMALL) - 1;
    return true;
}

static bool note_read(const struct luna_expression *expression, void *context)
{
    struct trial *trial = context;
    if (luna_is_fragment(expression)) {
        char *key = key_of(trial, expression);
        shput(trial->reads, key, 1);
    }
    return !luna_is_fragment(expression);
}

static int32_t number_of(struct trial *trial, const struct luna_expression *expression)
{
    luna_walk_expression(expression->expanded, note_read, trial);
    struct luna_number value;
    assert_true(luna_fold(expression, look_up, trial, &value));
    return value.is_real ? (int32_t)value.real : value.integer;
}

static void note_write(struct trial *trial, const struct luna_expression *ref)
{
    char *key = key_of(trial, ref);
    int count = shget(trial->writes, key);
    shput(trial->writes, key, count + 1);
}

static void run_body(struct trial *trial, const struct luna_body *body);

static void run_call(struct trial *trial, const struct luna_statement *call)
{
    if (text_equal(call->callee->name, "put")) {
        note_write(trial, call->arguments[0]);
    } else if (text_equal(call->callee->name, "show")) {
        number_of(trial, call->arguments[0]);
    } else {
        struct value *outer = trial->values;
        struct value *inner = allocate(arrlenu(trial->program->symbols), sizeof *inner);
        inner[call->callee->parameters[0].symbol->id].key = key_of(trial, call->arguments[0]);
        inner[call->callee->parameters[1].symbol->id].number = number_of(trial, call->arguments[1]);
        trial->values = inner;
        trial->is_cut_short |= ++trial->depth > MOST_CALL_DEPTH;
        run_body(trial, call->callee->body);
        trial->depth--;
        trial->values = outer;
        free(inner);
    }
}

static void run_loop(struct trial *trial, const struct luna_statement *loop)
{
    int32_t *counter = &trial->values[loop->counter->id].number;
    *counter = number_of(trial, loop->first);
    int32_t last = loop->last ? number_of(trial, loop->last) : 0;
    for (; !trial->is_cut_short && (loop->last ? *counter <= last : number_of(trial, loop->condition));
         ++*counter)
        run_body(trial, loop->body);
    if (loop->out)
        note_write(trial, loop->out);
}

static void run_body(struct trial *trial, const struct luna_body *body)
{
    trial->is_cut_short |= ++trial->steps > MOST_STEPS;
    FOR_EACH (df, body->dfs) {
        arrput(trial->keys, text_format("%s %d ", (*df)->name, trial->steps));
        trial->values[(*df)->id].key = arrlast(trial->keys);
    }
    FOR_EACH (each, body->statements) {
        const struct luna_statement *statement = *each;
        if (trial->is_cut_short)
            return;
        if (statement->kind == LUNA_CALL)
            run_call(trial, statement);
        else if (statement->counter)
            run_loop(trial, statement);
        else if (!statement->condition || number_of(trial, statement->condition))
            run_body(trial, statement->body);
    }
}

// NOLINTEND(misc-no-recursion)

static struct trial try_program(const struct luna_program *program, int argument)
{
    struct trial trial = {.program = program,
                          .values = allocate(arrlenu(program->symbols), sizeof(struct value)),
                          .salt = random_bits()};
    FOR_EACH (parameter, program->main->parameters)
        trial.values[parameter->symbol->id].number = argument;
    run_body(&trial, program->main->body);
    return trial;
}

static void trial_free(struct trial *trial)
{
    shfree(trial->reads);
    shfree(trial->writes);
    texts_free(trial->keys);
    free(trial->values);
}

/* `start` is how the keys of the blamed df begin. */
static bool has_fault(struct trial *trial, enum finding_id id, const char *start)
{
    struct tally *accesses = id == FINDING_UNSET_FRAGMENT ? trial->reads : trial->writes;
    for (ptrdiff_t i = 0; i < shlen(accesses); i++) {
        int writes = shget(trial->writes, accesses[i].key);
        if (text_starts_with(accesses[i].key, start) &&
            (id == FINDING_UNSET_FRAGMENT ? writes == 0 : writes > 1))
            return true;
    }
    return false;
}

static struct luna_program *load(const char *text)
{
    struct luna_file file = {"random.fa", text, strlen(text)};
    struct luna_program *program =
        luna_load(&(struct luna_request){.path = file.name, .embedded = &file, .embedded_count = 1});
    if (program->errors)
        fail_msg("%s\n%s", program->errors->message, text);
    return program;
}

static enum finding_id id_of(const struct finding *finding)
{
    return (enum finding_id)(finding_kind_named(finding->id) - FINDING_KINDS);
}

static void confirm(const struct diagnosis *lint, struct trial *trial, int *proofs)
{
    FOR_EACH (finding, lint->findings) {
        enum finding_id id = id_of(finding);
        if (finding_level(finding) != FAIL_ON_ERROR || (trial->is_cut_short && id != FINDING_RUNAWAY))
            continue;
        char *start = text_format("%.*s ", (int)strcspn(finding->message, "[ "), finding->message);
        bool is_true = id == FINDING_RUNAWAY ? trial->is_cut_short : has_fault(trial, id, start);
        if (!is_true) {
            fputs(trial->program->files[0]->text, stderr);
            fail_msg("false alarm at line %d: %s", finding->locations->place.line, finding->message);
        }
        proofs[id]++;
        free(start);
    }
}

static void every_error_happens_with_any_argument_and_any_data(void **state)
{
    (void)state;
    random_seed(1);
    int proofs[FINDING_ID_COUNT] = {0};
    for (int round = 0; round < PROGRAMS; round++) {
        char *text = random_program(false);
        struct luna_program *program = load(text);
        struct diagnosis *lint = luna_lint(program);
        for (size_t i = 0; i < COUNT_OF(ARGUMENTS) && diagnosis_count(lint, SEVERITY_ERROR) > 0; i++) {
            struct trial trial = try_program(program, ARGUMENTS[i]);
            confirm(lint, &trial, proofs);
            trial_free(&trial);
        }
        diagnosis_destroy(lint);
        luna_program_free(program);
        free(text);
    }
    assert_true(proofs[FINDING_UNSET_FRAGMENT] >= FEWEST_PROOFS);
    assert_true(proofs[FINDING_DOUBLE_ASSIGNMENT] >= FEWEST_PROOFS);
    assert_true(proofs[FINDING_RUNAWAY] >= FEWEST_PROOFS);
}

static bool has_error(const struct diagnosis *lint, enum finding_id id)
{
    FOR_EACH (finding, lint->findings) {
        if (id_of(finding) == id && finding_level(finding) == FAIL_ON_ERROR)
            return true;
    }
    return false;
}

static void a_small_program_without_unknowns_is_judged_exactly(void **state)
{
    (void)state;
    static const enum finding_id IDS[] = {FINDING_UNSET_FRAGMENT, FINDING_DOUBLE_ASSIGNMENT};
    random_seed(2);
    int faults = 0;
    for (int round = 0; round < PLAIN_PROGRAMS; round++) {
        char *text = random_program(true);
        struct luna_program *program = load(text);
        struct diagnosis *lint = luna_lint(program);
        struct trial trial = try_program(program, 0);
        for (size_t i = 0; i < COUNT_OF(IDS) && !trial.is_cut_short && trial.steps < FEW_STEPS; i++) {
            faults += has_fault(&trial, IDS[i], "");
            if (has_fault(&trial, IDS[i], "") != has_error(lint, IDS[i])) {
                fputs(text, stderr);
                fail_msg("wrong about %s", FINDING_KINDS[IDS[i]].id);
            }
        }
        trial_free(&trial);
        diagnosis_destroy(lint);
        luna_program_free(program);
        free(text);
    }
    assert_true(faults >= FEWEST_PROOFS);
}

/* Ranges */

static struct bound bound_near(int32_t value, int32_t unknown, int sign)
{
    int32_t near = value + sign * random_below(2) * random_below(SMALL);
    const struct bound choices[] = {
        {BASE_ZERO, near}, {BASE_ZERO, near}, {BASE_FIRST_UNKNOWN, near - unknown}, {BASE_NONE, 0}};
    return PICK(choices);
}

static bool respects(struct bound bound, int sign, int32_t value, int32_t unknown)
{
    int32_t limit = bound.offset + (bound.base == BASE_FIRST_UNKNOWN ? unknown : 0);
    return bound.base == BASE_NONE || sign * value <= sign * limit;
}

static void an_operation_on_ranges_holds_every_result(void **state)
{
    (void)state;
    random_seed(3);
    for (int round = 0; round < RANGE_ROUNDS; round++) {
        int32_t unknown = random_below(2 * SMALL) - SMALL;
        int32_t one = random_below(2 * SMALL) - SMALL;
        int32_t other = random_below(2 * SMALL) - SMALL;
        int32_t divisor = other ? other : 1;
        const int32_t results[] = {
            [LUNA_OR] = one || other,
            [LUNA_AND] = one && other,
            [LUNA_EQUAL] = one == other,
            [LUNA_NOT_EQUAL] = one != other,
            [LUNA_LESS] = one<other, [LUNA_LESS_OR_EQUAL] = one <= other, [LUNA_GREATER] = one> other,
            [LUNA_GREATER_OR_EQUAL] = one >= other,
            [LUNA_ADD] = one + other,
            [LUNA_SUBTRACT] = one - other,
            [LUNA_MULTIPLY] = one * other,
            [LUNA_DIVIDE] = one / divisor,
            [LUNA_REMAINDER] = one % divisor};
        enum luna_operator operation = (enum luna_operator)random_below(COUNT_OF(results));
        struct range left = {bound_near(one, unknown, -1), bound_near(one, unknown, 1), 0};
        struct range right = {bound_near(other, unknown, -1), bound_near(other, unknown, 1), 0};
        struct range result = range_apply(operation, left, right);
        assert_true(respects(result.low, -1, results[operation], unknown));
        assert_true(respects(result.high, 1, results[operation], unknown));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_error_happens_with_any_argument_and_any_data),
        cmocka_unit_test(a_small_program_without_unknowns_is_judged_exactly),
        cmocka_unit_test(an_operation_on_ranges_holds_every_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
