#include "probe/recorder/sites.h"

#include "probe/recorder/hash.h"

/* Not in the table: for stacks that are no call's. */
enum {
    SPARE_SITE = MAX_SITES - 1
};

void site_write_stack(struct module_table *modules, struct ring_writer *ring, uint64_t id,
                      const struct stack *stack)
{
    uint64_t values[SITE_FIRST_PAIR + 2 * MAX_STACK_FRAMES] = {[SITE_ID] = id};
    modules_locate(modules, ring, stack->addresses, stack->depth, values + SITE_FIRST_PAIR);
    ring_write_note(ring, NOTE_SITE, values, SITE_FIRST_PAIR + 2 * stack->depth, NULL);
}

uint32_t site_define_stack(struct site_table *table, struct ring_writer *ring, const struct stack *stack)
{
    site_write_stack(&table->modules, ring, SPARE_SITE, stack);
    return ++table->definitions;
}

/* Defines the next site, and gives the slots that confirm a repeat of it. */
static void define_site(struct site_table *table, struct ring_writer *ring,
                        const struct function_info *function, const struct call_frame *frame,
                        struct stack *stack)
{
    uint64_t values[SITE_FIRST_PAIR + 2 * MAX_STACK_FRAMES] = {
        [SITE_ID] = table->site_count, [SITE_KIND] = function->kind, [SITE_TRAITS] = function->traits};
    if (table->script.depth > 0) {
        *stack = (struct stack){.depth = table->script.depth};
        modules_locate_script(&table->modules, ring, &table->script, values + SITE_FIRST_PAIR);
    } else {
        stack_of_call(stack, frame);
        modules_locate(&table->modules, ring, stack->addresses, stack->depth, values + SITE_FIRST_PAIR);
    }
    if (python_is_present && stack->slot_count < MAX_STACK_FRAMES)
        stack->slots[stack->slot_count++] = &table->script.fingerprint;
    ring_write_note(ring, NOTE_SITE, values, SITE_FIRST_PAIR + 2 * stack->depth, function->name);
}

static void forget_shapes(struct site_table *table)
{
    memset(table->shape_buckets, 0, sizeof table->shape_buckets);
    table->shape_count = 0;
    table->latest = NULL;
}

static void forget_sites(struct site_table *table)
{
    forget_shapes(table);
    memset(table->site_buckets, 0, sizeof table->site_buckets);
    table->site_count = 0;
    table->check_count = 0;
}

static uint64_t hash_of_site(const struct site_table *table, const struct call_frame *frame)
{
    return hash_step(hash_step(table->script.fingerprint, (uintptr_t)frame),
                     frame->words[WORD_RETURN_ADDRESS]);
}

const struct site *site_find(const struct site_table *table, const struct function_info *function,
                             const struct call_frame *frame)
{
    const struct site *site = table->site_buckets[hash_index(hash_of_site(table, frame), SITE_BUCKET_BITS)];
    while (site && !site_matches(site, function, frame))
        site = site->next_in_bucket;
    return site;
}

static const struct site *site_intern(struct site_table *table, struct ring_writer *ring,
                                      const struct function_info *function, const struct call_frame *frame)
{
    const struct site *known = site_find(table, function, frame);
    if (known)
        return known;
    struct site **bucket = &table->site_buckets[hash_index(hash_of_site(table, frame), SITE_BUCKET_BITS)];
    if (table->site_count == SPARE_SITE || table->check_count + MAX_STACK_FRAMES > SITE_CHECK_POOL)
        forget_sites(table);

    struct stack stack;
    define_site(table, ring, function, frame, &stack);
    struct slot_check *checks = &table->checks[table->check_count];
    for (size_t i = 0; i < stack.slot_count; i++)
        checks[i] = (struct slot_check){stack.slots[i], *stack.slots[i]};
    table->check_count += stack.slot_count;

    struct site *site = &table->sites[table->site_count++];
    *site = (struct site){function, frame, checks, checks + stack.slot_count, *bucket, ++table->definitions};
    *bucket = site;
    return site;
}

struct shape *shape_intern(struct site_table *table, struct ring_writer *ring,
                           const struct function_info *function, const struct call_frame *frame, bool *is_new)
{
    uint64_t hash = hash_of_site(table, frame);
    uint64_t keys[MAX_KEYS] = {0};
    for (unsigned i = 0; i < function->key_count; i++) {
        keys[i] = frame->words[function->keys[i].word] & function->keys[i].mask;
        hash = hash_step(hash, keys[i]);
    }
    struct shape **bucket = &table->shape_buckets[hash_index(hash, SHAPE_BUCKET_BITS)];
    struct shape *shape = *bucket;
    while (shape && !shape_matches(shape, function, frame))
        shape = shape->next_in_bucket;

    *is_new = !shape;
    if (!shape) {
        const struct site *site = site_intern(table, ring, function, frame);
        if (table->shape_count == MAX_SHAPES)
            forget_shapes(table);
        shape = &table->shapes[table->shape_count];
        *shape = (struct shape){.site = *site,
                                .next_in_bucket = *bucket,
                                .id = (uint32_t)table->shape_count++,
                                .site_id = (uint32_t)(site - table->sites)};
        memcpy(shape->keys, keys, sizeof keys);
        *bucket = shape;
    }
    if (table->latest)
        table->latest->successor = shape;
    table->latest = shape;
    return shape;
}
