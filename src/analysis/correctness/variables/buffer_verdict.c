#include "analysis/correctness/variables/buffer_verdict.h"

#include "base/containers.h"
#include "log/type_reach.h"

enum {
    NAMING_FRAMES = 4
};

static const enum variable_place PLACE_OF_HOLDER[HOLDER_PLACES] = {
    [HOLDER_IN_FRAME] = VARIABLE_IN_FRAME,
    [HOLDER_IN_REGISTER] = VARIABLE_IN_REGISTER,
    [HOLDER_IN_STATIC] = VARIABLE_IN_STATIC,
};

/* What the pointers to a buffer say. */
struct testimony {
    bool acquits;
    bool is_passed_on; /* the MPI call is given an untyped pointer, so that its callers' pointers count */
    const struct variable *named;
    struct buffer_verdict direct;
    struct buffer_verdict indirect;
};

static bool has(const struct variable *variable, enum variable_trait trait)
{
    return variable->traits & trait;
}

static struct variable_question question_in_frame(const struct sighting_setting *setting, size_t frame)
{
    const uint64_t *values = setting->values + frame * FRAME_VALUES;
    return (struct variable_question){.code = setting->site->frames[frame],
                                      .callee = setting->site->function,
                                      .frame_size = values[FRAME_SIZE],
                                      .frame_pointer = values[FRAME_POINTER]};
}

static const struct variable *static_objects_at(struct source_map *sources,
                                                const struct sighting_setting *setting, int64_t offset)
{
    struct variable_question question = {.code = {setting->module, setting->build_id, 0, NULL},
                                         .callee = setting->site->function,
                                         .place = VARIABLE_IN_STATIC,
                                         .position = (uint64_t)offset};
    /* The statement that names the variable may be any caller's. */
    size_t asked = 0;
    FOR_EACH (frame, setting->site->frames) {
        if (frame->module != setting->module || asked++ >= NAMING_FRAMES)
            continue;
        question.code.offset = frame->offset;
        const struct variable *objects = source_map_variables(sources, &question);
        if (!objects || has(objects, VARIABLE_IS_NAMED))
            return objects;
    }
    return source_map_variables(sources, &question);
}

static const struct variable *objects_at(struct source_map *sources, const struct sighting_setting *setting,
                                         int64_t offset)
{
    if (setting->region == REGION_STATIC && setting->module)
        return static_objects_at(sources, setting, offset);
    uint64_t position = (uint64_t)offset;
    for (size_t frame = 0; setting->region == REGION_STACK && frame < setting->frame_count; frame++) {
        struct variable_question question = question_in_frame(setting, frame);
        question.position = position;
        if (position < question.frame_size)
            return source_map_variables(sources, &question);
        position -= question.frame_size;
    }
    return NULL;
}

/* How much behind a pointer has its type. A structure may be a header, with anything after it. */
static int64_t extent_behind(const struct variable *pointer, const struct sighting *sighting,
                             int64_t distance)
{
    const struct type_map *map = sighting->setting.datatype->map;
    int64_t size = pointer->type->size;
    if (pointer->type->kind != DATA_STRUCTURE)
        return map->only_element ? UNBOUNDED_SIZE : 0;
    if (size <= 0 || (distance >= size && !has(pointer, VARIABLE_IS_INDEXED)))
        return 0;
    bool is_list = sighting->count > 1 && (distance % size == 0 || map->block_count > 0);
    return is_list ? UNBOUNDED_SIZE : distance - distance % size + size;
}

static void hear_pointer(struct testimony *testimony, const struct variable *pointer,
                         const struct sighting *sighting, int64_t distance)
{
    const struct type_map *map = sighting->setting.datatype->map;
    bool is_named = has(pointer, VARIABLE_IS_NAMED);
    bool is_exact = distance == 0 || distance == type_map_anchor(map);
    if (is_named && (!testimony->named || is_exact))
        testimony->named = pointer;
    if (!is_exact && !has(pointer, VARIABLE_IS_DISPLACED))
        return;
    struct buffer_verdict verdict = {.variable = pointer,
                                     .is_pointer = true,
                                     .overlay = {pointer->type, extent_behind(pointer, sighting, distance),
                                                 map, sighting->count, distance}};
    bool is_void = pointer->type->kind == DATA_VOID;
    verdict.is_mismatch = overlay_disagrees(&verdict.overlay, &verdict.disagreement);
    if (has(pointer, VARIABLE_IS_CAST) || (!is_void && !verdict.is_mismatch)) {
        testimony->acquits = true;
    } else if (is_void || has(pointer, VARIABLE_IS_GENERIC)) {
        testimony->is_passed_on |= is_named && has(pointer, VARIABLE_IS_AT_CALLEE);
    } else if (has(pointer, VARIABLE_IS_CERTAIN)) {
        struct buffer_verdict *kept =
            has(pointer, VARIABLE_IS_AT_CALLEE) ? &testimony->direct : &testimony->indirect;
        *kept = kept->variable ? *kept : verdict;
    }
}

static struct testimony hear_pointers(struct source_map *sources, const struct sighting *sighting)
{
    const struct sighting_setting *setting = &sighting->setting;
    struct testimony testimony = {0};
    for (size_t at = setting->frame_count * FRAME_VALUES; at + HOLDER_VALUES <= arrlenu(setting->values);
         at += HOLDER_VALUES) {
        const uint64_t *holder = setting->values + at;
        if (holder[HOLDER_PLACE] >= HOLDER_PLACES || holder[HOLDER_FRAME] >= setting->frame_count ||
            holder[HOLDER_DISTANCE] >= UNBOUNDED_SIZE)
            continue;
        struct variable_question question = question_in_frame(setting, holder[HOLDER_FRAME]);
        question.quest = holder[HOLDER_MEMBER] ? QUEST_MEMBER_POINTER : QUEST_POINTER;
        question.place = PLACE_OF_HOLDER[holder[HOLDER_PLACE]];
        question.position = holder[HOLDER_POSITION];
        question.member = holder[HOLDER_MEMBER] ? holder[HOLDER_MEMBER] - 1 : 0;
        const struct variable *pointers = source_map_variables(sources, &question);
        FOR_EACH (pointer, pointers)
            hear_pointer(&testimony, pointer, sighting, (int64_t)holder[HOLDER_DISTANCE]);
    }
    return testimony;
}

/* NULL if none of them is certainly the buffer. */
static const struct variable *certain_object(const struct variable *objects)
{
    const struct variable *found = NULL;
    FOR_EACH (object, objects) {
        if (has(object, VARIABLE_IS_CERTAIN) && (!found || has(object, VARIABLE_IS_NAMED)))
            found = object;
    }
    return found;
}

/* `shift` leads from the place where the objects were sought to the anchor. */
static bool overruns_all(const struct variable *objects, const struct sighting *sighting, int64_t shift)
{
    FOR_EACH (object, objects) {
        int64_t anchor = object->offset + shift;
        if (object->type->size == UNBOUNDED_SIZE ||
            (anchor >= 0 && !type_map_overruns(sighting->setting.datatype->map, sighting->count, anchor,
                                               object->type->size)))
            return false;
    }
    return true;
}

static struct overlay overlay_on(const struct variable *object, const struct sighting *sighting)
{
    return (struct overlay){object->type, object->type->size, sighting->setting.datatype->map,
                            sighting->count, object->offset};
}

static bool disagrees_with_all(const struct variable *objects, const struct sighting *sighting)
{
    FOR_EACH (object, objects) {
        struct overlay overlay = overlay_on(object, sighting);
        struct disagreement ignored;
        if (has(object, VARIABLE_IS_CAST) || !overlay_disagrees(&overlay, &ignored))
            return false;
    }
    return true;
}

/* Calls that walk through an array in equal steps still mean it when they have left it. */
static struct buffer_verdict judge_sweep(struct source_map *sources, const struct sighting *sighting,
                                         const struct variable *reached)
{
    int64_t shift = sighting->step * sighting->steps;
    const struct variable *objects = objects_at(sources, &sighting->setting, sighting->anchor - shift);
    const struct variable *array = certain_object(objects);
    if (!array || !has(array, VARIABLE_IS_NAMED) || (reached && has(reached, VARIABLE_IS_NAMED)))
        return (struct buffer_verdict){0};
    int64_t last_proof = array->offset + (SWEEP_PROOF_CALLS - 1) * sighting->step;
    return (struct buffer_verdict){.is_overrun = last_proof >= 0 && last_proof < array->type->size &&
                                                 overruns_all(objects, sighting, shift),
                                   .variable = array,
                                   .object_size = array->type->size,
                                   .anchor = array->offset + shift};
}

static struct buffer_verdict judge_object(struct source_map *sources, const struct sighting *sighting,
                                          const struct variable *objects)
{
    const struct variable *object = certain_object(objects);
    struct buffer_verdict verdict = {.is_overrun = overruns_all(objects, sighting, 0),
                                     .variable = object,
                                     .overlay = overlay_on(object, sighting),
                                     .object_size = object->type->size,
                                     .anchor = object->offset};
    /* Of a later call at another address, the pointers are unknown. */
    verdict.is_mismatch = sighting->anchor == sighting->setting.held_anchor &&
                          disagrees_with_all(objects, sighting) &&
                          !hear_pointers(sources, sighting).acquits &&
                          overlay_disagrees(&verdict.overlay, &verdict.disagreement);
    return verdict;
}

static struct buffer_verdict judge_by_pointers(struct source_map *sources, const struct sighting *sighting)
{
    struct testimony testimony = hear_pointers(sources, sighting);
    struct buffer_verdict verdict = {.variable = testimony.named, .is_pointer = true};
    if (!testimony.acquits && testimony.direct.variable)
        verdict = testimony.direct;
    else if (!testimony.acquits && testimony.is_passed_on && testimony.indirect.variable)
        verdict = testimony.indirect;
    verdict.is_overrun = sighting->setting.overrun_block >= 0;
    verdict.object_size = sighting->setting.overrun_block;
    verdict.anchor = sighting->anchor;
    return verdict;
}

struct buffer_verdict buffer_verdict_of(struct source_map *sources, const struct sighting *sighting)
{
    const struct variable *objects = objects_at(sources, &sighting->setting, sighting->anchor);
    if (sighting->steps >= SWEEP_PROOF_CALLS) {
        struct buffer_verdict verdict = judge_sweep(sources, sighting, certain_object(objects));
        if (verdict.is_overrun)
            return verdict;
    }
    if (certain_object(objects))
        return judge_object(sources, sighting, objects);
    if (sighting->anchor != sighting->setting.held_anchor || !disagrees_with_all(objects, sighting))
        return (struct buffer_verdict){0};
    return judge_by_pointers(sources, sighting);
}
