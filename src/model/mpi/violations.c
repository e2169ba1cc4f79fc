#include "model/mpi/violations.h"

#include "base/containers.h"
#include "base/text.h"

enum {
    MAX_VIOLATIONS = 1024
};

static void keep(struct mpi_process *process, struct violation violation)
{
    FOR_EACH (known, process->violations) {
        if (known->kind == violation.kind && known->marks[0].stream == violation.marks[0].stream &&
            known->marks[0].definition == violation.marks[0].definition) {
            known->count += violation.count;
            free(violation.text);
            return;
        }
    }
    if (arrlen(process->violations) < MAX_VIOLATIONS)
        arrput(process->violations, violation);
    else
        free(violation.text);
}

bool violation_take(struct mpi_thread *thread, const struct note *note)
{
    if (!note->text)
        return false;
    if (note_value(note, VIOLATION_AT_KIND) >= VIOLATION_KINDS)
        return true;
    struct violation violation = {.kind = (enum violation_kind)note_value(note, VIOLATION_AT_KIND),
                                  .is_aliasing = note_value(note, VIOLATION_AT_IS_ALIASING),
                                  .count = note_value(note, VIOLATION_AT_COUNT),
                                  .text = text_format("%.*s", (int)note->text_length, note->text)};
    for (size_t i = 0; i < MAX_VIOLATION_PLACES; i++)
        violation.marks[i] = (struct mark){
            stream_named_by(thread->stream->number, note_value(note, VIOLATION_AT_MARKS + 2 * i)),
            (uint32_t)note_value(note, VIOLATION_AT_MARKS + 2 * i + 1)};
    struct open_call *call = mpi_thread_call(thread);
    if (call && violation.kind != VIOLATION_RESOURCE_LEAK)
        call->is_faulty = true;
    if (call && note_value(note, VIOLATION_AT_IS_EXCUSABLE))
        arrput(call->violations, violation);
    else
        keep(thread->process, violation);
    return true;
}

void violations_settle(struct mpi_process *process, struct open_call *call)
{
    FOR_EACH (violation, call->violations) {
        if (call->has_failed)
            free(violation->text);
        else
            keep(process, *violation);
    }
    arrfree(call->violations);
    call->is_faulty = false;
}

void violations_free(struct violation *violations)
{
    FOR_EACH (violation, violations)
        free(violation->text);
    arrfree(violations);
}

const struct site *site_of_mark(const struct run *run, struct mark mark)
{
    const struct stream *stream = run_find_stream(run, mark.stream);
    bool is_defined = stream && mark.definition > 0 && mark.definition <= arrlenu(stream->definitions);
    return is_defined ? stream->definitions[mark.definition - 1] : NULL;
}
