#include "debug/guest/inquiries/links.h"

#include "debug/guest/describe.h"
#include "debug/guest/inquiries/listing.h"

static json_t *describe_range(const struct gate_part *part)
{
    json_t *last = json_array();
    for (size_t i = 0; i < part->datum->name.index_count; i++)
        json_array_append_new(last, json_integer(part->last[i]));
    return json_pack("{sososb}", "key", datum_key(part->datum), "last", last, "is_open", part->is_open);
}

static json_t *describe_reference(const struct gate_datum *datum)
{
    json_t *reference = json_pack("{so}", "key", datum_key(datum));
    char *name = name_words(&datum->name);
    put_text(reference, "name", name);
    free(name);
    return reference;
}

static void add_part(void *link, const struct gate_part *part)
{
    if (part->kind == PART_MAY_WRITE)
        json_array_append_new(json_object_get(link, "may_write"), describe_range(part));
    else if (part->kind == PART_OUTPUT)
        json_array_append_new(json_object_get(link, "writes"), describe_reference(part->datum));
    else if (part->datum->presence == GATE_AWAITED)
        json_array_append_new(json_object_get(link, "needs"), describe_reference(part->datum));
}

json_t *describe_link(struct guest *guest, const struct gate_computation *computation)
{
    json_t *link = describe_computation(guest, computation, false);
    struct gate *gate = guest_gate(guest);
    if (computation->progress == GATE_DONE || gate->model != GATE_MODEL_DATAFLOW)
        return link;
    json_object_update_new(link, json_pack("{s[]s[]s[]}", "needs", "writes", "may_write"));
    gate->services->visit_parts(gate, computation,
                                1U << PART_INPUT | 1U << PART_OUTPUT | 1U << PART_MAY_WRITE, add_part, link);
    return link;
}
