#include "debug/dap/lifecycle.h"

#include "base/memory.h"
#include "base/text.h"
#include "debug/dap/breakpoints.h"
#include "debug/dap/settings.h"

static const char *const CAPABILITIES[] = {
    "supportsConfigurationDoneRequest", "supportsConditionalBreakpoints", "supportsFunctionBreakpoints",
    "supportsEvaluateForHovers",        "supportsCompletionsRequest",     "supportsDelayedStackTraceLoading",
    "supportsTerminateRequest",         "supportTerminateDebuggee"};

json_t *dap_initialize(struct adapter *adapter, const json_t *arguments, struct error *err)
{
    const char *path_format = text_in(arguments, "pathFormat");
    if (path_format && !text_equal(path_format, "path")) {
        fail(err, "Parlens names sources by their paths, so pathFormat must be \"path\"");
        return NULL;
    }
    adapter->first_line = json_is_false(json_object_get(arguments, "linesStartAt1")) ? 0 : 1;
    adapter->first_column = json_is_false(json_object_get(arguments, "columnsStartAt1")) ? 0 : 1;
    json_t *body = json_pack("{so}", "exceptionBreakpointFilters", exception_filters());
    for (size_t i = 0; i < COUNT_OF(CAPABILITIES); i++)
        json_object_set_new(body, CAPABILITIES[i], json_true());
    return body;
}

void lifecycle_open(struct adapter *adapter, json_t *request)
{
    if (adapter->opening) {
        adapter_refuse(adapter, request, "this adapter has a job already; start another for the next");
        return;
    }
    struct error err;
    adapter->was_launched = text_equal(text_in(request, "command"), "launch");
    adapter->link = settings_open_link(json_object_get(request, "arguments"), adapter->was_launched, &err);
    if (adapter->link)
        adapter->opening = json_incref(request);
    else
        adapter_refuse(adapter, request, err.text);
}

static void run_first_commands(struct adapter *adapter)
{
    size_t index = 0;
    const json_t *line = NULL;
    json_array_foreach (adapter_setting(adapter, "commands"), index, line) {
        struct error err;
        json_t *response = adapter_ask(adapter, "command", json_string_value(line), &err);
        if (response)
            adapter_print(adapter, "console", text_in(response, "text"));
        else
            adapter_complain(adapter, json_string_value(line), err.text);
        json_decref(response);
    }
}

void lifecycle_greet(struct adapter *adapter, const json_t *hello)
{
    const json_t *data = json_object_get(hello, "data");
    adapter->has_greeted = true;
    adapter->is_mpi = text_equal(text_in(data, "model"), "mpi");
    adapter->ranks = (int)member_number(data, "ranks");
    adapter->is_started = !text_equal(text_in(data, "state"), "not-started");
    adapter->is_running = text_equal(text_in(data, "state"), "running");
    adapter_print(adapter, "console", text_in(hello, "text"));
    adapter_respond(adapter, adapter->opening, NULL);
    run_first_commands(adapter);
    /* Only now can a breakpoint be checked against the program. */
    adapter_tell(adapter, "initialized", NULL);
}

static void tell_standing(struct adapter *adapter, const char *reason)
{
    adapter_tell(
        adapter, "stopped",
        json_pack("{ss si sb}", "reason", reason, "threadId", thread_of_rank(0), "allThreadsStopped", true));
}

json_t *dap_configuration_done(struct adapter *adapter, const json_t *arguments, struct error *err)
{
    (void)arguments;
    if (adapter->is_running)
        return json_object();
    if (adapter->is_started || json_is_true(adapter_setting(adapter, "stopOnEntry"))) {
        tell_standing(adapter, adapter->is_started ? "pause" : "entry");
        return json_object();
    }
    return adapter_order(adapter, err, "start");
}

void lifecycle_end(struct adapter *adapter, const char *reason)
{
    if (!adapter->has_greeted)
        adapter_refuse(adapter, adapter->opening,
                       adapter->early_complaints ? adapter->early_complaints : reason);
    adapter->has_ended = true;
    link_close(adapter->link);
    adapter->link = NULL;
    adapter_tell(adapter, "terminated", NULL);
}

json_t *dap_terminate(struct adapter *adapter, const json_t *arguments, struct error *err)
{
    (void)arguments;
    if (adapter->has_greeted)
        return adapter->has_ended ? json_object() : adapter_order(adapter, err, "quit");
    /* Merely leaving would let it run on. */
    if (adapter->link && adapter->was_launched)
        link_request(adapter->link, "command", "quit");
    if (adapter->link)
        lifecycle_end(adapter, "stopped before the job began");
    return json_object();
}

json_t *dap_disconnect(struct adapter *adapter, const json_t *arguments, struct error *err)
{
    const json_t *choice = json_object_get(arguments, "terminateDebuggee");
    bool ends_job = json_is_boolean(choice) ? json_is_true(choice) : adapter->was_launched;
    adapter->is_over = true;
    if (ends_job)
        json_decref(dap_terminate(adapter, arguments, err));
    return json_object();
}
