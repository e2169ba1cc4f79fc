/* The executable and libraries of this process, as a stream names them. */
#pragma once

#include <stdbool.h>

#include "base/library_kind.h"
#include "log/ring_writer.h"
#include "probe/recorder/python.h"

struct module_extent {
    uintptr_t bias; /* what the loader added to the file's addresses */
    uintptr_t start;
    uintptr_t end;
    uint64_t name_hash;
};

/* The modules that one stream has defined. A module's id is its index plus one. */
struct module_table {
    size_t count;
    struct module_extent defined[MAX_MODULES - 1];
};

/* Writes a stack as NOTE_SITE's (module, offset) pairs, first defining any module that the stream lacks. */
void modules_locate(struct module_table *table, struct ring_writer *ring, const uintptr_t *addresses,
                    size_t count, uint64_t *pairs);

/* The same for a script's stack. */
void modules_locate_script(struct module_table *table, struct ring_writer *ring,
                           const struct script_stack *stack, uint64_t *pairs);

/* The loaded segment that holds an address. These three ask the dynamic linker, and so are slow. */
bool module_segment_at(uintptr_t address, struct module_extent *segment);

/* The static variables of the module that holds this code. */
bool module_data_of(uintptr_t code, struct module_extent *data);

/* Whether the code came with the operating system, whose packages have no debug information. */
bool module_is_from_system(uintptr_t code);

/* Which kind of library holds this code. Answers are cached. */
enum library_kind library_kind_at(uintptr_t address);

/* From now on, the code around this function counts as the MPI library, whatever its file is called. */
void modules_set_mpi_library(uintptr_t function);
