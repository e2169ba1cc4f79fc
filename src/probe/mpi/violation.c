#include "probe/mpi/violation.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    MAX_MESSAGE = 512
};

__thread unsigned thread_violations;

void violation_write(struct recorder *recorder, const struct violation *violation, const char *message)
{
    thread_violations++;
    uint64_t values[VIOLATION_VALUES] = {[VIOLATION_AT_KIND] = violation->kind,
                                         [VIOLATION_AT_COUNT] = violation->count ? violation->count : 1,
                                         [VIOLATION_AT_IS_EXCUSABLE] = violation->is_excusable,
                                         [VIOLATION_AT_IS_ALIASING] = violation->is_aliasing};
    const char *lines[VIOLATION_LINES] = {[VIOLATION_LINE_MESSAGE] = message,
                                          [VIOLATION_LINE_DETAIL] = violation->detail,
                                          [VIOLATION_LINE_FIX] = violation->fix};
    for (size_t i = 0; i < MAX_VIOLATION_PLACES; i++) {
        values[VIOLATION_AT_MARKS + 2 * i] = violation->places[i].mark.stream;
        values[VIOLATION_AT_MARKS + 2 * i + 1] = violation->places[i].mark.definition;
        lines[VIOLATION_LINE_PLACES + i] = violation->places[i].note;
    }
    char text[VIOLATION_LINES * (MAX_MESSAGE + 1) + 1];
    char *end = text;
    for (size_t i = 0; i < VIOLATION_LINES; i++) {
        if (lines[i])
            end = mempcpy(end, lines[i], strnlen(lines[i], MAX_MESSAGE));
        *end++ = '\n';
    }
    *end = '\0';
    ring_write_note(&recorder->ring, NOTE_VIOLATION, values, sizeof values / sizeof *values, text);
}

void violation_report(struct call *call, const struct violation *violation, const char *format, ...)
{
    char message[MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    struct violation placed = *violation;
    call_confirm(call);
    if (!placed.places[0].mark.definition)
        placed.places[0].mark = call_mark(call);
    call_take_turn(call);
    violation_write(call->recorder, &placed, message);
}
