#include "lang/luna/syntax/macros.h"

#include <string.h>

#include "base/spelling.h"
#include "lang/luna/syntax/bounds.h"
#include "lang/luna/syntax/characters.h"
#include "lang/luna/syntax/errors.h"
#include "lang/luna/syntax/pieces.h"
#include "lang/luna/syntax/store.h"

static const char SPACES[] = " \t\r\n";

enum {
    BYTES_OF_A_USE = 16 /* what a use counts for at least, so that empty macros cannot multiply for long */
};

struct key {
    char text[LUNA_MAX_NAME_LENGTH + 2];
};

/* A name that is too long stays so, and is in no table. */
static void set_key(struct key *key, const char *name, size_t length)
{
    if (length >= sizeof key->text)
        length = sizeof key->text - 1;
    memcpy(key->text, name, length);
    key->text[length] = '\0';
}

void luna_macros_free(struct luna_macros *macros)
{
    for (ptrdiff_t i = 0; i < shlen(macros->table); i++)
        shfree(macros->table[i].value.parameters);
    shfree(macros->table);
}

struct luna_macro *luna_macro_find(struct luna_macros *macros, const char *name, size_t length)
{
    struct key key;
    set_key(&key, name, length);
    ptrdiff_t index = shgeti(macros->table, key.text);
    return index < 0 ? NULL : &macros->table[index].value;
}

static void report_unknown(struct luna_macros *macros, const char *name, size_t length,
                           struct luna_position position)
{
    struct key key;
    set_key(&key, name, length);
    struct guess guess = {.typed = key.text};
    for (ptrdiff_t i = 0; i < shlen(macros->table); i++)
        guess_offer(&guess, macros->table[i].key);
    struct luna_program *program = macros->program;
    struct luna_error *error = luna_syntax_error(program, position, "no macro is called '%s'", key.text);
    if (guess.best)
        luna_advise(program, error, "did you mean '%s'?", guess.best);
    else
        luna_advise(program, error, "define it above with #define, or on the command line with -D %s=VALUE",
                    key.text);
}

/* Definitions */

/* Reads "(a, b)" into the macro. Returns what follows, or NULL if it is no list of distinct names. */
static const char *read_parameters(struct luna_program *program, struct luna_macro *macro, const char *text)
{
    text += 1 + strspn(text + 1, SPACES);
    if (*text == ')')
        return text + 1;
    for (;;) {
        size_t length = luna_word_length(text);
        if (!luna_starts_name(*text) || length > LUNA_MAX_NAME_LENGTH)
            return NULL;
        struct luna_macro_parameter parameter = {luna_keep_bytes(program, text, length)};
        if (shgeti(macro->parameters, parameter.key) >= 0 || shlen(macro->parameters) > LUNA_MAX_LIST_LENGTH)
            return NULL;
        shputs(macro->parameters, parameter);
        text += length + strspn(text + length, SPACES);
        if (*text != ',')
            return *text == ')' ? text + 1 : NULL;
        text += 1 + strspn(text + 1, SPACES);
    }
}

static ptrdiff_t parameter_index(struct luna_macro *macro, const char *name, size_t length)
{
    struct key key;
    set_key(&key, name, length);
    return shgeti(macro->parameters, key.text);
}

static bool uses_a_parameter(struct luna_macro *macro, const char *text)
{
    for (text = strchr(text, '$'); text; text = strchr(text + 1, '$')) {
        if (parameter_index(macro, text + 1, luna_word_length(text + 1)) >= 0)
            return true;
    }
    return false;
}

/* After a space, parentheses hold parameters only if the text uses one: `#define B (x)` has none. */
static const char *split_definition(struct luna_program *program, struct luna_macro *macro, const char *rest)
{
    const char *open = rest + strspn(rest, SPACES);
    if (*open != '(')
        return rest;
    const char *text = read_parameters(program, macro, open);
    if (shlen(macro->parameters) > LUNA_MAX_LIST_LENGTH) {
        luna_syntax_error(program, macro->position, "a macro may have at most %d parameters",
                          LUNA_MAX_LIST_LENGTH);
    } else if (text && (open == rest || uses_a_parameter(macro, text))) {
        macro->takes_arguments = true;
        return text;
    } else if (open == rest && luna_starts_name(open[1 + strspn(open + 1, SPACES)])) {
        luna_advise(
            program,
            luna_syntax_error(program, macro->position,
                              "the parameters of macro '%s' must be different names with commas between",
                              macro->name),
            "if the parentheses belong to the macro's text, put a space before them");
    }
    shfree(macro->parameters);
    return rest;
}

static void report_redefinition(struct luna_program *program, const struct luna_macro *earlier,
                                struct luna_position position)
{
    struct luna_error *error =
        luna_syntax_error(program, position, "macro '%s' is already defined", earlier->name);
    if (earlier->position.line == 0)
        luna_advise(program, error,
                    "-D defined it; to give a default, put this line between #ifndef %s and #endif",
                    earlier->name);
    else
        luna_advise(program, error, "%s:%d defined it; #undef it first", earlier->position.file->name,
                    earlier->position.line);
}

void luna_macro_define(struct luna_macros *macros, const char *name, const char *rest,
                       struct luna_position position)
{
    struct luna_program *program = macros->program;
    const struct luna_macro *earlier = luna_macro_find(macros, name, strlen(name));
    if (earlier) {
        report_redefinition(program, earlier, position);
        return;
    }
    struct luna_macro macro = {.name = name, .position = position};
    const char *text = split_definition(program, &macro, rest);
    text += strspn(text, SPACES);
    size_t length = strlen(text);
    while (length > 0 && strchr(SPACES, text[length - 1]))
        length--;
    macro.text = luna_keep_bytes(program, text, length);
    shput(macros->table, name, macro);
}

void luna_macro_undefine(struct luna_macros *macros, const char *name, struct luna_position position)
{
    struct luna_macro *macro = luna_macro_find(macros, name, strlen(name));
    if (!macro) {
        report_unknown(macros, name, strlen(name), position);
        return;
    }
    shfree(macro->parameters);
    (void)shdel(macros->table, name);
}

/* Uses */

static void append(char **vector, const char *bytes, size_t length)
{
    if (length > 0)
        memcpy(arraddnptr(*vector, length), bytes, length);
}

static void trim_end(char *argument)
{
    while (arrlen(argument) > 0 && strchr(SPACES, arrlast(argument)))
        (void)arrpop(argument);
}

/* Returns the comma or the parenthesis that ends it, or the end of the text. */
static const char *read_argument(const char *text, char **argument)
{
    int depth = 0;
    text += strspn(text, SPACES);
    while (*text && (depth > 0 || (*text != ',' && *text != ')'))) {
        if (text[0] == '\\' && text[1] && strchr(",()", text[1]))
            text++;
        struct luna_piece piece = luna_next_piece(text);
        if (*text == '(')
            depth++;
        else if (*text == ')' && depth > 0)
            depth--;
        if (piece.kind == LUNA_PIECE_COMMENT)
            arrput(*argument, ' ');
        else
            append(argument, text, piece.length);
        text += piece.length;
    }
    trim_end(*argument);
    return text;
}

static bool read_arguments(struct luna_program *program, const struct luna_macro *macro, const char **text,
                           char ***arguments, struct luna_position position)
{
    ptrdiff_t wanted = shlen(macro->parameters);
    const char *at = *text + strspn(*text, SPACES);
    if (*at != '(') {
        luna_syntax_error(program, position, "macro '%s' needs its arguments in parentheses", macro->name);
        return false;
    }
    do {
        char *argument = NULL;
        at = read_argument(at + 1, &argument);
        if (argument || *at == ',' || wanted > 0)
            arrput(*arguments, argument);
    } while (*at == ',' && arrlen(*arguments) <= LUNA_MAX_LIST_LENGTH);
    if (!*at) {
        luna_syntax_error(program, position, "the arguments of macro '%s' have no ')' to end them",
                          macro->name);
        return false;
    }
    if (arrlen(*arguments) != wanted) {
        luna_syntax_error(program, position, "macro '%s' takes %td argument%s, but gets %td%s", macro->name,
                          wanted, wanted == 1 ? "" : "s", arrlen(*arguments), *at == ',' ? " or more" : "");
        return false;
    }
    *text = at + 1;
    return true;
}

/* The parameter that $NAME means, or -1. If no parameter and no macro has the whole name, a parameter may be
 * its start, as in $a_old, and *length is cut to that. */
static ptrdiff_t find_parameter(struct luna_macros *macros, struct luna_macro *macro, const char *name,
                                size_t *length)
{
    ptrdiff_t index = parameter_index(macro, name, *length);
    if (index >= 0 || *length > LUNA_MAX_NAME_LENGTH || luna_macro_find(macros, name, *length))
        return index;
    for (size_t start = *length - 1; start > 0; start--) {
        macros->bytes_made += start;
        index = parameter_index(macro, name, start);
        if (index >= 0) {
            *length = start;
            break;
        }
    }
    return index;
}

static char *substitute(struct luna_macros *macros, struct luna_macro *macro, char **arguments)
{
    char *result = NULL;
    const char *text = macro->text;
    macros->bytes_made += BYTES_OF_A_USE;
    while (*text && macros->bytes_made <= LUNA_MAX_MACRO_BYTES) {
        struct luna_piece piece = luna_next_piece(text);
        size_t name_length = piece.length - 1;
        bool may_be_parameter = piece.kind == LUNA_PIECE_MACRO && arguments;
        ptrdiff_t index = may_be_parameter ? find_parameter(macros, macro, text + 1, &name_length) : -1;
        if (index >= 0) {
            append(&result, arguments[index], arrlenu(arguments[index]));
            macros->bytes_made += arrlenu(arguments[index]);
        } else {
            append(&result, text, piece.length);
        }
        text += 1 + name_length;
        macros->bytes_made += 1 + name_length;
    }
    arrput(result, '\0');
    return result;
}

char *luna_macro_expand(struct luna_macros *macros, const char **text, const char **name,
                        struct luna_position position)
{
    size_t length = luna_word_length(*text + 1);
    struct luna_macro *macro = luna_macro_find(macros, *text + 1, length);
    if (!macro) {
        report_unknown(macros, *text + 1, length, position);
        return NULL;
    }
    *name = macro->name;
    *text += 1 + length;
    char **arguments = NULL;
    char *result = NULL;
    if (!macro->takes_arguments || read_arguments(macros->program, macro, text, &arguments, position))
        result = substitute(macros, macro, arguments);
    FOR_EACH (argument, arguments)
        arrfree(*argument);
    arrfree(arguments);
    if (macros->bytes_made > LUNA_MAX_MACRO_BYTES) {
        luna_syntax_error(macros->program, position, "the macros expand to more than %d MiB of text",
                          LUNA_MAX_MACRO_MIB);
        arrfree(result);
    }
    return result;
}
