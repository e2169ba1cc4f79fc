#include "base/spelling.h"
#include "lang/luna/syntax/bounds.h"
#include "lang/luna/syntax/errors.h"
#include "lang/luna/syntax/parser.h"
#include "lang/luna/syntax/store.h"

// NOLINTBEGIN(misc-no-recursion): parse_statement() limits the depth

struct luna_symbol *luna_new_symbol(struct luna_program *program, enum luna_symbol_kind kind,
                                    const char *name, struct luna_position position)
{
    struct luna_symbol *symbol = LUNA_NEW(program, struct luna_symbol);
    *symbol = (struct luna_symbol){.kind = kind, .name = name, .position = position};
    return symbol;
}

static struct luna_symbol *parse_symbol(struct luna_reader *reader, enum luna_symbol_kind kind,
                                        const char *what)
{
    struct luna_token name = luna_expect_name(reader, what);
    return luna_new_symbol(reader->program, kind, name.text, name.position);
}

void luna_parse_control(struct luna_reader *reader)
{
    if (!luna_accept(reader, "<<"))
        return;
    if (!luna_accept(reader, "rush") && !luna_accept(reader, "static") &&
        !luna_accept(reader, "static_for") && !luna_accept(reader, "unrolling"))
        luna_unexpected(reader, "rush, static, static_for or unrolling");
    for (int i = 0; i < 2 && luna_accept(reader, ","); i++)
        luna_parse_expression(reader);
    luna_expect(reader, ">>", "to close the '<<'");
}

static void parse_list(struct luna_reader *reader, struct luna_expression ***list)
{
    luna_expect(reader, "(", "to start the list");
    if (luna_accept(reader, ")"))
        return;
    do {
        struct luna_expression *item = luna_parse_expression(reader);
        LUNA_APPEND(reader->program, *list, item);
    } while (luna_accept(reader, ","));
    luna_expect(reader, ")", "or ',' in the list");
}

static void parse_deletions(struct luna_reader *reader, struct luna_statement *call)
{
    struct luna_position arrow = reader->previous.position;
    struct luna_expression ***refs = LUNA_NEW(reader->program, struct luna_expression **);
    parse_list(reader, refs);
    FOR_EACH (ref, *refs) {
        struct luna_rule *rule = LUNA_NEW(reader->program, struct luna_rule);
        *rule = (struct luna_rule){.kind = LUNA_RULE_DELETE, .word = "-->", .position = arrow, .ref = *ref};
        LUNA_APPEND(reader->program, call->rules, rule);
    }
}

/* A statement that starts with a name and has no '(' next is seldom meant as a call. */
static void report_no_call(struct luna_reader *reader, const struct luna_token *name)
{
    static const char *const keywords[] = {"for", "while", "if", "let", "df", "cf"};
    struct luna_program *program = reader->program;
    if (luna_sees(reader, "=") || luna_sees(reader, "[")) {
        luna_advise(
            program,
            luna_syntax_error(program, name->position, "a statement cannot assign to '%s'", name->text),
            "only a call writes a fragment: pass it for a name parameter");
        return;
    }
    struct guess guess = {.typed = name->text};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        guess_offer(&guess, keywords[i]);
    if (guess.best)
        luna_advise(program,
                    luna_syntax_error(program, name->position, "'%s' starts no statement", name->text),
                    "did you mean '%s'?", guess.best);
    else if (luna_sees(reader, ":"))
        luna_advise(program, luna_unexpected(reader, "'(' and the call's arguments"),
                    "a label is written cf %s:", name->text);
    else
        luna_expect(reader, "(", "and the call's arguments");
}

static void parse_call(struct luna_reader *reader, struct luna_statement *call)
{
    if (luna_accept(reader, "cf")) {
        call->label = luna_parse_ref(reader, "a label");
        luna_expect(reader, ":", "after the label");
    }
    struct luna_token name = luna_expect_name(reader, "the name of a sub to call");
    call->callee_name = name.text;
    call->position = name.position;
    if (!luna_sees(reader, "("))
        report_no_call(reader, &name);
    parse_list(reader, &call->arguments);
    if (luna_accept(reader, ">>"))
        parse_list(reader, &call->signals);
    if (luna_accept(reader, "-->"))
        parse_deletions(reader, call);
    luna_parse_rules(reader, &call->rules);
    luna_expect(reader, ";", "after the call");
}

static void parse_counter(struct luna_reader *reader, struct luna_statement *loop)
{
    loop->counter = parse_symbol(reader, LUNA_SYMBOL_COUNTER, "the name of the loop's counter");
    luna_expect(reader, "=", "and the counter's first value");
    loop->first = luna_parse_expression(reader);
    luna_expect(reader, "..", "after the counter's first value");
}

static void parse_for(struct luna_reader *reader, struct luna_statement *loop)
{
    luna_parse_control(reader);
    if (luna_sees(reader, "("))
        luna_advise(reader->program, luna_unexpected(reader, "the name of the loop's counter"),
                    "a loop is written for i = 0..n-1, without parentheses");
    parse_counter(reader, loop);
    loop->last = luna_parse_expression(reader);
}

static void parse_while(struct luna_reader *reader, struct luna_statement *loop)
{
    bool was_sound = !reader->program->errors;
    luna_parse_control(reader);
    loop->condition = luna_parse_expression(reader);
    luna_expect(reader, ",", "and a counter after the condition");
    parse_counter(reader, loop);
    luna_expect(reader, "out", "and the fragment that gets the counter's last value");
    loop->out = luna_parse_ref(reader, "the fragment that gets the counter's last value");
    struct luna_error *error = reader->program->errors;
    if (was_sound && error && !error->advice)
        luna_advise(reader->program, error, "a loop is written while x[i] > 0, i = 0..out last");
}

static void parse_let(struct luna_reader *reader, struct luna_statement *let)
{
    do {
        struct luna_symbol *binding = parse_symbol(reader, LUNA_SYMBOL_LET, "a name to bind");
        binding->index = (unsigned)arrlen(let->bindings);
        luna_expect(reader, "=", "and what the name stands for");
        binding->value = luna_parse_expression(reader);
        LUNA_APPEND(reader->program, let->bindings, binding);
    } while (luna_accept(reader, ","));
}

static void report_no_statement(struct luna_reader *reader)
{
    static const struct {
        const char *found;
        const char *advice;
    } misplaced[] = {
        {"df", "a body has one df line, and it comes first, right after the '{'"},
        {"}", "a body needs at least one statement"},
        {"{", "braces belong to a sub, for, while, if or let"},
        {";", "drop this ';': one follows only a call or a df line"},
        {"int", "there are no variables: declare fragments with df, or name a value with let"},
        {"real", "there are no variables: declare fragments with df, or name a value with let"},
        {"sub", "a '}' may be missing above"},
        {"import", "a '}' may be missing above"},
        {"C++", "a '}' may be missing above"},
        {"@", "the recommendations of a call come before its ';'"},
    };
    const char *advice = NULL;
    for (size_t i = 0; i < COUNT_OF(misplaced); i++) {
        if (luna_sees(reader, misplaced[i].found))
            advice = misplaced[i].advice;
    }
    struct luna_error *error = luna_unexpected(reader, "a statement");
    if (advice)
        luna_advise(reader->program, error, "%s", advice);
}

static struct luna_statement *parse_statement(struct luna_reader *reader)
{
    struct luna_statement *statement = LUNA_NEW(reader->program, struct luna_statement);
    statement->position = reader->token.position;
    if (reader->statement_depth >= LUNA_MAX_STATEMENT_DEPTH)
        luna_syntax_error(reader->program, statement->position, "statements are nested more than %d deep",
                          LUNA_MAX_STATEMENT_DEPTH);
    if (luna_accept(reader, "for")) {
        statement->kind = LUNA_FOR;
        parse_for(reader, statement);
    } else if (luna_accept(reader, "while")) {
        statement->kind = LUNA_WHILE;
        parse_while(reader, statement);
    } else if (luna_accept(reader, "if")) {
        statement->kind = LUNA_IF;
        statement->condition = luna_parse_expression(reader);
    } else if (luna_accept(reader, "let")) {
        statement->kind = LUNA_LET;
        parse_let(reader, statement);
    } else if (reader->token.kind == LUNA_TOKEN_NAME || luna_sees(reader, "cf")) {
        parse_call(reader, statement);
    } else {
        report_no_statement(reader);
    }
    if (statement->kind != LUNA_CALL) {
        reader->statement_depth++;
        statement->body = luna_parse_body(reader, &statement->rules);
        reader->statement_depth--;
    }
    return statement;
}

static void parse_df_line(struct luna_reader *reader, struct luna_body *body)
{
    do {
        struct luna_symbol *df = parse_symbol(reader, LUNA_SYMBOL_DF, "the name of a fragment");
        df->index = (unsigned)arrlen(body->dfs);
        LUNA_APPEND(reader->program, body->dfs, df);
    } while (luna_accept(reader, ","));
    if (luna_sees(reader, "["))
        luna_advise(reader->program, luna_unexpected(reader, "';' or ',' in the df line"),
                    "a df has no size: declare the name alone, and use any indices");
    luna_expect(reader, ";", "or ',' in the df line");
}

struct luna_body *luna_parse_body(struct luna_reader *reader, struct luna_rule ***rules)
{
    struct luna_body *body = LUNA_NEW(reader->program, struct luna_body);
    struct luna_position open = reader->token.position;
    bool has_braces = luna_accept(reader, "{");
    if (has_braces && luna_accept(reader, "df"))
        parse_df_line(reader, body);
    do {
        struct luna_statement *statement = parse_statement(reader);
        LUNA_APPEND(reader->program, body->statements, statement);
    } while (has_braces && !luna_sees(reader, "}") && !luna_at_end(reader));
    if (!has_braces)
        return body;
    if (!luna_accept(reader, "}"))
        luna_syntax_error(reader->program, open, "this '{' has no '}' to close it");
    luna_parse_rules(reader, rules);
    return body;
}

// NOLINTEND(misc-no-recursion)
