#include "debug/dap/adapter.h"

#include "base/containers.h"
#include "base/text.h"
#include "base/text_list.h"
#include "debug/dap/frames.h"

const char *text_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

void adapter_free(struct adapter *adapter)
{
    link_close(adapter->link);
    json_decref(adapter->opening);
    json_decref(adapter->overtaken_events);
    json_decref(adapter->breakpoints);
    json_decref(adapter->stacks);
    json_decref(adapter->containers);
    free(adapter->early_complaints);
}

static void send_message(struct adapter *adapter, json_t *message)
{
    json_object_set_new(message, "seq", json_integer(++adapter->last_sequence));
    frame_write(adapter->editor, message);
    json_decref(message);
}

static json_t *response_to(const json_t *request, bool is_success, json_t *body)
{
    const char *command = text_in(request, "command");
    return json_pack("{ss sI ss sb so*}", "type", "response", "request_seq", member_number(request, "seq"),
                     "command", command ? command : "", "success", is_success, "body", body);
}

void adapter_respond(struct adapter *adapter, const json_t *request, json_t *body)
{
    send_message(adapter, response_to(request, true, body));
}

/* And printable. */
static char *as_one_line(const char *lines)
{
    char **parts = text_split(lines ? lines : "", "\r\n");
    char *joined = text_copy("");
    FOR_EACH (part, parts)
        text_append(&joined, "%s%s", part == parts ? "" : " ", *part);
    char *printable = text_printable(joined);
    free(joined);
    texts_free(parts);
    return printable;
}

void adapter_refuse(struct adapter *adapter, const json_t *request, const char *reason)
{
    char *printable = as_one_line(reason);
    json_t *response = response_to(request, false, json_object());
    json_object_set_new(response, "message", json_string(printable));
    free(printable);
    send_message(adapter, response);
}

void adapter_tell(struct adapter *adapter, const char *event, json_t *body)
{
    send_message(adapter, json_pack("{ss ss so*}", "type", "event", "event", event, "body", body));
}

void adapter_print(struct adapter *adapter, const char *category, const char *text)
{
    if (text && *text)
        adapter_tell(adapter, "output", json_pack("{ss ss}", "category", category, "output", text));
}

void adapter_complain(struct adapter *adapter, const char *subject, const char *reason)
{
    char *printable = text_printable(reason);
    char *line = text_format("%s: %s\n", subject, printable);
    adapter_print(adapter, "important", line);
    free(line);
    free(printable);
}

/* Returns NULL if the link closes first. */
static json_t *await_response(struct adapter *adapter, json_int_t id)
{
    for (;;) {
        json_t *packet = link_take(adapter->link);
        if (!packet) {
            link_wait(adapter->link, -1, -1);
        } else if (text_equal(text_in(packet, "type"), "event")) {
            json_array_append_new(adapter->overtaken_events, packet);
            if (text_equal(text_in(packet, "code"), "closed"))
                return NULL;
        } else if (member_number(packet, "id") == id || text_equal(text_in(packet, "code"), "bad-packet")) {
            return packet;
        } else {
            json_decref(packet);
        }
    }
}

json_t *adapter_ask(struct adapter *adapter, const char *code, const char *text, struct error *err)
{
    if (!adapter->has_greeted) {
        fail(err, "there is no job yet");
        return NULL;
    }
    json_t *response =
        adapter->has_ended ? NULL : await_response(adapter, link_request(adapter->link, code, text));
    if (!response) {
        adapter->has_ended = true;
        fail(err, "the job has ended");
        return NULL;
    }
    if (text_equal(text_in(response, "code"), "ok"))
        return response;
    char *reason = as_one_line(text_in(response, "text"));
    fail(err, "%s", reason);
    free(reason);
    json_decref(response);
    return NULL;
}

/* Takes the line. */
static json_t *send_line(struct adapter *adapter, char *line, struct error *err)
{
    json_t *response = adapter_ask(adapter, "command", line, err);
    free(line);
    return response;
}

json_t *adapter_command(struct adapter *adapter, struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *response = send_line(adapter, text_format_list(format, arguments), err);
    va_end(arguments);
    return response;
}

json_t *adapter_order(struct adapter *adapter, struct error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *response = send_line(adapter, text_format_list(format, arguments), err);
    va_end(arguments);
    json_t *body = response ? json_object() : NULL;
    json_decref(response);
    return body;
}

void adapter_forget_stop(struct adapter *adapter)
{
    json_decref(adapter->stacks);
    adapter->stacks = NULL;
    json_array_clear(adapter->containers);
}

const json_t *adapter_setting(const struct adapter *adapter, const char *name)
{
    return json_object_get(json_object_get(adapter->opening, "arguments"), name);
}

int adapter_rank_asked(const struct adapter *adapter, const json_t *arguments, struct error *err)
{
    json_int_t thread = member_number(arguments, "threadId");
    if (thread < thread_of_rank(0) || thread >= thread_of_rank(adapter->ranks))
        return fail(err, "no rank has the thread id %" JSON_INTEGER_FORMAT, thread);
    return (int)thread - thread_of_rank(0);
}
