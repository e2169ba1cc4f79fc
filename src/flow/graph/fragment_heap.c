#include "flow/graph/fragment_heap.h"

#include "base/containers.h"

void fragment_heap_push(struct fragment ***heap, struct fragment *fragment, fragment_order *goes_before)
{
    size_t place = arrlenu(*heap);
    arrput(*heap, fragment);
    struct fragment **items = *heap;
    while (place > 0 && goes_before(fragment, items[(place - 1) / 2])) {
        items[place] = items[(place - 1) / 2];
        place = (place - 1) / 2;
    }
    items[place] = fragment;
}

struct fragment *fragment_heap_pop(struct fragment **heap, fragment_order *goes_before)
{
    if (arrlenu(heap) == 0)
        return NULL;
    struct fragment *top = heap[0];
    struct fragment *sinking = arrpop(heap);
    size_t count = arrlenu(heap);
    size_t place = 0;
    for (size_t child = 1; child < count; child = 2 * place + 1) {
        if (child + 1 < count && goes_before(heap[child + 1], heap[child]))
            child++;
        if (!goes_before(heap[child], sinking))
            break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = sinking;
    return top;
}
