#include "debug/link/invitation.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "analysis/diagnosis.h"
#include "base/clock.h"
#include "base/text.h"
#include "debug/link/calling_card.h"
#include "log/run_folder.h"

enum {
    PATIENCE_SECONDS = 20
};

/* A report on a job that was cut short may be the provisional one before Slurm's time limit. */
static bool has_final_report(const struct run_folder *folder)
{
    json_t *report = json_load_file(folder->findings_path, 0, NULL);
    const char *outcome = json_string_value(json_object_get(report, "outcome"));
    bool is_final = outcome && !text_equal(outcome, OUTCOME_KILLED) && !text_equal(outcome, OUTCOME_TIMEOUT);
    json_decref(report);
    return is_final;
}

static int check_run(const struct run_folder *folder, bool is_near, struct error *err)
{
    struct utsname system;
    uname(&system);
    if (!is_near && (text_equal(folder->host, system.nodename) || has_final_report(folder)))
        return fail(err, "the job of %s has ended; `parlens report` shows what it found", folder->path);
    struct stat status;
    if (stat(folder->manifest_path, &status) == 0 && status.st_uid != geteuid())
        return fail(err, "%s is another user's run, and a job lets only its own user attach", folder->path);
    return 0;
}

struct listener *invitation_leave(struct invitation *invitation, const char *run_folder, struct error *err)
{
    struct run_folder *folder = run_folder_open(run_folder, err);
    if (!folder)
        return NULL;
    /* The rings are on the root's node alone, and only while the run lasts. */
    bool is_near = folder->ring_folder && access(folder->ring_folder, F_OK) == 0;
    struct listener *listener = NULL;
    if (check_run(folder, is_near, err) == 0) {
        char *prefix = text_format("%s/" INVITATION_PREFIX, folder->path);
        listener = listener_create(prefix, true, !is_near, err);
        free(prefix);
    }
    *invitation = (struct invitation){.run_folder = text_copy(folder->path),
                                      .host = text_copy(folder->host ? folder->host : "its host"),
                                      .expiry_ms = clock_milliseconds() +
                                                   (uint64_t)PATIENCE_SECONDS * MILLISECONDS_PER_SECOND};
    run_folder_destroy(folder);
    return listener;
}

void invitation_free(struct invitation *invitation)
{
    free(invitation->run_folder);
    free(invitation->host);
}

int invitation_check(const struct invitation *invitation, const struct listener *listener, struct error *err)
{
    if (!invitation->run_folder || listener_state(listener) != LISTENER_WAITING ||
        clock_milliseconds() < invitation->expiry_ms)
        return 0;
    if (access(listener_path(listener), F_OK) == 0)
        return fail(err, "the job of %s did not answer within %d s; see whether it still runs on %s",
                    invitation->run_folder, PATIENCE_SECONDS, invitation->host);
    return fail(err, "the job of %s runs, but cannot reach this host by TCP; attach with --ssh %s",
                invitation->run_folder, invitation->host);
}
