#include "flow/data/tombstones.h"

#include <stdalign.h>
#include <stdlib.h>

#include "base/memory.h"
#include "flow/graph/key_table.h"
#include "flow/graph/lock.h"
#include "flow/graph/value.h"

enum {
    WORD_BITS = 64,
    PLOT_BITS = 12,
    PLOT_KEYS = 1 << PLOT_BITS,
    PLOT_WORDS = PLOT_KEYS / WORD_BITS,
    SECTION_BITS = 4,
    SECTION_COUNT = 1 << SECTION_BITS,
    MOST_SECTION_BYTES = 1024 * 1024
};

/* The keys with one epitaph among PLOT_KEYS neighbours. Its own key follows it, with the plot's number for a
 * last index. Most plots of short rows never need more than one word. */
struct plot {
    struct key_entry entry;
    struct plot *younger;
    uint64_t *words; /* NULL while `only_word` will do */
    uint64_t only_word;
    uint32_t only_word_index;
    struct epitaph epitaph;
};

struct section {
    alignas(CACHE_LINE) struct lock lock;
    struct key_table table;
    struct plot *oldest;
    struct plot *youngest;
    size_t bytes;
};

struct family {
    _Atomic bool has_any;
    _Atomic bool has_forgotten;
};

struct tombstones {
    struct section sections[SECTION_COUNT];
    struct family *families; /* by declaration */
};

/* A key's place. Its section is locked. */
struct grave {
    uint64_t hash;
    struct section *section;
    uint32_t word_index;
    uint64_t bit;
    union key_space plot_key;
};

struct tombstones *tombstones_create(size_t declaration_count)
{
    struct tombstones *tombstones = allocate_aligned(1, sizeof *tombstones);
    for (size_t i = 0; i < SECTION_COUNT; i++)
        key_table_init(&tombstones->sections[i].table, sizeof(struct plot));
    tombstones->families = allocate(declaration_count + 1, sizeof *tombstones->families);
    return tombstones;
}

static const struct key *plot_key(const struct plot *plot)
{
    return (const struct key *)(plot + 1);
}

static size_t plot_size(const struct plot *plot)
{
    return sizeof *plot + key_size(plot_key(plot)) + (plot->words ? PLOT_WORDS * sizeof(uint64_t) : 0);
}

static void forget_oldest(struct tombstones *tombstones, struct section *section)
{
    struct plot *plot = section->oldest;
    POKE(tombstones->families[plot_key(plot)->declaration].has_forgotten, true);
    key_table_remove(&section->table, &plot->entry, key_hash(plot_key(plot)));
    section->oldest = plot->younger;
    section->bytes -= plot_size(plot);
    free(plot->words);
    free(plot);
}

void tombstones_destroy(struct tombstones *tombstones)
{
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        while (tombstones->sections[i].oldest)
            forget_oldest(tombstones, &tombstones->sections[i]);
        key_table_deinit(&tombstones->sections[i].table);
    }
    free(tombstones->families);
    free(tombstones);
}

static void open_grave(struct tombstones *tombstones, const struct key *key, struct grave *grave)
{
    uint32_t last = (uint32_t)key_last_index(key);
    memcpy(&grave->plot_key, key, key_size(key));
    if (key->count)
        grave->plot_key.key.indices[key->count - 1] = (int32_t)(last >> PLOT_BITS);
    grave->hash = key_hash(&grave->plot_key.key);
    grave->section = &tombstones->sections[grave->hash >> (WORD_BITS - SECTION_BITS)];
    grave->word_index = last % PLOT_KEYS / WORD_BITS;
    grave->bit = UINT64_C(1) << last % WORD_BITS;
    lock_take(&grave->section->lock);
}

/* The plot after `plot`, or the first if that is NULL, that covers the grave. */
static struct plot *next_plot(const struct grave *grave, struct plot *plot)
{
    const struct key_table *table = &grave->section->table;
    const struct key *key = &grave->plot_key.key;
    return plot ? key_table_search(table, plot->entry.next, key) : key_table_find(table, key, grave->hash);
}

static uint64_t plot_word(const struct plot *plot, uint32_t index)
{
    if (plot->words)
        return plot->words[index];
    return index == plot->only_word_index ? plot->only_word : 0;
}

static struct plot *add_plot(const struct grave *grave, struct epitaph epitaph)
{
    struct section *section = grave->section;
    struct plot *plot = flow_allocate(sizeof *plot + key_size(&grave->plot_key.key));
    *plot = (struct plot){.only_word_index = grave->word_index, .epitaph = epitaph};
    memcpy(plot + 1, &grave->plot_key, key_size(&grave->plot_key.key));
    key_table_add(&section->table, &plot->entry, grave->hash);
    *(section->oldest ? &section->youngest->younger : &section->oldest) = plot;
    section->youngest = plot;
    section->bytes += plot_size(plot);
    return plot;
}

static void mark(struct plot *plot, const struct grave *grave)
{
    if (!plot->words && grave->word_index != plot->only_word_index) {
        plot->words = allocate(PLOT_WORDS, sizeof *plot->words);
        plot->words[plot->only_word_index] = plot->only_word;
        grave->section->bytes += PLOT_WORDS * sizeof *plot->words;
    }
    *(plot->words ? &plot->words[grave->word_index] : &plot->only_word) |= grave->bit;
}

void tombstones_add(struct tombstones *tombstones, const struct key *key, struct epitaph epitaph)
{
    struct family *family = &tombstones->families[key->declaration];
    if (!PEEK(family->has_any))
        POKE(family->has_any, true);
    struct grave grave;
    open_grave(tombstones, key, &grave);
    struct plot *plot = next_plot(&grave, NULL);
    while (plot && memcmp(&plot->epitaph, &epitaph, sizeof epitaph) != 0)
        plot = next_plot(&grave, plot);
    mark(plot ? plot : add_plot(&grave, epitaph), &grave);
    while (grave.section->bytes > MOST_SECTION_BYTES)
        forget_oldest(tombstones, grave.section);
    lock_release(&grave.section->lock);
}

bool tombstones_find(struct tombstones *tombstones, const struct key *key, struct epitaph *epitaph)
{
    if (!PEEK(tombstones->families[key->declaration].has_any))
        return false;
    struct grave grave;
    open_grave(tombstones, key, &grave);
    struct plot *plot = next_plot(&grave, NULL);
    while (plot && !(plot_word(plot, grave.word_index) & grave.bit))
        plot = next_plot(&grave, plot);
    if (plot)
        *epitaph = plot->epitaph;
    lock_release(&grave.section->lock);
    return plot != NULL;
}

bool tombstones_have_forgotten(const struct tombstones *tombstones, size_t declaration)
{
    return PEEK(tombstones->families[declaration].has_forgotten);
}

static void visit_plot(const struct plot *plot, tombstone_visitor *visit, void *context)
{
    union key_space space;
    struct key *key = memcpy(&space, plot_key(plot), key_size(plot_key(plot)));
    uint32_t first = (uint32_t)key_last_index(key) << PLOT_BITS;
    for (uint32_t index = 0; index < PLOT_WORDS; index++) {
        for (uint64_t word = plot_word(plot, index); word; word &= word - 1) {
            if (key->count)
                key->indices[key->count - 1] =
                    (int32_t)(first + index * WORD_BITS + (uint32_t)__builtin_ctzll(word));
            visit(context, key, plot->epitaph);
        }
    }
}

void tombstones_visit(const struct tombstones *tombstones, const bool *declarations, tombstone_visitor *visit,
                      void *context)
{
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        for (const struct plot *plot = tombstones->sections[i].oldest; plot; plot = plot->younger) {
            if (!declarations || declarations[plot_key(plot)->declaration])
                visit_plot(plot, visit, context);
        }
    }
}
