/* SARIF 2.1.0, within what GitHub code scanning accepts. */
#include <ctype.h>

#include "base/containers.h"
#include "base/json_file.h"
#include "base/rank_set.h"
#include "base/text.h"
#include "report/manual.h"
#include "report/report.h"
#include "report/sarif_parts.h"
#include "report/source_root.h"

static const char SCHEMA[] =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/* Keeps a log small enough to upload. The JSON report has all of them. */
enum {
    MOST_RELATED = 100
};

static const char *level_of(const char *severity)
{
    bool is_a_level = strcmp(severity, SEVERITY_ERROR) == 0 || strcmp(severity, SEVERITY_WARNING) == 0;
    return is_a_level ? severity : "note";
}

static json_t *help_of(const struct finding_kind *kind)
{
    char *text = manual_text(kind);
    char *markdown = manual_markdown(kind);
    char *escaped = NULL;
    sarif_append_literal(&escaped, markdown);
    json_t *help = sarif_message(text);
    json_object_set_new(help, "markdown", json_string(escaped));
    free(escaped);
    free(markdown);
    free(text);
    return help;
}

static json_t *rule_of(const struct finding_kind *kind)
{
    char *title = text_format("%c%s.", toupper(kind->summary[0]), kind->summary + 1);
    char *paragraph = text_format("%.*s", (int)strlen(kind->meaning) - 1, kind->meaning);
    for (char *newline = strchr(paragraph, '\n'); newline; newline = strchr(newline, '\n'))
        *newline = ' ';
    json_t *rule = json_pack("{s:s, s:o, s:o, s:o, s:{s:s}, s:{s:[s, s]}}", "id", kind->id,
                             "shortDescription", sarif_message(title), "fullDescription",
                             sarif_message(paragraph), "help", help_of(kind), "defaultConfiguration", "level",
                             level_of(kind->severity), "properties", "tags", "mpi", "correctness");
    free(paragraph);
    free(title);
    return rule;
}

static json_t *tool_of_log(void)
{
    json_t *rules = json_array();
    for (size_t id = 0; id < FINDING_ID_COUNT; id++)
        json_array_append_new(rules, rule_of(&FINDING_KINDS[id]));
    return json_pack("{s:{s:s, s:s, s:s, s:o}}", "driver", "name", "Parlens", "version", PARLENS_VERSION,
                     "semanticVersion", PARLENS_VERSION, "rules", rules);
}

/* "ranks 0,2 in MPI_Send: the queued message" */
static char *describe_location(const struct location *location, const char *fallback_note)
{
    char *text = location->ranks ? rank_set_describe(location->ranks)
                                 : text_copy(location->column > 0 ? "here" : "a process");
    const char *note = location->note ? location->note : fallback_note;
    if (location->call)
        text_append(&text, " in %s", location->call);
    if (location->place.context)
        text_append(&text, ", with %s", location->place.context);
    if (note)
        text_append(&text, ": %s", note);
    return text;
}

static bool is_in_checkout(const char *root, const struct frame *frame)
{
    char *relative = source_root_relative(root, frame->file);
    bool is_inside = relative != NULL;
    free(relative);
    return is_inside;
}

/* An alert can be shown only in the checkout, so a caller there stands in for a line outside it. */
static const struct frame *anchor_of(const char *root, const struct location *location)
{
    if (is_in_checkout(root, &location->place))
        return &location->place;
    FOR_EACH (frame, location->stack) {
        if (is_in_checkout(root, frame))
            return frame;
    }
    return &location->place;
}

static json_t *located(const char *root, const struct location *location, const char *note)
{
    json_t *place = sarif_location(root, &location->place, location->text, note);
    json_t *region = json_object_get(json_object_get(place, "physicalLocation"), "region");
    if (region && location->column > 0)
        json_object_set_new(region, "startColumn", json_integer(location->column));
    return place;
}

struct result_draft {
    const char *root;
    char *message;
    json_t *primary; /* NULL until a location has a file */
    json_t *related;
    json_t *stacks;
};

/* GitHub shows a related location only if the message links to it. */
static void add_related(struct result_draft *draft, const struct location *location, const char *note)
{
    int id = (int)json_array_size(draft->related) + 1;
    if (id > MOST_RELATED)
        return;
    json_t *related = located(draft->root, location, note);
    json_object_set_new(related, "id", json_integer(id));
    json_array_append_new(draft->related, related);
    char *where = frame_describe(&location->place);
    text_append(&draft->message, "\nSee ");
    sarif_append_link(&draft->message, strchr(where, ' ') + 1, id);
    text_append(&draft->message, ", ");
    sarif_append_literal(&draft->message, note);
    text_append(&draft->message, ".");
    free(where);
}

/* The schema forbids equal stacks. */
static void add_stack(struct result_draft *draft, const struct location *location, const char *note)
{
    json_t *stack = sarif_stack(draft->root, location->stack, note);
    bool is_wanted = location->stack && json_array_size(draft->stacks) < MOST_RELATED;
    for (size_t i = 0; is_wanted && i < json_array_size(draft->stacks); i++)
        is_wanted = !json_equal(stack, json_array_get(draft->stacks, i));
    if (is_wanted)
        json_array_append(draft->stacks, stack);
    json_decref(stack);
}

static void add_location(struct result_draft *draft, const struct location *location,
                         const char *fallback_note)
{
    if (!location->place.file && !location->place.module)
        return;
    char *note = describe_location(location, fallback_note);
    const struct frame *anchor = draft->primary ? NULL : anchor_of(draft->root, location);
    if (anchor)
        draft->primary = anchor == &location->place ? located(draft->root, location, note)
                                                    : sarif_location(draft->root, anchor, NULL, note);
    if (anchor != &location->place)
        add_related(draft, location, note);
    add_stack(draft, location, note);
    free(note);
}

static char *message_of(const struct finding *finding)
{
    char *plain = text_format("%s.", finding->message);
    plain[0] = (char)toupper((unsigned char)plain[0]);
    FOR_EACH (note, finding->notes)
        text_append(&plain, "\n%s", *note);
    text_append(&plain, "\nFix: %s", finding->fix);
    char *message = NULL;
    sarif_append_literal(&message, plain);
    free(plain);
    return message;
}

/* The standard wants the list in every result or in none. */
static json_t *suppressions_of(const struct finding *finding)
{
    const struct rule_origin *rule = &finding->suppressed_by;
    if (!rule->text)
        return json_array();
    return json_pack("[{s:s, s:o}]", "kind", "external", "justification",
                     json_sprintf("%s:%d: %s", rule->file, rule->line, rule->text));
}

static json_t *result_of(const struct diagnosis *diagnosis, const struct finding *finding, const char *root)
{
    struct result_draft draft = {root, message_of(finding), NULL, json_array(), json_array()};
    FOR_EACH (location, finding->locations)
        add_location(&draft, location, NULL);
    FOR_EACH (victim, finding->victims)
        add_location(&draft, victim, "only waiting behind it");
    /* GitHub refuses the whole log over one result without a file. */
    if (!draft.primary) {
        struct frame command = {.module = diagnosis->command ? diagnosis->command[0] : "unknown"};
        draft.primary = sarif_location(root, &command, NULL, "no place is known, so the command stands in");
    }
    const struct finding_kind *kind = finding_kind_named(finding->id);
    json_t *result = json_pack("{s:s, s:o*, s:s, s:{s:s}, s:[o], s:o, s:o}", "ruleId", finding->id,
                               "ruleIndex", kind ? json_integer(kind - FINDING_KINDS) : NULL, "level",
                               level_of(finding->severity), "message", "text", draft.message, "locations",
                               draft.primary, "relatedLocations", draft.related, "stacks", draft.stacks);
    json_object_set_new(result, "partialFingerprints",
                        json_pack("{s:s}", "parlens/v1", finding->fingerprint));
    json_object_set_new(result, "suppressions", suppressions_of(finding));
    if ((json_int_t)finding->count > 0)
        json_object_set_new(result, "occurrenceCount", json_integer((json_int_t)finding->count));
    free(draft.message);
    return result;
}

static void notify(json_t *notifications, const char *level, const char *text)
{
    json_array_append_new(notifications,
                          json_pack("{s:s, s:o}", "level", level, "message", sarif_message(text)));
}

static json_t *invocation_of(const struct diagnosis *diagnosis)
{
    bool is_of_a_run = diagnosis_is_of_a_run(diagnosis);
    bool has_evidence = !is_of_a_run || diagnosis->calls > 0 || diagnosis->findings || diagnosis->suppressed;
    bool is_successful = has_evidence && !diagnosis_was_cut_short(diagnosis);
    json_t *notifications = json_array();
    if (!has_evidence)
        notify(notifications, "error", "no MPI call or fragment was recorded, so nothing was checked");
    if (is_of_a_run && strcmp(diagnosis->outcome, OUTCOME_FINISHED) != 0) {
        char *text = text_format("the run did not finish; outcome: %s", diagnosis->outcome);
        notify(notifications, is_successful ? "warning" : "error", text);
        free(text);
    }
    FOR_EACH (gap, diagnosis->gaps)
        notify(notifications, "warning", *gap);
    FOR_EACH (hint, diagnosis->hints)
        notify(notifications, "note", *hint);
    json_t *unused = json_array();
    FOR_EACH (rule, diagnosis->unused_rules) {
        char *text = text_format("unused suppression: %s:%d: %s", rule->file, rule->line, rule->text);
        notify(unused, "note", text);
        free(text);
    }
    return json_pack("{s:b, s:o, s:o}", "executionSuccessful", is_successful, "toolExecutionNotifications",
                     notifications, "toolConfigurationNotifications", unused);
}

void report_sarif(FILE *out, const struct diagnosis *diagnosis, struct report_style style)
{
    json_t *results = json_array();
    FOR_EACH (finding, diagnosis->findings)
        json_array_append_new(results, result_of(diagnosis, finding, style.source_root));
    FOR_EACH (finding, diagnosis->suppressed)
        json_array_append_new(results, result_of(diagnosis, finding, style.source_root));
    json_t *facts =
        json_pack("{s:o, s:s, s:i, s:I}", "command", json_from_texts(diagnosis->command), "outcome",
                  diagnosis->outcome, "ranks", diagnosis->ranks, "calls", (json_int_t)diagnosis->calls);
    json_t *run = json_pack("{s:o, s:[o], s:o, s:o, s:o}", "tool", tool_of_log(), "invocations",
                            invocation_of(diagnosis), "originalUriBaseIds", sarif_base_ids(style.source_root),
                            "results", results, "properties", facts);
    json_object_set_new(run, "columnKind", json_string("unicodeCodePoints"));
    json_t *log = json_pack("{s:s, s:s, s:[o]}", "$schema", SCHEMA, "version", "2.1.0", "runs", run);
    json_dumpf(log, out, JSON_INDENT(2));
    fputc('\n', out);
    json_decref(log);
}
