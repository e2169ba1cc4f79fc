/* How a runtime describes its work to a debugger, whatever its programming model.
 *
 * A *computation* is a computation fragment or an MPI call. A *datum* is a data fragment, or an MPI message,
 * which is named message[FROM][TO][TAG] by ranks of MPI_COMM_WORLD. Whatever a runtime hands to a function of
 * the debugger is borrowed until that function returns. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum gate_model {
    GATE_MODEL_MPI,
    GATE_MODEL_DATAFLOW
};

/* x[3][4], step[2] or MPI_Send. */
struct gate_name {
    const char *word;
    size_t index_count;
    const int32_t *indices;
};

enum gate_type {
    GATE_UNSET,
    GATE_INT,
    GATE_REAL,
    GATE_STRING,
    GATE_BLOCK
};

enum gate_element {
    ELEMENT_UNKNOWN,
    ELEMENT_CHAR,
    ELEMENT_INT8,
    ELEMENT_UINT8,
    ELEMENT_INT16,
    ELEMENT_UINT16,
    ELEMENT_INT32,
    ELEMENT_UINT32,
    ELEMENT_INT64,
    ELEMENT_UINT64,
    ELEMENT_FLOAT,
    ELEMENT_DOUBLE,
    ELEMENT_KINDS
};

struct gate_value {
    enum gate_type type;
    enum gate_element element; /* of a block */
    int64_t integer;
    double real;
    const void *bytes; /* of a block, or of a string without a terminator; NULL if another rank keeps them */
    size_t size;
};

struct gate_source {
    const char *function; /* any may be NULL or 0 */
    const char *file;
    int line;
};

/* A site or a frame's address with this bit is a line of a script: its other bits point to a gate_source that
 * lives as long as the process. */
#define GATE_SITE_IS_SOURCE ((uintptr_t)1 << 62)

enum gate_role {
    GATE_ROLE_COMPUTE,
    /* These four unfold into further computations. */
    GATE_ROLE_CALL,
    GATE_ROLE_BRANCH,
    GATE_ROLE_FOR,
    GATE_ROLE_WHILE,
    GATE_ROLE_MPI
};

/* A statement or an MPI function; or a declaration of data, which has no role and no label. */
struct gate_kind {
    const char *name;
    const char *label; /* or NULL */
    enum gate_role role;
    struct gate_source source;
};

enum gate_progress {
    GATE_WAITING, /* for inputs */
    GATE_READY,
    GATE_RUNNING, /* for MPI: inside the call */
    GATE_HELD,
    GATE_BROKEN, /* it has failed, and is held */
    GATE_DONE
};

struct gate_computation {
    void *handle; /* NULL for an ancestor or one that is done. It stays valid only while it is held. */
    unsigned kind;
    enum gate_progress progress;
    struct gate_name name;  /* the kind's, with the counters of all loops around it, outermost first */
    struct gate_name label; /* its word is NULL if it has none */
    uintptr_t site; /* for MPI, where the call returns to in the program; the kind has no source then */
    /* Its children inherit these bits, on whichever rank they run. The debugger may change them. NULL if
     * there is no handle, or if the model has no children. */
    uint32_t *marks;
};

enum gate_presence {
    GATE_DECLARED, /* no datum, but one instance of a declaration */
    GATE_AWAITED,
    GATE_STORED,
    GATE_COPIED, /* this rank holds the value away from its home */
    GATE_GONE
};

struct gate_datum {
    unsigned kind;
    enum gate_presence presence;
    struct gate_name name;
    uint64_t instance; /* of its declaration, the same on all ranks */
    const void *scope; /* with the kind and the name, all that supply() needs; plain bytes */
    size_t scope_size;
    struct gate_value value;               /* GATE_UNSET if it is not at hand */
    int32_t reads_left;                    /* or -1 */
    const struct gate_computation *writer; /* NULL if it is not known */
};

enum gate_part_kind {
    PART_ANCESTOR,  /* `computation`, outermost first; NULL where steps are left out */
    PART_INPUT,     /* `datum`, which is GATE_AWAITED until it arrives; `word` is the parameter or NULL */
    PART_OUTPUT,    /* the same */
    PART_MAY_WRITE, /* `datum`, whose indices are the first of ranges that end at `last`; `is_open` */
    PART_VARIABLE, /* `word`, `value`: a counter or a parameter; for MPI peer, tag, comm, count, payload... */
    PART_FRAME     /* `address`: of the program's call stack, innermost first */
};

/* What it costs to find out about a computation, and so is told only on demand. */
struct gate_part {
    enum gate_part_kind kind;
    const char *word;
    const struct gate_computation *computation;
    const struct gate_datum *datum;
    const int32_t *last;
    bool is_open; /* keys with further indices may be written too */
    struct gate_value value;
    uintptr_t address;
};

struct gate_macro {
    const char *name;
    const char *const *parameters;
    size_t parameter_count;
    const char *body;
};
