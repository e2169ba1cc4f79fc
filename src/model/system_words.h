/* What the kernel and the batch system have said of why processes and jobs ended. */
#pragma once

#include "log/note.h"
#include "log/system_word.h"

struct run;
struct process;

struct memory_kill {
    enum system_word word;   /* WORD_NONE if the killer was not seen to strike */
    uint64_t resident_bytes; /* at the last reading; 0 if unknown */
    uint64_t limit_bytes;    /* 0 for none */
};

struct batch_job {
    uint64_t id;
    enum system_word word;
    uint64_t seconds_left;
};

/* `process` is the one that the note names, or NULL. */
void system_word_apply(struct run *run, struct process *process, const struct note *note);

/* Whether it is proven that the out-of-memory killer ended it. */
bool process_ran_out_of_memory(const struct process *process);
