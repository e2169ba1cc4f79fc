#include "flow/debug/portraits.h"

struct pedigree pedigree_of(const struct runtime *runtime, const struct fragment *fragment)
{
    return (struct pedigree){fragment_ancestors(fragment), fragment->ancestors_size, fragment->kind,
                             fragment->counter, fragment_is_whole_loop(runtime, fragment)};
}

bool pedigree_from_trail(const uint8_t *trail, size_t size, struct pedigree *pedigree)
{
    struct cursor in = {trail, trail + size};
    struct step step;
    for (const uint8_t *start = trail; trail_next_step(&in, &step); start = in.at)
        *pedigree = (struct pedigree){trail, (size_t)(start - trail), (uint32_t)step.code - 1,
                                      (int32_t)step.counter, false};
    return size > 0;
}

void view_context(struct runtime *runtime, struct fragment *fragment, struct parlens_flow_context *context)
{
    context->worker = runtime_courier(runtime);
    context->fragment = fragment;
    context->kind = &runtime->program->kinds[fragment->kind];
    context->lineage = fragment->lineage;
    context->counter = fragment->counter;
    context->successor = NULL;
    context->is_foreseeing = true;
}

__attribute__((noinline)) bool guide_sees_preparing(struct runtime *runtime, struct fragment *fragment)
{
    struct parlens_flow_context context;
    view_context(runtime, fragment, &context);
    return runtime->guide->is_preparing(&context);
}

static inline void add_loop(const struct runtime *runtime, struct guided_view *view, uint32_t kind,
                            int32_t counter)
{
    if (!runtime->debugging->traits[kind].is_counted)
        return;
    view->loop_kinds[view->subject.loop_count] = kind;
    view->loops[view->subject.loop_count++] =
        (struct guide_loop){runtime->program->kinds[kind].data, counter};
}

void view_for_guide(struct runtime *runtime, const struct pedigree *pedigree, struct fragment *fragment,
                    struct guided_view *view)
{
    const struct parlens_flow_kind *kinds = runtime->program->kinds;
    view->subject = (struct guide_subject){.kind_data = kinds[pedigree->kind].data, .loops = view->loops};
    if (fragment) {
        view_context(runtime, fragment, &view->context);
        view->subject.context = &view->context;
    }
    const uint8_t *end = pedigree->ancestors + pedigree->ancestors_size;
    for (const uint8_t *in = pedigree->ancestors; in < end;) {
        bool is_first = in == pedigree->ancestors;
        struct step step;
        in = trail_read_step(in, &step);
        if (step.code == TRAIL_ELISION || kinds[step.code - 1].role == PARLENS_FLOW_CALL) {
            view->subject.loop_count = 0;
            view->subject.is_in_first_call = is_first && step.code != TRAIL_ELISION;
        } else {
            add_loop(runtime, view, (uint32_t)step.code - 1, (int32_t)step.counter);
        }
    }
    add_loop(runtime, view, pedigree->kind, pedigree->counter);
}

static inline size_t list_counters(const struct runtime *runtime, const struct pedigree *pedigree,
                                   int32_t *counters)
{
    const struct kind_traits *traits = runtime->debugging->traits;
    int32_t *out = counters;
    const uint8_t *end = pedigree->ancestors + pedigree->ancestors_size;
    for (const uint8_t *in = pedigree->ancestors; in < end;) {
        struct step step;
        in = trail_read_step(in, &step);
        if (step.code != TRAIL_ELISION && traits[step.code - 1].is_counted)
            *out++ = (int32_t)step.counter;
    }
    if (traits[pedigree->kind].is_counted && !pedigree->is_whole_loop)
        *out++ = pedigree->counter;
    return (size_t)(out - counters);
}

static __attribute__((noinline)) void add_label_indices(struct runtime *runtime, struct portrait *portrait)
{
    struct guided_view view;
    view_for_guide(runtime, &portrait->pedigree, portrait->computation.handle, &view);
    portrait->computation.label.index_count =
        runtime->guide->find_label_indices(&view.subject, portrait->label_indices);
}

static inline const struct gate_computation *portray(struct runtime *runtime, struct fragment *fragment,
                                                     enum gate_progress progress, struct portrait *portrait)
{
    const struct pedigree *pedigree = &portrait->pedigree;
    const struct gate_kind *kind = &runtime->gate.kinds[pedigree->kind];
    struct gate_computation *computation = &portrait->computation;
    computation->handle = fragment;
    computation->kind = pedigree->kind;
    computation->progress = progress;
    computation->name = (struct gate_name){kind->name, list_counters(runtime, pedigree, portrait->indices),
                                           portrait->indices};
    computation->label = (struct gate_name){kind->label, 0, portrait->label_indices};
    computation->site = 0;
    computation->marks = fragment ? &fragment->lineage.marks : NULL;
    if (kind->label)
        add_label_indices(runtime, portrait);
    return computation;
}

const struct gate_computation *portray_fragment(struct runtime *runtime, struct fragment *fragment,
                                                enum gate_progress progress, struct portrait *portrait)
{
    portrait->pedigree = pedigree_of(runtime, fragment);
    return portray(runtime, fragment, progress, portrait);
}

const struct gate_computation *portray_past(struct runtime *runtime, const struct pedigree *pedigree,
                                            struct portrait *portrait)
{
    portrait->pedigree = *pedigree;
    return portray(runtime, NULL, GATE_DONE, portrait);
}

static struct gate_value portray_value(struct parlens_flow_value value)
{
    switch (value.type) {
    case PARLENS_FLOW_INT:
        return (struct gate_value){.type = GATE_INT, .integer = value.as.integer};
    case PARLENS_FLOW_REAL:
        return (struct gate_value){.type = GATE_REAL, .real = value.as.real};
    case PARLENS_FLOW_STRING:
        return (struct gate_value){
            .type = GATE_STRING, .bytes = parlens_flow_bytes(value), .size = parlens_flow_size(value) - 1};
    case PARLENS_FLOW_BLOCK:
        return (struct gate_value){
            .type = GATE_BLOCK, .bytes = parlens_flow_bytes(value), .size = parlens_flow_size(value)};
    default:
        return (struct gate_value){.type = GATE_UNSET};
    }
}

struct gate_datum *portray_datum(const struct runtime *runtime, struct parlens_flow_key key,
                                 enum gate_presence presence, struct parlens_flow_value value,
                                 struct datum_portrait *portrait)
{
    unsigned kind = key.name.declaration;
    size_t hidden = runtime->program->declarations[kind].hidden_indices;
    hidden = hidden < key.index_count ? hidden : key.index_count;
    portrait->scope.name = key.name;
    for (size_t i = 0; i < hidden; i++)
        portrait->scope.hidden_indices[i] = key.indices[i];
    struct gate_datum *datum = &portrait->datum;
    datum->kind = kind;
    datum->presence = presence;
    datum->name = (struct gate_name){runtime->gate.data_kinds[kind].name, key.index_count - hidden,
                                     key.indices + hidden};
    datum->instance = key.name.instance;
    datum->scope = &portrait->scope;
    datum->scope_size = offsetof(struct scope, hidden_indices) + hidden * sizeof(int32_t);
    datum->value = portray_value(value);
    datum->reads_left = PARLENS_FLOW_UNLIMITED;
    datum->writer = NULL;
    return datum;
}
