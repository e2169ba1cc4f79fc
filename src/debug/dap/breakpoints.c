/* The adapter's `breakpoints` has an object for each group, which maps a command to the Breakpoint that it
 * set. */
#include "debug/dap/breakpoints.h"

#include "base/containers.h"
#include "base/text.h"
#include "debug/dap/paths.h"

/* No path begins like these. */
#define NAME_GROUP ":names"
#define FILTER_GROUP ":filters"

#define FINDING_FILTER "finding"

json_t *exception_filters(void)
{
    return json_pack("[{ss ss ss}]", "filter", FINDING_FILTER, "label", "First finding", "description",
                     "Pause an MPI job when Parlens finds a fault in it");
}

static json_t *unverified(const char *reason)
{
    char *printable = text_printable(reason);
    json_t *breakpoint = json_pack("{sb ss ss}", "verified", false, "reason", "failed", "message", printable);
    free(printable);
    return breakpoint;
}

static json_t *set_one(struct adapter *adapter, const char *command)
{
    if (json_is_true(adapter_setting(adapter, "noDebug")))
        return unverified("the job runs without debugging");
    struct error err;
    json_t *response = adapter_ask(adapter, "command", command, &err);
    if (!response)
        return unverified(err.text);
    const json_t *data = json_object_get(response, "data");
    json_t *breakpoint = json_pack("{sb sI}", "verified", true, "id", member_number(data, "point"));
    if (member_number(data, "line") > 0)
        json_object_set_new(breakpoint, "line",
                            json_integer(member_number(data, "line") - 1 + adapter->first_line));
    /* It stays set, as the place may be in a library that is loaded later. */
    if (text_in(data, "doubt"))
        json_object_update_new(breakpoint, json_pack("{sb ss ss}", "verified", false, "reason", "pending",
                                                     "message", text_in(data, "doubt")));
    json_decref(response);
    return breakpoint;
}

static void remove_others(struct adapter *adapter, json_t *before, const json_t *kept)
{
    const char *command = NULL;
    json_t *breakpoint = NULL;
    json_object_foreach (before, command, breakpoint) {
        /* It fails only if the user has removed it in the console. */
        struct error ignored;
        if (!json_object_get(kept, command))
            json_decref(adapter_command(adapter, &ignored, "break remove %" JSON_INTEGER_FORMAT,
                                        member_number(breakpoint, "id")));
    }
}

/* Takes the vector of commands, and returns the response's body. */
static json_t *replace_group(struct adapter *adapter, const char *group, char **commands)
{
    json_t *before = json_object_get(adapter->breakpoints, group);
    json_t *kept = json_object();
    json_t *listed = json_array();
    FOR_EACH (command, commands) {
        json_t *known = json_object_get(kept, *command);
        if (!known)
            known = json_object_get(before, *command);
        json_t *breakpoint = known ? json_incref(known) : set_one(adapter, *command);
        if (json_object_get(breakpoint, "id"))
            json_object_set(kept, *command, breakpoint);
        json_array_append_new(listed, json_copy(breakpoint));
        json_decref(breakpoint);
    }
    remove_others(adapter, before, kept);
    json_object_set_new(adapter->breakpoints, group, kept);
    texts_free(commands);
    return json_pack("{so}", "breakpoints", listed);
}

static char *with_condition(char *command, const json_t *wanted)
{
    const char *condition = text_in(wanted, "condition");
    if (condition && condition[strspn(condition, " \t")] != '\0')
        text_append(&command, " if %s", condition);
    return command;
}

static char *quoted_job_path(const struct adapter *adapter, const char *editor_path)
{
    char *path = path_for_job(adapter_setting(adapter, "sourceMap"), editor_path);
    json_t *string = json_string(path);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    json_decref(string);
    free(path);
    return quoted;
}

json_t *dap_set_breakpoints(struct adapter *adapter, const json_t *arguments, struct error *err)
{
    json_t *source = json_object_get(arguments, "source");
    if (!text_in(source, "path")) {
        fail(err, "a breakpoint needs a source with a path");
        return NULL;
    }
    char *file = quoted_job_path(adapter, text_in(source, "path"));
    char **commands = NULL;
    size_t index = 0;
    json_t *item = NULL;
    json_array_foreach (json_object_get(arguments, "breakpoints"), index, item) {
        json_int_t line = (int)member_number(item, "line") + 1LL - adapter->first_line;
        arrput(commands, with_condition(text_format("break %s:%" JSON_INTEGER_FORMAT, file, line), item));
    }
    free(file);

    json_t *body = replace_group(adapter, text_in(source, "path"), commands);
    json_array_foreach (json_object_get(body, "breakpoints"), index, item) {
        json_t *wanted = json_array_get(json_object_get(arguments, "breakpoints"), index);
        json_object_set(item, "source", source);
        if (!json_object_get(item, "line"))
            json_object_set_new(item, "line", json_integer(member_number(wanted, "line")));
    }
    return body;
}

json_t *dap_set_function_breakpoints(struct adapter *adapter, const json_t *arguments, struct error *err)
{
    char **commands = NULL;
    size_t index = 0;
    const json_t *wanted = NULL;
    json_array_foreach (json_object_get(arguments, "breakpoints"), index, wanted) {
        if (!text_in(wanted, "name")) {
            texts_free(commands);
            fail(err, "a function breakpoint needs a name");
            return NULL;
        }
        arrput(commands, with_condition(text_format("break %s", text_in(wanted, "name")), wanted));
    }
    return replace_group(adapter, NAME_GROUP, commands);
}

json_t *dap_set_exception_breakpoints(struct adapter *adapter, const json_t *arguments, struct error *err)
{
    char **commands = NULL;
    size_t index = 0;
    const json_t *filter = NULL;
    json_array_foreach (json_object_get(arguments, "filters"), index, filter) {
        if (!text_equal(json_string_value(filter), FINDING_FILTER)) {
            texts_free(commands);
            fail(err, "the only exception filter is \"" FINDING_FILTER "\"");
            return NULL;
        }
        arrput(commands, text_copy("break finding"));
    }
    return replace_group(adapter, FILTER_GROUP, commands);
}
