/* The tree for Graphviz. Edges carry the ranks, and the ways of outliers are coloured. */
#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"
#include "debug/stacks/stack_views.h"
#include "debug/stacks/stack_words.h"

/* One left-aligned line of a label. Graphviz reads HTML entities there too. */
static void print_line(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '&')
            fputs("&amp;", out);
        else
            fprintf(out, "%s%c", *text == '"' || *text == '\\' ? "\\" : "", *text);
    }
    fputs("\\l", out);
}

static void print_and_free(FILE *out, char *text)
{
    print_line(out, text);
    free(text);
}

static void print_lines(FILE *out, char **texts)
{
    FOR_EACH (text, texts)
        print_line(out, *text);
    texts_free(texts);
}

/* The root is the node NAME_0, which the caller writes. */
static void print_tree(FILE *out, const char *name, const struct stack_tree *tree, const int *outliers)
{
    size_t number_at[MAX_TREE_DEPTH + 1] = {0};
    size_t *order = stack_tree_walk(tree);
    for (size_t i = 1; i < arrlenu(order); i++) {
        const struct stack_node *node = &tree->nodes[order[i]];
        number_at[node->depth] = i;
        fprintf(out, "  %s_%zu [label=\"", name, i);
        print_and_free(out, words_for_frame(&node->frame));
        if (node->frame.text)
            print_line(out, node->frame.text);
        fprintf(out, "\"%s];\n",
                rank_set_includes(outliers, node->ranks) ? ", style=filled, fillcolor=orange" : "");
        fprintf(out, "  %s_%zu -> %s_%zu [label=\" ", name, number_at[node->depth - 1], name, i);
        print_and_free(out, words_for_ranks(node->ranks));
        fputs("\"];\n", out);
    }
    arrfree(order);
}

static void print_job(FILE *out, const struct job_stacks *job, size_t number, int samples)
{
    struct grouping grouping = grouping_make(job, samples);
    char *name = text_format("job%zu", number);
    fprintf(out, "  %s_0 [shape=plaintext, label=\"", name);
    print_and_free(out, words_for_verdict(job, &grouping));
    print_lines(out, words_for_missing(job));
    fputs("\"];\n", out);
    print_tree(out, name, &job->tree, grouping.outliers);
    if (job->other_threads.nodes[STACK_ROOT].ranks) {
        text_append(&name, "_threads");
        fprintf(out, "  %s_0 [shape=plaintext, label=\"other threads\"];\n", name);
        print_tree(out, name, &job->other_threads, grouping.outliers);
    }
    free(name);
    grouping_free(&grouping);
}

void stacks_as_dot(FILE *out, const struct snapshot *snapshot, struct stack_view_style style)
{
    fputs("digraph stacks {\n  node [shape=box, fontname=monospace];\n  label=\"", out);
    print_line(out, style.title);
    print_lines(out, words_for_silent_nodes(snapshot));
    fputs("\";\n", out);
    for (size_t i = 0; i < arrlenu(snapshot->jobs); i++)
        print_job(out, &snapshot->jobs[i], i, snapshot->samples);
    fputs("}\n", out);
}
