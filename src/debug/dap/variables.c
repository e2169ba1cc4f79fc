/* The adapter's `containers` holds what can be opened, and a reference is a place in it, counted from 1:
 *   {"scope": RANK}                        the variables of a rank, or of all for ALL_RANKS
 *   {"rank", "block", "size"}              a block of unknown type, which opens into ways to read it
 *   {"rank", "block", "size", "element"}   a block's elements */
#include "debug/dap/variables.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "debug/dap/stacks.h"
#include "debug/language/rank_ranges.h"
#include "debug/language/value.h"

enum {
    ALL_RANKS = -1,
    /* For an editor that asks for all elements at once. */
    MOST_ELEMENTS_SHOWN = 1000
};

static const enum gate_element READINGS[] = {ELEMENT_DOUBLE, ELEMENT_FLOAT, ELEMENT_INT32, ELEMENT_INT64,
                                             ELEMENT_UINT8};

static json_int_t add_container(struct adapter *adapter, json_t *container)
{
    json_array_append_new(adapter->containers, container);
    return (json_int_t)json_array_size(adapter->containers);
}

static json_t *scope(struct adapter *adapter, json_t *name, int rank)
{
    json_int_t reference = add_container(adapter, json_pack("{si}", "scope", rank));
    return json_pack("{so sI sb}", "name", name, "variablesReference", reference, "expensive",
                     rank == ALL_RANKS);
}

json_t *dap_scopes(struct adapter *adapter, const json_t *arguments, struct error *err)
{
    int rank = rank_of_frame(adapter, arguments);
    if (rank < 0) {
        fail(err, "there is no such frame");
        return NULL;
    }
    json_t *own = scope(adapter, json_sprintf("Rank %d", rank), rank);
    json_object_set_new(own, "presentationHint", json_string("locals"));
    return json_pack("{s[oo]}", "scopes", own, scope(adapter, json_string("All ranks"), ALL_RANKS));
}

static json_t *plain_variable(json_t *name, const char *text)
{
    return json_pack("{so ss si}", "name", name, "value", text ? text : "", "variablesReference", 0);
}

static json_int_t elements_in(const json_t *container)
{
    return member_number(container, "size") /
           (json_int_t)element_size(element_named(text_in(container, "element")));
}

/* Takes the container. */
static void make_openable(struct adapter *adapter, json_t *variable, json_t *container)
{
    if (text_in(container, "element"))
        json_object_set_new(variable, "indexedVariables", json_integer(elements_in(container)));
    json_object_set_new(variable, "variablesReference", json_integer(add_container(adapter, container)));
}

json_t *variable_of_item(struct adapter *adapter, const json_t *item, const char *expression)
{
    json_t *variable = plain_variable(json_string(expression), text_in(item, "text"));
    json_object_set_new(variable, "evaluateName", json_string(expression));
    const json_t *value = json_object_get(item, "value");
    if (member_number(value, "size") > 0) {
        json_int_t rank = ranks_first(json_object_get(item, "ranks"));
        make_openable(adapter, variable,
                      json_pack("{sI ss sI ss*}", "rank", rank, "block", expression, "size",
                                member_number(value, "size"), "element", text_in(value, "element")));
    }
    return variable;
}

static char *name_in_scope(const json_t *item, int rank)
{
    if (rank != ALL_RANKS)
        return text_copy(text_in(item, "name"));
    char *ranks = ranks_words(json_object_get(item, "ranks"));
    char *name = text_format("%s (%s)", text_in(item, "name"), ranks);
    free(ranks);
    return name;
}

static json_t *scope_variables(struct adapter *adapter, int rank, struct error *err)
{
    json_t *response = rank == ALL_RANKS ? adapter_command(adapter, err, "locals")
                                         : adapter_command(adapter, err, "locals on %d", rank);
    if (!response)
        return NULL;
    json_t *variables = json_array();
    /* Names must differ, and a parameter is often named as its data fragment. */
    json_t *names = json_object();
    size_t index = 0;
    const json_t *item = NULL;
    json_array_foreach (json_object_get(json_object_get(response, "data"), "variables"), index, item) {
        char *name = name_in_scope(item, rank);
        if (!json_object_get(names, name)) {
            json_t *variable = variable_of_item(adapter, item, text_in(item, "name"));
            json_object_set_new(variable, "name", json_string(name));
            json_array_append_new(variables, variable);
            json_object_set_new(names, name, json_true());
        }
        free(name);
    }
    json_decref(names);
    json_decref(response);
    return variables;
}

static json_t *readings(struct adapter *adapter, const json_t *block)
{
    json_t *variables = json_array();
    for (size_t i = 0; i < COUNT_OF(READINGS); i++) {
        if ((size_t)member_number(block, "size") % element_size(READINGS[i]) != 0)
            continue;
        json_t *typed = json_deep_copy(block);
        json_object_set_new(typed, "element", json_string(element_name(READINGS[i])));
        char *count = text_format("[%" JSON_INTEGER_FORMAT "]", elements_in(typed));
        json_t *variable = plain_variable(json_sprintf("as %s", element_name(READINGS[i])), count);
        free(count);
        make_openable(adapter, variable, typed);
        json_array_append_new(variables, variable);
    }
    return variables;
}

static void add_elements(json_t *variables, const json_t *slice, json_int_t first_index)
{
    struct gate_value block = value_from_json(slice);
    for (size_t i = 0; i < element_count(&block); i++) {
        struct gate_value element = element_at(&block, i);
        json_t *json = value_to_json(&element, 0);
        char *text = value_words(json);
        json_t *name = json_sprintf("[%" JSON_INTEGER_FORMAT "]", first_index + (json_int_t)i);
        json_array_append_new(variables, plain_variable(name, text));
        free(text);
        json_decref(json);
    }
    value_free(&block);
}

static json_t *elements(struct adapter *adapter, const json_t *block, const json_t *arguments,
                        struct error *err)
{
    json_int_t first = member_number(arguments, "start");
    json_int_t count = member_number(arguments, "count");
    if (first < 0 || first >= elements_in(block) || text_equal(text_in(arguments, "filter"), "named"))
        return json_array();
    if (count <= 0 || count > MOST_ELEMENTS_SHOWN)
        count = MOST_ELEMENTS_SHOWN;
    if (count > elements_in(block) - first)
        count = elements_in(block) - first;
    json_t *response = adapter_command(
        adapter, err, "print (%s) as %s[%" JSON_INTEGER_FORMAT "..%" JSON_INTEGER_FORMAT "] on %d",
        text_in(block, "block"), text_in(block, "element"), first, first + count - 1,
        (int)member_number(block, "rank"));
    if (!response)
        return NULL;
    json_t *variables = json_array();
    const json_t *item = json_array_get(json_object_get(json_object_get(response, "data"), "values"), 0);
    if (text_in(json_object_get(item, "value"), "element"))
        add_elements(variables, json_object_get(item, "value"), first);
    json_decref(response);
    return variables;
}

json_t *dap_variables(struct adapter *adapter, const json_t *arguments, struct error *err)
{
    const json_t *container =
        json_array_get(adapter->containers, (size_t)member_number(arguments, "variablesReference") - 1);
    json_t *variables = NULL;
    if (!container)
        fail(err, "that variable is of an earlier stop");
    else if (json_object_get(container, "scope"))
        variables = scope_variables(adapter, (int)member_number(container, "scope"), err);
    else if (text_in(container, "element"))
        variables = elements(adapter, container, arguments, err);
    else
        variables = readings(adapter, container);
    return variables ? json_pack("{so}", "variables", variables) : NULL;
}
