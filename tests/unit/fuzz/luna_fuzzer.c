/* The target of `make fuzz`. luna_limits_test feeds it seeded mutations. */
#include "luna_fuzzer.h"

#include <string.h>

#include "base/containers.h"
#include "lang/luna/syntax/bounds.h"
#include "lang/luna/syntax/front_end.h"
#include "lang/luna/syntax/tree.h"

#define REQUIRE(promise) require(promise, #promise)

static void require(bool holds, const char *promise)
{
    if (!holds) {
        fprintf(stderr, "broken promise: %s\n", promise);
        abort();
    }
}

static void verify_position(struct luna_position position)
{
    REQUIRE(position.file && position.offset <= position.file->size);
    int line = 1;
    for (size_t i = 0; i < position.offset; i++)
        line += position.file->text[i] == '\n';
    REQUIRE(position.line == line || (position.line == 0 && position.offset == 0));
    REQUIRE(!position.macro || position.file->text[position.offset] == '$');
}

static void verify_errors(const struct luna_program *program)
{
    REQUIRE(arrlen(program->errors) <= LUNA_MAX_ERRORS && !program->subs && !program->main);
    FOR_EACH (error, program->errors) {
        verify_position(error->position);
        REQUIRE(*error->message && !strchr(error->message, '\n'));
    }
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    luna_errors_print(program, stream);
    fclose(stream);
    REQUIRE(strstr(text, ": error: "));
    free(text);
}

static bool count_expanded_node(const struct luna_expression *node, void *count)
{
    REQUIRE(node->kind != LUNA_REF || (node->symbol && node->symbol->kind != LUNA_SYMBOL_LET));
    ++*(unsigned *)count;
    return true;
}

static bool verify_written_node(const struct luna_expression *node, void *context)
{
    (void)context;
    verify_position(node->position);
    REQUIRE(node->type == node->expanded->type);
    if (node->kind == LUNA_REF && !node->position.macro)
        REQUIRE(node->position.file->text[node->position.offset] == node->text[0]);
    return true;
}

static bool verify_expression(const struct luna_expression *expression, void *context)
{
    luna_walk_expression(expression, verify_written_node, context);
    unsigned count = 0;
    luna_walk_expression(expression->expanded, count_expanded_node, &count);
    REQUIRE(count == expression->size && count <= LUNA_MAX_EXPRESSION_SIZE);
    REQUIRE(expression->depth <= LUNA_MAX_EXPRESSION_DEPTH);
    int32_t value = 0;
    REQUIRE(!luna_fold_int(expression, &value) || expression->type != LUNA_TYPE_STRING);
    free(luna_expression_text(expression->expanded));
    return false;
}

static void verify_call(const struct luna_statement *call)
{
    REQUIRE(call->callee && arrlen(call->arguments) == arrlen(call->callee->parameters));
    for (ptrdiff_t i = 0; i < arrlen(call->arguments); i++)
        REQUIRE(call->callee->parameters[i].type != LUNA_PARAMETER_NAME ||
                luna_is_fragment(call->arguments[i]));
    FOR_EACH (signal, call->signals)
        REQUIRE(luna_is_fragment(*signal));
}

static void verify_tree(const struct luna_program *program)
{
    REQUIRE(program->main && program->subs[program->main->id] == program->main);
    FOR_EACH (each, program->statements) {
        const struct luna_statement *statement = *each;
        REQUIRE(program->statements[statement->id] == statement);
        REQUIRE(program->bodies[statement->parent->id] == statement->parent);
        verify_position(statement->position);
        luna_walk_statement(statement, verify_expression, NULL);
        FOR_EACH (rule, statement->rules)
            REQUIRE((*rule)->statement == statement && (!(*rule)->ref || luna_is_fragment((*rule)->ref)));
        if (statement->kind == LUNA_CALL)
            verify_call(statement);
        else
            REQUIRE(statement->body->owner == statement && statement->body->statements);
    }
    FOR_EACH (symbol, program->symbols)
        REQUIRE(program->symbols[(*symbol)->id] == *symbol && (*symbol)->body->sub);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    const char *cut = size > 0 ? memchr(text, '\f', size) : NULL;
    size_t first_size = cut ? (size_t)(cut - text) : size;
    struct luna_file files[] = {{"a", text, first_size}, {"b", cut, size - first_size}};
    struct luna_program *program =
        luna_load(&(struct luna_request){.path = "a", .embedded = files, .embedded_count = COUNT_OF(files)});
    if (program->errors)
        verify_errors(program);
    else
        verify_tree(program);
    luna_program_free(program);
    return 0;
}
