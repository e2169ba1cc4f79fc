#include "analysis/diagnosis.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/containers.h"
#include "base/text.h"

const char *const THRESHOLD_NAMES[THRESHOLD_COUNT] = {SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_ADVICE,
                                                      "never"};

struct diagnosis *diagnosis_create(void)
{
    struct diagnosis *diagnosis = NEW(struct diagnosis);
    diagnosis->exit_status = NO_EXIT_STATUS;
    return diagnosis;
}

struct frame frame_copy(const struct frame *frame)
{
    return (struct frame){text_copy(frame->function), text_copy(frame->file), frame->line,
                          text_copy(frame->module), text_copy(frame->context)};
}

char *frame_describe(const struct frame *frame)
{
    if (frame->file && frame->line)
        return text_format("at %s:%d", path_leaf(frame->file), frame->line);
    if (frame->function)
        return text_format("in %s()", frame->function);
    return frame->module ? text_format("in %s", path_leaf(frame->module)) : text_copy("at an unknown place");
}

void frame_free(struct frame *frame)
{
    free(frame->function);
    free(frame->file);
    free(frame->module);
    free(frame->context);
}

void location_free(struct location *location)
{
    frame_free(&location->place);
    FOR_EACH (frame, location->stack)
        frame_free(frame);
    arrfree(location->stack);
    arrfree(location->ranks);
    free(location->text);
    free(location->call);
    free(location->note);
}

static void locations_free(struct location *locations)
{
    FOR_EACH (location, locations)
        location_free(location);
    arrfree(locations);
}

struct rule_origin rule_origin_copy(const struct rule_origin *origin)
{
    return (struct rule_origin){text_copy(origin->file), origin->line, text_copy(origin->text)};
}

void rule_origin_free(struct rule_origin *origin)
{
    free(origin->file);
    free(origin->text);
}

void finding_free(struct finding *finding)
{
    free(finding->id);
    free(finding->severity);
    free(finding->message);
    free(finding->fix);
    arrfree(finding->ranks);
    locations_free(finding->locations);
    locations_free(finding->victims);
    texts_free(finding->notes);
    rule_origin_free(&finding->suppressed_by);
}

static void findings_free(struct finding *findings)
{
    FOR_EACH (finding, findings)
        finding_free(finding);
    arrfree(findings);
}

void diagnosis_destroy(struct diagnosis *diagnosis)
{
    if (!diagnosis)
        return;
    findings_free(diagnosis->findings);
    findings_free(diagnosis->suppressed);
    FOR_EACH (rule, diagnosis->unused_rules)
        rule_origin_free(rule);
    arrfree(diagnosis->unused_rules);
    locations_free(diagnosis->standing);
    FOR_EACH (node, diagnosis->nodes) {
        free(node->host);
        free(node->transport);
        arrfree(node->ranks);
    }
    arrfree(diagnosis->nodes);
    texts_free(diagnosis->command);
    texts_free(diagnosis->gaps);
    texts_free(diagnosis->hints);
    free(diagnosis->outcome);
    free(diagnosis);
}

struct finding *diagnosis_add_finding(struct diagnosis *diagnosis, enum finding_id id)
{
    struct finding finding = {
        .id = text_copy(FINDING_KINDS[id].id), .severity = text_copy(FINDING_KINDS[id].severity), .count = 1};
    arrput(diagnosis->findings, finding);
    return &arrlast(diagnosis->findings);
}

int diagnosis_count(const struct diagnosis *diagnosis, const char *severity)
{
    int count = 0;
    FOR_EACH (finding, diagnosis->findings)
        count += strcmp(finding->severity, severity) == 0;
    return count;
}

enum threshold threshold_named(const char *name)
{
    for (enum threshold threshold = 0; threshold < THRESHOLD_COUNT; threshold++) {
        if (text_equal(name, THRESHOLD_NAMES[threshold]))
            return threshold;
    }
    return FAIL_ON_ERROR;
}

enum threshold finding_level(const struct finding *finding)
{
    if (strcmp(finding->severity, SEVERITY_ERROR) == 0)
        return FAIL_ON_ERROR;
    return strcmp(finding->severity, SEVERITY_WARNING) == 0 ? FAIL_ON_WARNING : FAIL_ON_ADVICE;
}

bool finding_reaches(const struct finding *finding, enum threshold threshold)
{
    return threshold != FAIL_ON_NOTHING && finding_level(finding) <= threshold;
}

bool diagnosis_was_cut_short(const struct diagnosis *diagnosis)
{
    return strcmp(diagnosis->outcome, OUTCOME_TIMEOUT) == 0 ||
           strcmp(diagnosis->outcome, OUTCOME_KILLED) == 0;
}

bool diagnosis_is_of_a_run(const struct diagnosis *diagnosis)
{
    return strcmp(diagnosis->outcome, OUTCOME_NOT_RUN) != 0;
}

void sentences_add(char ***sentences, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *raw = text_format_list(format, arguments);
    va_end(arguments);
    char *sentence = text_printable(raw);
    free(raw);
    FOR_EACH (known, *sentences) {
        if (strcmp(*known, sentence) == 0) {
            free(sentence);
            return;
        }
    }
    arrput(*sentences, sentence);
}
