/* The source map's answers about variables: from a saved map first, and from the binaries on disk otherwise.
 * They are saved as two members of its file:
 *
 *   "types": [ { "kind": "real", "name": "double", "size": 8 },
 *              { "kind": "array", "name": "double[3]", "size": 24, "element": 0 },
 *              { "kind": "structure", "name": "struct point", "size": 24, "members": [ [ "x", 0, 1 ] ] } ],
 *   "variables": { QUESTION: [ { "name": "p", "type": 2, "offset": 0, "file": "a.c", "line": 9, "traits": 5 }
 * ] }
 *
 * A type is named by its position, and a member is its name, offset and type. Empty answers are left out. */
#pragma once

#include "source/variables/variable.h"

struct variable_map;

struct variable_map *variable_map_create(void);
void variable_map_destroy(struct variable_map *map);

/* A vector. Borrowed: valid until the map is destroyed. */
const struct variable *variable_map_find(struct variable_map *map, const struct variable_question *question);

/* Adds its members to a document, unless it has no answer. */
void variable_map_save(const struct variable_map *map, json_t *document);

/* A document without the members is sound. If it is damaged, returns false and adds no answer. */
bool variable_map_load(struct variable_map *map, const json_t *document);
