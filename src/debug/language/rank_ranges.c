#include "debug/language/rank_ranges.h"

#include <ctype.h>
#include <limits.h>

#include "base/containers.h"
#include "base/text.h"

enum {
    DECIMAL = 10
};

struct span {
    int first;
    int last;
};

static struct span span_at(const json_t *ranks, size_t place)
{
    const json_t *pair = json_array_get(ranks, place);
    return (struct span){(int)json_integer_value(json_array_get(pair, 0)),
                         (int)json_integer_value(json_array_get(pair, 1))};
}

static void gather(struct span **spans, const json_t *ranks)
{
    for (size_t i = 0; i < json_array_size(ranks); i++)
        arrput(*spans, span_at(ranks, i));
}

static int compare_spans(const void *first, const void *second)
{
    int first_start = ((const struct span *)first)->first;
    int second_start = ((const struct span *)second)->first;
    return (first_start > second_start) - (first_start < second_start);
}

/* Takes the vector. */
static json_t *settle(struct span *spans)
{
    json_t *ranks = json_array();
    if (spans)
        qsort(spans, arrlenu(spans), sizeof *spans, compare_spans);
    for (ptrdiff_t i = 0; i < arrlen(spans);) {
        struct span joined = spans[i++];
        for (; i < arrlen(spans) && spans[i].first <= (long)joined.last + 1; i++)
            joined.last = spans[i].last > joined.last ? spans[i].last : joined.last;
        json_array_append_new(ranks, json_pack("[ii]", joined.first, joined.last));
    }
    arrfree(spans);
    return ranks;
}

static bool read_rank(const char **text, int *rank)
{
    *text += strspn(*text, " \t");
    if (!isdigit((unsigned char)**text))
        return false;
    char *end = NULL;
    long number = strtol(*text, &end, DECIMAL);
    *text = end + strspn(end, " \t");
    *rank = (int)number;
    return number < INT_MAX;
}

static bool read_span(const char **text, struct span *span)
{
    if (!read_rank(text, &span->first))
        return false;
    span->last = span->first;
    size_t dash_length = text_starts_with(*text, "..") ? 2 : **text == '-';
    *text += dash_length;
    return !dash_length || (read_rank(text, &span->last) && span->last >= span->first);
}

json_t *ranks_parse(const char *text, struct error *err)
{
    struct span *spans = NULL;
    struct span span;
    for (const char *rest = text; read_span(&rest, &span); rest++) {
        arrput(spans, span);
        if (!*rest)
            return settle(spans);
        if (*rest != ',')
            break;
    }
    arrfree(spans);
    fail(err, "'%s' is no set of ranks, such as 3 or 0,2-7", text);
    return NULL;
}

json_t *ranks_range(int first, int last)
{
    return first <= last ? json_pack("[[ii]]", first, last) : json_array();
}

json_t *ranks_union(const json_t *first, const json_t *second)
{
    struct span *spans = NULL;
    gather(&spans, first);
    gather(&spans, second);
    return settle(spans);
}

json_t *ranks_without(const json_t *ranks, const json_t *removed)
{
    struct span *spans = NULL;
    size_t next_gap = 0;
    for (size_t i = 0; i < json_array_size(ranks); i++) {
        struct span rest = span_at(ranks, i);
        for (; next_gap < json_array_size(removed); next_gap++) {
            struct span gap = span_at(removed, next_gap);
            if (gap.first > rest.last)
                break;
            if (gap.first > rest.first)
                arrput(spans, ((struct span){rest.first, gap.first - 1}));
            rest.first = gap.last >= rest.first ? gap.last + 1 : rest.first;
            if (gap.last > rest.last)
                break;
        }
        if (rest.first <= rest.last)
            arrput(spans, rest);
    }
    return settle(spans);
}

bool ranks_have(const json_t *ranks, int rank)
{
    for (size_t i = 0; i < json_array_size(ranks); i++) {
        struct span span = span_at(ranks, i);
        if (span.first <= rank && rank <= span.last)
            return true;
    }
    return !ranks;
}

size_t ranks_count(const json_t *ranks)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(ranks); i++) {
        struct span span = span_at(ranks, i);
        count += (size_t)(span.last - span.first) + 1;
    }
    return count;
}

char *ranks_words(const json_t *ranks)
{
    size_t count = ranks_count(ranks);
    char *words = text_copy(count == 0 ? "no rank" : count == 1 ? "rank " : "ranks ");
    for (size_t i = 0; i < json_array_size(ranks); i++) {
        struct span span = span_at(ranks, i);
        text_append(&words, "%s%d", i ? "," : "", span.first);
        if (span.last > span.first)
            text_append(&words, "-%d", span.last);
    }
    return words;
}

int ranks_first(const json_t *ranks)
{
    return (int)json_integer_value(json_array_get(json_array_get(ranks, 0), 0));
}
