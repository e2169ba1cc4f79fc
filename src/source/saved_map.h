/* The source map's file in a run directory:
 *
 *   { "format": 1,
 *     "addresses": [ { "module": "/home/ada/ring", "build_id": "9f2c...", "offset": "0x11d4", "callee":
 * "MPI_Recv", "frames": [ { "function": "exchange", "file": "/home/ada/ring.c", "line": 14, "text": "
 * MPI_Recv(...);", "in_system_header": false } ] } ] }
 *
 * A callee, function, file or text that is unknown is left out. An offset is a string because JSON readers
 * lose the high bits of a number. A frame's "in_installed_module" and an address's "is_ambiguous" are left
 * out unless true. The offsets 0 and 1 are the kinds of entry_kind.h, and hold source_map_find_handler()'s
 * answers. variables/variable_map.h describes two further members. */
#pragma once

#include "source/answer.h"
#include "source/variables/variable_map.h"

/* `answers` is a vector. */
int saved_map_write(struct answer *const *answers, const struct variable_map *variables, const char *path,
                    struct error *err);

/* Sets `answers` to a vector, which the caller owns with its items. Any damage fails the whole file. */
int saved_map_read(struct answer ***answers, struct variable_map *variables, const char *path,
                   struct error *err);
