#include "probe/mpi/checks/variables.h"

#include "log/type_reach.h"
#include "probe/mpi/checks/heap_blocks.h"
#include "probe/mpi/checks/surroundings.h"
#include "probe/mpi/checks/window_memory.h"
#include "probe/recorder/hash.h"

enum {
    MAX_ARGUMENTS_FOLLOWED = 16 * 1024,
    BUCKET_BITS = 12,
    MAX_TRACKS_OF_ARGUMENT = 12, /* further ones must be larger than all before */
    MAX_SIGHTINGS_OF_TRACK = 4,
    /* After so many, a reach is written when it has grown by a share, and else at the end of the run. */
    PROMPT_REACHES = 64,
    GROWTH_SHARE = 8,
    /* Memory that is no variable and no block is searched for ever more rarely. */
    PROMPT_SEARCHES = 8,
    SEARCH_INTERVAL = 64,
    MAX_SEGMENTS = 16
};

enum extreme {
    EXTREME_HIGHEST,
    EXTREME_LOWEST,
    EXTREME_LONGEST,
    EXTREMES
};

struct reach {
    uint64_t values[SIGHTING_PURPOSE]; /* its count is 0 if there is none */
};

/* The calls of one argument with one datatype in one region. */
struct track {
    uint64_t key;
    struct track *next;
    unsigned sightings;
    unsigned reaches;
    uintptr_t sighted_anchor;
    bool has_seen_several_items;
    uintptr_t low;
    uintptr_t high;
    size_t longest;
    size_t written_breadth;
    struct reach unwritten[EXTREMES];
};

/* A buffer argument of one site. */
struct argument {
    struct mark site;
    unsigned role;
    bool is_described; /* its callers may have debug information */
    bool has_overrun;
    struct argument *next_in_bucket;
    struct track *tracks;
    unsigned track_count;
    unsigned failed_searches;
    size_t longest;
    uintptr_t anchor; /* of the last call */
    intptr_t step;
    uint64_t steps;
    struct heap_block block; /* the last one that it was in */
};

struct location {
    enum buffer_region region;
    uintptr_t base;
};

static struct argument arguments[MAX_ARGUMENTS_FOLLOWED];
static struct argument *buckets[1 << BUCKET_BITS];
static size_t argument_count;
static struct track tracks[MAX_BUFFER_TRACKS];
static size_t track_count;
static struct module_extent segments[MAX_SEGMENTS];
static size_t segment_count;

static const struct site *site_of(const struct call *call)
{
    return &call->recorder->sites.latest->site;
}

static __attribute__((cold)) bool may_be_described(const struct call *call)
{
    const struct site *site = site_of(call);
    if (call->recorder->sites.script.depth > 0)
        return false;
    for (const struct slot_check *check = site->checks; check < site->checks + site_stack_slots(site);
         check++) {
        if (library_kind_at(check->expected) == LIBRARY_PROGRAM && !module_is_from_system(check->expected))
            return true;
    }
    return false;
}

/* NULL if the table is full. */
static struct argument *argument_of(struct call *call, unsigned role)
{
    struct mark site = call_mark(call);
    uint64_t hash = hash_step(hash_step(site.stream, site.definition), role);
    struct argument **bucket = &buckets[hash_index(hash, BUCKET_BITS)];
    for (struct argument *known = *bucket; known; known = known->next_in_bucket) {
        if (known->site.definition == site.definition && known->site.stream == site.stream &&
            known->role == role)
            return known;
    }
    if (argument_count == MAX_ARGUMENTS_FOLLOWED)
        return NULL;
    struct argument *added = &arguments[argument_count++];
    *added = (struct argument){
        .site = site, .role = role, .is_described = may_be_described(call), .next_in_bucket = *bucket};
    *bucket = added;
    return added;
}

static void follow_sweep(struct argument *argument, uintptr_t anchor)
{
    intptr_t step = (intptr_t)(anchor - argument->anchor);
    if (step == 0)
        return;
    argument->steps = step == argument->step ? argument->steps + 1 : 1;
    argument->step = step;
    argument->anchor = anchor;
}

/* Whether the calls walked through the argument's block in equal steps, and this one has left it. */
static bool has_swept_out(const struct argument *argument)
{
    const struct heap_block *block = &argument->block;
    uintptr_t offset = argument->anchor - block->start;
    struct heap_block other;
    return argument->steps >= SWEEP_PROOF_CALLS && offset - (uintptr_t)argument->step < block->size &&
           offset - SWEEP_PROOF_CALLS * (uintptr_t)argument->step < block->size &&
           !heap_block_at(argument->anchor, &other);
}

static struct location search_for(struct argument *argument, uintptr_t anchor)
{
    struct module_extent segment;
    bool is_prompt = argument->failed_searches < PROMPT_SEARCHES;
    if (is_prompt || argument->failed_searches % SEARCH_INTERVAL == 0) {
        if (heap_block_of(anchor, &argument->block) || heap_block_before(anchor, &argument->block)) {
            argument->failed_searches -= !is_prompt ? SEARCH_INTERVAL - 1 : 0;
            return (struct location){REGION_HEAP, argument->block.start};
        }
        if (is_prompt && segment_count < MAX_SEGMENTS && module_segment_at(anchor, &segment)) {
            segments[segment_count++] = segment;
            return (struct location){REGION_STATIC, segment.bias};
        }
    } else if (heap_block_at(anchor, &argument->block)) {
        return (struct location){REGION_HEAP, anchor};
    }
    argument->block.entry = NULL;
    argument->failed_searches++;
    return (struct location){REGION_OTHER, anchor};
}

static struct location locate(const struct call *call, struct argument *argument, uintptr_t anchor)
{
    const struct site *site = site_of(call);
    const struct heap_block *block = &argument->block;
    if (heap_block_lasts(block) && (anchor - block->start <= block->size || has_swept_out(argument)))
        return (struct location){REGION_HEAP, block->start};
    ptrdiff_t slots = site_stack_slots(site);
    if (slots > 0 && anchor >= call_stack_pointer(call) && anchor < (uintptr_t)site->checks[slots - 1].slot)
        return (struct location){REGION_STACK, call_stack_pointer(call)};
    /* A sweep through a module's last variable steps off its segment. */
    uintptr_t previous = argument->steps >= SWEEP_PROOF_CALLS ? anchor - (uintptr_t)argument->step : anchor;
    for (const struct module_extent *segment = segments; segment < segments + segment_count; segment++) {
        size_t size = segment->end - segment->start;
        if (anchor - segment->start < size || previous - segment->start < size)
            return (struct location){REGION_STATIC, segment->bias};
    }
    return search_for(argument, anchor);
}

/* NULL if it is not worth one. A datatype is known by its contents, as programs remake and free them. */
static struct track *track_of(struct argument *argument, const struct buffer_use *use, struct location at)
{
    uint64_t key = hash_step(use->map->signature[0], (uint64_t)use->map->extent);
    key = hash_step(hash_step(key, (uint64_t)(use->map->high - use->map->low)), at.region);
    key = hash_step(hash_step(key, argument->anchor - use->low), at.region == REGION_STATIC ? at.base : 0);
    for (struct track *known = argument->tracks; known; known = known->next) {
        if (known->key == key)
            return known;
    }
    size_t length = use->high - use->low;
    bool is_larger = length > argument->longest + argument->longest / GROWTH_SHARE;
    if (track_count == MAX_BUFFER_TRACKS - 1 ||
        (argument->track_count >= MAX_TRACKS_OF_ARGUMENT && !is_larger))
        return NULL;
    struct track *added = &tracks[track_count++];
    *added = (struct track){.key = key, .next = argument->tracks, .low = use->low, .high = use->high};
    argument->tracks = added;
    argument->track_count++;
    argument->longest = is_larger ? length : argument->longest;
    return added;
}

static struct reach reach_of(const struct track *track, const struct argument *argument,
                             const struct buffer_use *use, struct location at)
{
    bool is_sweep = argument->steps >= SWEEP_PROOF_CALLS;
    return (struct reach){{[SIGHTING_TRACK] = track ? (uint64_t)(track - tracks) : MAX_BUFFER_TRACKS - 1,
                           [SIGHTING_ANCHOR] = varint_from_signed((int64_t)(argument->anchor - at.base)),
                           [SIGHTING_COUNT] = (uint64_t)use->count,
                           [SIGHTING_STEP] = is_sweep ? varint_from_signed(argument->step) : 0,
                           [SIGHTING_STEPS] = is_sweep ? argument->steps : 0}};
}

static uint32_t define_allocation(struct recorder *recorder, const struct heap_block *block)
{
    struct stack stack = {.depth = 1, .addresses = {block->allocated_by - 1}};
    return site_define_stack(&recorder->sites, &recorder->ring, &stack);
}

/* Without a track, it is that of a heap block's overrun. */
static __attribute__((cold, noinline)) void write_sighting(struct call *call, const struct track *track,
                                                           const struct argument *argument,
                                                           const struct buffer_use *use, struct location at)
{
    struct recorder *recorder = call->recorder;
    uint64_t values[MAX_SIGHTING_VALUES] = {0};
    struct reach reach = reach_of(track, argument, use, at);
    memcpy(values, reach.values, sizeof reach.values);
    values[SIGHTING_PURPOSE] = use->is_written ? PURPOSE_RECEIVE : PURPOSE_SEND;
    if (use->role == ROLE_WINDOW_BASE)
        values[SIGHTING_PURPOSE] = PURPOSE_WINDOW;
    values[SIGHTING_DATATYPE] = use->datatype->bits;
    values[SIGHTING_REGION] = at.region;
    if (at.region == REGION_STATIC) {
        uint64_t pair[2];
        modules_locate(&recorder->sites.modules, &recorder->ring, &argument->anchor, 1, pair);
        values[SIGHTING_MODULE] = pair[0];
    }
    if (!track) {
        values[SIGHTING_BLOCK_SIZE] = argument->block.size + 1;
        values[SIGHTING_ALLOCATED_AT] = define_allocation(recorder, &argument->block);
    }
    struct pointer_target target = {use->address, at.region == REGION_HEAP ? at.base : argument->anchor,
                                    argument->anchor};
    size_t count = argument->is_described ? surroundings_describe(call, &target, values) : SIGHTING_VALUES;
    call_confirm(call);
    call_note(call, (enum mpi_note)NOTE_SIGHTING, values, count);
}

static void write_reach(struct call *call, struct reach *reach)
{
    call_note(call, (enum mpi_note)NOTE_REACH, reach->values, SIGHTING_PURPOSE);
    reach->values[SIGHTING_COUNT] = 0;
}

static void follow_reach(struct call *call, struct track *track, const struct argument *argument,
                         const struct buffer_use *use, struct location at)
{
    size_t length = use->high - use->low;
    enum extreme extreme = EXTREME_LONGEST;
    if (use->high > track->high)
        extreme = EXTREME_HIGHEST;
    else if (use->low < track->low)
        extreme = EXTREME_LOWEST;
    else if (length <= track->longest)
        return;
    track->high = use->high > track->high ? use->high : track->high;
    track->low = use->low < track->low ? use->low : track->low;
    track->longest = length > track->longest ? length : track->longest;
    track->unwritten[extreme] = reach_of(track, argument, use, at);
    size_t breadth = track->high - track->low;
    if (track->reaches < PROMPT_REACHES ||
        breadth > track->written_breadth + track->written_breadth / GROWTH_SHARE) {
        track->reaches++;
        track->written_breadth = breadth;
        write_reach(call, &track->unwritten[extreme]);
    }
}

void variables_before_end(struct call *call)
{
    call_hold_tables(call);
    for (struct track *track = tracks; track < tracks + track_count; track++) {
        for (struct reach *reach = track->unwritten; reach < track->unwritten + EXTREMES; reach++) {
            if (reach->values[SIGHTING_COUNT])
                write_reach(call, reach);
        }
    }
}

static bool overruns_block(const struct argument *argument, const struct buffer_use *use)
{
    const struct heap_block *block = &argument->block;
    if (use->low >= block->start && use->high <= block->start + block->size)
        return false;
    int64_t anchor = (int64_t)(argument->anchor - block->start);
    return (anchor < 0 || type_map_overruns(use->map, use->count, anchor, (int64_t)block->size)) &&
           heap_block_is_confirmed(block);
}

static uintptr_t anchor_of(const struct buffer_use *use)
{
    return use->address + (use->map->block_count ? (uintptr_t)type_map_anchor(use->map) : 0);
}

static void check_use(struct call *call, const struct buffer_use *use)
{
    struct argument *argument = use->map->lacks_places ? NULL : argument_of(call, use->role);
    if (!argument || argument->has_overrun)
        return;
    uintptr_t anchor = anchor_of(use);
    follow_sweep(argument, anchor);
    struct location at = locate(call, argument, anchor);
    if (at.region == REGION_HEAP && overruns_block(argument, use)) {
        argument->has_overrun = true;
        write_sighting(call, NULL, argument, use, at);
        return;
    }
    struct track *track = argument->is_described ? track_of(argument, use, at) : NULL;
    if (!track)
        return;
    /* A wrong extent shows only from the second item on. */
    if ((track->sightings < MAX_SIGHTINGS_OF_TRACK && anchor != track->sighted_anchor) ||
        (use->count > 1 && !track->has_seen_several_items)) {
        track->sightings++;
        track->sighted_anchor = anchor;
        track->has_seen_several_items |= use->count > 1;
        track->longest = track->longest ? track->longest : use->high - use->low;
        write_sighting(call, track, argument, use, at);
    } else if (at.region == REGION_STACK || at.region == REGION_STATIC) {
        follow_reach(call, track, argument, use, at);
    }
}

/* For memory of which only the length can be judged. */
static void check_bytes(struct call *call, unsigned role, uintptr_t start, int64_t size, bool is_written)
{
    const struct handle *bytes =
        handle_find(HANDLE_DATATYPE, handle_bits_of_word(HANDLE_DATATYPE, (uintptr_t)MPI_BYTE));
    if (start && size > 0 && bytes && bytes->map)
        check_use(call, &(struct buffer_use){start, bytes->map, size, start, start + (uintptr_t)size, bytes,
                                             role, is_written});
}

void check_array_length(struct call *call, unsigned role, size_t size)
{
    check_bytes(call, role, call_word(call, role), (int64_t)size, true);
}

static void check_window(struct call *call)
{
    uintptr_t base = call_word(call, ROLE_WINDOW_BASE);
    int64_t size = (int64_t)call_word(call, ROLE_WINDOW_SIZE);
    if (!base || size <= 0)
        return;
    check_bytes(call, ROLE_WINDOW_BASE, base, size, true);
    if (call_has(call, ROLE_NEW_WINDOW))
        window_memory_watch(call, base);
}

/* The uses of one buffer argument: several in a v or w collective. */
struct blocks {
    const struct buffer_use *first;
    const struct buffer_use *end;
};

static uintptr_t stride_of(const struct buffer_use *use)
{
    return (uintptr_t)use->count * (uintptr_t)use->map->extent;
}

/* The first blocks that follow one another, as one buffer. */
static struct buffer_use take_run(struct blocks *blocks)
{
    struct buffer_use run = *blocks->first++;
    for (; blocks->first < blocks->end; blocks->first++) {
        if (run.map->extent <= 0 || blocks->first->address != run.address + stride_of(&run))
            break;
        run.count += blocks->first->count;
        run.high = blocks->first->high;
    }
    return run;
}

/* Whether each block would follow the one before it, if the displacements counted bytes and not items. */
static bool are_displaced_in_bytes(struct blocks blocks, uintptr_t base)
{
    int64_t extent = blocks.first->map->extent;
    uintptr_t expected = base;
    for (const struct buffer_use *use = blocks.first; use < blocks.end; use++) {
        if (use->address != expected)
            return false;
        expected += stride_of(use) * (uintptr_t)extent;
    }
    return extent > 1 && blocks.end - blocks.first > 1;
}

/* Programs also reach separate objects by the differences of their addresses. */
static bool may_mean_other_object(const struct buffer_use *use, bool is_in_bytes)
{
    struct heap_block other;
    struct module_extent segment;
    if (heap_block_of(use->low, &other))
        return use->high <= other.start + other.size && (use->low == other.start || !is_in_bytes);
    return module_segment_at(use->low, &segment);
}

/* Reports the first block that lies wholly outside the heap block to which the argument points. */
static bool has_stray_block(struct call *call, struct blocks blocks, const struct heap_block *home,
                            bool is_in_bytes)
{
    while (blocks.first < blocks.end) {
        const struct buffer_use run = take_run(&blocks);
        const struct buffer_use *use = &run;
        bool is_outside = use->low >= home->start + home->size || use->high <= home->start;
        if (!is_outside || use->map->lacks_places || may_mean_other_object(use, is_in_bytes))
            continue;
        struct argument *argument = argument_of(call, use->role);
        if (!argument || argument->has_overrun)
            return true;
        if (!heap_block_is_confirmed(home))
            return false;
        argument->has_overrun = true;
        argument->block = *home;
        argument->anchor = anchor_of(use);
        argument->steps = 0;
        write_sighting(call, NULL, argument, use, (struct location){REGION_HEAP, home->start});
        return true;
    }
    return false;
}

/* The blocks of a v collective lie in the object that its argument points to. */
static void check_displaced_blocks(struct call *call, struct blocks blocks, uintptr_t base)
{
    const struct buffer_use *first = blocks.first;
    bool is_in_bytes = are_displaced_in_bytes(blocks, base);
    struct heap_block home;
    bool is_on_heap = heap_block_at(base, &home);
    if (is_on_heap && has_stray_block(call, blocks, &home, is_in_bytes))
        return;
    if (is_in_bytes && !is_on_heap) {
        /* The later blocks may lie in innocent variables, and the gaps may have any type. */
        check_use(call, first);
        check_bytes(call, first->role, first->low, (int64_t)(blocks.end[-1].high - first->low),
                    first->is_written);
        return;
    }
    while (blocks.first < blocks.end) {
        struct buffer_use run = take_run(&blocks);
        check_use(call, &run);
    }
}

/* Blocks that are given by their addresses may be separate variables, even if they follow one another. */
static void check_blocks(struct call *call, struct blocks blocks)
{
    uintptr_t base = call_word(call, blocks.first->role);
    bool is_plain = blocks.end - blocks.first == 1 && blocks.first->address == base;
    if (!is_plain && base && !call_has(call, ROLE_RECEIVE_DATATYPES)) {
        check_displaced_blocks(call, blocks, base);
        return;
    }
    for (const struct buffer_use *use = blocks.first; use < blocks.end; use++)
        check_use(call, use);
}

void check_variables(struct call *call, const struct buffer_list *buffers)
{
    for (size_t i = 0; i < buffers->count;) {
        const struct buffer_use *first = &buffers->uses[i];
        while (i < buffers->count && buffers->uses[i].role == first->role)
            i++;
        check_blocks(call, (struct blocks){first, &buffers->uses[i]});
    }
    if (call_has(call, ROLE_WINDOW_BASE) && call_has(call, ROLE_WINDOW_SIZE))
        check_window(call);
    else if (call_is(call, TRAIT_FREES) && call_has(call, FIELD_WINDOW))
        window_memory_check(call);
}
