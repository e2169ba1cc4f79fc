/* Questions about a finished unfolding. */
#include "base/containers.h"
#include "base/text.h"
#include "lang/luna/lint/unfolding.h"

bool scope_is_certain(const struct unfolding *unfolding, uint32_t scope)
{
    return !unfolding->scopes[scope].guard && !unfolding->scopes[scope].is_assumed;
}

bool scope_holds(const struct unfolding *unfolding, uint32_t outer, uint32_t inner)
{
    return outer == 0 || (outer <= inner && inner < unfolding->scopes[outer].end);
}

const struct range *key_indices(const struct unfolding *unfolding, struct key key)
{
    return &unfolding->indices[key.first_index];
}

bool key_is_exact(const struct unfolding *unfolding, struct key key)
{
    for (uint32_t i = 0; i < key.index_count; i++) {
        if (!range_is_exact(key_indices(unfolding, key)[i]))
            return false;
    }
    return true;
}

static int order(int64_t first, int64_t second)
{
    return (first > second) - (first < second);
}

static int bounds_compare(struct bound first, struct bound second)
{
    return first.base != second.base ? order(first.base, second.base) : order(first.offset, second.offset);
}

int keys_compare(const struct unfolding *unfolding, struct key first, struct key second)
{
    if (first.instance != second.instance)
        return order(first.instance, second.instance);
    int result = order(first.index_count, second.index_count);
    for (uint32_t i = 0; result == 0 && i < first.index_count; i++) {
        const struct range *one = &key_indices(unfolding, first)[i];
        const struct range *other = &key_indices(unfolding, second)[i];
        result = bounds_compare(one->low, other->low);
        if (result == 0)
            result = bounds_compare(one->high, other->high);
    }
    return result;
}

static int accesses_compare(const void *first_access, const void *second_access, void *unfolding)
{
    const struct access *first = first_access;
    const struct access *second = second_access;
    int result = keys_compare(unfolding, first->key, second->key);
    if (result == 0)
        result = order(first->scope, second->scope);
    return result ? result : order(first->use->statement->id, second->use->statement->id);
}

void accesses_sort(const struct unfolding *unfolding, struct access *accesses)
{
    if (accesses)
        qsort_r(accesses, arrlenu(accesses), sizeof *accesses, accesses_compare, (void *)unfolding);
}

char *key_text(const struct unfolding *unfolding, const char *name, const struct range *indices, size_t count)
{
    char *text = text_copy(name);
    for (size_t i = 0; i < count; i++) {
        char *index = evaluator_text(&unfolding->evaluator, indices[i]);
        text_append(&text, "[%s]", index);
        free(index);
    }
    return text;
}
