/* From a replayed run to its diagnosis. */
#pragma once

#include "analysis/diagnosis.h"
#include "log/run_folder.h"
#include "model/history_replay.h"
#include "source/source_map.h"

static const uint64_t WHOLE_HISTORY = UINT64_MAX;

/* Finishes the history, which may take so many more bytes of events. */
struct diagnosis *diagnose(const struct replay *replay, struct history_replay *history,
                           uint64_t history_bytes, struct source_map *sources,
                           const struct run_folder *folder);

/* The same with the history replayed already. Without one, the checks that need it are left out. */
struct diagnosis *diagnose_with_history(const struct replay *replay, const struct replay *past,
                                        struct source_map *sources, const struct run_folder *folder);

/* Only the findings that hold whatever a running job does next, less those that need the history or a look.
 */
struct diagnosis *diagnose_so_far(const struct replay *replay, struct source_map *sources);

/* Only the stalls that the last look shows, for a job that is still running. */
struct diagnosis *diagnose_stalls(const struct replay *replay, struct source_map *sources);

/* Resolves every site, so that the saved map serves any later analysis of the run. */
void resolve_all_sites(const struct replay *replay, struct source_map *sources);

/* Replays a stored run. Damage becomes a gap and is also described in `damage`, which is otherwise empty. */
struct diagnosis *diagnose_stored_run(const struct run_folder *folder, struct error *damage,
                                      struct error *err);
