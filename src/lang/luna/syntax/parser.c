#include "lang/luna/syntax/parser.h"

#include "base/spelling.h"
#include "base/text.h"
#include "lang/luna/syntax/bounds.h"
#include "lang/luna/syntax/errors.h"
#include "lang/luna/syntax/store.h"
#include "lang/luna/syntax/tree.h"

static void report_no_type(struct luna_reader *reader)
{
    const char *found = reader->token.kind == LUNA_TOKEN_NAME ? reader->token.text : "";
    struct guess guess = {.typed = found};
    for (int type = LUNA_PARAMETER_INT; type <= LUNA_PARAMETER_NAME; type++)
        guess_offer(&guess, luna_parameter_type_text(type));
    if (text_equal(found, "double") || text_equal(found, "float"))
        guess.best = "real";
    struct luna_error *error =
        luna_unexpected(reader, "a parameter's type (int, real, string, value or name)");
    if (guess.best)
        luna_advise(reader->program, error, "did you mean '%s'?", guess.best);
}

static enum luna_parameter_type parse_type(struct luna_reader *reader)
{
    for (int type = LUNA_PARAMETER_INT; type <= LUNA_PARAMETER_NAME; type++) {
        if (!luna_accept(reader, luna_parameter_type_text(type)))
            continue;
        if (type == LUNA_PARAMETER_VALUE)
            luna_accept(reader, "&");
        return type;
    }
    report_no_type(reader);
    return LUNA_PARAMETER_INT;
}

static void parse_parameters(struct luna_reader *reader, struct luna_sub *sub)
{
    luna_expect(reader, "(", "and the parameters");
    if (luna_accept(reader, ")"))
        return;
    do {
        struct luna_parameter parameter = {.position = reader->token.position};
        if (arrlen(sub->parameters) >= LUNA_MAX_LIST_LENGTH)
            luna_syntax_error(reader->program, parameter.position, "a sub may have at most %d parameters",
                              LUNA_MAX_LIST_LENGTH);
        parameter.type = parse_type(reader);
        if (sub->kind != LUNA_SUB_IMPORT || reader->token.kind == LUNA_TOKEN_NAME) {
            struct luna_token name = luna_expect_name(reader, "the parameter's name");
            parameter.name = name.text;
            parameter.position = name.position;
        }
        LUNA_APPEND(reader->program, sub->parameters, parameter);
    } while (luna_accept(reader, ","));
    luna_expect(reader, ")", "or ',' after the parameter");
}

static void parse_sub_name(struct luna_reader *reader, struct luna_sub *sub, const char *what)
{
    struct luna_token name = luna_expect_name(reader, what);
    sub->name = name.text;
    sub->position = name.position;
}

static struct luna_sub *parse_heading(struct luna_reader *reader, enum luna_sub_kind kind)
{
    struct luna_sub *sub = LUNA_NEW(reader->program, struct luna_sub);
    sub->kind = kind;
    parse_sub_name(reader, sub, kind == LUNA_SUB_IMPORT ? "the name of a C function" : "the sub's name");
    parse_parameters(reader, sub);
    LUNA_APPEND(reader->program, reader->program->subs, sub);
    return sub;
}

static void parse_import(struct luna_reader *reader)
{
    struct luna_sub *sub = parse_heading(reader, LUNA_SUB_IMPORT);
    sub->c_name = sub->name;
    if (luna_accept(reader, "as"))
        parse_sub_name(reader, sub, "the name to call it by");
    if (luna_accept(reader, ":")) {
        luna_expect(reader, "CUDA", "after the ':'");
        if (luna_accept(reader, ","))
            luna_expect(reader, "NOCPU", "after the ','");
    }
    luna_expect(reader, ";", "after the import");
}

static struct luna_foreign parse_foreign(struct luna_reader *reader)
{
    if (reader->token.kind == LUNA_TOKEN_FOREIGN)
        return *luna_take(reader).foreign;
    luna_unexpected(reader, "C++ text between ${{ and $}}");
    return (struct luna_foreign){0};
}

static void parse_cpp_item(struct luna_reader *reader)
{
    if (luna_accept(reader, "sub")) {
        struct luna_sub *sub = parse_heading(reader, LUNA_SUB_FOREIGN);
        sub->code = parse_foreign(reader);
    } else if (reader->token.kind == LUNA_TOKEN_NAME && text_equal(reader->token.text, "head")) {
        luna_take(reader);
        struct luna_foreign head = parse_foreign(reader);
        LUNA_APPEND(reader->program, reader->program->heads, head);
    } else {
        luna_unexpected(reader, "'sub' or 'head' after 'C++'");
    }
}

static void parse_structured_sub(struct luna_reader *reader)
{
    luna_parse_control(reader);
    struct luna_sub *sub = parse_heading(reader, LUNA_SUB_STRUCTURED);
    if (reader->token.kind == LUNA_TOKEN_FOREIGN)
        luna_advise(reader->program, luna_unexpected(reader, "the sub's body"),
                    "a sub that is written in C++ starts with 'C++ sub'");
    sub->body = luna_parse_body(reader, &sub->rules);
}

static void report_no_item(struct luna_reader *reader)
{
    struct guess guess = {.typed = reader->token.kind == LUNA_TOKEN_NAME ? reader->token.text : ""};
    guess_offer(&guess, "sub");
    guess_offer(&guess, "import");
    bool is_extra = luna_sees(reader, ";") || luna_sees(reader, "}");
    struct luna_error *error = luna_unexpected(reader, "'sub', 'import' or 'C++'");
    if (guess.best)
        luna_advise(reader->program, error, "did you mean '%s'?", guess.best);
    else if (is_extra)
        luna_advise(reader->program, error, "this '%s' is one too many", reader->token.text);
}

void luna_parse(struct luna_program *program, struct luna_text *text)
{
    struct luna_reader reader = {.program = program, .lexer = {.program = program, .text = text}};
    luna_take(&reader);
    while (!luna_at_end(&reader)) {
        if (luna_accept(&reader, "import"))
            parse_import(&reader);
        else if (luna_accept(&reader, "C++"))
            parse_cpp_item(&reader);
        else if (luna_accept(&reader, "sub"))
            parse_structured_sub(&reader);
        else
            report_no_item(&reader);
    }
}
