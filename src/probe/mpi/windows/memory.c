#include "probe/mpi/windows/memory.h"

#include <inttypes.h>
#include <stdlib.h>

#include "probe/mpi/violation.h"

static bool reject(struct call *call, const char *what, int64_t value, const char *fix)
{
    struct violation violation = {.kind = VIOLATION_INVALID_ARGUMENT, .fix = fix, .is_excusable = true};
    violation_report(call, &violation, "%s is given the %s %" PRId64, call->function->info.name, what, value);
    return false;
}

static int64_t size_of(const struct call *call)
{
    return (int64_t)call_word(call, ROLE_WINDOW_SIZE);
}

static bool check_size(struct call *call)
{
    return size_of(call) >= 0 ||
           reject(call, "size", size_of(call), "give the size in bytes, as an MPI_Aint of 0 or more.");
}

void window_note_memory(struct call *call, enum window_flavour flavour)
{
    if (flavour == FLAVOUR_DYNAMIC) {
        window_note(call, NOTE_WINDOW_MEMORY, VALUES(flavour, 0, 1));
        return;
    }
    int64_t unit = call_count(call, ROLE_WINDOW_UNIT);
    if (!check_size(call))
        return;
    if (unit > 0)
        window_note(call, NOTE_WINDOW_MEMORY, VALUES(flavour, (uint64_t)size_of(call), (uint64_t)unit));
    else
        reject(call, "displacement unit", unit, "give the size of one element, or 1 to count in bytes.");
}

void window_follow_new(struct call *call, enum window_flavour flavour)
{
    uint64_t bits = handle_bits_at(HANDLE_WINDOW, call_pointer(call, ROLE_NEW_WINDOW), 0);
    struct handle *handle = handle_find(HANDLE_WINDOW, bits);
    if (!handle || !handle->references)
        return;
    struct window *window = calloc(1, sizeof *window + (size_t)handle->comm.size * sizeof *window->targets);
    free(handle->state);
    handle->state = window;
    if (!window)
        return;
    window->flavour = flavour;
    window->size = handle->comm.size;
    window->made = past_call_of(call, ALL_TARGETS);
    window_note(call, NOTE_WINDOW_MADE, VALUES(bits));
}

void window_note_attach(struct call *call, const struct window *window)
{
    if (window->flavour != FLAVOUR_DYNAMIC) {
        struct violation violation = {.kind = VIOLATION_INVALID_ARGUMENT,
                                      .places[1] = {window->made.mark, "makes the window"},
                                      .fix = "make the window with MPI_Win_create_dynamic.",
                                      .is_excusable = true};
        violation_report(call, &violation, "MPI_Win_attach is given a window that is not dynamic");
    } else if (check_size(call)) {
        window_note(call, NOTE_WINDOW_ACTION,
                    VALUES(ACTION_ATTACH, call_word(call, ROLE_WINDOW_BASE), (uint64_t)size_of(call)));
    }
}
