/* The operation "program". */
#include "debug/guest/describe.h"
#include "debug/guest/operation.h"

static json_t *describe_kinds(const struct gate_kind *kinds, size_t count, bool have_roles)
{
    json_t *descriptions = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(descriptions, describe_kind(&kinds[i], have_roles));
    return descriptions;
}

static void add_macro(void *context, const struct gate_macro *macro)
{
    json_t *parameters = json_array();
    for (size_t i = 0; i < macro->parameter_count; i++)
        json_array_append_new(parameters, json_string(macro->parameters[i]));
    json_t *description = json_pack("{so}", "parameters", parameters);
    put_text(description, "name", macro->name);
    put_text(description, "body", macro->body);
    json_array_append_new(context, description);
}

static int describe_program(struct guest *guest, const json_t *request, struct guest_answer *answer,
                            struct error *err)
{
    (void)request, (void)err;
    struct gate *gate = guest_gate(guest);
    json_t *macros = json_array();
    if (gate->services->visit_macros)
        gate->services->visit_macros(gate, add_macro, macros);
    answer_add(answer,
               json_pack("{sssososo}", "model", model_name(gate->model), "kinds",
                         describe_kinds(gate->kinds, gate->kind_count, true), "data_kinds",
                         describe_kinds(gate->data_kinds, gate->data_kind_count, false), "macros", macros));
    return 0;
}

const struct guest_operation PROGRAM_OPERATION = {"program", describe_program};
