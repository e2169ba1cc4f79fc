#include "probe/mpi/checks/surroundings.h"

#define UNW_LOCAL_ONLY
#include <libunwind.h>

#include "base/memory.h"
#include "probe/mpi/checks/heap_blocks.h"
#include "probe/mpi/checks/own_memory.h"

enum {
    WORD = sizeof(uintptr_t),
    MAX_UNWIND_STEPS = 2 * MAX_STACK_FRAMES,
    SEARCHED_FRAMES = 4,
    /* Compilers put scalars at either end of a frame, and arrays between. */
    FRAME_END_BYTES = 4096,
    STATIC_END_BYTES = 64 * 1024,
    CHUNK_WORDS = 512,
    STRUCTURE_WORDS = 128,
    MAX_STRUCTURES = 64
};

/* libunwind numbers these as DWARF does. */
static const int PRESERVED[] = {UNW_X86_64_RBP, UNW_X86_64_RBX, UNW_X86_64_R12,
                                UNW_X86_64_R13, UNW_X86_64_R14, UNW_X86_64_R15};
static const int ARGUMENTS[REGISTER_ARGUMENTS] = {UNW_X86_64_RDI, UNW_X86_64_RSI, UNW_X86_64_RDX,
                                                  UNW_X86_64_RCX, UNW_X86_64_R8,  UNW_X86_64_R9};

struct live_frame {
    unw_word_t code;
    unw_word_t stack_pointer;
    unw_word_t registers[COUNT_OF(PRESERVED)];
};

struct word_place {
    enum holder_place place;
    size_t frame;
    uintptr_t position;
};

struct search {
    const struct call *call;
    const struct pointer_target *target;
    struct live_frame frames[MAX_STACK_FRAMES + 1]; /* the last only ends the one before it */
    size_t frame_count;
    struct module_extent statics;
    bool wants_structures;
    size_t structures_read;
    uint64_t *holders;
    size_t holder_count;
    uintptr_t chunk[CHUNK_WORDS];
    uintptr_t structure[STRUCTURE_WORDS];
};

static void find_frames(struct search *search)
{
    unw_context_t context;
    unw_cursor_t cursor;
    unw_getcontext(&context);
    unw_init_local(&cursor, &context);
    size_t count = 0;
    uintptr_t least = call_stack_pointer(search->call);
    for (size_t step = 0; step < MAX_UNWIND_STEPS && count <= MAX_STACK_FRAMES; step++) {
        struct live_frame *frame = &search->frames[count];
        if (unw_step(&cursor) <= 0)
            break;
        unw_get_reg(&cursor, UNW_REG_IP, &frame->code);
        unw_get_reg(&cursor, UNW_REG_SP, &frame->stack_pointer);
        if (count == 0 && frame->stack_pointer != least)
            continue;
        if (frame->stack_pointer < least || unw_is_signal_frame(&cursor) > 0)
            break;
        for (size_t i = 0; i < COUNT_OF(PRESERVED); i++) {
            if (unw_get_reg(&cursor, PRESERVED[i], &frame->registers[i]) != 0)
                frame->registers[i] = 0;
        }
        least = frame->stack_pointer;
        count++;
    }
    search->frame_count = count ? count - 1 : 0;
}

static void add_if_holder(struct search *search, struct word_place at, size_t member, uintptr_t word)
{
    const struct pointer_target *target = search->target;
    bool points = word && word <= target->anchor && (word >= target->lowest || word == target->argument);
    if (!points || search->holder_count == MAX_HOLDERS)
        return;
    uint64_t *holder = search->holders + search->holder_count++ * HOLDER_VALUES;
    holder[HOLDER_PLACE] = at.place;
    holder[HOLDER_FRAME] = at.frame;
    holder[HOLDER_POSITION] = at.position;
    holder[HOLDER_MEMBER] = member;
    holder[HOLDER_DISTANCE] = target->anchor - word;
}

/* How many words a structure at this address may have; 0 if it is no pointer to the program's data. */
static size_t structure_words(const struct search *search, uintptr_t address)
{
    struct heap_block block;
    if (address % WORD != 0)
        return 0;
    if (address >= search->frames[0].stack_pointer &&
        address < search->frames[search->frame_count].stack_pointer)
        return STRUCTURE_WORDS;
    if (address >= search->statics.start && address < search->statics.end)
        return STRUCTURE_WORDS;
    if (!address || !heap_block_at(address, &block))
        return 0;
    return block.size / WORD < STRUCTURE_WORDS ? block.size / WORD : STRUCTURE_WORDS;
}

static void visit_word(struct search *search, struct word_place at, uintptr_t word)
{
    if (!search->wants_structures) {
        add_if_holder(search, at, 0, word);
        return;
    }
    size_t count = search->structures_read < MAX_STRUCTURES ? structure_words(search, word) : 0;
    if (count == 0)
        return;
    search->structures_read++;
    count = own_memory_read(word, search->structure, count);
    for (size_t i = 0; i < count; i++)
        add_if_holder(search, at, i * WORD + 1, search->structure[i]);
}

/* `at.position` is that of `start`. Of a long range, only `end_bytes` at each end are read. */
static void visit_memory(struct search *search, struct word_place at, uintptr_t start, size_t size,
                         size_t end_bytes)
{
    size = size / WORD * WORD;
    for (size_t done = 0; done < size; done += sizeof search->chunk) {
        if (done >= end_bytes && size - done > end_bytes)
            done = size - end_bytes;
        size_t wanted = (size - done) / WORD < CHUNK_WORDS ? (size - done) / WORD : CHUNK_WORDS;
        size_t count = own_memory_read(start + done, search->chunk, wanted);
        for (size_t i = 0; i < count; i++)
            visit_word(search, (struct word_place){at.place, at.frame, at.position + done + i * WORD},
                       search->chunk[i]);
    }
}

static void visit_frame(struct search *search, size_t index)
{
    const struct live_frame *frame = &search->frames[index];
    for (size_t i = 0; index == 0 && i < REGISTER_ARGUMENTS; i++)
        visit_word(search, (struct word_place){HOLDER_IN_REGISTER, index, ARGUMENTS[i]},
                   search->call->frame->words[i]);
    for (size_t i = 0; i < COUNT_OF(PRESERVED); i++)
        visit_word(search, (struct word_place){HOLDER_IN_REGISTER, index, PRESERVED[i]}, frame->registers[i]);
    visit_memory(search, (struct word_place){HOLDER_IN_FRAME, index, 0}, frame->stack_pointer,
                 frame[1].stack_pointer - frame->stack_pointer, FRAME_END_BYTES);
}

static void visit_all(struct search *search)
{
    const struct module_extent *statics = &search->statics;
    size_t visited = 0;
    for (size_t index = 0; index < search->frame_count && visited < SEARCHED_FRAMES; index++) {
        uintptr_t code = search->frames[index].code;
        if (library_kind_at(code) != LIBRARY_PROGRAM)
            continue;
        bool has_statics = visited++ == 0 && module_data_of(code, &search->statics);
        visit_frame(search, index);
        if (has_statics)
            visit_memory(search, (struct word_place){HOLDER_IN_STATIC, index, statics->start - statics->bias},
                         statics->start, statics->end - statics->start, STATIC_END_BYTES);
    }
}

size_t surroundings_describe(const struct call *call, const struct pointer_target *target,
                             uint64_t values[MAX_SIGHTING_VALUES])
{
    /* Not on the stack, of which a thread may have little. */
    static struct search search;
    search = (struct search){.call = call, .target = target};
    find_frames(&search);
    values[SIGHTING_FRAMES] = search.frame_count;
    uint64_t *next = values + SIGHTING_VALUES;
    for (size_t i = 0; i < search.frame_count; i++, next += FRAME_VALUES) {
        const struct live_frame *frame = &search.frames[i];
        uintptr_t pointer = frame->registers[0] - frame->stack_pointer;
        next[FRAME_SIZE] = frame[1].stack_pointer - frame->stack_pointer;
        next[FRAME_POINTER] = pointer < next[FRAME_SIZE] ? pointer + 1 : 0;
    }
    search.holders = next;
    visit_all(&search);
    search.wants_structures = true;
    visit_all(&search);
    return (size_t)(next - values) + search.holder_count * HOLDER_VALUES;
}
