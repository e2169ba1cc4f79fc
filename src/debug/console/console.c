#include "debug/console/console.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/exit_status.h"
#include "base/text.h"
#include "debug/console/conversation.h"
#include "debug/console/interrupts.h"
#include "debug/console/json_input.h"
#include "debug/console/script.h"
#include "debug/console/user_files.h"

/* Tools get no surprise from the user's own init file. */
static int open_init_file(const struct console_plan *plan, struct script *init, struct error *err)
{
    if (plan->init_path)
        return script_open(init, plan->init_path, err);
    char *path = plan->speaks_json ? NULL : user_init_path();
    int result = path && access(path, F_OK) == 0 ? script_open(init, path, err) : 0;
    free(path);
    return result;
}

static bool has_launched(const struct client *client)
{
    return client->plan->link.way == LINK_LAUNCH;
}

static void await_hello(struct client *client)
{
    while (!client->hello && client_is_connected(client)) {
        client_wait(client, -1);
        if (!interrupts_take())
            continue;
        if (has_launched(client))
            client_quit(client);
        client->was_interrupted = true;
        return;
    }
}

static int exit_status(const struct client *client, bool is_batch)
{
    if (interrupts_ending_signal())
        return EXIT_BY_SIGNAL + interrupts_ending_signal();
    if (client->was_interrupted)
        return EXIT_BY_SIGNAL + SIGINT;
    if (!client->has_exited && !client->has_left)
        return EXIT_PARLENS_FAILED;
    if (!client->hello && client->job_status == 0) {
        tell_user("the job ended before it could take a command, so none was run");
        return EXIT_PARLENS_FAILED;
    }
    if (is_batch && client->refusals > 0)
        return EXIT_COMMAND_REFUSED;
    bool was_only_ended = client->has_ended_job && client->job_status > EXIT_BY_SIGNAL;
    return was_only_ended ? 0 : client->job_status;
}

static void serve_user(struct client *client, struct script *init, struct script *batch)
{
    await_hello(client);
    if (!client->hello || client->was_interrupted)
        return;
    bool is_whole = !init->name || script_run(init, client);
    if (batch->name)
        client->was_interrupted = !is_whole || !script_run(batch, client);
    else if (client->plan->speaks_json)
        json_input_serve(client);
    else
        conversation_hold(client);
    /* A tool's input also ends when the tool dies. */
    bool ends_job = has_launched(client) && (batch->name || !client->plan->speaks_json);
    if (ends_job && !client->has_exited && client_is_connected(client))
        client_quit(client);
}

static int run_client(const struct console_plan *plan, struct script *init, struct script *batch)
{
    interrupts_catch();
    struct error err;
    struct client client = {
        .plan = plan, .link = link_open(&plan->link, &err), .display.speaks_json = plan->speaks_json};
    if (!client.link) {
        tell_user("%s", err.text);
        return EXIT_PARLENS_FAILED;
    }
    serve_user(&client, init, batch);
    client_leave(&client);
    int status = exit_status(&client, batch->name != NULL);
    if (client.display.problem) {
        tell_user("cannot write to standard output: %s%s", strerror(client.display.problem),
                  client.has_exited ? "" : "; the job goes on");
        clearerr(stdout);
        status = EXIT_PARLENS_FAILED;
    }
    client_free(&client);
    return status;
}

int console_run(const struct console_plan *plan)
{
    const char *script_path = plan->script_path;
    if (!script_path && !plan->speaks_json && !isatty(STDIN_FILENO))
        script_path = "-";
    struct error err;
    struct script init = {0};
    struct script batch = {0};
    int status = EXIT_USAGE;
    if (open_init_file(plan, &init, &err) < 0 || (script_path && script_open(&batch, script_path, &err) < 0))
        tell_user("%s", err.text);
    else
        status = run_client(plan, &init, &batch);
    script_close(&init);
    script_close(&batch);
    return status;
}
