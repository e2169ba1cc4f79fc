#include "debug/guest/describe.h"

#include "base/text.h"
#include "debug/guest/guest.h"
#include "debug/guest/sites.h"
#include "debug/language/value.h"

static const char *const ROLE_NAMES[] = {
    [GATE_ROLE_COMPUTE] = "compute", [GATE_ROLE_CALL] = "call",   [GATE_ROLE_BRANCH] = "branch",
    [GATE_ROLE_FOR] = "for",         [GATE_ROLE_WHILE] = "while", [GATE_ROLE_MPI] = "mpi",
};

static const char *const PROGRESS_NAMES[] = {
    [GATE_WAITING] = "waiting", [GATE_READY] = "ready",   [GATE_RUNNING] = "running",
    [GATE_HELD] = "held",       [GATE_BROKEN] = "broken", [GATE_DONE] = "done",
};

static const char *const PRESENCE_NAMES[] = {
    [GATE_DECLARED] = "declared", [GATE_AWAITED] = "awaited", [GATE_STORED] = "stored",
    [GATE_COPIED] = "copied",     [GATE_GONE] = "gone",
};

static const char *const PART_KEYS[] = {
    [PART_ANCESTOR] = "ancestors", [PART_INPUT] = "inputs", [PART_OUTPUT] = "outputs",
    [PART_VARIABLE] = "variables", [PART_FRAME] = "frames",
};

struct detail {
    struct gate *gate;
    json_t *description;
    const char *callee; /* of the next frame, if that is the first */
};

void put_text(json_t *object, const char *key, const char *text)
{
    if (!text)
        return;
    json_t *string = json_string(text);
    if (!string) {
        char *printable = text_printable(text);
        string = json_string(printable);
        free(printable);
    }
    json_object_set_new(object, key, string);
}

const char *model_name(enum gate_model model)
{
    return model == GATE_MODEL_MPI ? "mpi" : "dataflow";
}

static void put_name(json_t *object, const char *key, const struct gate_name *name)
{
    if (!name->word)
        return;
    char *words = name_words(name);
    put_text(object, key, words);
    free(words);
}

static json_t *put_source(json_t *object, struct gate_source source)
{
    put_text(object, "function", source.function);
    put_text(object, "file", source.file);
    if (source.line > 0)
        json_object_set_new(object, "line", json_integer(source.line));
    return object;
}

json_t *describe_kind(const struct gate_kind *kind, bool has_role)
{
    json_t *description = json_object();
    put_text(description, "name", kind->name);
    put_text(description, "label", kind->label);
    put_text(description, "role", has_role ? ROLE_NAMES[kind->role] : NULL);
    return put_source(description, kind->source);
}

static json_t *describe_datum_of(struct gate *gate, const struct gate_datum *datum, size_t most_bytes)
{
    json_t *description = json_object();
    put_name(description, "name", &datum->name);
    json_object_set_new(description, "kind", json_integer(datum->kind));
    if (datum->kind < gate->data_kind_count)
        put_text(description, "sub", gate->data_kinds[datum->kind].source.function);
    json_object_set_new(description, "instance", json_integer((json_int_t)datum->instance));
    if (datum->scope)
        json_object_set_new(description, "scope", bytes_to_json(datum->scope, datum->scope_size));
    put_text(description, "state", PRESENCE_NAMES[datum->presence]);
    if (datum->value.type != GATE_UNSET)
        json_object_set_new(description, "value", value_to_json(&datum->value, most_bytes));
    if (datum->reads_left >= 0)
        json_object_set_new(description, "reads_left", json_integer(datum->reads_left));
    if (datum->writer)
        json_object_set_new(description, "writer", describe_unkept(gate, datum->writer, false));
    return description;
}

json_t *describe_datum(struct guest *guest, const struct gate_datum *datum, size_t most_bytes)
{
    return describe_datum_of(guest->gate, datum, most_bytes);
}

static void add_part(void *context, const struct gate_part *part)
{
    struct detail *detail = context;
    json_t *parts = json_object_get(detail->description, PART_KEYS[part->kind]);
    json_t *item = NULL;
    switch (part->kind) {
    case PART_VARIABLE:
        json_object_set_new(parts, part->word, value_to_json(&part->value, PREVIEW_BYTES));
        return;
    case PART_ANCESTOR:
        item = part->computation ? describe_unkept(detail->gate, part->computation, false) : json_null();
        break;
    case PART_FRAME:
        FOR_EACH (frame, site_frames(part->address, detail->callee))
            json_array_append_new(parts, put_source(json_object(), *frame));
        detail->callee = NULL;
        return;
    default:
        item = describe_datum_of(detail->gate, part->datum, PREVIEW_BYTES);
        put_text(item, "parameter", part->word);
    }
    json_array_append_new(parts, item);
}

static void add_detail(json_t *description, struct gate *gate, const struct gate_computation *computation)
{
    unsigned parts = 0;
    for (unsigned kind = 0; kind < COUNT_OF(PART_KEYS); kind++) {
        if (!PART_KEYS[kind])
            continue;
        parts |= 1U << kind;
        json_object_set_new(description, PART_KEYS[kind],
                            kind == PART_VARIABLE ? json_object() : json_array());
    }
    gate->services->visit_parts(gate, computation, parts, add_part,
                                &(struct detail){gate, description, computation->name.word});
}

json_t *describe_unkept(struct gate *gate, const struct gate_computation *computation, bool in_detail)
{
    const struct gate_kind *kind = &gate->kinds[computation->kind];
    json_t *description = json_object();
    put_name(description, "name", &computation->name);
    put_name(description, "label", &computation->label);
    put_text(description, "role", ROLE_NAMES[kind->role]);
    put_text(description, "state", PROGRESS_NAMES[computation->progress]);
    put_source(description, computation->site ? site_source(computation->site, kind->name) : kind->source);
    if (in_detail)
        add_detail(description, gate, computation);
    return description;
}

void describe_keeping(json_t *description, const struct keep *keep)
{
    if (keep->reason == KEPT_FOR_PAUSE) {
        /* To the runtime it is held too, but to the user it is only next. */
        if (keep->event.code == GATE_ABOUT_TO_RUN)
            put_text(description, "state", PROGRESS_NAMES[GATE_READY]);
        return;
    }
    put_text(description, "state", PROGRESS_NAMES[keep->reason == KEPT_BROKEN ? GATE_BROKEN : GATE_HELD]);
    json_object_set_new(description, "id", json_integer(keep->id));
}

json_t *describe_keep(struct gate *gate, const struct keep *keep, bool in_detail)
{
    const struct gate_computation *computation = keep->event.computation;
    json_t *description = computation ? describe_unkept(gate, computation, in_detail) : json_object();
    describe_keeping(description, keep);
    return description;
}

json_t *describe_computation(struct guest *guest, const struct gate_computation *computation, bool in_detail)
{
    json_t *description = describe_unkept(guest->gate, computation, in_detail);
    if (!computation->handle)
        return description;
    pthread_mutex_lock(&guest->lock);
    const struct keep *keep = keeps_find(&guest->keeps, computation->handle);
    if (keep && !keep->is_released)
        describe_keeping(description, keep);
    pthread_mutex_unlock(&guest->lock);
    return description;
}
