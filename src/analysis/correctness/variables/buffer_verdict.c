#include "analysis/correctness/variables/buffer_verdict.h"

#include <string.h>

#include "analysis/correctness/variables/buffer_argument.h"
#include "base/containers.h"
#include "log/type_reach.h"

enum {
    NAMING_FRAMES = 4,
    LONGEST_HEADER = 64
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
    const struct variable *unjudged;
    struct buffer_verdict direct;
    struct buffer_verdict indirect;
};

static bool has(const struct variable *variable, enum variable_trait trait)
{
    return variable->traits & trait;
}

/* Named, and not merely in the count or in an index. */
static bool is_given(const struct variable *variable, const struct sighting *sighting)
{
    const char *function = sighting->setting.site->function;
    int received = buffer_argument_position(function, PURPOSE_RECEIVE);
    unsigned buffers = received < 0 ? ~(1U << ARGUMENT_ELSEWHERE) : 1U | 1U << received;
    return has(variable, VARIABLE_IS_NAMED) &&
           (!variable->arguments.named || (variable->arguments.named & buffers));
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

static struct overlay overlay_on(const struct variable *object, const struct sighting *sighting)
{
    return (struct overlay){object->type, object->type->size, sighting->setting.datatype->map,
                            sighting->count, object->offset};
}

/* Whether it ends in an array of one element or none, which is the way to declare a longer tail. */
static bool is_open_ended(const struct data_type *type)
{
    while (type->kind == DATA_STRUCTURE && type->members)
        type = arrlast(type->members).type;
    return type->kind == DATA_ARRAY && (type->size == UNBOUNDED_SIZE || type->size == type->element->size);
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
    if (is_open_ended(pointer->type))
        return distance < size ? size : 0;
    bool may_be_payload = distance == size || (distance > size && map->only_element);
    if (may_be_payload && !has(pointer, VARIABLE_SELECTS_MEMBER))
        return 0;
    bool is_list = sighting->count > 1 && (distance % size == 0 || map->block_count > 0);
    return is_list ? UNBOUNDED_SIZE : distance - distance % size + size;
}

static void weigh(struct testimony *testimony, const struct variable *pointer,
                  const struct sighting *sighting, struct overlay overlay)
{
    bool is_target = has(pointer, VARIABLE_IS_TARGET) && !has(pointer, VARIABLE_IS_FORTRAN);
    struct buffer_verdict verdict = {.variable = pointer, .is_pointer = !is_target, .overlay = overlay};
    bool is_void = pointer->type->kind == DATA_VOID;
    verdict.is_mismatch = overlay_disagrees(&verdict.overlay, &verdict.disagreement);
    if (has(pointer, VARIABLE_IS_CAST) || (!is_void && !verdict.is_mismatch)) {
        testimony->acquits = true;
    } else if (has(pointer, VARIABLE_LACKS_SOURCE) && !is_void) {
        testimony->unjudged = pointer;
    } else if (is_void || has(pointer, VARIABLE_IS_GENERIC)) {
        testimony->is_passed_on |= is_given(pointer, sighting) && has(pointer, VARIABLE_IS_AT_CALLEE);
    } else if (is_given(pointer, sighting)) {
        struct buffer_verdict *kept =
            has(pointer, VARIABLE_IS_AT_CALLEE) ? &testimony->direct : &testimony->indirect;
        *kept = kept->variable ? *kept : verdict;
    }
}

/* A block may begin with a few counts, behind which lie aligned items of another type. */
static bool may_lie_behind_counts(const struct variable *pointer, const struct type_map *map,
                                  int64_t distance)
{
    bool points_to_counts = pointer->type->kind == DATA_SIGNED || pointer->type->kind == DATA_UNSIGNED;
    return points_to_counts && distance > 0 && distance <= LONGEST_HEADER && map->only_element &&
           map->size > 0 && distance % map->size == 0;
}

/* Returns whether the buffer may be a member of what it points to, which must then speak for itself. */
static bool hear_pointer(struct testimony *testimony, const struct variable *pointer,
                         const struct sighting *sighting, int64_t distance)
{
    const struct type_map *map = sighting->setting.datatype->map;
    const struct data_type *type = pointer->type;
    bool is_exact = distance == 0 || distance == type_map_anchor(map);
    if (is_given(pointer, sighting) && (!testimony->named || is_exact))
        testimony->named = pointer;
    /* Records with a tail have no size by which to find the second. */
    bool is_record = type->kind == DATA_STRUCTURE && is_open_ended(type) && !map->only_element;
    struct overlay overlay = {type, extent_behind(pointer, sighting, distance), map,
                              is_record ? 1 : sighting->count, distance};
    struct disagreement ignored;
    if (!is_exact && may_lie_behind_counts(pointer, map, distance))
        return false;
    if (is_exact || has(pointer, VARIABLE_IS_DISPLACED))
        weigh(testimony, pointer, sighting, overlay);
    else if (has(pointer, VARIABLE_LACKS_SOURCE) && overlay_disagrees(&overlay, &ignored))
        testimony->unjudged = pointer;
    return type->kind == DATA_STRUCTURE && distance < type->size;
}

/* As in &atom->count, and in a method's &count. One that fits acquits nothing, as the data may run on. */
static void hear_members(struct testimony *testimony, const struct variable *members,
                         const struct sighting *sighting)
{
    FOR_EACH (member, members) {
        if (member->type->size == UNBOUNDED_SIZE && !sighting->setting.datatype->map->only_element)
            continue;
        struct testimony own = {0};
        weigh(&own, member, sighting, overlay_on(member, sighting));
        testimony->acquits |= has(member, VARIABLE_IS_CAST);
        if (own.direct.variable)
            testimony->direct = own.direct;
        if (!testimony->indirect.variable)
            testimony->indirect = own.indirect;
        if (own.unjudged)
            testimony->unjudged = own.unjudged;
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
        bool may_be_member = false;
        FOR_EACH (pointer, pointers)
            may_be_member |= hear_pointer(&testimony, pointer, sighting, (int64_t)holder[HOLDER_DISTANCE]);
        question.within = holder[HOLDER_DISTANCE] + 1;
        if (may_be_member)
            hear_members(&testimony, source_map_variables(sources, &question), sighting);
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
    if (!array || !is_given(array, sighting) || has(array, VARIABLE_IS_CHOICE) ||
        (reached && has(reached, VARIABLE_IS_NAMED)))
        return (struct buffer_verdict){0};
    int64_t last_proof = array->offset + (SWEEP_PROOF_CALLS - 1) * sighting->step;
    return (struct buffer_verdict){.is_overrun = last_proof >= 0 && last_proof < array->type->size &&
                                                 overruns_all(objects, sighting, shift),
                                   .variable = array,
                                   .object_size = array->type->size,
                                   .anchor = array->offset + shift};
}

/* The array that ends where the buffer begins, if the statement indexes it. */
static const struct variable *array_before(struct source_map *sources, const struct sighting *sighting)
{
    const struct variable *array =
        certain_object(objects_at(sources, &sighting->setting, sighting->anchor - 1));
    bool ends_there = array && array->type->kind == DATA_ARRAY && array->offset + 1 == array->type->size;
    return ends_there && has(array, VARIABLE_IS_DISPLACED) && !has(array, VARIABLE_IS_CHOICE) ? array : NULL;
}

/* Whether the buffer's own argument is an address in the array, and not something that is stored there. */
static bool is_computed_from(const struct variable *array, const struct sighting *sighting)
{
    int position = buffer_argument_position(sighting->setting.site->function, sighting->setting.purpose);
    const struct data_type *scalar = array->type;
    while (scalar->kind == DATA_ARRAY)
        scalar = scalar->element;
    struct overlay start = overlay_on(array, sighting);
    struct disagreement ignored;
    start.anchor = 0;
    return position >= 0 && (array->arguments.addressed >> position & 1) && scalar->kind != DATA_POINTER &&
           scalar->kind != DATA_STRUCTURE && scalar->kind != DATA_OPAQUE &&
           !overlay_disagrees(&start, &ignored);
}

/* The stride of an hvector may be the distance of two variables, which may happen to be neighbours. */
static bool may_join_neighbour(struct source_map *sources, const struct sighting *sighting,
                               const struct variable *object)
{
    const struct datatype *datatype = sighting->setting.datatype;
    const char *maker = datatype->made_at ? datatype->made_at->function : NULL;
    int64_t half = datatype->map->size / 2;
    if (!maker || !strcasestr(maker, "hvector") || sighting->count != 1 ||
        object->offset + half != object->type->size)
        return false;
    const struct variable *neighbours = objects_at(sources, &sighting->setting, sighting->anchor + half);
    FOR_EACH (neighbour, neighbours) {
        if (neighbour->type->size - neighbour->offset >= half)
            return true;
    }
    return false;
}

/* NULL if no pointer accuses. */
static const struct buffer_verdict *accusation_of(const struct testimony *testimony)
{
    if (testimony->acquits)
        return NULL;
    if (testimony->direct.variable)
        return &testimony->direct;
    return testimony->is_passed_on && testimony->indirect.variable ? &testimony->indirect : NULL;
}

/* An array that no statement names may be a pool that is handed out in parts, unless the call counts exactly
 * its elements. */
static bool counts_whole_object(const struct buffer_verdict *verdict)
{
    const struct overlay *overlay = &verdict->overlay;
    const struct data_type *scalar = verdict->disagreement.scalar;
    int64_t size = scalar ? scalar->size : 0;
    return overlay->anchor == 0 && size > 0 && overlay->size % size == 0 &&
           overlay->size / size == overlay->count && overlay->map->elements == 1;
}

static struct buffer_verdict judge_object(struct source_map *sources, const struct sighting *sighting,
                                          const struct variable *objects)
{
    const struct variable *object = certain_object(objects);
    struct buffer_verdict verdict = {.is_overrun = overruns_all(objects, sighting, 0) &&
                                                   !may_join_neighbour(sources, sighting, object),
                                     .variable = object,
                                     .overlay = overlay_on(object, sighting),
                                     .object_size = object->type->size,
                                     .anchor = object->offset};
    /* Of a later call at another address, the pointers are unknown. */
    if (sighting->anchor != sighting->setting.held_anchor || !disagrees_with_all(objects, sighting))
        return verdict;
    struct testimony testimony = hear_pointers(sources, sighting);
    /* A temporary may have the slot of a variable that only another branch uses. */
    if (testimony.acquits && sighting->setting.region == REGION_STACK && !has(object, VARIABLE_IS_NAMED))
        return (struct buffer_verdict){0};
    if (testimony.acquits || !overlay_disagrees(&verdict.overlay, &verdict.disagreement))
        return verdict;
    verdict.is_mismatch = is_given(object, sighting) || accusation_of(&testimony) || verdict.is_overrun ||
                          counts_whole_object(&verdict);
    verdict.unjudged = has(object, VARIABLE_LACKS_SOURCE) ? object : NULL;
    return verdict;
}

static struct buffer_verdict judge_by_pointers(struct source_map *sources, const struct sighting *sighting)
{
    struct testimony testimony = hear_pointers(sources, sighting);
    struct buffer_verdict verdict = {.variable = testimony.named,
                                     .is_pointer = true,
                                     .unjudged = testimony.acquits ? NULL : testimony.unjudged};
    if (accusation_of(&testimony))
        verdict = *accusation_of(&testimony);
    verdict.is_overrun = sighting->setting.overrun_block >= 0;
    verdict.object_size = sighting->setting.overrun_block;
    verdict.anchor = sighting->anchor;
    return verdict;
}

static struct buffer_verdict judge_uncertain(struct source_map *sources, const struct sighting *sighting,
                                             const struct variable *objects)
{
    struct buffer_verdict verdict = {0};
    bool disagrees = disagrees_with_all(objects, sighting);
    if (sighting->anchor == sighting->setting.held_anchor && disagrees)
        verdict = judge_by_pointers(sources, sighting);
    FOR_EACH (object, objects) {
        if (has(object, VARIABLE_LACKS_SOURCE) && (disagrees || overruns_all(objects, sighting, 0)))
            verdict.unjudged = object;
    }
    return verdict;
}

struct buffer_verdict buffer_verdict_of(struct source_map *sources, const struct sighting *sighting)
{
    const struct variable *objects = objects_at(sources, &sighting->setting, sighting->anchor);
    const struct variable *object = certain_object(objects);
    if (sighting->steps >= SWEEP_PROOF_CALLS) {
        struct buffer_verdict verdict = judge_sweep(sources, sighting, object);
        if (verdict.is_overrun)
            return verdict;
    }
    const struct variable *array = array_before(sources, sighting);
    if (array && is_computed_from(array, sighting))
        return (struct buffer_verdict){.is_overrun = true,
                                       .variable = array,
                                       .object_size = array->type->size,
                                       .anchor = array->type->size};
    /* An index that is one too high must not bring blame on the array's neighbour. */
    if (array && object && !has(object, VARIABLE_IS_NAMED))
        return (struct buffer_verdict){0};
    return object ? judge_object(sources, sighting, objects) : judge_uncertain(sources, sighting, objects);
}
