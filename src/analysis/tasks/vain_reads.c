/* unset-fragment and use-after-delete: reads of keys that nothing can supply. */
#include <inttypes.h>

#include "analysis/places.h"
#include "analysis/tasks/hang_reports.h"
#include "analysis/tasks/naming.h"
#include "analysis/tasks/nearest_writes.h"
#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"

enum {
    MOST_KEYS = 3,
    MOST_NAMES = 3,
    MOST_READERS = 3
};

static bool lists(const char **texts, const char *text)
{
    FOR_EACH (known, texts) {
        if (text_equal(*known, text))
            return true;
    }
    return false;
}

/* "x[10] is", or "x[10], x[11] and 5 more are". Instances of one name are spelt alike. */
static const char *phrase_subject(const struct task_case *task_case, const struct vain_read *reads)
{
    const char **keys = NULL;
    uint64_t total = 0;
    FOR_EACH (read, reads) {
        const char *key = total < MOST_KEYS ? phrase_key(task_case, &read->key->key) : NULL;
        if (!lists(keys, key) && ++total <= MOST_KEYS)
            arrput(keys, key);
    }
    const char *list = phrase_list(task_case->file, keys, total);
    arrfree(keys);
    return phrase(task_case->file, "%s %s", list, total == 1 ? "is" : "are");
}

static void note_instances(const struct task_case *task_case, struct finding *finding,
                           const struct vain_read *reads)
{
    const struct data_key *first = &reads->key->key;
    uint64_t count = 0;
    FOR_EACH (read, reads) {
        struct data_key key = read->key->key;
        key.instance = first->instance;
        count += key_compare(&key, first) == 0;
    }
    if (count > 1)
        sentences_add(&finding->notes, "The same happens to %s in %" PRIu64 " iterations or calls in all.",
                      phrase_key(task_case, first), count);
}

/* One reader for each statement, so that a loop's first miss stands for the others. */
static void add_readers(const struct task_case *task_case, struct finding *finding,
                        const struct vain_read *reads)
{
    int *statements = NULL;
    FOR_EACH (read, reads) {
        int statement = fragment_statement(read->reader);
        if (arrlen(statements) == MOST_READERS || rank_set_has(statements, statement))
            continue;
        rank_set_add(&statements, statement);
        locations_add_fragment(task_case, &finding->locations, read->reader,
                               phrase(task_case->file, "%s waits for %s",
                                      phrase_fragment(task_case, read->reader),
                                      phrase_key(task_case, &read->key->key)));
    }
    arrfree(statements);
    finding->count = arrlenu(reads);
    note_declaration(task_case, finding, &reads->key->key, reads->reader);
    note_instances(task_case, finding, reads);
}

/* A vector of the first read of each of the first few names. */
static const struct vain_read **first_reads_of_names(const struct vain_read *reads)
{
    const struct vain_read **firsts = NULL;
    FOR_EACH (read, reads) {
        bool is_new = arrlen(firsts) < MOST_NAMES;
        FOR_EACH (first, firsts)
            is_new &= (*first)->key->key.declaration != read->key->key.declaration;
        if (is_new)
            arrput(firsts, read);
    }
    return firsts;
}

static void add_deleter(const struct task_case *task_case, struct finding *finding,
                        const struct missing_key *missing)
{
    int deleter = missing->run->deleter;
    locations_add_statement(task_case, &finding->locations, deleter,
                            phrase(task_case->file, "%s deleted %s", phrase_statement(task_case, deleter),
                                   phrase_key(task_case, &missing->key)));
}

static void add_life_of_value(const struct task_case *task_case, struct finding *finding,
                              const struct missing_key *missing)
{
    struct case_file *file = task_case->file;
    const struct key_run *run = missing->run;
    const char *note = phrase(file, "%s wrote %s", phrase_statement(task_case, run->writer),
                              phrase_key(task_case, &missing->key));
    if (run->reads_allowed >= 0)
        note = phrase(file, "%s for %s", note, phrase_count(file, (uint64_t)run->reads_allowed, "read"));
    if (run->deleter != NO_STATEMENT)
        add_deleter(task_case, finding, missing);
    locations_add_statement(task_case, &finding->locations, run->writer, note);
}

void describe_freed_reads(const struct task_case *task_case, struct finding *finding,
                          const struct hang_cause *cause)
{
    struct case_file *file = task_case->file;
    const struct missing_key *first = cause->reads->key;
    const char *subject = phrase_subject(task_case, cause->reads);
    add_readers(task_case, finding, cause->reads);
    const struct vain_read **firsts = first_reads_of_names(cause->reads);
    FOR_EACH (read, firsts)
        add_life_of_value(task_case, finding, (*read)->key);
    arrfree(firsts);

    if (first->run->deleter != NO_STATEMENT) {
        finding->message = text_format("%s read after being deleted by %s", subject,
                                       phrase_statement(task_case, first->run->deleter));
        sentences_add(&finding->notes, "A delete does not wait for readers that have not asked yet.");
        finding->fix = text_copy("delete it in a fragment that depends on the results of all its readers, or "
                                 "count them with req_count.");
        return;
    }
    finding->message = text_format("%s read more often than req_count allows", subject);
    if (first->run->reads_allowed >= 0)
        sentences_add(&finding->notes, "The value of %s was freed after %s, and %zu more %s for it.",
                      phrase_key(task_case, &first->key),
                      phrase_count(file, (uint64_t)first->run->reads_allowed, "read"), first->read_count,
                      first->read_count == 1 ? "fragment waits" : "fragments wait");
    finding->fix =
        text_copy("count every reader in req_count: bounds, conditions, indices and scalar arguments "
                  "of subs are reads too.");
}

static void note_late_writer(const struct task_case *task_case, struct finding *finding,
                             const struct vain_read *read)
{
    sentences_add(&finding->notes, "If %s %s is meant to write %s, it cannot: it waits for that itself%s.",
                  phrase_fragment(task_case, read->late_writer),
                  phrase_place(task_case->file, statement_of(task_case, read->late_writer)->site),
                  phrase_key(task_case, &read->key->key),
                  read->late_writer == read->reader ? "" : ", through other fragments");
}

void describe_unwritten_reads(const struct task_case *task_case, struct finding *finding,
                              const struct hang_cause *cause)
{
    finding->message = text_format("%s read, but never written", phrase_subject(task_case, cause->reads));
    add_readers(task_case, finding, cause->reads);
    const struct vain_read **firsts = first_reads_of_names(cause->reads);
    FOR_EACH (read, firsts) {
        const struct missing_key *missing = (*read)->key;
        const char *remedy = describe_nearest_writes(task_case, finding, &missing->key);
        finding->fix = finding->fix ? finding->fix : text_copy(remedy);
        if (missing->run && missing->run->deleter != NO_STATEMENT)
            add_deleter(task_case, finding, missing);
        if ((*read)->late_writer)
            note_late_writer(task_case, finding, *read);
    }
    arrfree(firsts);
}

void describe_unknown_reads(const struct task_case *task_case, struct finding *finding,
                            const struct hang_cause *cause)
{
    const struct missing_key *first = cause->reads->key;
    const char *key = phrase_key(task_case, &first->key);
    finding->message = text_format("the program has come to rest while %s still awaited",
                                   phrase_subject(task_case, cause->reads));
    add_readers(task_case, finding, cause->reads);
    const char *remedy = "see that it has a writer, and that it is not freed before its last reader asks.";
    if (!task_case->evidence->is_complete) {
        sentences_add(&finding->notes,
                      "Part of the record is missing, so these may only wait behind the cause.");
    } else if (first->absence == ABSENT_UNDELIVERED) {
        sentences_add(&finding->notes, "The value of %s is stored, but has not reached this reader.", key);
        remedy = "see that a key's home rank depends on nothing but the key.";
    } else {
        sentences_add(&finding->notes, "Whether %s was never written or was freed is not known any more.",
                      key);
    }
    finding->fix = text_copy(remedy);
}
