/* The checks. diagnose.c holds their table; a new one is a file, a line here and a row there. */
#pragma once

#include "analysis/case_file.h"

typedef void check(struct case_file *file);

check check_collective_mismatches;
check check_violations;
check check_buffer_types;
check check_chance_wildcards;
check check_signatures;
check check_potential_deadlocks;
check check_message_races;
check check_windows;
check check_leaks;
check check_lifecycle;
check check_refused_messages;
check check_double_assignments;
check check_unset_outputs;
check check_runaways;
check check_task_hangs;
check check_failures;
check check_deadlocks;
check check_skipped_collectives;
check check_unmatched_messages;
check check_stalls;
check check_unused_fragments;
check check_batch_jobs;
check name_programs;
