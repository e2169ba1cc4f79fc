/* Reads the Python frames of a paused thread from outside, for CPython 3.9 to 3.14. */
#pragma once

#include <elfutils/libdwfl.h>
#include <stdbool.h>
#include <sys/types.h>

#include "base/code_address.h"

struct python_reader;

/* NULL unless the process runs such an interpreter. */
struct python_reader *python_reader_create(Dwfl *modules, pid_t pid);
void python_reader_destroy(struct python_reader *reader);

/* Whether a module's path is that of the interpreter. */
bool is_python_interpreter(const char *path);

/* A vector of at most `capacity` script frames, innermost first; NULL if there are none or they make no
 * sense. `thread_pointer` is the thread's pthread_self(). The strings are valid until the reader is
 * destroyed. */
struct code_address *python_reader_frames(struct python_reader *reader, uint64_t thread_pointer,
                                          size_t capacity);
