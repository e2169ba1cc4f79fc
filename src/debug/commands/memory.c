/* `memory`: what the job holds, by node, by rank and by name. */
#include "base/order.h"
#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/inspection/inquiry.h"
#include "debug/inspection/position.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/wording.h"

enum {
    MOST_ROWS = 16,
    TITLE_WIDTH = 24,
    UNIT_STEP = 1024,
    DECIMAL = 10
};

static const struct column {
    const char *title;
    const char *key;
    bool is_size;
} COLUMNS[] = {{"fragments", "fragments", false}, {"copies", "copies", false},
               {"values", "bytes", true},         {"unfinished", "unfinished", false},
               {"graph", "graph", true},          {"resident", "resident", true}};

static char *size_words(json_int_t bytes)
{
    static const char *const UNITS[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= UNIT_STEP && unit + 1 < COUNT_OF(UNITS); unit++)
        size /= UNIT_STEP;
    return text_format("%.*f %s", unit ? 1 : 0, size, UNITS[unit]);
}

static void append_row(char **text, const char *title, const json_t *use, bool is_heading)
{
    text_append(text, "%-*s", TITLE_WIDTH, title);
    for (const struct column *column = COLUMNS; column < COLUMNS + COUNT_OF(COLUMNS); column++) {
        if (!json_object_get(use, column->key))
            continue;
        json_int_t count = member_number(use, column->key);
        char *words = column->is_size ? size_words(count) : text_format("%lld", (long long)count);
        text_append(text, " %10s", is_heading ? column->title : words);
        free(words);
    }
    text_append(text, "\n");
}

static int compare_uses(const void *first_use, const void *second_use)
{
    const json_t *first = *(json_t *const *)first_use;
    const json_t *second = *(json_t *const *)second_use;
    int order = ORDER(member_number(second, "bytes"), member_number(first, "bytes"));
    order = order ? order : ORDER(member_number(second, "resident"), member_number(first, "resident"));
    return order ? order : strcmp(member_text(first, "name"), member_text(second, "name"));
}

/* Takes the vector of USEs, each of which has a "name". There may be `count` in all. */
static void tell_table(struct invocation *invocation, const char *title, const char *key, json_t **uses,
                       size_t count)
{
    json_t *rows = json_array();
    json_object_set_new(invocation->data, key, rows);
    if (!uses)
        return;
    qsort((void *)uses, arrlenu(uses), sizeof(json_t *), compare_uses);
    append_row(&invocation->text, title, uses[0], true);
    for (size_t i = 0; i < arrlenu(uses); i++) {
        json_array_append(rows, uses[i]);
        char *indented = text_format("  %s", member_text(uses[i], "name"));
        if (i < MOST_ROWS)
            append_row(&invocation->text, indented, uses[i], false);
        free(indented);
    }
    if (count > MOST_ROWS)
        text_append(&invocation->text, "  and %zu more, which use less\n", count - MOST_ROWS);
    arrfree(uses);
}

static void tell_nodes(struct invocation *invocation, json_t *nodes)
{
    json_t **uses = NULL;
    const char *host = NULL;
    json_t *use = NULL;
    json_object_foreach (nodes, host, use) {
        json_object_set_new(use, "name", json_string(host));
        arrput(uses, use);
    }
    tell_table(invocation, "by node", "nodes", uses, arrlenu(uses));
}

static void tell_ranks(struct invocation *invocation, const json_t *answer)
{
    json_t **uses = NULL;
    size_t place = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(answer, "items"), place, entry) {
        json_t *use = json_object_get(entry, "item");
        json_t *ranks = json_object_get(entry, "ranks");
        json_object_del(use, "key");
        json_object_update_new(
            use, json_pack("{sosO}", "name", json_taking_text(ranks_words(ranks)), "ranks", ranks));
        arrput(uses, use);
    }
    tell_table(invocation, "by rank", "ranks", uses, ranks_count(json_object_get(answer, "answered")));
}

static void tell_names(struct invocation *invocation, json_t *kinds)
{
    const json_t *declarations = json_object_get(session_program(invocation->session), "data_kinds");
    json_t **uses = NULL;
    const char *number = NULL;
    json_t *use = NULL;
    json_object_foreach (kinds, number, use) {
        const json_t *declaration = json_array_get(declarations, strtoul(number, NULL, DECIMAL));
        const char *sub = member_text(declaration, "function");
        char *name = text_format("%s%s%s", sub, *sub ? "." : "", member_text(declaration, "name"));
        json_object_set_new(use, "name", json_taking_text(name));
        arrput(uses, use);
    }
    tell_table(invocation, "by name", "names", uses, arrlenu(uses));
}

static int read_name(const struct invocation *invocation, struct pattern **pattern, struct error *err)
{
    if (!*invocation->words)
        return 0;
    if (session_model(invocation->session) == FOR_MPI)
        return fail(err, "for an MPI program `memory` takes nothing but `on RANKS`");
    *pattern = position_parse_pattern(invocation, invocation->words, err);
    int subjects = *pattern ? session_subjects_of(invocation->session, *pattern, err) : -1;
    if (subjects >= 0 && !(subjects & SUBJECT_DATUM))
        return fail(err, "%s is a computation; `memory` takes the name of data fragments", invocation->words);
    return subjects < 0 ? -1 : 0;
}

static int run(struct invocation *invocation, struct error *err)
{
    struct pattern *pattern = NULL;
    json_t *answer = NULL;
    if (read_name(invocation, &pattern, err) == 0)
        answer = inquire(invocation->session, inquiry_request("memory", pattern, MOST_ROWS),
                         invocation->ranks, err);
    pattern_destroy(pattern);
    if (!answer)
        return -1;
    const json_t *tally = json_object_get(answer, "tally");
    tell_nodes(invocation, json_object_get(tally, "nodes"));
    if (json_object_size(json_object_get(tally, "nodes")) > 1)
        append_row(&invocation->text, "  in all", json_object_get(tally, "total"), false);
    tell_ranks(invocation, answer);
    tell_names(invocation, json_object_get(tally, "kinds"));
    json_object_set(invocation->data, "total", json_object_get(tally, "total"));
    json_decref(answer);
    return 0;
}

const struct debug_command MEMORY_DEBUG_COMMAND = {
    .name = "memory",
    .usage = "[NAME]",
    .summary = "show the use of memory by node, rank and name",
    .details = "It counts the stored data fragments, their copies on other ranks, the bytes of all those "
               "values, the\n"
               "unfinished computations, the runtime's records, and the resident memory of the processes.\n"
               "  memory\n"
               "  memory u[0..9][*] on 0-3\n",
    .states = JOB_LIVE,
    .models = FOR_ANY_MODEL,
    .run = run};
