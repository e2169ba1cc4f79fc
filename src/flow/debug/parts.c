/* Tells the details of one computation. */
#include "flow/debug/events.h"
#include "flow/debug/portraits.h"
#include "flow/debug/services.h"

enum {
    MOST_HIDING_NAMES = 64
};

struct inquiry {
    struct foresight foresight; /* first, so that it leads back here */
    struct runtime *runtime;
    struct fragment *fragment; /* NULL for a computation of the past */
    struct pedigree pedigree;
    gate_part_visitor *visit;
    void *context;
    const char *only;                     /* the variable that is wanted, or NULL for all */
    const char *names[MOST_HIDING_NAMES]; /* of the variables told so far */
    size_t name_count;
};

static void tell_ancestors(const struct inquiry *inquiry)
{
    const uint8_t *trail = inquiry->pedigree.ancestors;
    struct cursor in = {trail, trail + inquiry->pedigree.ancestors_size};
    struct step step;
    for (const uint8_t *start = trail; in.at && trail_next_step(&in, &step); start = in.at) {
        struct pedigree pedigree = {trail, (size_t)(start - trail), (uint32_t)step.code - 1,
                                    (int32_t)step.counter, false};
        struct portrait portrait;
        struct gate_part part = {.kind = PART_ANCESTOR};
        if (step.code != TRAIL_ELISION)
            part.computation = portray_past(inquiry->runtime, &pedigree, &portrait);
        inquiry->visit(inquiry->context, &part);
    }
}

static void tell_key(const struct inquiry *inquiry, enum gate_part_kind kind, const char *parameter,
                     const struct key *key, struct result result)
{
    struct datum_portrait portrait;
    enum gate_presence presence = result.value.type == PARLENS_FLOW_UNSET ? GATE_AWAITED : GATE_STORED;
    struct gate_datum *datum =
        portray_datum(inquiry->runtime, key_unpack(key), presence, result.value, &portrait);
    if (presence == GATE_STORED)
        datum->reads_left = result.reads;
    inquiry->visit(inquiry->context, &(struct gate_part){.kind = kind, .word = parameter, .datum = datum});
}

static void tell_inputs(const struct inquiry *inquiry)
{
    const struct fragment *fragment = inquiry->fragment;
    const struct flow_guide *guide = inquiry->runtime->guide;
    const void *kind_data = inquiry->runtime->program->kinds[fragment->kind].data;
    for (size_t i = 0; i < fragment->input_count; i++) {
        const char *parameter = guide ? guide->parameter_of_input(kind_data, i) : NULL;
        struct result result = {.reads = PARLENS_FLOW_UNLIMITED};
        if (fragment_arrival(fragment, i))
            result.value = fragment_arrival(fragment, i)->arrival.value;
        if (fragment->inputs[i].source == i || parameter)
            tell_key(inquiry, PART_INPUT, parameter, fragment_input_key(fragment, i), result);
    }
}

static void tell_outputs(const struct inquiry *inquiry)
{
    const struct flow_guide *guide = inquiry->runtime->guide;
    const struct result *results = events_results_of(inquiry->fragment);
    struct parlens_flow_context context;
    view_context(inquiry->runtime, inquiry->fragment, &context);
    const struct key *key = fragment_first_output(inquiry->fragment);
    for (size_t i = 0; i < inquiry->fragment->output_count; i++, key = key_after(key))
        tell_key(inquiry, PART_OUTPUT, guide ? guide->parameter_of_output(&context, i) : NULL, key,
                 results ? results[i] : (struct result){0});
}

static void tell_possible_write(struct foresight *foresight, struct parlens_flow_name name,
                                const struct parlens_flow_range *ranges, size_t range_count, bool is_open)
{
    const struct inquiry *inquiry = (struct inquiry *)foresight;
    if (name.declaration >= inquiry->runtime->program->declaration_count)
        return;
    int32_t first[PARLENS_FLOW_MAX_INDICES];
    int32_t last[PARLENS_FLOW_MAX_INDICES];
    for (size_t i = 0; i < range_count; i++) {
        first[i] = ranges[i].first;
        last[i] = ranges[i].last;
    }
    struct datum_portrait portrait;
    const struct gate_datum *datum =
        portray_datum(inquiry->runtime, (struct parlens_flow_key){name, range_count, first}, GATE_AWAITED,
                      (struct parlens_flow_value){0}, &portrait);
    const int32_t *shown_last = last + (range_count - datum->name.index_count);
    inquiry->visit(
        inquiry->context,
        &(struct gate_part){.kind = PART_MAY_WRITE, .datum = datum, .last = shown_last, .is_open = is_open});
}

static void tell_possible_writes(struct inquiry *inquiry)
{
    struct parlens_flow_context context;
    view_context(inquiry->runtime, inquiry->fragment, &context);
    inquiry->foresight.hear = tell_possible_write;
    context.foresight = &inquiry->foresight;
    if (context.kind->foresee)
        context.kind->foresee(&context);
}

/* The first of a name hides the others. */
static void tell_variable(void *listener, const char *name, const struct gate_value *value)
{
    struct inquiry *inquiry = listener;
    for (size_t i = 0; i < inquiry->name_count; i++) {
        if (strcmp(inquiry->names[i], name) == 0)
            return;
    }
    if (inquiry->name_count < MOST_HIDING_NAMES)
        inquiry->names[inquiry->name_count++] = name;
    inquiry->visit(inquiry->context,
                   &(struct gate_part){.kind = PART_VARIABLE, .word = name, .value = *value});
}

static const char *counter_name(const struct inquiry *inquiry, const struct guided_view *view, size_t loop)
{
    const struct parlens_flow_kind *kinds = inquiry->runtime->program->kinds;
    const char *name = kinds[view->loop_kinds[loop]].counter_name;
    if (!guide_name_is_wanted(name, inquiry->only))
        return NULL;
    for (size_t inner = loop + 1; inner < view->subject.loop_count; inner++) {
        const char *other = kinds[view->loop_kinds[inner]].counter_name;
        if (other && strcmp(other, name) == 0)
            return NULL;
    }
    return name;
}

static bool is_answered(const struct inquiry *inquiry)
{
    return inquiry->only && inquiry->name_count > 0;
}

static void tell_arguments(struct inquiry *inquiry)
{
    struct parlens_flow_context context;
    view_context(inquiry->runtime, inquiry->fragment, &context);
    struct guide_subject subject = {.kind_data = context.kind->data, .context = &context};
    inquiry->runtime->guide->visit_arguments(&subject, inquiry->only, tell_variable, inquiry);
}

static void tell_variables(struct inquiry *inquiry)
{
    const struct flow_guide *guide = inquiry->runtime->guide;
    if (guide && inquiry->fragment)
        tell_arguments(inquiry);
    if (is_answered(inquiry))
        return;
    struct guided_view view;
    view_for_guide(inquiry->runtime, &inquiry->pedigree, inquiry->fragment, &view);
    if (guide && !inquiry->fragment)
        guide->visit_arguments(&view.subject, inquiry->only, tell_variable, inquiry);
    for (size_t i = 0; i < view.subject.loop_count; i++) {
        const char *name = counter_name(inquiry, &view, i);
        if (name)
            tell_variable(inquiry, name,
                          &(struct gate_value){.type = GATE_INT, .integer = view.loops[i].counter});
    }
    if (guide && !is_answered(inquiry))
        guide->visit_variables(&view.subject, inquiry->only, tell_variable, inquiry);
}

static void begin_inquiry(struct inquiry *inquiry, struct gate *gate,
                          const struct gate_computation *computation, gate_part_visitor *visit, void *context)
{
    inquiry->runtime = gate_runtime(gate);
    inquiry->fragment = computation->handle;
    inquiry->pedigree = inquiry->fragment ? pedigree_of(inquiry->runtime, inquiry->fragment)
                                          : ((const struct portrait *)computation)->pedigree;
    inquiry->visit = visit;
    inquiry->context = context;
    inquiry->only = NULL;
    inquiry->name_count = 0;
}

void serve_variable(struct gate *gate, const struct gate_computation *computation, const char *word,
                    gate_part_visitor *visit, void *context)
{
    struct inquiry inquiry;
    begin_inquiry(&inquiry, gate, computation, visit, context);
    inquiry.only = word;
    tell_variables(&inquiry);
}

void serve_parts(struct gate *gate, const struct gate_computation *computation, unsigned parts,
                 gate_part_visitor *visit, void *context)
{
    struct inquiry inquiry;
    begin_inquiry(&inquiry, gate, computation, visit, context);
    if (parts & 1U << PART_ANCESTOR)
        tell_ancestors(&inquiry);
    if (parts & 1U << PART_INPUT && inquiry.fragment)
        tell_inputs(&inquiry);
    if (parts & 1U << PART_OUTPUT && inquiry.fragment)
        tell_outputs(&inquiry);
    if (parts & 1U << PART_MAY_WRITE && inquiry.fragment)
        tell_possible_writes(&inquiry);
    if (parts & 1U << PART_VARIABLE)
        tell_variables(&inquiry);
}
