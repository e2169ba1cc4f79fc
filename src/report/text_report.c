/* The text report. It reads like a compiler's: the cause first, both ends, the source line, the fix. */
#include <ctype.h>
#include <inttypes.h>

#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"
#include "report/report.h"

/* The JSON report has all of them. */
enum {
    MOST_LOCATIONS = 12,
    MOST_CALLERS = 10,
    MOST_VICTIM_GROUPS = 4,
    MOST_STANDING = 24
};

struct page {
    FILE *out;
    const char *error;
    const char *warning;
    const char *strong;
    const char *faint;
    const char *plain;
};

static struct page page_for(FILE *out, struct report_style style)
{
    if (style.uses_color)
        return (struct page){out, "\033[1;31m", "\033[1;33m", "\033[1m", "\033[2m", "\033[0m"};
    return (struct page){out, "", "", "", "", ""};
}

static bool is_same_frame(const struct frame *first, const struct frame *second)
{
    return first->line == second->line && text_equal(first->function, second->function) &&
           text_equal(first->file, second->file) && text_equal(first->module, second->module);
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

static void print_location(const struct page *page, const struct location *location)
{
    const struct frame *place = &location->place;
    const char *source = place->file ? place->file : place->module;
    fprintf(page->out, "  %s%s", page->strong, source ? path_leaf(source) : "unknown place");
    if (place->line)
        fprintf(page->out, ":%d", place->line);
    fputs(page->plain, page->out);
    if (place->function)
        fprintf(page->out, "  %s()", place->function);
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

static void print_victims(const struct page *page, const struct location *victims)
{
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

static void print_finding(const struct page *page, const struct finding *finding)
{
    const char *color = strcmp(finding->severity, SEVERITY_ERROR) == 0 ? page->error : page->warning;
    fprintf(page->out, "%s%s[%s]%s%s: %s%s\n", color, finding->severity, finding->id, page->plain,
            page->strong, finding->message, page->plain);
    print_locations(page, finding->locations, MOST_LOCATIONS);
    FOR_EACH (note, finding->notes)
        fprintf(page->out, "  %s\n", *note);
    print_victims(page, finding->victims);
    fprintf(page->out, "  %sfix:%s %s\n\n", page->strong, page->plain, finding->fix);
}

void report_text_findings(FILE *out, const struct diagnosis *diagnosis, struct report_style style)
{
    struct page page = page_for(out, style);
    FOR_EACH (finding, diagnosis->findings)
        print_finding(&page, finding);
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void print_summary(const struct page *page, const struct diagnosis *diagnosis)
{
    int errors = diagnosis_count(diagnosis, SEVERITY_ERROR);
    int warnings = diagnosis_count(diagnosis, SEVERITY_WARNING);
    fprintf(page->out, "parlens: %s", page->strong);
    if (errors)
        fprintf(page->out, "%d error%s", errors, plural((uint64_t)errors));
    else
        fputs("no errors", page->out);
    if (warnings)
        fprintf(page->out, ", %d warning%s", warnings, plural((uint64_t)warnings));
    fprintf(page->out, "%s in %" PRIu64 " call%s on %d rank%s; outcome: %s", page->plain, diagnosis->calls,
            plural(diagnosis->calls), diagnosis->ranks, plural((uint64_t)diagnosis->ranks),
            diagnosis->outcome);
    if (!errors && diagnosis->exit_status > 0)
        fprintf(page->out, ", with exit status %d", diagnosis->exit_status);
    fputc('\n', page->out);
}

void report_text(FILE *out, const struct diagnosis *diagnosis, struct report_style style)
{
    struct page page = page_for(out, style);
    report_text_findings(out, diagnosis, style);
    /* After a deadlock or a crash the finding has said who matters. */
    bool was_cut_short =
        strcmp(diagnosis->outcome, OUTCOME_TIMEOUT) == 0 || strcmp(diagnosis->outcome, OUTCOME_KILLED) == 0;
    if (was_cut_short && diagnosis->standing) {
        fprintf(out, "%sWhere the ranks stood:%s\n", page.strong, page.plain);
        print_locations(&page, diagnosis->standing, MOST_STANDING);
        fputc('\n', out);
    }
    FOR_EACH (gap, diagnosis->gaps)
        fprintf(out, "%sgap:%s %s\n", page.warning, page.plain, *gap);
    FOR_EACH (hint, diagnosis->hints)
        fprintf(out, "%shint:%s %s\n", page.strong, page.plain, *hint);
    print_summary(&page, diagnosis);
}
