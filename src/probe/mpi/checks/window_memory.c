#include "probe/mpi/checks/window_memory.h"

#include "probe/mpi/checks/heap_blocks.h"
#include "probe/mpi/checks/own_memory.h"
#include "probe/mpi/checks/surroundings.h"
#include "probe/mpi/handles.h"
#include "probe/mpi/violation.h"

/* A window has no handle yet when its memory is seen, and so is known by the place that makes it. Of several
 * from one place, only the first is watched, until any of them is freed. */
struct exposure {
    struct mark made_at;
    struct slot_check frame; /* the return address of the frame that holds it; no slot for the heap */
};

/* Each has the heap's watch of the same index. */
static struct exposure exposures[HEAP_WATCHES];

static struct exposure *exposure_made_at(struct mark mark)
{
    for (struct exposure *each = exposures; each < exposures + HEAP_WATCHES; each++) {
        if (each->made_at.stream == mark.stream && each->made_at.definition == mark.definition)
            return each;
    }
    return NULL;
}

static bool has_open_window_made_at(struct mark mark)
{
    for (const struct handle *each = handle_next(NULL); each; each = handle_next(each)) {
        if (each->kind == HANDLE_WINDOW && each->references > 0 && each->made_at.stream == mark.stream &&
            each->made_at.definition == mark.definition)
            return true;
    }
    return false;
}

static void set_watch(const struct exposure *exposure, uintptr_t start)
{
    struct heap_table *heap = probe_host->heap;
    if (!heap)
        return;
    struct heap_watch *watch = &heap->watches[exposure - exposures];
    heap_write(&watch->start, 0);
    heap_write(&watch->freed_by, 0);
    heap_write(&watch->start, start);
    size_t count = HEAP_WATCHES;
    while (count > 0 && !heap_read(&heap->watches[count - 1].start))
        count--;
    heap->watch_count = count;
}

void window_memory_watch(struct call *call, uintptr_t base)
{
    struct mark made_at = call_mark(call);
    if (has_open_window_made_at(made_at))
        return;
    struct exposure *exposure = exposure_made_at(made_at);
    exposure = exposure ? exposure : exposure_made_at((struct mark){0});
    if (!exposure)
        return;
    *exposure = (struct exposure){.made_at = made_at};
    struct heap_block block;
    set_watch(exposure, heap_block_of(base, &block) ? block.start : 0);
    const struct site *site = &call->recorder->sites.latest->site;
    for (ptrdiff_t i = site_stack_slots(site); i-- > 0 && base < (uintptr_t)site->checks[i].slot;) {
        if (base >= call_stack_pointer(call))
            exposure->frame = site->checks[i];
    }
}

/* Only a warning: many working programs do it once all accesses have ended. */
static void report_freed(struct call *call, const struct exposure *exposure, uintptr_t freed_by)
{
    struct recorder *recorder = call->recorder;
    struct stack stack = {.depth = 1, .addresses = {freed_by - 1}};
    struct violation violation = {
        .kind = VIOLATION_RESOURCE_LEAK,
        .places = {{call_mark(call), "the window is freed only here"},
                   {exposure->made_at, "the window is made here"}},
        .fix = "free the memory after MPI_Win_free has returned: until then other ranks may access it."};
    if (library_kind_at(freed_by) == LIBRARY_PROGRAM) {
        struct mark freed_at = {recorder->ring.stream,
                                site_define_stack(&recorder->sites, &recorder->ring, &stack)};
        violation.places[2] = violation.places[1];
        violation.places[1] = violation.places[0];
        violation.places[0] = (struct violation_place){freed_at, "its memory is freed here"};
    }
    violation_report(call, &violation, "a window is still open when its memory is freed");
}

static bool has_returned(const struct slot_check *frame)
{
    uintptr_t return_address = 0;
    return frame->slot && own_memory_read((uintptr_t)frame->slot, &return_address, 1) == 1 &&
           return_address != frame->expected;
}

void window_memory_check(struct call *call)
{
    const struct handle *window = call_live_handle(call, HANDLE_WINDOW, FIELD_WINDOW);
    struct exposure *exposure =
        window && window->made_at.definition ? exposure_made_at(window->made_at) : NULL;
    if (!exposure)
        return;
    const struct heap_table *heap = probe_host->heap;
    uintptr_t freed_by = heap ? heap_read(&heap->watches[exposure - exposures].freed_by) : 0;
    if (freed_by) {
        report_freed(call, exposure, freed_by);
    } else if (has_returned(&exposure->frame)) {
        struct violation violation = {
            .kind = VIOLATION_RMA_SYNC,
            .places = {{exposure->made_at, "the window is made here"},
                       {call_mark(call), "the window is freed only here"}},
            .fix = "give the window static or heap memory, or free it before the function returns."};
        violation_report(call, &violation,
                         "a window lies in a local variable of a function that has returned");
    }
    set_watch(exposure, 0);
    *exposure = (struct exposure){0};
}
