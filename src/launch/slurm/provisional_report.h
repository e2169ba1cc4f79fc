/* A report on a job that goes on, for the case that there is no time for the final one. */
#pragma once

#include "launch/run_request.h"
#include "log/run_folder.h"
#include "model/replay.h"
#include "source/source_map.h"

/* Prints and stores it. It shows the ranks as the last look did. */
void provisional_report(const struct run_request *request, const struct run_folder *folder,
                        const struct replay *replay, struct source_map *sources);
