#include "lang/luna/xref/views.h"

#include "base/containers.h"
#include "base/text.h"
#include "lang/luna/syntax/tree.h"

/* Each ref inside another is listed too, so the text would grow with the square of their depth. */
enum {
    MOST_NODES_SHOWN = 60
};

const struct xref_format XREF_FORMATS[] = {
    {"text", xref_text},
    {"json", xref_json},
    {"dot", xref_dot},
    {NULL, NULL},
};

const char *xref_sub_kind(const struct luna_sub *sub)
{
    static const char *const KINDS[] = {
        [LUNA_SUB_IMPORT] = "import", [LUNA_SUB_FOREIGN] = "C++ sub", [LUNA_SUB_STRUCTURED] = "sub"};
    return KINDS[sub->kind];
}

const char *xref_symbol_kind(const struct luna_symbol *symbol)
{
    return symbol->kind == LUNA_SYMBOL_DF ? "df" : "name";
}

const struct luna_symbol ***xref_names_by_sub(const struct luna_program *program)
{
    const struct luna_symbol ***names = allocate(arrlenu(program->subs), sizeof *names);
    FOR_EACH (symbol, program->symbols) {
        if (luna_names_fragments(*symbol))
            arrput(names[(*symbol)->body->sub->id], *symbol);
    }
    return names;
}

void xref_names_free(const struct luna_program *program, const struct luna_symbol ***names)
{
    for (ptrdiff_t id = 0; id < arrlen(program->subs); id++)
        arrfree(names[id]);
    free(names);
}

char *xref_ref_text(const struct luna_use *use)
{
    if (use->ref->size > MOST_NODES_SHOWN)
        return text_format("%s[...]", use->ref->symbol->name);
    return luna_expression_text(use->ref);
}

const char *xref_actor(const struct luna_statement *statement)
{
    static const char *const KEYWORDS[] = {
        [LUNA_FOR] = "for", [LUNA_WHILE] = "while", [LUNA_IF] = "if", [LUNA_LET] = "let"};
    return statement->kind == LUNA_CALL ? statement->callee->name : KEYWORDS[statement->kind];
}
