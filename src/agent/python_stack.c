#include "agent/python_stack.h"

#include <fnmatch.h>
#include <iconv.h>
#include <limits.h>
#include <sys/uio.h>

#include "agent/python_lines.h"
#include "base/containers.h"
#include "base/text.h"

/* The offsets of fields in CPython's own structures on x86-64, which its internal headers give. */
struct python_layout {
    int minor_version;
    python_line_decoder *decode_line;
    /* _PyRuntimeState and PyInterpreterState. Since 3.13 the runtime itself lists the offset of the thread.
     */
    size_t first_interpreter, first_thread, listed_first_thread;
    /* PyThreadState. In 3.11 and 3.12, a _PyCFrame lies between it and the frame. */
    size_t thread_id, top_frame;
    bool has_c_frame;
    size_t frame_in_c_frame;
    /* The frame. Its position is a number, or a pointer where the code holds its instructions. */
    size_t caller, code, position, owner;
    /* PyCodeObject. */
    size_t file, name, first_line, line_table, instructions;
    /* A string. */
    size_t ascii_text, other_text;
};

// clang-format off
static const struct python_layout LAYOUTS[] = {
    {9, python_3_9_line, .first_interpreter = 32, .first_thread = 8, .thread_id = 176, .top_frame = 24,
     .caller = 24, .code = 32, .position = 104,
     .file = 104, .name = 112, .first_line = 40, .line_table = 120, .ascii_text = 48, .other_text = 72},
    {10, python_3_10_line, .first_interpreter = 32, .first_thread = 8, .thread_id = 176, .top_frame = 24,
     .caller = 24, .code = 32, .position = 96,
     .file = 104, .name = 112, .first_line = 40, .line_table = 120, .ascii_text = 48, .other_text = 72},
    {11, python_3_11_line, .first_interpreter = 40, .first_thread = 16, .thread_id = 152, .top_frame = 56,
     .has_c_frame = true, .frame_in_c_frame = 8, .caller = 48, .code = 32, .position = 56, .instructions = 184,
     .file = 112, .name = 120, .first_line = 72, .line_table = 136, .ascii_text = 48, .other_text = 72},
    {12, python_3_11_line, .first_interpreter = 40, .first_thread = 72, .thread_id = 136, .top_frame = 56,
     .has_c_frame = true, .caller = 8, .code = 0, .position = 56, .owner = 70, .instructions = 192,
     .file = 112, .name = 120, .first_line = 68, .line_table = 136, .ascii_text = 40, .other_text = 56},
    {13, python_3_11_line, .first_interpreter = 632, .listed_first_thread = 72, .thread_id = 152,
     .top_frame = 72, .caller = 8, .code = 0, .position = 56, .owner = 70, .instructions = 200,
     .file = 112, .name = 120, .first_line = 68, .line_table = 136, .ascii_text = 40, .other_text = 56},
    {14, python_3_11_line, .first_interpreter = 808, .listed_first_thread = 72, .thread_id = 152,
     .top_frame = 72, .caller = 8, .code = 0, .position = 56, .owner = 74, .instructions = 208,
     .file = 112, .name = 120, .first_line = 68, .line_table = 136, .ascii_text = 40, .other_text = 56},
};
// clang-format on

/* The same in all of these versions. */
enum {
    NEXT_THREAD = 8,
    OBJECT_LENGTH = 16,
    BYTES_CONTENT = 32,
    STRING_STATE = 32,
    STRING_WIDTH_SHIFT = 2,
    STRING_WIDTH_MASK = 7,
    STRING_IS_COMPACT = 0x20,
    STRING_IS_ASCII = 0x40,
    FIRST_OWNER_WITHOUT_CODE = 3,
    POINTER_TAGS = 3
};
enum {
    MOST_THREADS = 4096,
    LONGEST_LINE_TABLE = 1 << 22,
    LONGEST_UTF8_CHARACTER = 4,
    DECIMAL = 10
};

struct kept_text {
    char *key;
    bool value;
};

struct python_reader {
    pid_t pid;
    const struct python_layout *layout;
    uint64_t runtime;
    struct kept_text *texts;
};

/* Builds for debugging or without the global lock have other layouts, and a letter in their names. */
bool is_python_interpreter(const char *path)
{
    return fnmatch("?(lib)python3.+([0-9])?(.so*)", path_leaf(path), FNM_EXTMATCH) == 0;
}

static uint64_t runtime_in(Dwfl_Module *module)
{
    int count = dwfl_module_getsymtab(module);
    for (int i = 0; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address = 0;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
        if (text_equal(name, "_PyRuntime") && symbol.st_shndx != SHN_UNDEF)
            return address;
    }
    return 0;
}

static int look_for_runtime(Dwfl_Module *module, void **user_data, const char *path, Dwarf_Addr base,
                            void *context)
{
    (void)user_data, (void)base;
    struct python_reader *reader = context;
    if (!is_python_interpreter(path) || !(reader->runtime = runtime_in(module)))
        return DWARF_CB_OK;
    long minor_version = strtol(strchr(path_leaf(path), '.') + 1, NULL, DECIMAL);
    for (size_t i = 0; i < COUNT_OF(LAYOUTS); i++) {
        if (LAYOUTS[i].minor_version == minor_version)
            reader->layout = &LAYOUTS[i];
    }
    return DWARF_CB_ABORT;
}

struct python_reader *python_reader_create(Dwfl *modules, pid_t pid)
{
    struct python_reader found = {.pid = pid};
    dwfl_getmodules(modules, look_for_runtime, &found, 0);
    if (!found.layout)
        return NULL;
    struct python_reader *reader = NEW(struct python_reader);
    *reader = found;
    sh_new_strdup(reader->texts);
    return reader;
}

void python_reader_destroy(struct python_reader *reader)
{
    if (!reader)
        return;
    shfree(reader->texts);
    free(reader);
}

static bool read_bytes(const struct python_reader *reader, uint64_t address, void *bytes, size_t size)
{
    struct iovec here = {bytes, size};
    struct iovec there = {(void *)address, size};
    return process_vm_readv(reader->pid, &here, 1, &there, 1, 0) == (ssize_t)size;
}

/* 0 where nothing can be read. */
static uint64_t number_at(const struct python_reader *reader, uint64_t address, size_t size)
{
    uint64_t number = 0;
    return read_bytes(reader, address, &number, size) ? number : 0;
}

static uint64_t word_at(const struct python_reader *reader, uint64_t address)
{
    return number_at(reader, address, sizeof(uint64_t));
}

/* A character has one, two or four bytes. The caller frees the result, which may be NULL. */
static char *to_utf8(char *characters, size_t length, size_t width)
{
    const char *wide_coding = width == 2 ? "UCS-2LE" : "UCS-4LE";
    iconv_t conversion = iconv_open("UTF-8", width == 1 ? "ISO-8859-1" : wide_coding);
    if ((intptr_t)conversion == -1)
        return NULL;
    char *text = allocate(length + 1, LONGEST_UTF8_CHARACTER);
    char *end = text;
    /* What is not Unicode only cuts the text short. */
    iconv(conversion, &characters, &(size_t){length * width}, &end,
          &(size_t){length * LONGEST_UTF8_CHARACTER});
    iconv_close(conversion);
    return text;
}

/* NULL if that is no string. */
static const char *string_at(struct python_reader *reader, uint64_t string)
{
    uint64_t length = word_at(reader, string + OBJECT_LENGTH);
    uint64_t state = number_at(reader, string + STRING_STATE, 1);
    size_t width = state >> STRING_WIDTH_SHIFT & STRING_WIDTH_MASK;
    if (!(state & STRING_IS_COMPACT) || length == 0 || length >= PATH_MAX || width == 0)
        return NULL;
    bool is_ascii = state & STRING_IS_ASCII;
    char *characters = allocate(length + 1, width);
    uint64_t start = string + (is_ascii ? reader->layout->ascii_text : reader->layout->other_text);
    char *text = NULL;
    if (read_bytes(reader, start, characters, length * width))
        text = is_ascii ? text_copy(characters) : to_utf8(characters, length, width);
    free(characters);
    if (!text)
        return NULL;
    shput(reader->texts, text, true);
    const char *kept = shgetp(reader->texts, text)->key;
    free(text);
    return kept;
}

static uint64_t line_of(const struct python_reader *reader, uint64_t frame, uint64_t code)
{
    const struct python_layout *layout = reader->layout;
    int64_t position = (int32_t)number_at(reader, frame + layout->position, sizeof(int32_t));
    if (layout->instructions)
        position = (int64_t)(word_at(reader, frame + layout->position) - code - layout->instructions) / 2;
    uint64_t table = word_at(reader, code + layout->line_table);
    uint64_t size = word_at(reader, table + OBJECT_LENGTH);
    if (size > LONGEST_LINE_TABLE)
        return 0;
    uint8_t *bytes = allocate(size + 1, 1);
    int64_t line = 0;
    if (read_bytes(reader, table + BYTES_CONTENT, bytes, size)) {
        line = (int32_t)number_at(reader, code + layout->first_line, sizeof(int32_t));
        line += layout->decode_line(bytes, size, position);
    }
    free(bytes);
    return line > 0 ? (uint64_t)line : 0;
}

static uint64_t top_frame_of(const struct python_reader *reader, uint64_t thread_pointer)
{
    const struct python_layout *layout = reader->layout;
    uint64_t interpreter = word_at(reader, reader->runtime + layout->first_interpreter);
    uint64_t first_thread = layout->first_thread;
    if (layout->listed_first_thread)
        first_thread = word_at(reader, reader->runtime + layout->listed_first_thread);
    uint64_t thread = word_at(reader, interpreter + first_thread);
    for (int count = 0; thread && count < MOST_THREADS; count++) {
        if (word_at(reader, thread + layout->thread_id) == thread_pointer) {
            uint64_t top = word_at(reader, thread + layout->top_frame);
            return layout->has_c_frame ? word_at(reader, top + layout->frame_in_c_frame) : top;
        }
        thread = word_at(reader, thread + NEXT_THREAD);
    }
    return 0;
}

struct code_address *python_reader_frames(struct python_reader *reader, uint64_t thread_pointer,
                                          size_t capacity)
{
    const struct python_layout *layout = reader->layout;
    struct code_address *frames = NULL;
    uint64_t frame = top_frame_of(reader, thread_pointer);
    for (size_t count = 0; frame && count < capacity;
         count++, frame = word_at(reader, frame + layout->caller)) {
        if (layout->owner && number_at(reader, frame + layout->owner, 1) >= FIRST_OWNER_WITHOUT_CODE)
            continue;
        uint64_t code = word_at(reader, frame + layout->code) & ~(uint64_t)POINTER_TAGS;
        struct code_address address = {.module = string_at(reader, word_at(reader, code + layout->file)),
                                       .build_id = "",
                                       .offset = line_of(reader, frame, code),
                                       .script_function =
                                           string_at(reader, word_at(reader, code + layout->name))};
        if (!address.module || !address.script_function) {
            arrfree(frames);
            break;
        }
        arrput(frames, address);
    }
    return frames;
}
