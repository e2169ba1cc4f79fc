/* double-assignment: one finding for each pair of statements that wrote the same data fragment. */
#include "analysis/checks.h"
#include "analysis/tasks/naming.h"
#include "base/containers.h"
#include "base/text.h"

/* In program order, as which of them ran first is chance. Either may be NULL. */
struct writers {
    const struct fragment *earlier;
    const struct fragment *later;
};

static const struct fragment *writer_at(const struct evidence *evidence, int index)
{
    const struct fragment *writer = index == NO_FRAGMENT ? NULL : &evidence->fragments[index];
    return writer && fragment_statement(writer) != NO_STATEMENT ? writer : NULL;
}

static struct writers writers_of(const struct evidence *evidence, const struct double_write *write)
{
    const struct fragment *first = writer_at(evidence, write->first);
    const struct fragment *second = writer_at(evidence, write->second);
    if (!first || !second)
        return (struct writers){first ? first : second, NULL};
    bool is_in_order = fragment_statement(first) == fragment_statement(second)
                           ? fragment_precedes(first, second)
                           : fragment_statement(first) < fragment_statement(second);
    return is_in_order ? (struct writers){first, second} : (struct writers){second, first};
}

static bool same_statement(const struct fragment *first, const struct fragment *second)
{
    return first && second ? fragment_statement(first) == fragment_statement(second) : first == second;
}

static bool have_one_cause(const struct evidence *evidence, const struct double_write *first,
                           const struct double_write *second)
{
    struct writers own = writers_of(evidence, first);
    struct writers other = writers_of(evidence, second);
    return same_statement(own.earlier, other.earlier) && same_statement(own.later, other.later);
}

static void add_writer(struct task_case *task_case, struct finding *finding, const struct double_write *write,
                       const struct fragment *writer)
{
    if (!writer)
        return;
    bool was_freed = write->first_was_freed && writer->state == FRAGMENT_FIRST_WRITER;
    const char *note = phrase(task_case->file, "%s writes %s%s", phrase_fragment(task_case, writer),
                              phrase_key(task_case, &write->key), was_freed ? ", which is then freed" : "");
    locations_add_fragment(task_case, &finding->locations, writer, note);
}

static const char *phrase_writers(const struct task_case *task_case, struct writers writers)
{
    if (!writers.later)
        return "";
    const char *earlier = phrase_fragment(task_case, writers.earlier);
    const char *later = phrase_fragment(task_case, writers.later);
    if (text_equal(earlier, later))
        return ", by two statements";
    return phrase(task_case->file, ", by %s and by %s", earlier, later);
}

static const char *remedy_for(struct writers writers)
{
    if (!writers.later || !same_statement(writers.earlier, writers.later))
        return "make the ranges or conditions of the writers disjoint, or give the new value another index.";
    if (fragment_compare(writers.earlier, writers.later) == 0)
        return "see that no two outputs of this statement are the same key.";
    return "give each iteration or call a key of its own, by another index or a `df` inside it.";
}

static void report(struct task_case *task_case, const struct double_write *write)
{
    struct writers writers = writers_of(task_case->evidence, write);
    struct finding *finding = task_case_explain(task_case, FINDING_DOUBLE_ASSIGNMENT, OUTCOME_ABORTED);
    bool is_one_statement = writers.later && same_statement(writers.earlier, writers.later);
    finding->message =
        text_format("%s is written twice%s", phrase_key(task_case, &write->key),
                    is_one_statement ? ", by the same statement" : phrase_writers(task_case, writers));
    add_writer(task_case, finding, write, writers.earlier);
    add_writer(task_case, finding, write, writers.later);
    if (writers.earlier)
        note_declaration(task_case, finding, &write->key, writers.earlier);
    if (write->first_was_freed)
        sentences_add(&finding->notes, "The first value had been freed, but a key stays taken after that.");
    finding->fix = text_copy(remedy_for(writers));
}

static void check_job(struct task_case *task_case)
{
    const struct evidence *evidence = task_case->evidence;
    const struct double_write *causes[MOST_TASK_ERRORS];
    size_t count = 0;
    size_t first_finding = arrlenu(task_case->file->diagnosis->findings);
    FOR_EACH (write, evidence->double_writes) {
        size_t known = 0;
        while (known < count && !have_one_cause(evidence, causes[known], write))
            known++;
        if (known < count) {
            task_case->file->diagnosis->findings[first_finding + known].count++;
        } else if (count < MOST_TASK_ERRORS) {
            causes[count++] = write;
            report(task_case, write);
        }
    }
}

void check_double_assignments(struct case_file *file)
{
    FOR_EACH (task_case, task_cases(file))
        check_job(task_case);
}
