#include "probe/mpi/guard/watches.h"

#include <inttypes.h>
#include <stdio.h>

#include "log/type_overlap.h"
#include "probe/mpi/guard/instruction.h"
#include "probe/mpi/violation.h"
#include "probe/recorder/pages.h"

enum {
    MAX_WATCHES = 1024,
    MAX_OFFENCES = 16,
    MAX_SENTENCE = 256,
    NARROWEST_VECTOR = 16,
    /* libc's string functions read up to four of the widest vectors beyond either end of a string. */
    STRING_MARGIN = 256,
    /* A vectorised loop over interleaved data also loads the short runs that it skips. */
    LONGEST_SKIPPED_RUN = 256,
};

struct offence {
    struct watch watch;
    struct stack stack;
    uintptr_t address;
    bool is_write;
};

struct watch_list watched;

static struct offence offences[MAX_OFFENCES];
static size_t offence_count;

static bool add_watch(struct interval *node, void *context)
{
    (void)context;
    struct hold *hold = (struct hold *)node;
    /* The kernel works on the buffers of file access while the program runs. */
    if (hold->is_reported || hold->owner.function->word_of[FIELD_FILE] != NO_WORD)
        return true;
    watched.is_cut_short = !watched.watches || watched.count == MAX_WATCHES;
    if (watched.is_cut_short)
        return false;
    watched.watches[watched.count++] =
        (struct watch){hold->use, hold, hold->owner.function, hold->started_at, false};
    type_map_retain(hold->use.map);
    return true;
}

void watches_refresh(void)
{
    if (!watched.watches)
        watched.watches = pages_reserve(MAX_WATCHES * sizeof *watched.watches);
    while (watched.count > 0)
        type_map_release(watched.watches[--watched.count].use.map);
    holds_visit(0, UINTPTR_MAX, add_watch, NULL);
}

static bool holds_byte(const struct buffer_use *use, uintptr_t address)
{
    return use->low <= address && address < use->high &&
           type_data_holds(&(struct type_data){use->map, use->count, (int64_t)use->address},
                           (int64_t)address);
}

static bool forbids(const struct watch *watch, uintptr_t address, bool is_write)
{
    return !watch->is_caught && (is_write || watch->use.is_written) && holds_byte(&watch->use, address);
}

bool watches_cover(uintptr_t address, bool is_write)
{
    for (size_t i = 0; i < watched.count; i++) {
        if (forbids(&watched.watches[i], address, is_write))
            return true;
    }
    return false;
}

static bool copies_memory(uintptr_t instruction)
{
    uintptr_t function = stack_function_at(instruction);
    return function && (function == stack_function_at((uintptr_t)&memmove) ||
                        function == stack_function_at((uintptr_t)&memcpy));
}

/* A vector may be loaded for the sake of the data next to the buffer's. */
static bool read_is_meant(const struct buffer_use *use, uintptr_t address, uintptr_t instruction)
{
    if (!instruction_may_load_vector((const uint8_t *)instruction) || copies_memory(instruction))
        return true;
    bool may_be_string = library_kind_at(instruction) == LIBRARY_RUNTIME;
    bool has_gaps = (uint64_t)use->map->size * (uint64_t)use->count < use->high - use->low;
    size_t least_run = has_gaps ? LONGEST_SKIPPED_RUN : NARROWEST_VECTOR;
    uintptr_t end = address + (may_be_string ? STRING_MARGIN : least_run);
    for (uintptr_t byte = address - (may_be_string ? STRING_MARGIN : 0); byte < end; byte++) {
        if (!holds_byte(use, byte))
            return false;
    }
    return true;
}

static bool passes_through(const struct stack *stack, enum library_kind kind)
{
    for (size_t i = 0; i < stack->depth; i++) {
        if (library_kind_at(stack->addresses[i]) == kind)
            return true;
    }
    return false;
}

enum access_verdict watches_judge(uintptr_t address, bool is_write, const ucontext_t *context)
{
    struct offence offence = {.address = address, .is_write = is_write};
    ucontext_t unspoiled = *context;
    stack_of_signal(&offence.stack, &unspoiled, MAX_STACK_FRAMES);
    /* The probe's own frames may lie where a buffer's function has returned. The checksum reports that. */
    if (passes_through(&offence.stack, LIBRARY_MPI) || passes_through(&offence.stack, LIBRARY_PARLENS))
        return ACCESS_BY_LIBRARY;
    enum access_verdict verdict = ACCESS_INNOCENT;
    for (struct watch *watch = watched.watches; watch < watched.watches + watched.count; watch++) {
        if (!forbids(watch, address, is_write) ||
            !(is_write || read_is_meant(&watch->use, address, offence.stack.addresses[0])))
            continue;
        watch->is_caught = true;
        offence.watch = *watch;
        if (verdict != ACCESS_CAUGHT && offence_count < MAX_OFFENCES)
            offences[offence_count++] = offence;
        verdict = ACCESS_CAUGHT;
    }
    return verdict;
}

static void report(struct recorder *recorder, const struct offence *offence)
{
    const struct watch *watch = &offence->watch;
    struct mark place = {recorder->ring.stream,
                         site_define_stack(&recorder->sites, &recorder->ring, &offence->stack)};
    char message[MAX_SENTENCE];
    char detail[MAX_SENTENCE];
    snprintf(message, sizeof message, "the %s of %s is %s while the operation is pending",
             buffer_noun(watch->function, &watch->use), watch->function->info.name,
             offence->is_write ? "written" : "read");
    snprintf(detail, sizeof detail,
             "The access is to byte %" PRIuPTR
             " of the buffer, which MPI may %s at any time until it is completed.",
             offence->address - watch->use.low, watch->use.is_written ? "write" : "read");
    violation_write(
        recorder,
        &(struct violation){.kind = VIOLATION_BUFFER_MODIFIED,
                            .places = {{place, offence->is_write ? "writes the buffer" : "reads the buffer"},
                                       {watch->started_at, "started the operation"}},
                            .detail = detail,
                            .fix = "complete the operation before this line, or use a second buffer."},
        message);
}

static bool mark_if_caught(struct interval *node, void *context)
{
    struct hold *hold = (struct hold *)node;
    const struct watch *watch = context;
    hold->is_reported |= hold == watch->hold;
    return true;
}

void watches_report(struct recorder *recorder)
{
    for (size_t i = 0; i < offence_count; i++)
        report(recorder, &offences[i]);
    for (struct watch *watch = watched.watches; offence_count > 0 && watch < watched.watches + watched.count;
         watch++) {
        if (watch->is_caught)
            holds_visit(watch->use.low, watch->use.high, mark_if_caught, watch);
    }
    holds_version += offence_count;
    offence_count = 0;
}
