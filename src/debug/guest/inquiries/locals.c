#include "debug/guest/inquiries/locals.h"

#include "base/text.h"
#include "debug/guest/inquiries/selection.h"
#include "debug/language/value.h"

struct standing {
    struct guest *guest;
    const struct pattern *const *names;
    standing_visitor *visit;
    void *context;
    const void **stops;   /* a vector of the handles of those that the guest keeps */
    struct local *locals; /* a vector, of the computation at hand */
};

/* The name's own copy of the word, or NULL if it is not asked for. */
static const char *word_asked_for(const struct standing *standing, const char *word)
{
    for (ptrdiff_t i = 0; word && i < arrlen(standing->names); i++) {
        if (text_equal(standing->names[i]->word, word))
            return standing->names[i]->word;
    }
    return NULL;
}

static void hand_over(struct standing *standing, json_t *computation)
{
    standing->visit(standing->context, computation, standing->locals);
    FOR_EACH (local, standing->locals)
        value_free(&local->value);
    arrfree(standing->locals);
}

static void add_part(void *context, const struct gate_part *part)
{
    struct standing *standing = context;
    const char *word = word_asked_for(standing, part->word);
    const struct gate_value *value = part->kind == PART_VARIABLE ? &part->value : &part->datum->value;
    if (word)
        arrput(standing->locals, ((struct local){.word = word, .value = value_copy(value)}));
}

static void visit_live(struct standing *standing, const struct gate_computation *computation)
{
    struct gate *gate = guest_gate(standing->guest);
    gate->services->visit_parts(gate, computation, 1U << PART_VARIABLE, add_part, standing);
    gate->services->visit_parts(gate, computation, 1U << PART_INPUT | 1U << PART_OUTPUT, add_part, standing);
    json_t *description = describe_computation(standing->guest, computation, false);
    hand_over(standing, description);
    json_decref(description);
}

static enum gate_verdict visit_stop(void *context, const struct gate_computation *computation)
{
    struct standing *standing = context;
    arrput(standing->stops, computation->handle);
    visit_live(standing, computation);
    return GATE_GO_ON;
}

static enum gate_verdict visit_if_running(void *context, const struct gate_computation *computation)
{
    struct standing *standing = context;
    FOR_EACH (stop, standing->stops) {
        if (*stop == computation->handle)
            return GATE_GO_ON;
    }
    if (computation->progress == GATE_RUNNING)
        visit_live(standing, computation);
    return GATE_GO_ON;
}

static void add_remembered(struct standing *standing, const char *name, const json_t *value)
{
    const char *word = word_asked_for(standing, name);
    if (word)
        arrput(standing->locals, ((struct local){word, value_from_json(value), value_is_cut(value)}));
}

static void add_remembered_data(struct standing *standing, const json_t *data)
{
    for (size_t i = 0; i < json_array_size(data); i++) {
        const json_t *datum = json_array_get(data, i);
        add_remembered(standing, json_string_value(json_object_get(datum, "parameter")),
                       json_object_get(datum, "value"));
    }
}

static void visit_passed(struct standing *standing, json_t *computation)
{
    static const char *const DETAILS[] = {"variables", "inputs", "outputs", "ancestors", "frames"};
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(computation, "variables"), name, value)
        add_remembered(standing, name, value);
    add_remembered_data(standing, json_object_get(computation, "inputs"));
    add_remembered_data(standing, json_object_get(computation, "outputs"));
    for (size_t i = 0; i < COUNT_OF(DETAILS); i++)
        json_object_del(computation, DETAILS[i]);
    hand_over(standing, computation);
}

void visit_standing(struct guest *guest, const struct pattern *const *names, standing_visitor *visit,
                    void *context)
{
    struct standing standing = {.guest = guest, .names = names, .visit = visit, .context = context};
    guest_visit_stops(guest, visit_stop, &standing);
    json_t *position = guest_position(guest);
    for (size_t i = arrlenu(standing.stops); i < json_array_size(position); i++)
        visit_passed(&standing, json_array_get(position, i));
    json_decref(position);
    visit_unfinished(guest, visit_if_running, &standing);
    arrfree(standing.stops);
}
