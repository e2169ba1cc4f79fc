#include "launch/dismissal.h"

#include <signal.h>

#include "base/clock.h"
#include "base/containers.h"

struct dismissal dismissal_begin(const pid_t *family)
{
    struct dismissal dismissal = {.start_ms = clock_milliseconds()};
    FOR_EACH (pid, family)
        litter_collect(&dismissal.litter, *pid);
    FOR_EACH (pid, family) {
        struct dismissed_process member = {process_identify(*pid), process_role(*pid, &dismissal.litter)};
        if (!member.process.pid)
            continue;
        arrput(dismissal.members, member);
        /* Not killed yet, so that a rank's handler can finish without its output failing. */
        if (member.role == ROLE_SPARE_LAUNCHER) {
            kill(*pid, SIGSTOP);
        } else {
            kill(*pid, SIGTERM);
            kill(*pid, SIGCONT);
        }
    }
    return dismissal;
}

/* Returns whether any process of that role was still alive. */
static bool kill_if(const struct dismissal *dismissal, enum process_role role, bool is_overdue)
{
    bool some_live = false;
    FOR_EACH (member, dismissal->members) {
        if (member->role != role || !process_is_alive(member->process))
            continue;
        some_live = true;
        if (is_overdue)
            kill(member->process.pid, SIGKILL);
    }
    return some_live;
}

/* Returns true, and has freed everything, once there is nothing more to do. */
static bool dismissal_advance(struct dismissal *dismissal)
{
    uint64_t waited_ms = clock_milliseconds() - dismissal->start_ms;
    bool is_out_of_time = waited_ms > LAUNCHER_GRACE_MS;
    bool some_live = kill_if(dismissal, ROLE_WORKER, waited_ms > RANK_GRACE_MS);
    some_live |= kill_if(dismissal, ROLE_TIDY_LAUNCHER, is_out_of_time);
    if (some_live && !is_out_of_time)
        return false;
    /* Before the launcher dies, because the next job starts then, and makes its files in the same folder. */
    litter_remove(&dismissal->litter);
    kill_if(dismissal, ROLE_SPARE_LAUNCHER, true);
    arrfree(dismissal->members);
    return true;
}

void dismissals_advance(struct dismissal **dismissals)
{
    for (ptrdiff_t i = arrlen(*dismissals) - 1; i >= 0; i--) {
        if (dismissal_advance(&(*dismissals)[i]))
            arrdel(*dismissals, i);
    }
}
