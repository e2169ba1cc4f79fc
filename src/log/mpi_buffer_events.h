/* What a probe saw of the memory behind a call's buffer, for an analysis that has the debug information. The
 * numbers are stored: never change one.
 *
 * A buffer's anchor is its first byte of data in the order of the type map. The log gives it as an offset in
 * its region, and holds no address and none of the program's data. */
#pragma once

#include "log/mpi_events.h"

enum buffer_note {
    NOTE_SIGHTING = NOTE_FIRST_OF_BUFFERS, /* sighting_value..., frame_value... for each, holder_value... */
    NOTE_REACH, /* the values before SIGHTING_PURPOSE: another call like that track's last sighting */
};

enum buffer_region {
    REGION_OTHER = 0,
    REGION_STACK = 1,  /* offsets count from the stack pointer of the site's innermost frame */
    REGION_STATIC = 2, /* offsets are the module's own addresses */
    REGION_HEAP = 3,   /* offsets count from the block's start */
    REGION_KINDS
};

enum buffer_purpose {
    PURPOSE_SEND = 0,
    PURPOSE_RECEIVE = 1,
    PURPOSE_WINDOW = 2, /* its count is in bytes */
    PURPOSE_KINDS
};

enum sighting_value {
    SIGHTING_TRACK,  /* numbers a process's combinations of site, argument, datatype and region */
    SIGHTING_ANCHOR, /* signed */
    SIGHTING_COUNT,
    SIGHTING_STEP,  /* signed: the site's last calls each moved the anchor so far */
    SIGHTING_STEPS, /* how many did */
    SIGHTING_PURPOSE,
    SIGHTING_DATATYPE,
    SIGHTING_REGION,
    SIGHTING_MODULE,       /* of REGION_STATIC */
    SIGHTING_BLOCK_SIZE,   /* of the heap block that it overruns + 1, or 0 */
    SIGHTING_ALLOCATED_AT, /* a definition of this stream, or 0 */
    SIGHTING_FRAMES,       /* how many of the site's frames follow */
    SIGHTING_VALUES
};

enum frame_value {
    FRAME_SIZE,    /* from its stack pointer to its caller's */
    FRAME_POINTER, /* rbp's offset from the stack pointer + 1, or 0 if it points elsewhere */
    FRAME_VALUES
};

/* A holder is a word that points to the buffer, or to a structure with a word that does. */
enum holder_place {
    HOLDER_IN_FRAME = 0,    /* at an offset from the frame's stack pointer */
    HOLDER_IN_REGISTER = 1, /* by DWARF's number */
    HOLDER_IN_STATIC = 2,   /* at an address of the frame's module */
    HOLDER_PLACES
};

enum holder_value {
    HOLDER_PLACE,
    HOLDER_FRAME,
    HOLDER_POSITION,
    HOLDER_MEMBER,   /* 0, or the offset + 1 of the word in the structure */
    HOLDER_DISTANCE, /* from where the word points to the anchor */
    HOLDER_VALUES
};

enum {
    MAX_BUFFER_TRACKS = 16 * 1024,
    MAX_HOLDERS = 48,
    /* So many calls with one step inside an object show that the next one means the same object. */
    SWEEP_PROOF_CALLS = 3
};
