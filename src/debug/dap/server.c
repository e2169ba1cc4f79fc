#include "debug/dap/server.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "debug/dap/breakpoints.h"
#include "debug/dap/control.h"
#include "debug/dap/evaluation.h"
#include "debug/dap/frames.h"
#include "debug/dap/job_events.h"
#include "debug/dap/lifecycle.h"
#include "debug/dap/stacks.h"
#include "debug/dap/variables.h"

static const struct {
    const char *command;
    request_handler *handle;
} REQUESTS[] = {
    {"initialize", dap_initialize},
    {"configurationDone", dap_configuration_done},
    {"terminate", dap_terminate},
    {"disconnect", dap_disconnect},
    {"setBreakpoints", dap_set_breakpoints},
    {"setFunctionBreakpoints", dap_set_function_breakpoints},
    {"setExceptionBreakpoints", dap_set_exception_breakpoints},
    {"continue", dap_continue},
    {"pause", dap_pause},
    {"next", dap_step},
    {"stepIn", dap_step},
    {"stepOut", dap_step},
    {"threads", dap_threads},
    {"stackTrace", dap_stack_trace},
    {"scopes", dap_scopes},
    {"variables", dap_variables},
    {"evaluate", dap_evaluate},
    {"completions", dap_completions},
};

static json_t *handle(struct adapter *adapter, const char *command, const json_t *arguments,
                      struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(REQUESTS); i++) {
        if (text_equal(REQUESTS[i].command, command))
            return REQUESTS[i].handle(adapter, arguments, err);
    }
    fail(err, "Parlens does not support the request '%s'", command ? command : "");
    return NULL;
}

static void answer(struct adapter *adapter, json_t *request)
{
    if (!text_equal(text_in(request, "type"), "request"))
        return;
    const char *command = text_in(request, "command");
    if (text_equal(command, "launch") || text_equal(command, "attach")) {
        lifecycle_open(adapter, request);
        return;
    }
    struct error err;
    json_t *body = handle(adapter, command, json_object_get(request, "arguments"), &err);
    if (body)
        adapter_respond(adapter, request, body);
    else
        adapter_refuse(adapter, request, err.text);
}

static int answer_all(struct adapter *adapter, struct frame_reader *reader, struct error *err)
{
    while (!adapter->is_over) {
        json_t *request = NULL;
        switch (frames_take(reader, &request, err)) {
        case FRAME_TAKEN:
            answer(adapter, request);
            json_decref(request);
            pass_events_on(adapter);
            break;
        case FRAME_SKIPPED:
            adapter_complain(adapter, "from the editor", err->text);
            break;
        case FRAME_INCOMPLETE:
            return 0;
        case FRAME_LOST:
            return -1;
        }
    }
    return 0;
}

static int hear_editor(struct adapter *adapter, struct frame_reader *reader, struct error *err)
{
    char bytes[BUFSIZ];
    ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
    if (size < 0)
        return errno == EINTR ? 0 : fail(err, "cannot read standard input: %s", strerror(errno));
    /* An editor that dies leaves the job running, like any client. */
    adapter->is_over = size == 0;
    frames_add(reader, bytes, (size_t)size);
    return answer_all(adapter, reader, err);
}

int dap_serve(struct error *err)
{
    struct adapter adapter = {.editor = stdout,
                              .first_line = 1,
                              .first_column = 1,
                              .overtaken_events = json_array(),
                              .breakpoints = json_object(),
                              .containers = json_array()};
    struct frame_reader reader = {0};
    int status = 0;
    while (!adapter.is_over && status == 0) {
        if (!adapter.link || link_wait(adapter.link, STDIN_FILENO, -1))
            status = hear_editor(&adapter, &reader, err);
        pass_events_on(&adapter);
    }
    frames_free(&reader);
    adapter_free(&adapter);
    return status;
}
