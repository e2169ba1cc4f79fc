/* trace: follows one fragment's descendants, and tells of each without stopping the job. */
#include "base/containers.h"
#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/language/rank_ranges.h"
#include "debug/language/scanning.h"
#include "debug/session/wording.h"
#include "debug/steering/clauses.h"
#include "debug/steering/subtrees.h"

static const char FAMILY[] = "trace";
enum {
    DECIMAL = 10
};

static void append_children(char **text, const json_t *event)
{
    const json_t *children = json_object_get(event, "children");
    for (size_t i = 0; i < json_array_size(children); i++) {
        char *words = computation_words(json_array_get(children, i));
        text_append(text, "  creates %s\n", words);
        free(words);
    }
    if (member_number(event, "more_children") > 0)
        text_append(text, "  and %lld more\n", (long long)member_number(event, "more_children"));
}

/* The point's state is the name of its file, or NULL. */
static void tell_unfolding(struct session *session, struct point *point, size_t rule, const json_t *event)
{
    (void)rule;
    int rank = (int)member_number(event, "rank");
    char *words = event_words(event);
    char *text = text_format("trace %u: rank %d: %s\n", point->number, rank, words);
    free(words);
    append_computation_detail(&text, json_object_get(event, "computation"));
    append_children(&text, event);
    json_t *data = json_pack("{si so so*}", "point", point->number, "ranks", ranks_range(rank, rank), "to",
                             point->state ? json_of_text(point->state) : NULL);
    static const char *const FACTS[] = {"computation", "words", "children", "more_children"};
    for (size_t i = 0; i < COUNT_OF(FACTS); i++)
        json_object_set(data, FACTS[i], json_object_get(event, FACTS[i]));
    session_tell(session, "trace", text, data);
    free(text);
}

static char *read_file_name(const char *words, struct error *err)
{
    bool is_quoted = *words == '"' || *words == '\'';
    size_t size = 0;
    char *name = is_quoted ? read_quoted(&words, &size, err) : text_copy(words);
    if (!name || (*name && !(is_quoted && *words)))
        return name;
    free(name);
    fail(err, "`to` needs the name of one file, or of a terminal such as /dev/pts/3");
    return NULL;
}

/* Takes the file's name. */
static int add_trace(struct invocation *invocation, const char *root, char *file, struct error *err)
{
    json_t *rule = computation_rule("tell", NULL, "finished", NULL, invocation->ranks);
    json_object_set_new(rule, "children", json_true());
    json_object_set_new(rule, "detail", json_true());
    struct point point = {
        .family = FAMILY,
        .words = file ? text_format("%s to %s", root, file) : text_copy(root),
        .rules = json_pack("[o]", rule),
        .on_event = tell_unfolding,
        .free_state = free,
        .state = file,
    };
    append_ranks_clause(&point.words, invocation->ranks);
    const struct point *added = add_subtree_point(invocation->session, point, root, err);
    if (!added)
        return -1;
    reply_with_point(invocation, added);
    if (file)
        json_object_set_new(invocation->data, "to", json_of_text(file));
    return 0;
}

static int trace(struct invocation *invocation, struct error *err)
{
    if (!*invocation->words)
        return fail(err, "name the fragment to follow, as in `trace solve[1]`");
    char *words = text_copy(invocation->words);
    const char *destination = cut_clause(words, "to");
    char *root = computations_named(invocation->session, words, err);
    char *file = root && destination ? read_file_name(destination, err) : NULL;
    int status = root && (file || !destination) ? add_trace(invocation, root, file, err) : -1;
    free(root);
    free(words);
    return status;
}

static bool has_number(const struct point *point, const char *digits)
{
    char *end = NULL;
    return strtoul(digits, &end, DECIMAL) == point->number && !*end;
}

static int drop_from_traces(struct invocation *invocation, const char *child, const char *number,
                            struct error *err)
{
    FOR_EACH (each, session_points(invocation->session)) {
        struct point *point = *each;
        if (!text_equal(point->family, FAMILY) || (number && !has_number(point, number)))
            continue;
        add_mark_rule(point, "clears", (uint32_t)member_number(json_array_get(point->rules, 0), "under"),
                      child);
        text_append(&point->words, ", without %s", child);
        session_update_point(invocation->session, point);
        reply_with_point(invocation, point);
    }
    if (invocation->text)
        return 0;
    if (number)
        return fail(err, "there is no trace %s; see `trace list`", number);
    return fail(err, "there is no trace; begin one with `trace FRAGMENT`");
}

static int trace_drop(struct invocation *invocation, struct error *err)
{
    if (!*invocation->words)
        return fail(err, "name the fragment to leave out, as in `trace drop solve[1]`");
    if (invocation->ranks)
        return fail(err, "a fragment leaves a trace on all ranks; leave out `on`");
    char *words = text_copy(invocation->words);
    const char *number = cut_clause(words, "from");
    char *child = computations_named(invocation->session, words, err);
    int status = child ? drop_from_traces(invocation, child, number, err) : -1;
    free(child);
    free(words);
    return status;
}

const struct debug_command TRACE_DEBUG_COMMAND = {
    .name = "trace",
    .usage = "FRAGMENT [to FILE]",
    .summary = "follow a fragment and its descendants",
    .details = "Tells of each when it has run or unfolded: its values, the branch taken and the children.\n"
               "Traces are merged in the console, unless `to` names a file or a terminal.\n"
               "  trace solve[1]\n"
               "  trace solve[2] to /dev/pts/3\n",
    .states = JOB_LIVE,
    .models = FOR_DATAFLOW,
    .run = trace,
};

const struct debug_command TRACE_DROP_DEBUG_COMMAND = {
    .name = "trace drop",
    .usage = "FRAGMENT [from NUMBER]",
    .summary = "leave a fragment and its descendants out of the traces",
    .details = "They still run. With `from`, they leave only that trace.\n"
               "  trace drop smooth[1][*]\n",
    .states = JOB_LIVE,
    .models = FOR_DATAFLOW,
    .run = trace_drop,
};

const struct debug_command TRACE_LIST_DEBUG_COMMAND = {LISTS_POINTS(FAMILY), .name = "trace list",
                                                       .summary = "list the traces", .models = FOR_DATAFLOW};

const struct debug_command TRACE_REMOVE_DEBUG_COMMAND = {REMOVES_POINTS(FAMILY), .name = "trace remove",
                                                         .summary = "end traces", .models = FOR_DATAFLOW};
