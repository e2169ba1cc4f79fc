/* The process that the user starts. It does little but wait for the supervisor, so that either can die
 * without harm: if the supervisor does, the job goes on unrecorded; if this one is killed, the supervisor
 * reports and clears up. */
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "agent/agent.h"
#include "analysis/diagnose.h"
#include "analysis/lint_record.h"
#include "base/containers.h"
#include "base/exit_status.h"
#include "base/text.h"
#include "launch/launcher.h"
#include "launch/program.h"
#include "launch/slurm/srun_command.h"
#include "launch/spread/launcher_calls.h"
#include "launch/supervisor.h"
#include "launch/task_job.h"
#include "launch/verdict.h"
#include "tree/mailbox.h"

static void block_signals(struct supervision *plan)
{
    const int watched[] = {SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2, SIGCHLD, SIGNAL_FROM_FRONT};
    sigemptyset(&plan->watched_signals);
    for (size_t i = 0; i < COUNT_OF(watched); i++)
        sigaddset(&plan->watched_signals, watched[i]);
    struct sigaction hang_up;
    bool is_under_nohup = sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler == SIG_IGN;
    if (!is_under_nohup)
        sigaddset(&plan->watched_signals, SIGHUP);

    /* A closed pipe or a file size limit is then an error to report, and not the end. */
    sigset_t blocked = plan->watched_signals;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &blocked, &plan->original_mask);
}

static int await_supervisor(const struct supervision *plan, pid_t supervisor)
{
    int status = 0;
    while (waitpid(supervisor, &status, WNOHANG) == 0) {
        int number = sigwaitinfo(&plan->watched_signals, NULL);
        if (number > 0 && number != SIGCHLD)
            sigqueue(supervisor, SIGNAL_FROM_FRONT, (union sigval){.sival_int = number});
    }
    return status;
}

static struct run_stop await_unwatched_job(const struct supervision *plan)
{
    while (job_reap(plan->job) && !plan->job->has_ended) {
        int number = sigwaitinfo(&plan->watched_signals, NULL);
        if (number == SIGUSR1 || number == SIGUSR2) {
            kill(plan->job->command, number);
        } else if (number > 0 && number != SIGCHLD) {
            struct litter litter = {0};
            job_dismiss(&litter);
            job_await_end(plan->job, &litter);
            return (struct run_stop){.reason = STOP_SIGNAL, .signal = number};
        }
    }
    return (struct run_stop){0};
}

static int carry_on_alone(const struct supervision *plan, int supervisor_status)
{
    plan->rings->hub->closed = true;
    mailbox_remove(plan->folder->path);
    /* A provisional report would hide all that follows it. */
    unlink(plan->folder->findings_path);
    tell_user("the agent died (%s); the job goes on, but is no longer watched",
              strsignal(WTERMSIG(supervisor_status)));
    struct run_stop stop = await_unwatched_job(plan);

    struct error err;
    struct error damage;
    struct diagnosis *diagnosis = NULL;
    int command_status = plan->job->has_ended ? plan->job->wait_status : UNKNOWN_STATUS;
    if (agent_recover(plan->rings, plan->folder->events_path, command_status, &err) == 0)
        diagnosis = diagnose_stored_run(plan->folder, &damage, &err);
    if (!diagnosis) {
        tell_user("%s", err.text);
        return EXIT_PARLENS_FAILED;
    }
    plan->request->show_verdict(plan->request, diagnosis);
    int status = verdict_exit_status(diagnosis, &stop, plan->job->wait_status);
    diagnosis_destroy(diagnosis);
    return status;
}

static int run_supervised(struct supervision *plan)
{
    plan->job = mmap(NULL, sizeof *plan->job, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t supervisor = plan->job == MAP_FAILED ? -1 : fork();
    if (supervisor < 0) {
        tell_user("cannot start the agent: %s", strerror(errno));
        run_folder_discard(plan->folder);
        return EXIT_PARLENS_FAILED;
    }
    if (supervisor == 0) {
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        prctl(PR_SET_PDEATHSIG, SIGNAL_FROM_FRONT);
        prctl(PR_SET_NAME, "parlens-agent");
        return supervise(plan);
    }
    int status = await_supervisor(plan, supervisor);
    return WIFEXITED(status) ? WEXITSTATUS(status) : carry_on_alone(plan, status);
}

/* The manifest names a built program as the user did. */
static struct run_folder *create_folder(const struct supervision *plan, struct error *err)
{
    const struct run_request *request = plan->request;
    const char *program = request->command[launched_program_place(request->command)];
    char **words = NULL;
    for (char *const *word = plan->launch_command; *word; word++)
        arrput(words, text_copy(request->source && text_equal(*word, program) ? request->source : *word));
    arrput(words, NULL);
    struct run_folder *folder =
        run_folder_create(request->folder, words, request->ranks, plan->rings->path, err);
    texts_free(words);
    struct error problem;
    if (folder && request->lint && lint_record_save(request->lint, false, folder, &problem) < 0)
        tell_user("%s", problem.text);
    return folder;
}

static int prepare(struct supervision *plan, char ***launch_command, struct run_folder **folder,
                   struct error *err)
{
    const struct run_request *request = plan->request;
    int status = program_check(request->command[0], err);
    if (status != 0)
        return status;
    if (srun_check_use(request->command, request->ranks > 0, err) < 0)
        return EXIT_USAGE;
    srun_warn_of_hasty_script(request->folder);
    const char *program = request->command[launched_program_place(request->command)];
    bool runs_tasks = program && program_runs_tasks(program);
    if (request->ranks > (runs_tasks ? 1 : 0)) {
        *launch_command = launcher_command(request->command, request->ranks, request->family, err);
        if (!*launch_command)
            return EXIT_PARLENS_FAILED;
    }
    plan->launch_command = *launch_command ? *launch_command : request->command;
    if (runs_tasks)
        task_job_unbind(plan->launch_command);
    block_signals(plan);
    plan->rings = ring_folder_create(err);
    if (plan->rings)
        *folder = create_folder(plan, err);
    plan->folder = *folder;
    return *folder ? 0 : EXIT_PARLENS_FAILED;
}

int run_job(const struct run_request *request)
{
    struct supervision plan = {.request = request};
    char **launch_command = NULL;
    struct run_folder *folder = NULL;
    struct error err;
    /* If it were ignored, as a parent may have left it, no child's status could be had. */
    signal(SIGCHLD, SIG_DFL);
    int status = prepare(&plan, &launch_command, &folder, &err);
    if (status == 0)
        status = run_supervised(&plan);
    else
        tell_user("%s", err.text);
    ring_folder_remove(plan.rings);
    run_folder_destroy(folder);
    texts_free(launch_command);
    return status;
}

int refuse_job(const struct run_request *request, struct diagnosis *lint)
{
    struct error err;
    struct run_folder *folder =
        run_folder_create(request->folder, request->command, request->ranks, "", &err);
    int result = folder ? lint_record_save(lint, true, folder, &err) : -1;
    run_folder_destroy(folder);
    if (result < 0) {
        tell_user("%s", err.text);
        return EXIT_PARLENS_FAILED;
    }
    request->show_verdict(request, lint);
    int status = verdict_exit_status(lint, &(struct run_stop){0}, 0);
    return status != 0 ? status : EXIT_NOT_EXECUTABLE;
}
