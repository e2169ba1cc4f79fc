/* The tree, and below it, where a terminal leaves the eye, what stands out. */
#include "base/clock.h"
#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"
#include "debug/stacks/stack_views.h"
#include "debug/stacks/stack_words.h"
#include "report/text_page.h"

/* The JSON view has all of them. */
enum {
    MOST_GROUPS = 12,
    MOST_PROCESSES = 3,
    MOST_OTHER_PLACES = 3
};

static void print_node(const struct page *page, const struct stack_node *node, const int *outliers)
{
    const struct stack_frame *frame = &node->frame;
    char *name = words_for_frame(frame);
    char *ranks = words_for_ranks(node->ranks);
    fprintf(page->out, "%s%s%s  %s%s%s", frame->kind == FRAME_DETAIL ? page->faint : page->strong, name,
            page->plain, rank_set_includes(outliers, node->ranks) ? page->warning : "", ranks, page->plain);
    if (frame->text)
        fprintf(page->out, "  %s| %s%s", page->faint, frame->text, page->plain);
    fputc('\n', page->out);
    free(name);
    free(ranks);
}

/* Only a branch is indented, so that a deep stack keeps to the left. */
static void print_tree(const struct page *page, const struct stack_tree *tree, const int *outliers)
{
    char **margins = allocate(arrlenu(tree->nodes), sizeof *margins);
    size_t *order = stack_tree_walk(tree);
    margins[STACK_ROOT] = text_copy("  ");
    FOR_EACH (index, order) {
        const struct stack_node *node = &tree->nodes[*index];
        const struct stack_node *parent = &tree->nodes[node->parent];
        if (*index == STACK_ROOT)
            continue;
        bool is_branch = arrlen(parent->children) > 1 || parent->usual;
        bool is_last = arrlast(parent->children) == *index;
        const char *below = is_last ? "   " : "|  ";
        margins[*index] = text_format("%s%s", margins[node->parent], is_branch ? below : "");
        fprintf(page->out, "%s%s", margins[node->parent], is_branch ? "+- " : "");
        print_node(page, node, outliers);
    }
    for (size_t i = 0; i < arrlenu(tree->nodes); i++)
        free(margins[i]);
    free(margins);
    arrfree(order);
}

void stack_tree_print(FILE *out, const struct stack_tree *tree)
{
    struct page page = page_for(out, false);
    print_tree(&page, tree, NULL);
}

static void print_other_places(const struct page *page, const struct stack_tree *tree,
                               const struct rank_group *group)
{
    if (!group->other_nodes)
        return;
    fputs("  Also seen", page->out);
    for (ptrdiff_t i = 0; i < arrlen(group->other_nodes) && i < MOST_OTHER_PLACES; i++) {
        char *place = words_for_place(tree, group->other_nodes[i]);
        fprintf(page->out, "%s %s", i ? ";" : "", place);
        free(place);
    }
    fputs(arrlen(group->other_nodes) > MOST_OTHER_PLACES ? "; and elsewhere.\n" : ".\n", page->out);
}

static void print_group_details(const struct page *page, const struct job_stacks *job,
                                const struct rank_group *group)
{
    const struct stack_frame *frame = &job->tree.nodes[telling_node(&job->tree, group->node)].frame;
    if (frame->text)
        fprintf(page->out, "  %s%5d |%s   %s\n", page->faint, frame->line, page->plain, frame->text);
    print_other_places(page, &job->tree, group);
    for (ptrdiff_t i = 0; group->is_outlier && i < arrlen(group->ranks) && i < MOST_PROCESSES; i++) {
        const struct rank_home *home = job_home_of(job, group->ranks[i]);
        fprintf(page->out, "  Rank %d is process %d on %s.\n", home->rank, home->pid, home->host);
    }
}

static void print_groups(const struct page *page, const struct job_stacks *job,
                         const struct grouping *grouping)
{
    const struct rank_group *groups = grouping->groups;
    ptrdiff_t count = arrlen(groups);
    bool has_outlier = groups && groups[0].is_outlier;
    char *verdict = words_for_verdict(job, grouping);
    fprintf(page->out, "%s%s%s\n", has_outlier ? page->warning : page->strong, verdict, page->plain);
    free(verdict);
    /* The verdict has named the first outlier and the largest group, or the only group. */
    bool names_first = has_outlier || count == 1;
    ptrdiff_t end = has_outlier ? count - 1 : count;
    for (ptrdiff_t i = 0; i < end && i < MOST_GROUPS; i++) {
        char *sentence = words_for_group(job, &groups[i]);
        if (i > 0 || !names_first)
            fprintf(page->out, "%s%s.%s\n", groups[i].is_outlier ? page->warning : "", sentence, page->plain);
        free(sentence);
        print_group_details(page, job, &groups[i]);
    }
    if (end > MOST_GROUPS)
        fprintf(page->out, "... and %td more groups, which --format json lists.\n", end - MOST_GROUPS);
}

static void print_gaps(const struct page *page, char **gaps)
{
    FOR_EACH (gap, gaps)
        fprintf(page->out, "%sgap:%s %s\n", page->warning, page->plain, *gap);
    texts_free(gaps);
}

static void print_job(const struct page *page, const struct job_stacks *job, int samples)
{
    struct grouping grouping = grouping_make(job, samples);
    fprintf(page->out, "%s%d rank%s of", page->strong, job->size, job->size == 1 ? "" : "s");
    FOR_EACH (program, job->programs)
        fprintf(page->out, "%s %s", program == job->programs ? "" : ",", *program);
    fprintf(page->out, ":%s\n", page->plain);
    print_tree(page, &job->tree, grouping.outliers);
    fputc('\n', page->out);
    if (job->other_threads.nodes[STACK_ROOT].ranks) {
        fprintf(page->out, "%sTheir other threads:%s\n", page->strong, page->plain);
        print_tree(page, &job->other_threads, grouping.outliers);
        fputc('\n', page->out);
    }
    print_groups(page, job, &grouping);
    print_gaps(page, words_for_missing(job));
    grouping_free(&grouping);
}

static void print_summary(const struct page *page, const struct snapshot *snapshot, const char *title)
{
    ptrdiff_t sampled = 0;
    ptrdiff_t total = 0;
    FOR_EACH (job, snapshot->jobs) {
        sampled += arrlen(job->tree.nodes[STACK_ROOT].ranks);
        total += job->size;
    }
    fprintf(page->out, "parlens: %s: stacks of %td of %td rank%s, from ", title, sampled, total,
            total == 1 ? "" : "s");
    if (snapshot->samples == 1)
        fputs("one sample\n", page->out);
    else
        fprintf(page->out, "%d samples %g s apart\n", snapshot->samples,
                (double)snapshot->interval_ms / MILLISECONDS_PER_SECOND);
}

void stacks_as_text(FILE *out, const struct snapshot *snapshot, struct stack_view_style style)
{
    struct page page = page_for(out, style.uses_color);
    FOR_EACH (job, snapshot->jobs) {
        if (job != snapshot->jobs)
            fputc('\n', out);
        print_job(&page, job, snapshot->samples);
    }
    print_gaps(&page, words_for_silent_nodes(snapshot));
    print_summary(&page, snapshot, style.title);
}
