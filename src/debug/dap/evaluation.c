#include "debug/dap/evaluation.h"

#include <stdlib.h>

#include "base/text.h"
#include "debug/dap/columns.h"
#include "debug/dap/stacks.h"
#include "debug/dap/variables.h"

static json_t *plain_result(const char *lines)
{
    size_t length = lines ? strlen(lines) : 0;
    if (length > 0 && lines[length - 1] == '\n')
        length--;
    return json_pack("{ss% si}", "result", lines ? lines : "", length, "variablesReference", 0);
}

static json_t *run_command(struct adapter *adapter, const char *line, struct error *err)
{
    json_t *response = adapter_ask(adapter, "command", line, err);
    if (!response)
        return NULL;
    json_t *body = plain_result(text_in(response, "text"));
    json_decref(response);
    return body;
}

static json_t *result_of_item(struct adapter *adapter, const json_t *item, const char *expression)
{
    json_t *body = variable_of_item(adapter, item, expression);
    json_object_set(body, "result", json_object_get(body, "value"));
    json_object_del(body, "value");
    json_object_del(body, "name");
    json_object_del(body, "evaluateName");
    return body;
}

/* `rank` is -1 for all. */
static json_t *run_print(struct adapter *adapter, const char *expression, int rank, struct error *err)
{
    /* A data fragment belongs to the whole program, so the rank in view need not hold it. */
    json_t *response = rank < 0 ? NULL : adapter_command(adapter, err, "print %s on %d", expression, rank);
    if (!response && (rank < 0 || !adapter->is_mpi))
        response = adapter_command(adapter, err, "print %s", expression);
    if (!response)
        return NULL;
    const json_t *values = json_object_get(json_object_get(response, "data"), "values");
    json_t *body = json_array_size(values) == 1
                       ? result_of_item(adapter, json_array_get(values, 0), expression)
                       : plain_result(text_in(response, "text"));
    json_decref(response);
    return body;
}

json_t *dap_evaluate(struct adapter *adapter, const json_t *arguments, struct error *err)
{
    const char *expression = text_in(arguments, "expression");
    if (!expression) {
        fail(err, "there is no expression to evaluate");
        return NULL;
    }
    if (text_equal(text_in(arguments, "context"), "repl"))
        return run_command(adapter, expression, err);
    return run_print(adapter, expression, rank_of_frame(adapter, arguments), err);
}

static json_t *completion_targets(const char *typed, const json_t *completion)
{
    size_t start = (size_t)member_number(completion, "start");
    json_int_t replaced = start < strlen(typed) ? (json_int_t)units_of(typed + start) : 0;
    json_t *targets = json_array();
    size_t index = 0;
    json_t *word = NULL;
    json_array_foreach (json_object_get(completion, "words"), index, word)
        json_array_append_new(targets, json_pack("{sO sI}", "label", word, "length", replaced));
    return targets;
}

json_t *dap_completions(struct adapter *adapter, const json_t *arguments, struct error *err)
{
    const char *line = text_in(arguments, "text") ? text_in(arguments, "text") : "";
    json_int_t column = member_number(arguments, "column");
    size_t units = column > adapter->first_column ? (size_t)(column - adapter->first_column) : 0;
    char *typed = text_format("%.*s", (int)bytes_of_units(line, units), line);
    json_t *response = adapter_ask(adapter, "complete", typed, err);
    json_t *body =
        response ? json_pack("{so}", "targets", completion_targets(typed, json_object_get(response, "data")))
                 : NULL;
    json_decref(response);
    free(typed);
    return body;
}
