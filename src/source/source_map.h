/* Turns code addresses into functions, files, lines, source text and variables.
 *
 * Answers come from the saved map of a run first, and from the binaries on disk otherwise. A binary whose
 * build id differs from the recorded one is never used. Saving the map lets a report be made after the
 * program is rebuilt, or on another machine. One thread at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/code_address.h"
#include "base/error.h"
#include "source/entry_kind.h"
#include "source/variables/variable.h"

/* Every string is printable UTF-8 (see text_printable). */
struct source_frame {
    char *function; /* demangled, without a parameter list; NULL if the module has no symbol there */
    char *file;     /* as the debug information names it, made absolute; NULL without debug information */
    int line;       /* 0 without debug information */
    char *text;     /* the source line without its line ending; NULL if unreadable or since changed */
    bool in_system_header;    /* inlined from or instantiated in an installed header, or in an
                                 installed Python module */
    bool in_installed_module; /* the executable or library came with the system or from a package manager */
};

struct source_map;

struct source_map *source_map_create(void);
void source_map_destroy(struct source_map *map);

/* The frames at one address, innermost first: more than one where calls were inlined, and never none.
 * `callee` names the function that was entered from this address, or is NULL. If the address calls some other
 * function that reaches `callee` by one unambiguous tail call, that function's frames come first.
 * Borrowed: valid until the map is destroyed. */
const struct source_frame *source_map_resolve(struct source_map *map, const struct code_address *address,
                                              const char *callee, size_t *count);

/* For a call that came straight from a runtime library: the frames of the module's function that the library
 * entered, and that left none because it ended in a jump to `callee`. The offset of `module` is ignored.
 * Returns NULL unless exactly one function of that kind fits, and sets `is_ambiguous` if several may. */
const struct source_frame *source_map_find_handler(struct source_map *map, const struct code_address *module,
                                                   enum entry_kind kind, const char *callee, size_t *count,
                                                   bool *is_ambiguous);

/* A vector of the variables that a question is about. Borrowed: valid until the map is destroyed. */
const struct variable *source_map_variables(struct source_map *map, const struct variable_question *question);

/* Paths of modules that were needed but are missing or rebuilt, as a vector. Borrowed. */
char *const *source_map_unavailable_modules(const struct source_map *map);

/* Writes every answer given or loaded so far as versioned JSON. The file appears whole or not at all. */
int source_map_save(const struct source_map *map, const char *path, struct error *err);

/* Adds a saved map's answers. On failure the map is unchanged and still usable. */
int source_map_load(struct source_map *map, const char *path, struct error *err);
