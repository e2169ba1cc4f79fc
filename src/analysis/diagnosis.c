#include "analysis/diagnosis.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/containers.h"
#include "base/text.h"

struct diagnosis *diagnosis_create(void)
{
    struct diagnosis *diagnosis = NEW(struct diagnosis);
    diagnosis->exit_status = NO_EXIT_STATUS;
    return diagnosis;
}

struct frame frame_copy(const struct frame *frame)
{
    return (struct frame){text_copy(frame->function), text_copy(frame->file), frame->line,
                          text_copy(frame->module)};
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

void diagnosis_destroy(struct diagnosis *diagnosis)
{
    if (!diagnosis)
        return;
    FOR_EACH (finding, diagnosis->findings) {
        free(finding->id);
        free(finding->severity);
        free(finding->message);
        free(finding->fix);
        arrfree(finding->ranks);
        locations_free(finding->locations);
        locations_free(finding->victims);
        texts_free(finding->notes);
    }
    arrfree(diagnosis->findings);
    locations_free(diagnosis->standing);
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
