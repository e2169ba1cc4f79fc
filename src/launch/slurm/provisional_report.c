#include "launch/slurm/provisional_report.h"

#include "analysis/diagnose.h"
#include "base/containers.h"
#include "launch/verdict.h"

void provisional_report(const struct run_request *request, const struct run_folder *folder,
                        const struct replay *replay, struct source_map *sources)
{
    /* A history can be finished only once. */
    struct diagnosis *diagnosis = diagnose_with_history(replay, NULL, sources, folder);
    struct diagnosis *stalls = diagnose_stalls(replay, sources);
    FOR_EACH (stall, stalls->findings)
        arrput(diagnosis->findings, *stall);
    arrfree(stalls->findings);
    diagnosis_destroy(stalls);

    tell_user("Slurm's time limit is near, so here is a provisional report; the job goes on");
    request->show_verdict(request, diagnosis);
    verdict_store(folder, replay, sources, diagnosis, false);
    diagnosis_destroy(diagnosis);
}
