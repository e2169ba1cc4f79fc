#include "analysis/tasks/hang_causes.h"

#include "base/containers.h"
#include "base/rank_set.h"

struct sorting {
    const struct hang *hang;
    struct vain_read *reads[CAUSE_UNKNOWN + 1]; /* vectors, by kind */
    const struct cycle **cycles;
    struct hang_cause *causes;
};

static const struct fragment *earliest_reader(const struct hang *hang, const struct missing_key *key)
{
    const struct fragment *earliest = NULL;
    for (size_t i = 0; i < key->read_count; i++) {
        const struct fragment *reader = &hang->evidence->fragments[key->reads[i]->fragment];
        earliest = fragment_precedes(reader, earliest) ? reader : earliest;
    }
    return earliest;
}

static void add_read(struct sorting *sorting, const struct missing_key *key,
                     const struct fragment *late_writer)
{
    const struct evidence *evidence = sorting->hang->evidence;
    bool may_be_written = key->absence == ABSENT_UNDELIVERED || !evidence->is_complete ||
                          (!key->run && evidence_has_forgotten(evidence, key->key.declaration));
    enum hang_cause_kind kind = may_be_written ? CAUSE_UNKNOWN : CAUSE_UNWRITTEN;
    kind = key->absence == ABSENT_FREED ? CAUSE_FREED : kind;
    arrput(sorting->reads[kind], ((struct vain_read){key, earliest_reader(sorting->hang, key), late_writer}));
}

/* If nothing bounds what a fragment might write, all that is proven is that the key was not written. */
static void add_cycle(struct sorting *sorting, const struct cycle *cycle)
{
    const struct cycle_step *steps = cycle->steps;
    for (ptrdiff_t i = 0; i < arrlen(steps); i++) {
        bool may_be_freed =
            evidence_has_forgotten(sorting->hang->evidence, steps[i].awaited->key.declaration) ||
            !sorting->hang->evidence->is_complete;
        if (steps[i].certainty == VAGUE || (steps[i].certainty == WITHIN_RANGE && may_be_freed)) {
            add_read(sorting, steps[i].awaited, steps[(i + 1) % arrlen(steps)].fragment);
            return;
        }
    }
    if (steps)
        arrput(sorting->cycles, cycle);
}

static int compare_reads(const void *first_read, const void *second_read)
{
    const struct vain_read *first = first_read;
    const struct vain_read *second = second_read;
    int order = fragment_compare(first->reader, second->reader);
    return order ? order : key_compare(&first->key->key, &second->key->key);
}

/* The keys of one name are one cause, and so are the names that one statement is the first to miss. */
static void group_reads(struct sorting *sorting, enum hang_cause_kind kind)
{
    struct {
        int64_t key;
        ptrdiff_t value;
    } *by_name = NULL, *by_statement = NULL;
    struct vain_read *reads = sorting->reads[kind];
    if (reads)
        qsort(reads, arrlenu(reads), sizeof *reads, compare_reads);
    FOR_EACH (read, reads) {
        int64_t name = kind == CAUSE_UNKNOWN ? 0 : read->key->key.declaration;
        int64_t statement = fragment_statement(read->reader);
        if (hmgeti(by_name, name) < 0 && hmgeti(by_statement, statement) < 0) {
            hmput(by_statement, statement, arrlen(sorting->causes));
            arrput(sorting->causes, ((struct hang_cause){.kind = kind, .earliest = read->reader}));
        }
        ptrdiff_t index = hmgeti(by_name, name) < 0 ? hmget(by_statement, statement) : hmget(by_name, name);
        hmput(by_name, name, index);
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each index is that of a cause
        arrput(sorting->causes[index].reads, *read);
    }
    hmfree(by_name);
    hmfree(by_statement);
    arrfree(sorting->reads[kind]);
}

/* A set, as of ranks. */
static int *statements_of(const struct cycle *cycle)
{
    int *statements = NULL;
    FOR_EACH (step, cycle->steps)
        rank_set_add(&statements, fragment_statement(step->fragment));
    return statements;
}

static int compare_cycles(const void *first, const void *second)
{
    return fragment_compare((*(const struct cycle *const *)first)->steps[0].fragment,
                            (*(const struct cycle *const *)second)->steps[0].fragment);
}

static void group_cycles(struct sorting *sorting)
{
    ptrdiff_t first_cause = arrlen(sorting->causes);
    int **known = NULL;
    if (sorting->cycles)
        qsort(sorting->cycles, arrlenu(sorting->cycles), sizeof(const struct cycle *), compare_cycles);
    FOR_EACH (cycle, sorting->cycles) {
        int *statements = statements_of(*cycle);
        ptrdiff_t index = 0;
        while (index < arrlen(known) &&
               !(arrlen(known[index]) == arrlen(statements) && rank_set_includes(known[index], statements)))
            index++;
        if (index == arrlen(known)) {
            arrput(known, statements);
            arrput(sorting->causes,
                   ((struct hang_cause){.kind = CAUSE_CYCLE, .earliest = (*cycle)->steps[0].fragment}));
        } else {
            arrfree(statements);
        }
        arrput(sorting->causes[first_cause + index].cycles, *cycle);
    }
    FOR_EACH (statements, known)
        arrfree(*statements);
    arrfree(known);
    arrfree(sorting->cycles);
}

struct hang_cause *hang_causes_find(const struct hang *hang, const struct cycle *cycles)
{
    struct sorting sorting = {.hang = hang};
    FOR_EACH (key, hang->keys) {
        if (key->absence < ABSENT_PROMISED)
            add_read(&sorting, key, NULL);
    }
    FOR_EACH (cycle, cycles)
        add_cycle(&sorting, cycle);
    group_reads(&sorting, CAUSE_FREED);
    group_reads(&sorting, CAUSE_UNWRITTEN);
    group_cycles(&sorting);
    /* Where notes are missing, such keys may only be waiting behind a cause that is known. */
    if (sorting.causes && !hang->evidence->is_complete)
        arrfree(sorting.reads[CAUSE_UNKNOWN]);
    group_reads(&sorting, CAUSE_UNKNOWN);
    return sorting.causes;
}

void hang_causes_free(struct hang_cause *causes)
{
    FOR_EACH (cause, causes) {
        arrfree(cause->reads);
        arrfree(cause->cycles);
    }
    arrfree(causes);
}

int *hang_cause_nodes(const struct hang *hang, const struct hang_cause *cause)
{
    int *nodes = NULL;
    FOR_EACH (read, cause->reads) {
        for (size_t i = 0; i < read->key->read_count; i++)
            arrput(nodes, read->key->reads[i]->fragment);
    }
    FOR_EACH (cycle, cause->cycles) {
        FOR_EACH (step, (*cycle)->steps)
            arrput(nodes, (int)(step->fragment - hang->evidence->fragments));
    }
    return nodes;
}
