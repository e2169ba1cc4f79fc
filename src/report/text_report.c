/* The text report. It reads like a compiler's: the cause first, both ends, the source line, the fix. */
#include <ctype.h>
#include <inttypes.h>

#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"
#include "report/report.h"
#include "report/text_page.h"

/* The JSON report has all of them. */
enum {
    MOST_LOCATIONS = 12,
    MOST_CALLERS = 10,
    MOST_VICTIM_GROUPS = 4,
    MOST_STANDING = 24,
    MOST_UNUSED_RULES = 5,
    /* For each id. */
    MOST_ERRORS_IN_FULL = 10,
    MOST_OTHERS_IN_FULL = 3,
    MOST_IN_BRIEF = 20
};

static bool is_same_frame(const struct frame *first, const struct frame *second)
{
    return first->line == second->line && text_equal(first->function, second->function) &&
           text_equal(first->file, second->file) && text_equal(first->module, second->module) &&
           text_equal(first->context, second->context);
}

static void print_frame(const struct page *page, const char *lead, const struct frame *frame, size_t repeats)
{
    fprintf(page->out, "       %s%s ", page->faint, lead);
    if (frame->function)
        fprintf(page->out, "%s() ", frame->function);
    char *where =
        frame_describe(&(struct frame){.file = frame->file, .line = frame->line, .module = frame->module});
    fputs(frame->function ? where : strchr(where, ' ') + 1, page->out);
    free(where);
    if (frame->context)
        fprintf(page->out, ", %s", frame->context);
    if (repeats > 1)
        fprintf(page->out, " (%zu times)", repeats);
    fprintf(page->out, "%s\n", page->plain);
}

static void print_stack(const struct page *page, const struct location *location)
{
    const struct frame *stack = location->stack;
    size_t depth = arrlenu(stack);
    size_t place = 0;
    while (place < depth && !is_same_frame(&stack[place], &location->place))
        place++;
    if (place > 0 && place < depth)
        print_frame(page, "inside", &stack[place - 1], 1);
    size_t next = place + 1;
    for (size_t shown = 0; next < depth && shown < MOST_CALLERS; shown++) {
        size_t first = next;
        while (next < depth && is_same_frame(&stack[next], &stack[first]))
            next++;
        print_frame(page, "called from", &stack[first], next - first);
    }
    if (next < depth)
        fprintf(page->out, "       %sand %zu more callers%s\n", page->faint, depth - next, page->plain);
}

/* The line is printed without its indentation. */
static void print_caret(const struct page *page, const struct location *location)
{
    int offset = text_width(location->text, location->column - 1) - (int)strspn(location->text, " ");
    if (offset >= 0 && (size_t)location->column <= strlen(location->text) + 1)
        fprintf(page->out, "  %s      |%s   %*s%s^%s\n", page->faint, page->plain, offset, "", page->strong,
                page->plain);
}

static void print_location(const struct page *page, const struct location *location)
{
    const struct frame *place = &location->place;
    const char *source = place->file ? place->file : place->module;
    fprintf(page->out, "  %s%s", page->strong, source ? path_leaf(source) : "unknown place");
    if (place->line)
        fprintf(page->out, ":%d", place->line);
    if (location->column > 0)
        fprintf(page->out, ":%d", location->column);
    fputs(page->plain, page->out);
    if (place->function)
        fprintf(page->out, "  %s()", place->function);
    if (place->context)
        fprintf(page->out, "  %s", place->context);
    if (location->ranks) {
        char *ranks = rank_set_describe(location->ranks);
        fprintf(page->out, "  %s", ranks);
        free(ranks);
    }
    if (location->call && !(location->text && strcasestr(location->text, location->call)))
        fprintf(page->out, "  %s", location->call);
    if (location->note)
        fprintf(page->out, "  (%s)", location->note);
    fputc('\n', page->out);
    if (location->text)
        fprintf(page->out, "  %s%5d |%s   %s\n", page->faint, place->line, page->plain,
                location->text + strspn(location->text, " "));
    if (location->text && location->column > 0)
        print_caret(page, location);
    print_stack(page, location);
}

static void print_locations(const struct page *page, const struct location *locations, ptrdiff_t most)
{
    for (ptrdiff_t i = 0; i < arrlen(locations) && i < most; i++)
        print_location(page, &locations[i]);
    if (arrlen(locations) > most)
        fprintf(page->out, "  ... and %td more places, which --format json lists.\n",
                arrlen(locations) - most);
}

static void print_waiters(const struct page *page, const int *ranks, const char *where)
{
    char *who = rank_set_describe(ranks);
    who[0] = (char)toupper(who[0]);
    fprintf(page->out, "  %s only %s behind it, %s.\n", who, arrlen(ranks) == 1 ? "waits" : "wait", where);
    free(who);
}

static void print_waiting_fragments(const struct page *page, const struct location *victims)
{
    fputs("  Only waiting behind it:", page->out);
    for (ptrdiff_t i = 0; i < arrlen(victims) && i < MOST_VICTIM_GROUPS; i++) {
        char *place = frame_describe(&victims[i].place);
        fprintf(page->out, "%s %s %s", i > 0 ? ";" : "", victims[i].note, place);
        free(place);
    }
    if (arrlen(victims) > MOST_VICTIM_GROUPS)
        fprintf(page->out, "; and those of %td more, which --format json lists",
                arrlen(victims) - MOST_VICTIM_GROUPS);
    fputs(".\n", page->out);
}

static void print_victims(const struct page *page, const struct location *victims)
{
    if (victims && victims[0].note) {
        print_waiting_fragments(page, victims);
        return;
    }
    int *others = NULL;
    FOR_EACH (victim, victims) {
        if (victim - victims >= MOST_VICTIM_GROUPS) {
            rank_set_add_all(&others, victim->ranks);
            continue;
        }
        char *place = frame_describe(&victim->place);
        char *where = text_format("in %s %s", victim->call ? victim->call : "MPI", place);
        print_waiters(page, victim->ranks, where);
        free(where);
        free(place);
    }
    if (others)
        print_waiters(page, others, "in other calls");
    arrfree(others);
}

static const char *color_of(const struct page *page, const struct finding *finding)
{
    return finding_level(finding) == FAIL_ON_ERROR ? page->error : page->warning;
}

static void print_finding(const struct page *page, const struct finding *finding)
{
    fprintf(page->out, "%s%s[%s]%s%s: %s%s\n", color_of(page, finding), finding->severity, finding->id,
            page->plain, page->strong, finding->message, page->plain);
    print_locations(page, finding->locations, MOST_LOCATIONS);
    FOR_EACH (note, finding->notes)
        fprintf(page->out, "  %s\n", *note);
    print_victims(page, finding->victims);
    fprintf(page->out, "  %sfix:%s %s\n\n", page->strong, page->plain, finding->fix);
}

static void print_in_brief(const struct page *page, const struct finding *finding)
{
    char *where = frame_describe(finding->locations ? &finding->locations[0].place : &(struct frame){0});
    fprintf(page->out, "%s%s[%s]%s %s: %s\n", color_of(page, finding), finding->severity, finding->id,
            page->plain, where, finding->message);
    free(where);
}

static bool is_same_kind(const struct finding *first, const struct finding *second)
{
    return strcmp(first->id, second->id) == 0 && strcmp(first->severity, second->severity) == 0;
}

/* Prints the findings that have the id of `first`, so that no one kind can bury the others. */
static void print_kind(const struct page *page, const struct finding *findings, const struct finding *first)
{
    int most_in_full = finding_level(first) == FAIL_ON_ERROR ? MOST_ERRORS_IN_FULL : MOST_OTHERS_IN_FULL;
    int count = 0;
    FOR_EACH (finding, findings) {
        if (!is_same_kind(first, finding))
            continue;
        count++;
        if (count <= most_in_full)
            print_finding(page, finding);
        else if (count <= most_in_full + MOST_IN_BRIEF)
            print_in_brief(page, finding);
    }
    if (count > most_in_full)
        fprintf(page->out, "  --format json has all %d %s findings in full.\n\n", count, first->id);
}

void report_text_findings(FILE *out, const struct diagnosis *diagnosis, struct report_style style)
{
    struct page page = page_for(out, style.uses_color);
    FOR_EACH (finding, diagnosis->findings) {
        const struct finding *first = diagnosis->findings;
        while (!is_same_kind(first, finding))
            first++;
        if (first == finding)
            print_kind(&page, diagnosis->findings, first);
    }
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void print_work(const struct page *page, const struct diagnosis *diagnosis)
{
    uint64_t calls = diagnosis->calls - diagnosis->fragments;
    bool counts_fragments = diagnosis->fragments > 0 || (calls == 0 && diagnosis->has_dataflow);
    if (calls > 0 || !counts_fragments)
        fprintf(page->out, "%" PRIu64 " call%s%s", calls, plural(calls), diagnosis->fragments ? " and " : "");
    if (counts_fragments)
        fprintf(page->out, "%" PRIu64 " fragment%s", diagnosis->fragments, plural(diagnosis->fragments));
}

static void print_summary(const struct page *page, const struct diagnosis *diagnosis)
{
    int errors = diagnosis_count(diagnosis, SEVERITY_ERROR);
    int warnings = diagnosis_count(diagnosis, SEVERITY_WARNING);
    int advice = diagnosis_count(diagnosis, SEVERITY_ADVICE);
    fprintf(page->out, "parlens: %s", page->strong);
    if (errors)
        fprintf(page->out, "%d error%s", errors, plural((uint64_t)errors));
    else
        fputs("no errors", page->out);
    if (warnings)
        fprintf(page->out, ", %d warning%s", warnings, plural((uint64_t)warnings));
    if (advice)
        fprintf(page->out, ", %d piece%s of advice", advice, plural((uint64_t)advice));
    if (diagnosis->suppressed)
        fprintf(page->out, ", %td suppressed", arrlen(diagnosis->suppressed));
    if (!diagnosis_is_of_a_run(diagnosis)) {
        fprintf(page->out, "%s in the program's text; it was not run\n", page->plain);
        return;
    }
    fprintf(page->out, "%s in ", page->plain);
    print_work(page, diagnosis);
    fprintf(page->out, " on %d rank%s; outcome: %s", diagnosis->ranks, plural((uint64_t)diagnosis->ranks),
            diagnosis->outcome);
    if (!errors && diagnosis->exit_status > 0)
        fprintf(page->out, ", with exit status %d", diagnosis->exit_status);
    fputc('\n', page->out);
}

static void print_unused_rules(const struct page *page, const struct rule_origin *rules)
{
    for (ptrdiff_t i = 0; i < arrlen(rules) && i < MOST_UNUSED_RULES; i++)
        fprintf(page->out, "%sunused suppression:%s %s:%d: %s\n", page->strong, page->plain, rules[i].file,
                rules[i].line, rules[i].text);
    if (arrlen(rules) > MOST_UNUSED_RULES)
        fprintf(page->out, "  ... and %td more, which --format json lists.\n",
                arrlen(rules) - MOST_UNUSED_RULES);
}

static void print_ending(const struct page *page, const struct diagnosis *diagnosis)
{
    /* After a deadlock or a crash the finding has said who matters, unless it is suppressed. */
    bool hides_cause = diagnosis->suppressed && diagnosis_count(diagnosis, SEVERITY_ERROR) == 0;
    if ((diagnosis_was_cut_short(diagnosis) || hides_cause) && diagnosis->standing) {
        fprintf(page->out, "%sWhere the ranks stood:%s\n", page->strong, page->plain);
        print_locations(page, diagnosis->standing, MOST_STANDING);
        fputc('\n', page->out);
    }
    FOR_EACH (gap, diagnosis->gaps)
        fprintf(page->out, "%sgap:%s %s\n", page->warning, page->plain, *gap);
    FOR_EACH (hint, diagnosis->hints)
        fprintf(page->out, "%shint:%s %s\n", page->strong, page->plain, *hint);
    print_unused_rules(page, diagnosis->unused_rules);
    print_summary(page, diagnosis);
}

void report_text(FILE *out, const struct diagnosis *diagnosis, struct report_style style)
{
    struct page page = page_for(out, style.uses_color);
    report_text_findings(out, diagnosis, style);
    print_ending(&page, diagnosis);
}

char *report_finding_text(const struct finding *finding)
{
    char *text = NULL;
    size_t size = 0;
    struct page page = page_for(open_memstream(&text, &size), false);
    print_finding(&page, finding);
    fclose(page.out);
    return text;
}

char *report_ending_text(const struct diagnosis *diagnosis)
{
    char *text = NULL;
    size_t size = 0;
    struct page page = page_for(open_memstream(&text, &size), false);
    print_ending(&page, diagnosis);
    fclose(page.out);
    return text;
}
