/* The notes on one-sided communication. They are stored: never change a number.
 *
 * Each is about the call that it lies in. All but NOTE_WINDOW_MADE, and the actions that say so, are written
 * before the library acts. A member is a rank in the window's group. */
#pragma once

#include "log/mpi_events.h"

enum mpi_window_note {
    NOTE_WINDOW_MEMORY = NOTE_FIRST_OF_WINDOWS, /* window_flavour, bytes, displacement unit */
    NOTE_WINDOW_MADE,                           /* handle */
    NOTE_WINDOW_ACTION,                         /* window_action, then its values */
    NOTE_WINDOW_ACCESS, /* signed: displacement less the process's last one on the window; access_epoch */
};

enum window_flavour {
    FLAVOUR_PRIVATE = 0,
    FLAVOUR_SHARED = 1,
    FLAVOUR_DYNAMIC = 2
};

enum window_action {
    ACTION_DOUBT = 0,    /* the process's epochs on the window can no longer be followed */
    ACTION_GROUP = 1,    /* member...: more of the group of the post or start that follows */
    ACTION_FENCE = 2,    /* window_assertions */
    ACTION_POST = 3,     /* window_assertions */
    ACTION_START = 4,    /* window_assertions */
    ACTION_COMPLETE = 5, /* nothing */
    ACTION_WAIT = 6,     /* also after an MPI_Win_test that succeeded */
    /* These four are about the call's target, or about all members if it has none. */
    ACTION_LOCK = 7,   /* window_assertions, access_epoch */
    ACTION_UNLOCK = 8, /* 0, access_epoch */
    ACTION_FLUSH = 9,
    ACTION_FLUSH_LOCAL = 10,
    ACTION_ATTACH = 11, /* address, bytes */
    ACTION_DETACH = 12, /* address; after the library has acted */
    ACTION_FREE = 13,
    ACTION_LIMIT
};

enum window_assertion {
    ASSERTS_NO_CHECK = 1 << 0,
    ASSERTS_NO_STORE = 1 << 1,
    ASSERTS_NO_PUT = 1 << 2,
    ASSERTS_NO_PRECEDE = 1 << 3,
    ASSERTS_NO_SUCCEED = 1 << 4,
};

enum access_epoch {
    EPOCH_UNKNOWN = 0,
    EPOCH_FENCE = 1,
    EPOCH_START = 2,
    EPOCH_SHARED_LOCK = 3,
    EPOCH_EXCLUSIVE_LOCK = 4,
    EPOCH_LIMIT
};
