#include "analysis/diagnosis_json.h"

#include "base/containers.h"
#include "base/json_file.h"

static json_t *frame_to_json(const struct frame *frame)
{
    return json_pack("{s:s?, s:o, s:s?, s:s?, s:s*}", "file", frame->file, "line",
                     frame->line ? json_integer(frame->line) : json_null(), "function", frame->function,
                     "module", frame->module, "context", frame->context);
}

static json_t *locations_to_json(const struct location *locations)
{
    json_t *list = json_array();
    FOR_EACH (location, locations) {
        json_t *stack = json_array();
        FOR_EACH (frame, location->stack)
            json_array_append_new(stack, frame_to_json(frame));
        json_t *object = frame_to_json(&location->place);
        json_t *rest =
            json_pack("{s:o, s:s?, s:s?, s:s?, s:o}", "ranks", json_from_ranks(location->ranks), "call",
                      location->call, "text", location->text, "note", location->note, "stack", stack);
        json_object_update(object, rest);
        json_decref(rest);
        if (location->column > 0)
            json_object_set_new(object, "column", json_integer(location->column));
        json_array_append_new(list, object);
    }
    return list;
}

json_t *rule_origin_to_json(const struct rule_origin *origin)
{
    return json_pack("{s:s, s:i, s:s}", "file", origin->file, "line", origin->line, "rule", origin->text);
}

static json_t *findings_to_json(const struct finding *findings)
{
    json_t *list = json_array();
    FOR_EACH (finding, findings) {
        json_t *object = json_pack(
            "{s:s, s:s, s:s, s:I, s:o, s:s, s:s, s:o, s:o, s:o}", "id", finding->id, "severity",
            finding->severity, "fingerprint", finding->fingerprint, "count", (json_int_t)finding->count,
            "ranks", json_from_ranks(finding->ranks), "message", finding->message, "fix", finding->fix,
            "locations", locations_to_json(finding->locations), "notes", json_from_texts(finding->notes),
            "victims", locations_to_json(finding->victims));
        if (finding->suppressed_by.text)
            json_object_set_new(object, "suppressed_by", rule_origin_to_json(&finding->suppressed_by));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *nodes_to_json(const struct node_summary *nodes)
{
    json_t *list = json_array();
    FOR_EACH (node, nodes) {
        json_t *error =
            node->clock_is_measured ? json_integer((json_int_t)node->clock_error_ns) : json_null();
        json_array_append_new(list, json_pack("{s:s?, s:o, s:s?, s:b, s:I, s:o}", "host", node->host, "ranks",
                                              json_from_ranks(node->ranks), "transport", node->transport,
                                              "lost", node->is_lost, "clock_offset_ns",
                                              (json_int_t)node->clock_offset_ns, "clock_error_ns", error));
    }
    return list;
}

json_t *diagnosis_to_json(const struct diagnosis *diagnosis)
{
    json_t *status =
        diagnosis->exit_status == NO_EXIT_STATUS ? json_null() : json_integer(diagnosis->exit_status);
    json_t *document =
        json_pack("{s:i, s:s, s:i, s:I, s:o, s:o, s:o, s:o, s:o, s:o}", "format", DIAGNOSIS_FORMAT, "outcome",
                  diagnosis->outcome, "ranks", diagnosis->ranks, "calls", (json_int_t)diagnosis->calls,
                  "command", json_from_texts(diagnosis->command), "exit_status", status, "findings",
                  findings_to_json(diagnosis->findings), "standing", locations_to_json(diagnosis->standing),
                  "gaps", json_from_texts(diagnosis->gaps), "hints", json_from_texts(diagnosis->hints));
    json_t *unused = json_array();
    FOR_EACH (rule, diagnosis->unused_rules)
        json_array_append_new(unused, rule_origin_to_json(rule));
    if (diagnosis->fragments > 0 || diagnosis->has_dataflow)
        json_object_set_new(document, "fragments", json_integer((json_int_t)diagnosis->fragments));
    json_object_set_new(document, "nodes", nodes_to_json(diagnosis->nodes));
    json_object_set_new(document, "fail_on", json_string(THRESHOLD_NAMES[diagnosis->fail_on]));
    json_object_set_new(document, "suppressed", findings_to_json(diagnosis->suppressed));
    json_object_set_new(document, "unused_suppressions", unused);
    return document;
}

struct rule_origin rule_origin_from_json(const json_t *object)
{
    return (struct rule_origin){.file = json_text_member(object, "file"),
                                .line = (int)json_integer_value(json_object_get(object, "line")),
                                .text = json_text_member(object, "rule")};
}

static int *ranks_member(const json_t *object)
{
    int *ranks = NULL;
    const json_t *list = json_object_get(object, "ranks");
    for (size_t i = 0; i < json_array_size(list); i++)
        arrput(ranks, (int)(json_integer_value(json_array_get(list, i)) % INT32_MAX));
    return ranks;
}

static struct frame frame_from_json(const json_t *object)
{
    return (struct frame){.function = json_text_member(object, "function"),
                          .file = json_text_member(object, "file"),
                          .line = (int)json_integer_value(json_object_get(object, "line")),
                          .module = json_text_member(object, "module"),
                          .context = json_text_member(object, "context")};
}

static struct location *locations_member(const json_t *object, const char *key)
{
    struct location *locations = NULL;
    const json_t *list = json_object_get(object, key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        struct location location = {.place = frame_from_json(item),
                                    .text = json_text_member(item, "text"),
                                    .column = (int)json_integer_value(json_object_get(item, "column")),
                                    .call = json_text_member(item, "call"),
                                    .note = json_text_member(item, "note"),
                                    .ranks = ranks_member(item)};
        const json_t *stack = json_object_get(item, "stack");
        for (size_t depth = 0; depth < json_array_size(stack); depth++)
            arrput(location.stack, frame_from_json(json_array_get(stack, depth)));
        arrput(locations, location);
    }
    return locations;
}

static struct node_summary *nodes_member(const json_t *document)
{
    struct node_summary *nodes = NULL;
    const json_t *list = json_object_get(document, "nodes");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const json_t *error = json_object_get(item, "clock_error_ns");
        struct node_summary node = {.host = json_text_member(item, "host"),
                                    .transport = json_text_member(item, "transport"),
                                    .ranks = ranks_member(item),
                                    .is_lost = json_is_true(json_object_get(item, "lost")),
                                    .clock_offset_ns =
                                        json_integer_value(json_object_get(item, "clock_offset_ns")),
                                    .clock_error_ns = (uint64_t)json_integer_value(error),
                                    .clock_is_measured = json_is_integer(error)};
        arrput(nodes, node);
    }
    return nodes;
}

static bool add_finding(struct diagnosis *diagnosis, const json_t *object)
{
    struct finding finding = {.id = json_text_member(object, "id"),
                              .severity = json_text_member(object, "severity"),
                              .count = (uint64_t)json_integer_value(json_object_get(object, "count")),
                              .ranks = ranks_member(object),
                              .message = json_text_member(object, "message"),
                              .fix = json_text_member(object, "fix"),
                              .locations = locations_member(object, "locations"),
                              .notes = json_texts_member(object, "notes"),
                              .victims = locations_member(object, "victims")};
    arrput(diagnosis->findings, finding);
    return finding.id && finding.severity && finding.message && finding.fix;
}

struct diagnosis *diagnosis_from_json(json_t *document)
{
    struct diagnosis *diagnosis = diagnosis_create();
    json_int_t calls = 0;
    json_t *findings = NULL;
    json_t *status = NULL;
    bool is_sound = json_unpack(document, "{s:i, s:I, s:o, s:o}", "ranks", &diagnosis->ranks, "calls", &calls,
                                "findings", &findings, "exit_status", &status) == 0;
    diagnosis->outcome = json_text_member(document, "outcome");
    diagnosis->calls = (uint64_t)calls;
    diagnosis->fragments = (uint64_t)json_integer_value(json_object_get(document, "fragments"));
    diagnosis->has_dataflow = json_object_get(document, "fragments") != NULL;
    diagnosis->exit_status = json_is_integer(status) ? (int)json_integer_value(status) : NO_EXIT_STATUS;
    diagnosis->command = json_texts_member(document, "command");
    diagnosis->standing = locations_member(document, "standing");
    diagnosis->nodes = nodes_member(document);
    diagnosis->gaps = json_texts_member(document, "gaps");
    diagnosis->hints = json_texts_member(document, "hints");
    for (size_t i = 0; i < json_array_size(findings); i++)
        is_sound &= add_finding(diagnosis, json_array_get(findings, i));
    const json_t *suppressed = json_object_get(document, "suppressed");
    for (size_t i = 0; i < json_array_size(suppressed); i++)
        is_sound &= add_finding(diagnosis, json_array_get(suppressed, i));
    if (is_sound && diagnosis->outcome && json_is_array(findings))
        return diagnosis;
    diagnosis_destroy(diagnosis);
    return NULL;
}
