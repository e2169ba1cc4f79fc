#include "debug/guest/inquiries/selection.h"

#include "debug/guest/fitting.h"
#include "debug/guest/inquiries/listing.h"
#include "debug/language/value.h"

struct filter {
    const struct selection *selection;
    gate_datum_visitor *visit;
    void *context;
};

static int read_key(struct selection *selection, const json_t *key, struct error *err)
{
    const struct gate *gate = guest_gate(selection->guest);
    json_int_t kind = json_integer_value(json_array_get(key, DATUM_KEY_KIND));
    if (json_array_size(key) < DATUM_KEY_INDICES || kind < 0 || (size_t)kind >= gate->data_kind_count)
        return fail(err, "the key is that of no datum");
    size_t count = json_array_size(key) - DATUM_KEY_INDICES;
    int32_t *indices = allocate(count + 1, sizeof *indices);
    for (size_t i = 0; i < count; i++)
        indices[i] = (int32_t)json_integer_value(json_array_get(key, DATUM_KEY_INDICES + i));
    selection->has_key = true;
    selection->keyed =
        (struct gate_datum){.kind = (unsigned)kind,
                            .name = {gate->data_kinds[kind].name, count, indices},
                            .instance = (uint64_t)json_integer_value(json_array_get(key, DATUM_KEY_INSTANCE)),
                            .reads_left = -1};
    return 0;
}

int selection_read(struct selection *selection, struct guest *guest, const json_t *request, struct error *err)
{
    *selection = (struct selection){.guest = guest};
    const json_t *key = json_object_get(request, "key");
    if (key)
        return read_key(selection, key, err);
    const char *pattern = json_string_value(json_object_get(request, "pattern"));
    if (!pattern)
        return 0;
    selection->pattern = pattern_parse(pattern, err);
    return selection->pattern ? 0 : -1;
}

void selection_free(struct selection *selection)
{
    pattern_destroy(selection->pattern);
    free((void *)selection->keyed.name.indices);
}

void selection_visit_kinds(const struct selection *selection, gate_datum_visitor *visit, void *context)
{
    struct gate *gate = guest_gate(selection->guest);
    if (!gate->services->visit_data)
        return;
    bool *kinds = data_kinds_fitting(selection->guest, selection->pattern);
    for (size_t i = 0; selection->has_key && i < gate->data_kind_count; i++)
        kinds[i] = i == selection->keyed.kind;
    gate->services->visit_data(gate, kinds, visit, context);
    free(kinds);
}

static void pass_if_selected(void *context, const struct gate_datum *datum)
{
    const struct filter *filter = context;
    const struct selection *selection = filter->selection;
    if (datum->presence == GATE_DECLARED)
        return;
    if (selection->has_key ? data_are_same(datum, &selection->keyed)
                           : fits_datum_of_kind(selection->pattern, datum))
        filter->visit(filter->context, datum);
}

void selection_visit_data(const struct selection *selection, gate_datum_visitor *visit, void *context)
{
    selection_visit_kinds(selection, pass_if_selected, &(struct filter){selection, visit, context});
}

void visit_unfinished(struct guest *guest, gate_computation_visitor *visit, void *context)
{
    struct gate *gate = guest_gate(guest);
    if (!gate->services->visit_computations)
        return;
    bool *kinds = computation_kinds_fitting(guest, NULL);
    gate->services->visit_computations(gate, kinds, false, visit, context);
    free(kinds);
}

bool data_are_same(const struct gate_datum *first, const struct gate_datum *second)
{
    size_t count = first->name.index_count;
    if (first->kind != second->kind || first->instance != second->instance ||
        count != second->name.index_count)
        return false;
    return count == 0 || memcmp(first->name.indices, second->name.indices, count * sizeof(int32_t)) == 0;
}

bool datum_is_here(const struct guest *guest, const struct gate_datum *datum)
{
    const struct gate_value *value = &datum->value;
    if ((datum->presence != GATE_STORED && datum->presence != GATE_COPIED) || value->type == GATE_UNSET)
        return false;
    return value_is_number(value) || value->bytes || value->size == 0 ||
           guest_gate(guest)->model == GATE_MODEL_MPI;
}
