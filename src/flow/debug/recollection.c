#include "flow/debug/recollection.h"

#include "base/containers.h"
#include "flow/graph/bytes.h"
#include "flow/graph/value.h"

enum {
    MOST_BYTES = 32 * 1024 * 1024, /* on a rank, unless the program has thousands of kinds */
    LEAST_PAGE_SIZE = 1024,
    MOST_PAGE_SIZE = 256 * 1024,
    PAGES = 2,
    SHORT_TRAIL = 32,
    MOST_INSTANCES = 64,
    /* An entry is the size of a trail, the trail, a count, and so many numbers: the indices of a label, or
     * the first counter and the stride of a for-loop's iterations. */
    LONGEST_ENTRY = 2 + TRAIL_CAPACITY + GUIDE_MOST_LABEL_INDICES * sizeof(int32_t)
};

struct page {
    uint8_t *bytes;
    size_t size;
    uint64_t first_run;
    uint64_t last_run;
};

/* When the newer page is full, the older one is forgotten. */
struct kind_pages {
    size_t room; /* for entries to begin in the newer */
    struct page newer;
    struct page older;
};

struct recollection {
    size_t page_size;
    size_t kind_count;
    size_t declaration_count;
    struct parlens_flow_name **instances; /* a vector for each declaration */
    struct kind_pages kinds[];
};

struct recollection *recollection_create(const struct runtime *runtime)
{
    const struct parlens_flow_program *program = runtime->program;
    struct recollection *recollection =
        allocate(1, sizeof *recollection + program->kind_count * sizeof *recollection->kinds);
    size_t share = MOST_BYTES / (PAGES * program->kind_count * runtime->worker_count);
    recollection->page_size = share < LEAST_PAGE_SIZE ? LEAST_PAGE_SIZE : share;
    if (share > MOST_PAGE_SIZE)
        recollection->page_size = MOST_PAGE_SIZE;
    recollection->kind_count = program->kind_count;
    recollection->declaration_count = program->declaration_count;
    recollection->instances = allocate(program->declaration_count + 1, sizeof(struct parlens_flow_name *));
    return recollection;
}

void recollection_destroy(struct recollection *recollection)
{
    if (!recollection)
        return;
    for (size_t i = 0; i < recollection->kind_count; i++) {
        free(recollection->kinds[i].newer.bytes);
        free(recollection->kinds[i].older.bytes);
    }
    for (size_t i = 0; i < recollection->declaration_count; i++)
        arrfree(recollection->instances[i]);
    free((void *)recollection->instances);
    free(recollection);
}

static __attribute__((noinline)) void turn_page(const struct worker *worker, struct kind_pages *pages)
{
    size_t page_size = worker->recollection->page_size;
    uint8_t *bytes = pages->older.bytes ? pages->older.bytes : flow_allocate(page_size);
    pages->older = pages->newer;
    pages->newer = (struct page){.bytes = bytes, .first_run = worker->latest_run};
    pages->room = page_size - LONGEST_ENTRY;
}

static inline void add_entry(const struct parlens_flow_context *context, const int32_t *numbers, size_t count)
{
    const struct worker *worker = context->worker;
    struct kind_pages *pages = &worker->recollection->kinds[context->fragment->kind];
    if (pages->newer.size >= pages->room)
        turn_page(worker, pages);
    uint8_t *out = pages->newer.bytes + pages->newer.size;
    size_t trail_size = context->trail.size;
    /* A few wide moves are quicker than a call, and the next entry overwrites the excess. */
    if (trail_size < SHORT_TRAIL)
        memcpy(out, &context->trail, SHORT_TRAIL);
    else
        memcpy(out, &context->trail, sizeof context->trail);
    out += 1 + trail_size;
    *out++ = (uint8_t)count;
    if (count > 0)
        out = copy_few(out, numbers, count * sizeof *numbers);
    pages->newer.size = (size_t)(out - pages->newer.bytes);
    pages->newer.last_run = worker->latest_run;
}

static __attribute__((noinline)) void add_labelled(const struct parlens_flow_context *context)
{
    struct portrait portrait;
    portray_fragment(context->worker->runtime, context->fragment, GATE_DONE, &portrait);
    add_entry(context, portrait.label_indices, portrait.computation.label.index_count);
}

void recollection_add(const struct parlens_flow_context *context)
{
    if (context->worker->runtime->gate.kinds[context->fragment->kind].label)
        add_labelled(context);
    else
        add_entry(context, NULL, 0);
}

void recollection_add_iterations(const struct parlens_flow_context *context, int32_t first)
{
    const int32_t numbers[] = {first, (int32_t)context->fragment->stride};
    add_entry(context, numbers, first == context->counter ? 0 : COUNT_OF(numbers));
}

void recollection_add_instance(struct recollection *recollection, struct parlens_flow_name name)
{
    struct parlens_flow_name **instances = &recollection->instances[name.declaration];
    if (arrlenu(*instances) == MOST_INSTANCES)
        arrdeln(*instances, 0, MOST_INSTANCES / 2);
    arrput(*instances, name);
}

const struct parlens_flow_name *recollection_instances(const struct recollection *recollection,
                                                       uint32_t declaration)
{
    return recollection->instances[declaration];
}

/* Returns the next entry. */
static const uint8_t *visit_entry(struct runtime *runtime, const uint8_t *in, gate_computation_visitor *visit,
                                  void *context)
{
    struct pedigree pedigree = {0};
    pedigree_from_trail(in + 1, in[0], &pedigree);
    in += 1 + in[0];
    size_t count = *in++;
    int32_t numbers[GUIDE_MOST_LABEL_INDICES] = {0};
    memcpy(numbers, in, count * sizeof *numbers);
    struct portrait portrait;
    if (runtime->program->kinds[pedigree.kind].role == PARLENS_FLOW_FOR && count > 0) {
        int32_t last = pedigree.counter;
        for (int64_t counter = numbers[0]; counter <= last; counter += numbers[1]) {
            pedigree.counter = (int32_t)counter;
            visit(context, portray_past(runtime, &pedigree, &portrait));
        }
    } else {
        portray_past(runtime, &pedigree, &portrait);
        portrait.computation.label.index_count = count;
        portrait.computation.label.indices = numbers;
        visit(context, &portrait.computation);
    }
    return in + count * sizeof *numbers;
}

void recollection_visit(const struct worker *worker, uint32_t kind, gate_computation_visitor *visit,
                        void *context)
{
    const struct kind_pages *pages = &worker->recollection->kinds[kind];
    const struct page *in_order[PAGES] = {&pages->older, &pages->newer};
    for (size_t i = 0; i < PAGES; i++) {
        const struct page *page = in_order[i];
        for (const uint8_t *in = page->bytes; in && in < page->bytes + page->size;)
            in = visit_entry(worker->runtime, in, visit, context);
    }
}

bool recollection_covers(const struct recollection *recollection, uint32_t kind, uint64_t run)
{
    const struct kind_pages *pages = &recollection->kinds[kind];
    const struct page *oldest = pages->older.bytes ? &pages->older : &pages->newer;
    return oldest->bytes && oldest->first_run <= run && run <= pages->newer.last_run;
}
