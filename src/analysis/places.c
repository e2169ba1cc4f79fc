#include "analysis/places.h"

#include <ctype.h>

#include "analysis/handlers.h"
#include "analysis/job_names.h"
#include "base/containers.h"
#include "base/library_kind.h"
#include "base/rank_set.h"
#include "base/text.h"

/* How much a frame tells a user of where they are. */
enum frame_worth {
    WORTH_NOTHING,
    WORTH_LIBRARY,
    /* These decide where the program itself is installed, and so no frame is the user's. */
    WORTH_INSTALLED_MODULE,
    WORTH_TOOLKIT_FUNCTION,
    WORTH_INSTALLED_FUNCTION,
    WORTH_INSTALLED_LINE,
    WORTH_FUNCTION,
    WORTH_LINE
};

static enum frame_worth worth_of(const struct source_frame *frame, const char *module)
{
    if (!module[0] || library_kind_of(module) != LIBRARY_PROGRAM || frame->in_system_header)
        return WORTH_LIBRARY;
    if (!frame->in_installed_module)
        return frame->file ? WORTH_LINE : WORTH_FUNCTION;
    if (!frame->function)
        return WORTH_INSTALLED_MODULE;
    if (library_is_toolkit(module))
        return WORTH_TOOLKIT_FUNCTION;
    return frame->file ? WORTH_INSTALLED_LINE : WORTH_INSTALLED_FUNCTION;
}

/* Gives "MPI_Barrier" for a Fortran binding's ompi_barrier_f or mpi_barrier_f08_, and NULL for other names.
 */
static char *function_behind_binding(const char *symbol)
{
    static const char PREFIX[] = "MPI_";
    static const char *const SUFFIXES[] = {"_", "_", "_f08ts", "_f08", "_f"};
    const char *start = symbol ? strcasestr(symbol, PREFIX) : NULL;
    if (!start)
        return NULL;
    char *name = text_copy(start);
    for (size_t i = 0; name[i]; i++)
        name[i] = (char)(i <= strlen(PREFIX) ? toupper(name[i]) : tolower(name[i]));
    for (size_t i = 0; i < COUNT_OF(SUFFIXES); i++) {
        if (strlen(name) > strlen(SUFFIXES[i]) &&
            strcmp(name + strlen(name) - strlen(SUFFIXES[i]), SUFFIXES[i]) == 0)
            name[strlen(name) - strlen(SUFFIXES[i])] = '\0';
    }
    return name;
}

static void name_call_after_binding(struct location *location, const char *symbol)
{
    char *name = function_behind_binding(symbol);
    if (name) {
        free(location->call);
        location->call = name;
    }
}

struct stack_reading {
    struct location *location;
    enum frame_worth best;
    size_t best_index;
    size_t program_end; /* behind the outermost frame of the program's own */
    enum frame_worth last;
};

static void read_frame(struct stack_reading *reading, const struct source_frame *source, const char *module)
{
    struct location *location = reading->location;
    struct frame frame = {text_copy(source->function), text_copy(source->file), source->line,
                          module[0] ? text_printable(module) : NULL, NULL};
    enum frame_worth worth = worth_of(source, module);
    arrput(location->stack, frame);
    reading->last = worth;
    if (worth > WORTH_LIBRARY)
        reading->program_end = arrlenu(location->stack);
    if (worth > reading->best) {
        reading->best = worth;
        reading->best_index = arrlenu(location->stack) - 1;
        free(location->text);
        location->text = text_copy(source->text);
    }
}

/* The function by which the call at `address` entered an installed library or its header, or NULL. */
static const char *library_entry(const struct stack_reading *reading, const struct code_address *address)
{
    const struct frame *inner = &arrlast(reading->location->stack);
    bool is_installed = reading->last > WORTH_LIBRARY && reading->last < WORTH_FUNCTION;
    bool is_in_header = reading->last == WORTH_LIBRARY && inner->file && reading->best < WORTH_FUNCTION;
    if (is_in_header && library_kind_of(address->module) == LIBRARY_PROGRAM)
        return inner->function;
    return is_installed && strcmp(inner->module, address->module) != 0 ? inner->function : NULL;
}

/* A runtime library makes no MPI call itself. It called a handler, which ended in a jump. */
static void read_handler_frames(struct stack_reading *reading, struct case_file *file,
                                const struct site *site, const char *callee)
{
    struct handler handler = handler_behind(file, site, callee);
    for (size_t i = 0; i < handler.count; i++)
        read_frame(reading, &handler.frames[i], handler.module);
}

/* The outermost frames start the process or the thread, and tell nothing. */
static size_t frames_before_startup(const struct site *site)
{
    size_t count = arrlenu(site->frames);
    bool ends_in_entry_point = count >= 2 && count < MAX_STACK_FRAMES &&
                               library_kind_of(site->frames[count - 1].module) == LIBRARY_PROGRAM &&
                               library_kind_of(site->frames[count - 2].module) == LIBRARY_RUNTIME;
    return ends_in_entry_point ? count - 1 : count;
}

struct location *place_resolve(struct case_file *file, const struct site *site)
{
    struct stack_reading reading = {.location = NEW(struct location)};
    struct location *location = reading.location;
    location->call = text_copy(site->function);
    for (size_t i = 0; i < frames_before_startup(site); i++) {
        const struct code_address *address = &site->frames[i];
        enum library_kind kind = library_kind_of(address->module);
        bool is_binding_of_call = kind == LIBRARY_MPI_BINDING && site->function && !location->stack;
        if (kind == LIBRARY_PARLENS)
            continue;
        const char *callee = location->stack ? library_entry(&reading, address) : site->function;
        if (callee && site->function && (kind == LIBRARY_RUNTIME || kind == LIBRARY_MPI)) {
            read_handler_frames(&reading, file, site, callee);
            callee = NULL;
        }
        size_t count = 0;
        const struct source_frame *frames = source_map_resolve(file->sources, address, callee, &count);
        if (is_binding_of_call && (site->traits & TRAIT_CONVERSION))
            name_call_after_binding(location, frames[0].function);
        for (size_t k = 0; k < count && !is_binding_of_call; k++)
            read_frame(&reading, &frames[k], address->module);
    }
    if (location->stack)
        location->place = frame_copy(&location->stack[reading.best_index]);
    while (reading.program_end && arrlenu(location->stack) > reading.program_end) {
        struct frame outer = arrpop(location->stack);
        frame_free(&outer);
    }
    return location;
}

const struct location *place_of(struct case_file *file, const struct site *site)
{
    static const struct location NOWHERE;
    if (!site)
        return &NOWHERE;
    if (hmgeti(file->places, site) < 0)
        hmput(file->places, site, place_resolve(file, site));
    return hmget(file->places, site);
}

static bool same_location(const struct location *first, const struct location *second)
{
    return first->place.line == second->place.line && text_equal(first->place.file, second->place.file) &&
           text_equal(first->place.function, second->place.function) && text_equal(first->call, second->call);
}

bool same_place(struct case_file *file, const struct site *first, const struct site *second)
{
    return first == second || same_location(place_of(file, first), place_of(file, second));
}

size_t locations_add(struct case_file *file, struct location **locations, const struct site *site, int rank,
                     const char *note)
{
    const struct location *place = place_of(file, site);
    size_t index = 0;
    while (index < arrlenu(*locations) &&
           !(same_location(&(*locations)[index], place) && text_equal((*locations)[index].note, note)))
        index++;
    if (index == arrlenu(*locations)) {
        struct location copy = {.place = frame_copy(&place->place),
                                .text = text_copy(place->text),
                                .call = text_copy(place->call),
                                .note = text_copy(note)};
        FOR_EACH (frame, place->stack)
            arrput(copy.stack, frame_copy(frame));
        arrput(*locations, copy);
    }
    if (rank >= 0)
        rank_set_add(&(*locations)[index].ranks, rank);
    FOR_EACH (finding, file->diagnosis->findings) {
        if (locations == &finding->locations)
            name_job_of_site(file, finding, site);
    }
    return index;
}

bool site_is_in_program(struct case_file *file, const struct site *site)
{
    const char *module = place_of(file, site)->place.module;
    return module && library_kind_of(module) == LIBRARY_PROGRAM;
}

const char *phrase_place(struct case_file *file, const struct site *site)
{
    return phrase_keep(file, frame_describe(&place_of(file, site)->place));
}
