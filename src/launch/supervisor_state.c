#include "launch/supervisor_state.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include "base/containers.h"

void supervisor_read_signals(struct supervisor *supervisor)
{
    const struct job_processes *job = supervisor->plan->job;
    struct signalfd_siginfo info;
    while (read(supervisor->signals, &info, sizeof info) == sizeof info) {
        bool is_from_front = (int)info.ssi_signo == SIGNAL_FROM_FRONT;
        int number = (int)info.ssi_signo;
        /* The kernel sends it with no value when the front process is killed. */
        if (is_from_front)
            number = info.ssi_code == SI_QUEUE ? info.ssi_int : SIGKILL;
        if (supervisor->slurm)
            slurm_watch_take_signal(supervisor->slurm, (int)info.ssi_signo, (pid_t)info.ssi_pid);
        if (number == SIGUSR1 || number == SIGUSR2) {
            if (is_from_front && job->command && !job->has_ended)
                kill(job->command, number);
        } else if (number != SIGCHLD && !supervisor->interruption) {
            supervisor->interruption = number;
        }
    }
}

void supervisor_collect_litter(struct supervisor *supervisor)
{
    FOR_EACH (process, supervisor->agent->processes) {
        if (!(*process)->death_order && (*process)->life.pid)
            litter_collect(&supervisor->litter, (*process)->life.pid);
    }
}
