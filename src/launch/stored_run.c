#include "launch/stored_run.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "agent/agent.h"
#include "analysis/diagnose.h"
#include "analysis/diagnosis_json.h"
#include "base/json_file.h"
#include "tree/mailbox.h"

static void recover_leftover_rings(const struct run_folder *folder)
{
    struct utsname system;
    uname(&system);
    bool ran_here = folder->host && folder->ring_folder && strcmp(folder->host, system.nodename) == 0;
    struct ring_folder *rings = ran_here ? ring_folder_reclaim(folder->ring_folder) : NULL;
    if (!rings)
        return;
    struct error err;
    if (access(folder->findings_path, F_OK) == 0 ||
        agent_recover(rings, folder->events_path, UNKNOWN_STATUS, &err) == 0) {
        ring_folder_remove(rings);
        mailbox_remove(folder->path);
    } else {
        tell_user("the run's last events are still in %s: %s", rings->path, err.text);
        ring_folder_close(rings);
    }
}

/* Returns NULL with `damage` set if the events must be analysed instead, and with `err` set if that is no
 * use. */
static struct diagnosis *load_findings(const struct run_folder *folder, struct error *damage,
                                       struct error *err)
{
    bool is_newer = false;
    json_t *document = json_file_load_versioned(folder->findings_path, DIAGNOSIS_FORMAT, &is_newer, damage);
    struct diagnosis *diagnosis = document ? diagnosis_from_json(document) : NULL;
    if (is_newer)
        *err = *damage;
    else if (document && !diagnosis)
        fail(damage, "%s is damaged", folder->findings_path);
    json_decref(document);
    return diagnosis;
}

static struct diagnosis *diagnose_folder(const struct run_folder *folder, bool reanalyses,
                                         struct error *damage, struct error *err)
{
    if (!reanalyses && access(folder->findings_path, F_OK) == 0) {
        struct diagnosis *stored = load_findings(folder, damage, err);
        if (stored || err->text[0])
            return stored;
    }
    struct error event_damage;
    struct diagnosis *diagnosis = diagnose_stored_run(folder, &event_damage, err);
    if (diagnosis && damage->text[0])
        sentences_add(&diagnosis->gaps, "%s; the findings were recomputed from the events", damage->text);
    if (event_damage.text[0])
        *damage = event_damage;
    return diagnosis;
}

static void apply_policy(const struct run_folder *folder, const struct policy *other_rules,
                         struct diagnosis *diagnosis, struct error *damage)
{
    struct policy stored;
    struct error problem;
    if (policy_load(&stored, folder->path, &problem) < 0) {
        sentences_add(&diagnosis->gaps, "%s, so the run's own suppressions are not applied", problem.text);
        *damage = damage->text[0] ? *damage : problem;
    }
    policy_apply(&(struct policy){stored.fail_on, other_rules ? other_rules->rules : stored.rules},
                 diagnosis);
    policy_free(&stored);
}

struct diagnosis *stored_run_diagnosis(const char *path, bool reanalyses, const struct policy *other_rules,
                                       struct error *err)
{
    struct run_folder *folder = run_folder_open(path, err);
    if (!folder)
        return NULL;
    recover_leftover_rings(folder);
    struct error damage = {0};
    *err = (struct error){0};
    struct diagnosis *diagnosis = diagnose_folder(folder, reanalyses, &damage, err);
    if (diagnosis && folder->manifest_problem.text[0]) {
        sentences_add(&diagnosis->gaps, "%s", folder->manifest_problem.text);
        damage = damage.text[0] ? damage : folder->manifest_problem;
    }
    if (diagnosis)
        apply_policy(folder, other_rules, diagnosis, &damage);
    if (diagnosis && damage.text[0])
        tell_user("%s", damage.text);
    run_folder_destroy(folder);
    return diagnosis;
}
