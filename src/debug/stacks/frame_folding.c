#include "debug/stacks/frame_folding.h"

#include <fnmatch.h>

#include "base/containers.h"
#include "base/library_kind.h"
#include "base/text.h"

struct folding {
    struct source_map *sources;
    const struct code_address *addresses;
    bool keeps_details;
    struct folded_stack stack;
    size_t telling_depth; /* behind the last frame that is not a short call into a library */
};

static enum library_kind kind_at(const struct folding *folding, ptrdiff_t at)
{
    const struct code_address *address = &folding->addresses[at];
    return address->script_function ? LIBRARY_PROGRAM : library_kind_of(address->module);
}

static bool is_openmp_at(const struct folding *folding, ptrdiff_t at)
{
    return fnmatch("lib?(g)omp.*", path_leaf(folding->addresses[at].module), FNM_EXTMATCH) == 0;
}

/* The function that the code at an address belongs to, whatever was inlined into it, or "". */
static const char *function_at(const struct folding *folding, ptrdiff_t at)
{
    size_t count = 0;
    const struct source_frame *frames =
        source_map_resolve(folding->sources, &folding->addresses[at], NULL, &count);
    return frames[count - 1].function ? frames[count - 1].function : "";
}

/* NULL unless it is an MPI function. */
static const char *mpi_function_at(const struct folding *folding, ptrdiff_t at)
{
    const char *name = function_at(folding, at);
    /* Open MPI's MPI_Finalize ends in a jump to this. */
    if (strcmp(name, "ompi_mpi_finalize") == 0)
        return "MPI_Finalize";
    /* A name in capitals is that of a Fortran binding, which calls the C function. */
    if (fnmatch("?(P)MPI?(X)_[[:upper:]]*[[:lower:]]*", name, FNM_EXTMATCH) != 0)
        return NULL;
    return name[0] == 'P' ? name + 1 : name;
}

/* The MPI function that was entered at an address, through any bindings, or NULL. */
static const char *mpi_call_from(const struct folding *folding, ptrdiff_t at)
{
    if (at < 0 || folding->addresses[at].script_function)
        return NULL;
    enum library_kind kind = kind_at(folding, at);
    if (kind == LIBRARY_RUNTIME)
        return NULL;
    for (ptrdiff_t inner = at; inner >= 0; inner--) {
        const char *name = mpi_function_at(folding, inner);
        if (name)
            return name;
        if (kind_at(folding, inner) == LIBRARY_PROGRAM)
            break;
    }
    return kind == LIBRARY_MPI ? "MPI" : NULL;
}

static void add_frame(struct folding *folding, struct stack_frame frame)
{
    struct stack_frame *frames = folding->stack.frames;
    /* The depth of a recursion must not set ranks apart. */
    if (arrlen(frames) > 0 && stack_frames_equal(&arrlast(frames), &frame))
        stack_frame_free(&frame);
    else
        arrput(folding->stack.frames, frame);
}

static struct stack_frame frame_from(const struct source_frame *source, const struct code_address *address,
                                     enum frame_kind kind)
{
    return (struct stack_frame){
        .kind = kind,
        .function = text_copy(source->function),
        .file = text_copy(source->file),
        .line = source->line,
        .text = source->text ? text_copy(source->text + strspn(source->text, " ")) : NULL,
        .module = text_printable(address->module[0] ? path_leaf(address->module) : "unknown code")};
}

static void add_library_frames(struct folding *folding, ptrdiff_t at, enum frame_kind kind)
{
    if (kind == FRAME_DETAIL && !folding->keeps_details)
        return;
    size_t count = 0;
    const struct source_frame *frames =
        source_map_resolve(folding->sources, &folding->addresses[at], NULL, &count);
    while (count-- > 0)
        add_frame(folding, frame_from(&frames[count], &folding->addresses[at], kind));
}

static void add_program_frames(struct folding *folding, ptrdiff_t at)
{
    const struct code_address *address = &folding->addresses[at];
    const char *callee = mpi_call_from(folding, at - 1);
    size_t count = 0;
    const struct source_frame *frames = source_map_resolve(folding->sources, address, callee, &count);
    while (count-- > 0) {
        const struct source_frame *source = &frames[count];
        bool is_installed = source->in_system_header || source->in_installed_module || !address->module[0];
        struct stack_frame frame = frame_from(source, address, is_installed ? FRAME_LIBRARY : FRAME_PROGRAM);
        if (!frame.line && at > 0 && address->module[0])
            frame.offset = address->offset;
        add_frame(folding, frame);
        if (!source->in_system_header || address->script_function)
            folding->telling_depth = arrlenu(folding->stack.frames);
    }
    folding->stack.is_in_mpi = false;
    folding->stack.is_in_openmp = false;
}

/* Returns the next address to fold: that of a callback in the caller's module, or -1. */
static ptrdiff_t add_mpi_call(struct folding *folding, ptrdiff_t at, const char *name)
{
    const struct code_address *addresses = folding->addresses;
    const char *caller = at + 1 < arrlen(addresses) ? addresses[at + 1].module : "";
    bool may_call_back =
        caller[0] && kind_at(folding, at + 1) == LIBRARY_PROGRAM && strcmp(caller, addresses[at].module) != 0;
    /* A loop that reads the clock does not wait in MPI. */
    bool is_clock = strcmp(name, "MPI_Wtime") == 0;
    add_frame(folding, (struct stack_frame){.kind = FRAME_MPI, .function = text_copy(name)});
    if (!is_clock)
        folding->telling_depth = arrlenu(folding->stack.frames);
    folding->stack.is_in_mpi = !is_clock;
    for (; at >= 0 && !(may_call_back && strcmp(addresses[at].module, caller) == 0); at--) {
        if (folding->keeps_details && !text_equal(mpi_function_at(folding, at), name))
            add_library_frames(folding, at, FRAME_DETAIL);
    }
    return at;
}

/* Only the function by which the libraries were entered tells anything. Returns the next address to fold. */
static ptrdiff_t add_runtime_call(struct folding *folding, ptrdiff_t at)
{
    folding->stack.is_in_openmp = is_openmp_at(folding, at);
    add_library_frames(folding, at, FRAME_LIBRARY);
    for (at--; at >= 0 && kind_at(folding, at) == LIBRARY_RUNTIME; at--)
        add_library_frames(folding, at, FRAME_DETAIL);
    return at;
}

bool function_starts_fortran(const char *function, const char *file)
{
    return text_equal(function, "main") && file &&
           fnmatch("*.f?(or|+([0-9]))", file, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static bool is_fortran_start(const struct folding *folding, ptrdiff_t at)
{
    size_t count = 0;
    const struct source_frame *frames =
        source_map_resolve(folding->sources, &folding->addresses[at], NULL, &count);
    return count == 1 && function_starts_fortran(frames->function, frames->file);
}

/* The outermost address that is not the start of the process or the thread; -1 for an idle pool's thread. */
static ptrdiff_t first_of_program(const struct folding *folding)
{
    ptrdiff_t at = arrlen(folding->addresses) - 1;
    const char *name = function_at(folding, at);
    if (at >= 1 && (!name[0] || strcmp(name, "_start") == 0) && kind_at(folding, at - 1) == LIBRARY_RUNTIME)
        at--;
    while (at >= 0 && (kind_at(folding, at) == LIBRARY_RUNTIME || kind_at(folding, at) == LIBRARY_PARLENS))
        at--;
    if (at >= 1 && kind_at(folding, at - 1) == LIBRARY_PROGRAM && is_fortran_start(folding, at) &&
        !mpi_call_from(folding, at - 1))
        at--;
    return at;
}

static void drop_short_calls(struct folding *folding)
{
    struct folded_stack *stack = &folding->stack;
    for (size_t i = folding->telling_depth; i < arrlenu(stack->frames); i++)
        stack->frames[i].kind = FRAME_DETAIL;
    while (!folding->keeps_details && arrlenu(stack->frames) > folding->telling_depth) {
        struct stack_frame inner = arrpop(stack->frames);
        stack_frame_free(&inner);
    }
    /* What is now innermost must equal a sample that was taken in the function itself. */
    stack->frames[folding->telling_depth - 1].offset = 0;
}

static struct stack_frame remark(const char *text)
{
    return (struct stack_frame){.kind = FRAME_REMARK, .function = text_copy(text)};
}

static void shorten(struct folded_stack *stack)
{
    if (arrlen(stack->frames) <= MAX_FOLDED_FRAMES)
        return;
    size_t first = MAX_FOLDED_FRAMES / 2;
    size_t surplus = arrlenu(stack->frames) - MAX_FOLDED_FRAMES;
    for (size_t i = first; i <= first + surplus; i++)
        stack_frame_free(&stack->frames[i]);
    stack->frames[first] = remark("frames left out");
    arrdeln(stack->frames, first + 1, surplus);
}

struct folded_stack fold_stack(struct source_map *sources, const struct code_address *addresses,
                               bool is_running, bool keeps_details)
{
    struct folding folding = {.sources = sources, .addresses = addresses, .keeps_details = keeps_details};
    ptrdiff_t outermost = arrlen(addresses) - 1;
    ptrdiff_t at = first_of_program(&folding);
    folding.stack.is_programs = at >= 0 && kind_at(&folding, at) != LIBRARY_MPI;
    if (arrlen(addresses) >= MAX_ADDRESSES)
        add_frame(&folding, remark("outer frames not read"));
    if (at < 0)
        at = outermost;
    for (ptrdiff_t outer = outermost; outer > at; outer--) {
        add_library_frames(&folding, outer, FRAME_DETAIL);
        folding.stack.is_of_team |= is_openmp_at(&folding, outer);
    }
    while (at >= 0) {
        const char *call = mpi_call_from(&folding, at);
        if (call)
            at = add_mpi_call(&folding, at, call);
        else if (kind_at(&folding, at) == LIBRARY_PROGRAM)
            add_program_frames(&folding, at--);
        else
            at = add_runtime_call(&folding, at);
    }
    if (is_running && folding.telling_depth > 0 && folding.telling_depth < arrlenu(folding.stack.frames))
        drop_short_calls(&folding);
    shorten(&folding.stack);
    return folding.stack;
}

void folded_stack_free(struct folded_stack *stack)
{
    FOR_EACH (frame, stack->frames)
        stack_frame_free(frame);
    arrfree(stack->frames);
}
