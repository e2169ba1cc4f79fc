/* The cross-reference for Graphviz. Labels hold only LuNA's names, which need no escapes. */
#include "base/containers.h"
#include "lang/luna/xref/views.h"

enum edge_kind {
    EDGE_READ = LUNA_READS,
    EDGE_WRITE = LUNA_WRITES,
    EDGE_DELETE = LUNA_DELETES,
    EDGE_CALL
};

struct edge {
    unsigned kind;
    unsigned sub;
    unsigned other; /* the callee, or the symbol */
};

struct drawing {
    FILE *out;
    struct {
        struct edge key;
    } * drawn;
};

static void draw_once(struct drawing *drawing, struct edge edge)
{
    if (hmgeti(drawing->drawn, edge) >= 0)
        return;
    hmputs(drawing->drawn, ((typeof(*drawing->drawn)){edge}));
    switch (edge.kind) {
    case EDGE_READ:
        fprintf(drawing->out, "  name%u -> sub%u [color=blue];\n", edge.other, edge.sub);
        break;
    case EDGE_WRITE:
        fprintf(drawing->out, "  sub%u -> name%u [color=red];\n", edge.sub, edge.other);
        break;
    case EDGE_DELETE:
        fprintf(drawing->out, "  sub%u -> name%u [style=dotted, arrowhead=tee];\n", edge.sub, edge.other);
        break;
    default:
        fprintf(drawing->out, "  sub%u -> sub%u [style=dashed, color=gray40];\n", edge.sub, edge.other);
    }
}

static void draw_statement(struct drawing *drawing, const struct luna_uses *uses,
                           const struct luna_statement *statement)
{
    const struct luna_sub *actor = statement->parent->sub;
    if (statement->kind == LUNA_CALL) {
        draw_once(drawing, (struct edge){EDGE_CALL, actor->id, statement->callee->id});
        actor = statement->callee;
    }
    FOR_EACH (use, uses->of_statement[statement->id]) {
        for (unsigned effect = 0; effect < XREF_EFFECT_COUNT; effect++) {
            if (luna_use_effect(uses, use, effect))
                draw_once(drawing, (struct edge){effect, actor->id, use->ref->symbol->id});
        }
    }
}

static void draw_sub(FILE *out, const struct luna_sub *sub, const struct luna_symbol **names)
{
    if (sub->kind != LUNA_SUB_STRUCTURED) {
        fprintf(out, "  sub%u [label=\"%s\", shape=box];\n", sub->id, sub->name);
        return;
    }
    fprintf(out, "  subgraph cluster%u {\n    color=gray70;\n", sub->id);
    fprintf(out, "    sub%u [label=\"%s\", shape=box, style=bold];\n", sub->id, sub->name);
    FOR_EACH (symbol, names)
        fprintf(out, "    name%u [label=\"%s\"%s];\n", (*symbol)->id, (*symbol)->name,
                (*symbol)->kind == LUNA_SYMBOL_DF ? "" : ", style=dashed");
    fputs("  }\n", out);
}

void xref_dot(FILE *out, const struct luna_uses *uses)
{
    const struct luna_symbol ***names = xref_names_by_sub(uses->program);
    fputs("digraph xref {\n  rankdir=LR;\n", out);
    FOR_EACH (sub, uses->program->subs)
        draw_sub(out, *sub, names[(*sub)->id]);
    struct drawing drawing = {out, NULL};
    FOR_EACH (statement, uses->program->statements)
        draw_statement(&drawing, uses, *statement);
    fputs("}\n", out);
    hmfree(drawing.drawn);
    xref_names_free(uses->program, names);
}
