#include "launch/verdict.h"

#include <unistd.h>

#include "analysis/diagnose.h"
#include "analysis/diagnosis_json.h"
#include "base/containers.h"
#include "base/exit_status.h"
#include "base/json_file.h"
#include "launch/program.h"

static const char *static_program_among(char *const *command)
{
    for (char *const *word = command; *word; word++) {
        if (access(*word, X_OK) == 0 && program_kind_of(*word) == PROGRAM_STATIC)
            return *word;
    }
    return NULL;
}

int verdict_require_evidence(const struct run_request *request, const struct run *run,
                             const struct diagnosis *diagnosis, struct error *err)
{
    static const char NOTHING[] = "nothing was checked";
    /* Without a call, a warning can only be lint's. */
    if (diagnosis->calls > 0 || diagnosis_count(diagnosis, SEVERITY_ERROR) > 0 ||
        (arrlen(run->processes) > 0 && run->stop.reason != STOP_NONE && !run->troubles))
        return 0;
    const char *static_program = static_program_among(request->command);
    if (run->troubles)
        return fail(err, "%s: %s", NOTHING, run->troubles[0]);
    if (static_program)
        return fail(err,
                    "%s: %s is statically linked, so no probe can be loaded into it; link it without -static",
                    NOTHING, static_program);
    if (run->stop.reason != STOP_NONE)
        return fail(err, "%s: the run was ended before any process had used MPI or run a fragment", NOTHING);
    if (diagnosis->exit_status > 0)
        return fail(err,
                    "%s: the command failed with status %d before any process had used MPI or run a fragment",
                    NOTHING, diagnosis->exit_status);
    if (arrlen(run->processes) > 0)
        return fail(err, "%s: the program loaded MPI, but made no MPI call", NOTHING);
    return fail(err,
                "%s: no process used a shared MPI library; is this an MPI program, is its MPI linked "
                "statically, or does a script clear LD_PRELOAD?",
                NOTHING);
}

void verdict_store(const struct run_folder *folder, const struct replay *replay, struct source_map *sources,
                   const struct diagnosis *diagnosis, bool disk_has_failed)
{
    struct error err;
    json_t *findings = diagnosis_to_json(diagnosis);
    int result = json_file_save(findings, folder->findings_path, &err);
    json_decref(findings);
    if (result == 0) {
        resolve_all_sites(replay, sources);
        result = source_map_save(sources, folder->sources_path, &err);
    }
    if (result < 0 && !disk_has_failed)
        tell_user("%s", err.text);
}

static bool any_reaches(const struct finding *findings, enum threshold threshold)
{
    FOR_EACH (finding, findings) {
        if (finding_reaches(finding, threshold))
            return true;
    }
    return false;
}

static bool was_ended_by_error(const struct diagnosis *diagnosis)
{
    if (strcmp(diagnosis->outcome, OUTCOME_DEADLOCK) == 0)
        return true;
    return strcmp(diagnosis->outcome, OUTCOME_FINISHED) != 0 &&
           (any_reaches(diagnosis->findings, FAIL_ON_ERROR) ||
            any_reaches(diagnosis->suppressed, FAIL_ON_ERROR));
}

int verdict_exit_status(const struct diagnosis *diagnosis, const struct run_stop *stop,
                        int command_wait_status)
{
    if (any_reaches(diagnosis->findings, diagnosis->fail_on))
        return EXIT_FOUND_ERROR;
    if (stop->reason == STOP_TIMEOUT)
        return EXIT_TIMED_OUT;
    if (stop->reason == STOP_SIGNAL)
        return EXIT_BY_SIGNAL + stop->signal;
    /* A job that had to be ended never passes for a success, whatever its launcher says. */
    if (stop->reason == STOP_HANG && shell_status(command_wait_status) == 0)
        return EXIT_BY_SIGNAL + SIGTERM;
    /* An error can be accepted, but the rest of the job that it ended was never checked. */
    if (was_ended_by_error(diagnosis) && shell_status(command_wait_status) == 0)
        return EXIT_FOUND_ERROR;
    return shell_status(command_wait_status);
}
