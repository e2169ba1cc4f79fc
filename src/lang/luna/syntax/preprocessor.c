#include "lang/luna/syntax/preprocessor.h"

#include <limits.h>
#include <string.h>

#include "base/spelling.h"
#include "base/text.h"
#include "lang/luna/syntax/bounds.h"
#include "lang/luna/syntax/characters.h"
#include "lang/luna/syntax/errors.h"
#include "lang/luna/syntax/pieces.h"
#include "lang/luna/syntax/sources.h"
#include "lang/luna/syntax/store.h"

// NOLINTBEGIN(misc-no-recursion): bounds.h limits the depth of macros and includes

struct conditional {
    struct luna_position position;
    bool holds;
    bool has_else;
};

/* A file, or the replacement of a macro. */
struct input {
    const char *at;
    struct luna_position position; /* in a file it lags behind `at` */
    const char *macro;
    const struct input *outer; /* that used the macro */
    int macro_depth;
    ptrdiff_t outer_conditionals; /* those that were open when the file began */
};

struct preprocessor {
    struct luna_program *program;
    const struct luna_request *request;
    struct luna_macros *macros;
    struct luna_text text;
    struct conditional *conditionals;
    int unmet_conditionals;
    int include_depth;
    int include_count;
    size_t source_bytes;
};

static void scan(struct preprocessor *self, struct input *input);

static struct luna_position position_of(struct input *input)
{
    if (!input->macro)
        luna_advance_to(&input->position, (size_t)(input->at - input->position.file->text));
    return input->position;
}

/* Output */

static void start_span(struct preprocessor *self, struct luna_position position,
                       const struct luna_foreign *foreign)
{
    struct luna_span span = {arrlenu(self->text.bytes), position, foreign};
    if (self->text.spans && arrlast(self->text.spans).start == span.start)
        (void)arrpop(self->text.spans);
    if (arrlen(self->text.spans) >= LUNA_MAX_TOKENS)
        luna_syntax_error(self->program, position, "the program has more than %d tokens", LUNA_MAX_TOKENS);
    arrput(self->text.spans, span);
}

static void copy(struct preprocessor *self, struct input *input, size_t length)
{
    memcpy(arraddnptr(self->text.bytes, length), input->at, length);
    input->at += length;
}

static void blank(struct preprocessor *self, struct input *input, size_t length)
{
    if (length > 0)
        memset(arraddnptr(self->text.bytes, length), ' ', length);
    input->at += length;
}

static void take_foreign(struct preprocessor *self, struct input *input, struct luna_piece piece)
{
    const char *start = input->at;
    struct luna_foreign *foreign = LUNA_NEW(self->program, struct luna_foreign);
    start_span(self, position_of(input), foreign);
    arrput(self->text.bytes, '$');
    input->at = start + piece.inner_start;
    foreign->text = luna_keep_bytes(self->program, input->at, piece.inner_length);
    foreign->position = position_of(input);
    foreign->wants_braces = piece.wants_braces;
    input->at = start + piece.length;
    start_span(self, position_of(input), NULL);
}

/* Macros */

static void report_deep_macro(struct preprocessor *self, const struct input *input)
{
    struct luna_error *error = luna_syntax_error(self->program, input->position,
                                                 "macros are nested more than %d deep", LUNA_MAX_MACRO_DEPTH);
    for (const struct input *outer = input->outer; outer; outer = outer->outer) {
        if (outer->macro == input->macro) {
            luna_advise(self->program, error, "'%s' comes up again in its own expansion", input->macro);
            return;
        }
    }
}

static void expand(struct preprocessor *self, struct input *input)
{
    struct input inner = {
        .position = position_of(input), .outer = input, .macro_depth = input->macro_depth + 1};
    char *replacement = luna_macro_expand(self->macros, &input->at, &inner.macro, inner.position);
    if (!replacement)
        return;
    inner.at = replacement;
    if (!input->macro) {
        inner.position.macro = inner.macro;
        start_span(self, inner.position, NULL);
    }
    if (inner.macro_depth > LUNA_MAX_MACRO_DEPTH)
        report_deep_macro(self, &inner);
    else
        scan(self, &inner);
    if (!input->macro)
        start_span(self, position_of(input), NULL);
    arrfree(replacement);
}

/* Directives. Each handler starts after the directive's word. */

static void skip_blanks(struct preprocessor *self, struct input *input)
{
    blank(self, input, strspn(input->at, " \t"));
}

static const char *read_name(struct preprocessor *self, struct input *input)
{
    skip_blanks(self, input);
    size_t length = luna_word_length(input->at);
    if (!luna_starts_name(*input->at)) {
        struct luna_error *error =
            luna_syntax_error(self->program, position_of(input), "expected the name of a macro");
        if (*input->at == '$')
            luna_advise(self->program, error, "a directive names a macro without the '$'");
        return NULL;
    }
    if (length > LUNA_MAX_NAME_LENGTH) {
        luna_syntax_error(self->program, position_of(input), "a name may have at most %d characters",
                          LUNA_MAX_NAME_LENGTH);
        return NULL;
    }
    const char *name = luna_keep_bytes(self->program, input->at, length);
    blank(self, input, length);
    return name;
}

/* With a space for each comment and continuation. The caller frees the vector. */
static char *read_rest_of_line(struct preprocessor *self, struct input *input)
{
    char *rest = NULL;
    while (*input->at && *input->at != '\n') {
        struct luna_piece piece = luna_next_piece(input->at);
        size_t continuation = luna_continuation_length(input->at);
        if (piece.kind == LUNA_PIECE_BROKEN)
            break;
        if (continuation || piece.kind == LUNA_PIECE_COMMENT)
            arrput(rest, ' ');
        else
            memcpy(arraddnptr(rest, piece.length), input->at, piece.length);
        blank(self, input, continuation ? continuation : piece.length);
    }
    arrput(rest, '\0');
    return rest;
}

static void on_define(struct preprocessor *self, struct input *input, struct luna_position position)
{
    const char *name = read_name(self, input);
    if (!name)
        return;
    char *rest = read_rest_of_line(self, input);
    luna_macro_define(self->macros, name, rest, position);
    arrfree(rest);
}

static void on_undef(struct preprocessor *self, struct input *input, struct luna_position position)
{
    const char *name = read_name(self, input);
    if (name)
        luna_macro_undefine(self->macros, name, position);
}

static void open_conditional(struct preprocessor *self, struct input *input, struct luna_position position,
                             bool wants_defined)
{
    const char *name = read_name(self, input);
    if (!name)
        return;
    if (arrlen(self->conditionals) >= LUNA_MAX_CONDITIONAL_DEPTH)
        luna_syntax_error(self->program, position, "#ifdef and #ifndef are nested more than %d deep",
                          LUNA_MAX_CONDITIONAL_DEPTH);
    bool is_defined = luna_macro_find(self->macros, name, strlen(name)) != NULL;
    struct conditional conditional = {.position = position, .holds = is_defined == wants_defined};
    arrput(self->conditionals, conditional);
    self->unmet_conditionals += !conditional.holds;
}

static void on_ifdef(struct preprocessor *self, struct input *input, struct luna_position position)
{
    open_conditional(self, input, position, true);
}

static void on_ifndef(struct preprocessor *self, struct input *input, struct luna_position position)
{
    open_conditional(self, input, position, false);
}

static void on_else(struct preprocessor *self, struct input *input, struct luna_position position)
{
    if (arrlen(self->conditionals) == input->outer_conditionals) {
        luna_syntax_error(self->program, position, "this #else has no #ifdef or #ifndef before it");
        return;
    }
    struct conditional *conditional = &arrlast(self->conditionals);
    if (conditional->has_else)
        luna_syntax_error(self->program, position, "the condition on line %d already has an #else",
                          conditional->position.line);
    conditional->has_else = true;
    conditional->holds = !conditional->holds;
    self->unmet_conditionals += conditional->holds ? -1 : 1;
}

static void on_endif(struct preprocessor *self, struct input *input, struct luna_position position)
{
    if (arrlen(self->conditionals) == input->outer_conditionals)
        luna_syntax_error(self->program, position, "this #endif has no #ifdef or #ifndef before it");
    else
        self->unmet_conditionals -= !arrpop(self->conditionals).holds;
}

/* `cause` is where to blame a passed limit. Returns the file's end. */
static struct luna_position scan_file(struct preprocessor *self, const struct luna_file *file,
                                      struct luna_position cause)
{
    self->source_bytes += file->size;
    if (self->source_bytes > LUNA_MAX_SOURCE_BYTES) {
        luna_syntax_error(self->program, cause, "the program has more than %d MiB of text",
                          LUNA_MAX_SOURCE_MIB);
        return cause;
    }
    struct input input = {.position = luna_file_start(file),
                          .outer_conditionals = arrlen(self->conditionals)};
    input.at = file->text + input.position.offset;
    start_span(self, input.position, NULL);
    if (text_starts_with(input.at, "#!"))
        blank(self, &input, strcspn(input.at, "\n"));
    scan(self, &input);
    if (self->conditionals && arrlen(self->conditionals) > input.outer_conditionals)
        luna_syntax_error(self->program, arrlast(self->conditionals).position,
                          "this condition has no #endif");
    arrput(self->text.bytes, '\n');
    return position_of(&input);
}

static const char *read_file_name(struct preprocessor *self, struct input *input)
{
    skip_blanks(self, input);
    size_t length = *input->at == '"' ? strcspn(input->at + 1, "\"\n") : 0;
    if (length == 0 || length >= PATH_MAX || input->at[1 + length] != '"') {
        struct luna_error *error =
            luna_syntax_error(self->program, position_of(input), "expected a file's name in double quotes");
        if (*input->at == '<')
            luna_advise(self->program, error, "include a C++ header inside C++ head ${{ ... $}}");
        return NULL;
    }
    const char *name = luna_keep_bytes(self->program, input->at + 1, length);
    blank(self, input, length + 2);
    return name;
}

static void on_include(struct preprocessor *self, struct input *input, struct luna_position position)
{
    struct luna_program *program = self->program;
    const char *name = read_file_name(self, input);
    if (self->include_depth >= LUNA_MAX_INCLUDE_DEPTH)
        luna_advise(program,
                    luna_syntax_error(program, position, "includes are nested more than %d deep",
                                      LUNA_MAX_INCLUDE_DEPTH),
                    "if files include each other, guard each with #ifndef, #define and #endif");
    if (++self->include_count > LUNA_MAX_INCLUDES)
        luna_syntax_error(program, position, "the program includes files more than %d times",
                          LUNA_MAX_INCLUDES);
    const struct luna_file *file =
        program->errors ? NULL : luna_read_included(program, self->request, name, position);
    if (!file)
        return;
    self->include_depth++;
    scan_file(self, file, position);
    self->include_depth--;
    start_span(self, position_of(input), NULL);
}

static const struct directive {
    const char *word;
    void (*handle)(struct preprocessor *self, struct input *input, struct luna_position position);
    bool is_conditional;
} DIRECTIVES[] = {
    {"#define", on_define, false}, {"#undef", on_undef, false},  {"#include", on_include, false},
    {"#ifdef", on_ifdef, true},    {"#ifndef", on_ifndef, true}, {"#else", on_else, true},
    {"#endif", on_endif, true},
};

static void report_unknown_directive(struct preprocessor *self, struct input *input, size_t length)
{
    struct luna_program *program = self->program;
    char *word =
        text_format("%.*s", (int)(length > LUNA_MAX_NAME_LENGTH ? LUNA_MAX_NAME_LENGTH : length), input->at);
    struct guess guess = {.typed = word};
    for (size_t i = 0; i < COUNT_OF(DIRECTIVES); i++)
        guess_offer(&guess, DIRECTIVES[i].word);
    struct luna_error *error =
        luna_syntax_error(program, position_of(input), "'%s' is not a directive", word);
    if (text_equal(word, "#if") || text_equal(word, "#elif"))
        luna_advise(program, error, "the conditions are #ifdef and #ifndef, with #else and #endif");
    else if (guess.best)
        luna_advise(program, error, "did you mean '%s'?", guess.best);
    else
        luna_advise(program, error,
                    "a comment starts with //, and a parameter's tag with a backquote: int `rows");
    free(word);
}

static void take_directive(struct preprocessor *self, struct input *input, size_t length)
{
    bool is_skipping = self->unmet_conditionals > 0;
    for (const struct directive *known = DIRECTIVES; known < DIRECTIVES + COUNT_OF(DIRECTIVES); known++) {
        if (strlen(known->word) != length || memcmp(known->word, input->at, length) != 0)
            continue;
        struct luna_position position = position_of(input);
        blank(self, input, length);
        if (known->is_conditional || !is_skipping)
            known->handle(self, input, position);
        return;
    }
    if (!is_skipping)
        report_unknown_directive(self, input, length);
    blank(self, input, length);
}

static void scan(struct preprocessor *self, struct input *input)
{
    while (*input->at && !self->program->errors) {
        struct luna_piece piece = luna_next_piece(input->at);
        if (piece.kind == LUNA_PIECE_BROKEN)
            luna_syntax_error(self->program, position_of(input), "%s", piece.problem);
        else if (piece.kind == LUNA_PIECE_DIRECTIVE && !input->macro)
            take_directive(self, input, piece.length);
        else if (piece.kind == LUNA_PIECE_COMMENT || self->unmet_conditionals > 0)
            blank(self, input, piece.length);
        else if (piece.kind == LUNA_PIECE_FOREIGN)
            take_foreign(self, input, piece);
        else if (piece.kind == LUNA_PIECE_MACRO)
            expand(self, input);
        else
            copy(self, input, piece.length);
    }
}

// NOLINTEND(misc-no-recursion)

/* As with a C compiler, the last definition of a name counts. */
static void predefine(struct preprocessor *self, const char *definition, struct luna_position position)
{
    size_t length = luna_word_length(definition);
    const char *rest = definition + length;
    if (!luna_starts_name(*definition) || length > LUNA_MAX_NAME_LENGTH || (*rest && *rest != '=')) {
        luna_error(self->program, LUNA_ERROR_FILE, position, "-D wants NAME or NAME=text, but got '%s'",
                   definition);
        return;
    }
    const char *name = luna_keep_bytes(self->program, definition, length);
    if (luna_macro_find(self->macros, name, length))
        luna_macro_undefine(self->macros, name, position);
    char *text = text_format(" %s", *rest ? rest + 1 : "");
    luna_macro_define(self->macros, name, text, position);
    free(text);
}

struct luna_text luna_preprocess(struct luna_program *program, const struct luna_request *request,
                                 struct luna_macros *macros)
{
    struct preprocessor self = {.program = program, .request = request, .macros = macros};
    struct luna_position whole = {.file = luna_read_main(program, request)};
    for (size_t i = 0; i < request->definition_count && !program->errors; i++)
        predefine(&self, request->definitions[i], whole);
    if (!program->errors) {
        start_span(&self, scan_file(&self, whole.file, whole), NULL);
        arrput(self.text.bytes, '\0');
    }
    arrfree(self.conditionals);
    return self.text;
}

void luna_text_free(struct luna_text *text)
{
    arrfree(text->bytes);
    arrfree(text->spans);
}
