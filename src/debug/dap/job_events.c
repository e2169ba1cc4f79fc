#include "debug/dap/job_events.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "debug/dap/lifecycle.h"
#include "debug/language/rank_ranges.h"

enum {
    /* So that a job that floods the editor can still be paused. */
    MOST_EVENTS_AT_ONCE = 16
};

static const char *editor_reason(const char *reason)
{
    if (text_equal(reason, "breakpoint") || text_equal(reason, "spy"))
        return "breakpoint";
    if (text_equal(reason, "step"))
        return "step";
    if (text_equal(reason, "pause") || text_equal(reason, "held"))
        return "pause";
    return "exception";
}

static json_t *first_line_of(const char *text)
{
    return text ? json_stringn(text, strcspn(text, "\n")) : NULL;
}

static void on_stopped(struct adapter *adapter, const json_t *event)
{
    const json_t *causes = json_object_get(json_object_get(event, "data"), "causes");
    json_t *points = json_array();
    size_t index = 0;
    const json_t *cause = NULL;
    json_array_foreach (causes, index, cause) {
        if (text_equal(text_in(cause, "reason"), "breakpoint"))
            json_array_append(points, json_object_get(cause, "point"));
    }
    adapter->is_running = false;
    adapter->is_started = true;
    adapter_forget_stop(adapter);
    adapter_print(adapter, "console", text_in(event, "text"));
    const json_t *first = json_array_get(causes, 0);
    adapter_tell(adapter, "stopped",
                 json_pack("{ss si sb so so*}", "reason", editor_reason(text_in(first, "reason")), "threadId",
                           thread_of_rank(ranks_first(json_object_get(first, "ranks"))), "allThreadsStopped",
                           true, "hitBreakpointIds", points, "text", first_line_of(text_in(first, "text"))));
}

/* It may also have been set going from the editor's console, or by another client. */
static void on_running(struct adapter *adapter, const json_t *event)
{
    (void)event;
    adapter->is_running = true;
    adapter->is_started = true;
    adapter_forget_stop(adapter);
    adapter_tell(adapter, "continued",
                 json_pack("{si sb}", "threadId", thread_of_rank(0), "allThreadsContinued", true));
}

static void on_output(struct adapter *adapter, const json_t *event)
{
    bool is_error = text_equal(text_in(json_object_get(event, "data"), "stream"), "stderr");
    adapter_print(adapter, is_error ? "stderr" : "stdout", text_in(event, "text"));
    if (is_error && !adapter->has_greeted)
        text_append(&adapter->early_complaints, "%s", text_in(event, "text"));
}

static void on_exited(struct adapter *adapter, const json_t *event)
{
    adapter_print(adapter, "console", text_in(event, "text"));
    adapter_tell(adapter, "exited",
                 json_pack("{sI}", "exitCode", member_number(json_object_get(event, "data"), "status")));
    lifecycle_end(adapter, text_in(event, "text"));
}

static void on_closed(struct adapter *adapter, const json_t *event)
{
    adapter_print(adapter, "console", text_in(event, "text"));
    lifecycle_end(adapter, text_in(event, "text"));
}

static const struct {
    const char *code;
    void (*pass_on)(struct adapter *adapter, const json_t *event);
} EVENTS[] = {
    {"hello", lifecycle_greet}, {"stopped", on_stopped}, {"running", on_running},
    {"output", on_output},      {"exited", on_exited},   {"closed", on_closed},
};

static void pass_on(struct adapter *adapter, const json_t *event)
{
    for (size_t i = 0; i < COUNT_OF(EVENTS); i++) {
        if (text_equal(EVENTS[i].code, text_in(event, "code"))) {
            EVENTS[i].pass_on(adapter, event);
            return;
        }
    }
    adapter_print(adapter, "console", text_in(event, "text"));
}

static json_t *next_event(struct adapter *adapter)
{
    if (!adapter->link)
        return NULL;
    json_t *overtaken = json_incref(json_array_get(adapter->overtaken_events, 0));
    if (!overtaken)
        return link_take(adapter->link);
    json_array_remove(adapter->overtaken_events, 0);
    return overtaken;
}

void pass_events_on(struct adapter *adapter)
{
    for (int count = 0; count < MOST_EVENTS_AT_ONCE || json_array_size(adapter->overtaken_events) > 0;
         count++) {
        json_t *event = next_event(adapter);
        if (!event)
            return;
        pass_on(adapter, event);
        json_decref(event);
    }
}
