/* The words of an MPI stream. They are the same for every MPI library, and stored: never change a number. */
#pragma once

#include <stdint.h>

/* A site's kind says how to model its call, so a reader needs no table of functions. */
enum mpi_kind {
    KIND_OTHER = 0, /* recorded by name; it may block */
    KIND_QUERY = 1, /* recorded by name; local, so repeats are counted and not written */
    KIND_INIT = 2,
    KIND_FINALIZE = 3,
    KIND_ABORT = 4,
    KIND_SESSION_INIT = 5,
    KIND_TRANSFER = 6, /* sends if it has FIELD_DESTINATION, receives if it has FIELD_SOURCE */
    KIND_PROBE = 7,
    KIND_MATCHED_RECEIVE = 8,
    KIND_START = 9,
    KIND_COMPLETION = 10,
    KIND_CANCEL = 11,
    KIND_REQUEST_FREE = 12,
    KIND_COLLECTIVE = 13,
    KIND_CREATE_GROUP = 14,
    KIND_INTERCOMM_CREATE = 15,
    KIND_RELEASE = 16,
    KIND_TYPE_COMMIT = 17,
    KIND_BUFFER_DETACH = 18,
    KIND_ONE_SIDED = 19,
    KIND_WINDOW_SYNC = 20, /* other than a fence, which is a collective */
    KIND_SESSION_FINALIZE = 21,
    KIND_COUNT
};

enum mpi_trait {
    TRAIT_ANYTIME = 1 << 0, /* some version of MPI allows it before MPI_Init and after MPI_Finalize */
    TRAIT_NONBLOCKING = 1 << 1,
    TRAIT_PERSISTENT = 1 << 2,
    TRAIT_SYNCHRONOUS = 1 << 3,
    TRAIT_BUFFERED = 1 << 4,
    TRAIT_POLL = 1 << 5,    /* returns at once, with or without success */
    TRAIT_ANY = 1 << 6,     /* one request suffices */
    TRAIT_MATCHES = 1 << 7, /* a probe that takes its message out of the queue */
    TRAIT_PEEKS = 1 << 8,   /* a test that leaves its request active */
    /* Whom a collective must wait for in every implementation, provided that it moves data. */
    TRAIT_ALL_NEED_ALL = 1 << 9,
    TRAIT_ALL_NEED_ROOT = 1 << 10,
    TRAIT_ROOT_NEEDS_ALL = 1 << 11,
    TRAIT_FREES = 1 << 12,       /* it ends its object, though it is no KIND_RELEASE */
    TRAIT_EXTERNAL = 1 << 13,    /* a collective that also waits for processes outside the job */
    TRAIT_LARGE_COUNT = 1 << 14, /* the _c form of the function */
    TRAIT_CONVERSION = 1 << 15,  /* turns a handle from one language's into another's */
    /* How a collective's data is laid out. */
    TRAIT_FROM_ROOT = 1 << 16,
    TRAIT_TO_ROOT = 1 << 17,
    TRAIT_SEND_SPLIT = 1 << 18,    /* the send buffer has a block for each peer */
    TRAIT_RECEIVE_SPLIT = 1 << 19, /* so has the receive buffer */
    TRAIT_NEIGHBOURS = 1 << 20,    /* its peers are those of the topology */
    TRAIT_PLANS = 1 << 21,         /* a blocking collective that makes a persistent one */
    TRAIT_PARTITIONED = 1 << 22,
    TRAIT_SKIPS_FIRST = 1 << 23, /* a scan that gives the first member nothing */
};

/* The arguments that a shape holds. Handles are the library's own; notes say what they stand for. */
enum mpi_field {
    FIELD_COMM = 0,
    FIELD_FILE = 1,
    FIELD_WINDOW = 2,
    FIELD_DESTINATION = 3,
    FIELD_SEND_TAG = 4,
    FIELD_SOURCE = 5,
    FIELD_RECEIVE_TAG = 6,
    FIELD_COUNT = 7,
    FIELD_DATATYPE = 8,
    FIELD_RECEIVE_COUNT = 9,
    FIELD_RECEIVE_DATATYPE = 10,
    FIELD_ROOT = 11,
    FIELD_OPERATION = 12,
    FIELD_PEER_COMM = 13,
    FIELD_MESSAGE = 14,
    FIELD_ERROR_CODE = 15,
    FIELD_TARGET_COUNT = 16,
    FIELD_TARGET_DATATYPE = 17,
    FIELD_PARTITIONS = 18,
    FIELD_LIMIT
};

/* Ranks and tags below zero. */
enum {
    PEER_ANY = -1,
    PEER_NOBODY = -2,
    PEER_SELF_AS_ROOT = -3,
    PEER_INVALID = -4,
    TAG_ANY = -1,
    TAG_INVALID = -2
};

/* A note between a call's entry and its return is about that call. Long lists continue in further notes. */
enum mpi_note {
    NOTE_WORLD = 32,          /* rank, size, allows concurrent calls, handles of the world and of self */
    NOTE_LIBRARY_THREAD = 33, /* thread id, is sure: it appeared during MPI_Init */
    NOTE_DATATYPE = 34,       /* handle, size, the mark where it was made; the name of a predefined one */
    NOTE_OPERATION = 35,      /* handle; name */
    NOTE_NEW_REQUEST = 36,    /* request */
    NOTE_REQUESTS = 37,       /* request...: those that the call acts on */
    NOTE_COMPLETED = 38,      /* request... */
    NOTE_COMPLETED_ALL = 39,
    NOTE_STATUS = 40,     /* request or NO_REQUEST for the call itself, source, tag: a wildcard's match */
    NOTE_CANCELLED = 41,  /* request */
    NOTE_FOUND = 42,      /* a probe or a peek succeeded */
    NOTE_MEMBERS = 43,    /* is the remote group, (first world rank, length)... */
    NOTE_NEW_HANDLE = 44, /* the field that takes it, handle */
    NOTE_FAILED = 45,     /* mpi_failure */
    NOTE_ABORT = 46, /* time, the violation_kind of the error's class + 1 or 0; the library's words if it is a
                        fatal error and not MPI_Abort */
    NOTE_FINISHING = 47,     /* MPI_Finalize has run the program's last callback */
    NOTE_REQUESTS_LOST = 48, /* more requests are open than the probe follows */
    NOTE_OUTSIDE = 49,       /* mpi_phase: the call was made when MPI was not open */
    NOTE_VIOLATION = 50,     /* violation_value...; lines, as violation_line lists them */
    NOTE_ARRAY = 51,         /* mpi_array, its values... */
    NOTE_IN_PLACE = 52,      /* before the entry of a collective that is no reduction */
    /* 53 and 54 are in mpi_buffer_events.h, and 55 to 58 in mpi_window_events.h. */
    NOTE_FIRST_OF_BUFFERS = 53,
    NOTE_FIRST_OF_WINDOWS = 55,
    NOTE_LAST_OF_WINDOWS = 58,
};

/* A mark names a site for good, in two values: its stream, and which of that stream's NOTE_SITEs defined it,
 * counting from 1. */
struct mark {
    uint32_t stream;
    uint32_t definition; /* 0 for no place */
};

enum mpi_array {
    ARRAY_TYPE_MAP = 0, /* of the NOTE_DATATYPE that follows; see type_coding.h */
    /* The rest follow a collective's entry. Each has a value for each peer. */
    ARRAY_SEND_COUNTS = 1,
    ARRAY_RECEIVE_COUNTS = 2,
    ARRAY_SEND_DATATYPES = 3,
    ARRAY_RECEIVE_DATATYPES = 4,
    ARRAY_DESTINATIONS = 5, /* signed: the neighbours */
    ARRAY_SOURCES = 6,
    ARRAY_AGREED = 7, /* signed: any number of arguments that all members must give alike */
    /* The last of a neighbourhood collective's. If it is 1, block 2d goes to a neighbour's block 2d + 1. */
    ARRAY_IS_CARTESIAN = 8,
    ARRAY_KINDS
};

/* What a probe has proven by itself, with the process's memory at hand. */
enum violation_kind {
    VIOLATION_INVALID_ARGUMENT = 0,
    VIOLATION_TYPE_MISMATCH = 1,
    VIOLATION_TRUNCATION = 2,
    VIOLATION_REQUEST_MISUSE = 3,
    VIOLATION_BUFFER_OVERLAP = 4,
    VIOLATION_BUFFER_OVERRUN = 5,
    VIOLATION_BUFFER_MODIFIED = 6,
    VIOLATION_THREAD_LEVEL = 7,
    VIOLATION_RMA_SYNC = 8,
    VIOLATION_RMA_RACE = 9,
    VIOLATION_RESOURCE_LEAK = 10,
    VIOLATION_COLLECTIVE_MISMATCH = 11,
    VIOLATION_KINDS
};

enum {
    MAX_VIOLATION_PLACES = 3
};

enum violation_value {
    VIOLATION_AT_KIND,
    VIOLATION_AT_COUNT,
    VIOLATION_AT_IS_EXCUSABLE, /* it is void if the call then returns an error to the program */
    VIOLATION_AT_MARKS,        /* one for each place, the guiltiest first */
    /* Two of the call's buffers are the same memory. */
    VIOLATION_AT_IS_ALIASING = VIOLATION_AT_MARKS + 2 * MAX_VIOLATION_PLACES,
    VIOLATION_VALUES
};

/* A line may be empty. */
enum violation_line {
    VIOLATION_LINE_MESSAGE,
    VIOLATION_LINE_DETAIL,
    VIOLATION_LINE_FIX,
    VIOLATION_LINE_PLACES, /* what happens at each */
    VIOLATION_LINES = VIOLATION_LINE_PLACES + MAX_VIOLATION_PLACES
};

/* Requests are numbered from 1. A number is used again once its request is gone. */
enum {
    NO_REQUEST = 0,
    MAX_REQUESTS = 1 << 18
};

enum mpi_phase {
    PHASE_BEFORE_INIT = 0,
    PHASE_OPEN = 1,
    PHASE_AFTER_FINALIZE = 2
};

enum mpi_failure {
    FAILURE_UNCLEAR = 0,   /* the call may or may not have taken effect */
    FAILURE_REJECTED = 1,  /* a bad argument: it had none */
    FAILURE_TRUNCATED = 2, /* it took its message, which did not fit */
};
