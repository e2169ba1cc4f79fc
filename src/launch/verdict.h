/* The end of a run: its files, and its exit status. */
#pragma once

#include "launch/run_request.h"
#include "log/run_folder.h"
#include "model/replay.h"
#include "source/source_map.h"

/* Returns -1 and says why if no MPI call or fragment was recorded and nothing was found: such a run must not
 * pass for clean. */
int verdict_require_evidence(const struct run_request *request, const struct run *run,
                             const struct diagnosis *diagnosis, struct error *err);

/* Stores the findings and the source lines. A failure is told once and changes nothing else. */
void verdict_store(const struct run_folder *folder, const struct replay *replay, struct source_map *sources,
                   const struct diagnosis *diagnosis, bool disk_has_failed);

int verdict_exit_status(const struct diagnosis *diagnosis, const struct run_stop *stop,
                        int command_wait_status);
