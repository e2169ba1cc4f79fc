/* Why a rank gave no stack, and what the user can do about it. */
#pragma once

#include "agent/stack_sampler.h"

/* The words are the same for all ranks with the same trouble. The caller frees them. */
char *refusal_explain(pid_t pid, enum stack_outcome outcome);
