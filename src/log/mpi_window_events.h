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

/* An action has the values that sync_value lists, unless it says otherwise. */
enum window_action {
    ACTION_DOUBT = 0, /* none: the process's epochs on the window can no longer be followed */
    ACTION_GROUP = 1, /* member...: more of the group of the post or start that follows */
    ACTION_FENCE = 2,
    ACTION_POST = 3,
    ACTION_START = 4,
    ACTION_COMPLETE = 5,
    ACTION_WAIT = 6, /* also after an MPI_Win_test that succeeded */
    /* These four are about the call's target, or about all members if it has none. */
    ACTION_LOCK = 7,
    ACTION_UNLOCK = 8,
    ACTION_FLUSH = 9,
    ACTION_FLUSH_LOCAL = 10,
    ACTION_ATTACH = 11, /* address, bytes */
    ACTION_DETACH = 12, /* address; after the library has acted */
    ACTION_FREE = 13,
    ACTION_LIMIT
};

enum sync_value {
    SYNC_AT_ACTION,
    SYNC_AT_ASSERTIONS,
    SYNC_AT_LOCK,   /* the access_epoch that a lock opens or an unlock closes */
    SYNC_AT_MOVING, /* the process's data that may be on its way, in MOVING_UNITs, rounded down */
};

enum {
    MOVING_UNIT = 1 << 20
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
