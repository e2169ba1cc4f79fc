#include "debug/inspection/near_miss.h"

#include "base/text.h"
#include "debug/inspection/inquiry.h"
#include "debug/session/wording.h"

/* The name, with the range of a spread in place of one index. */
static void append_spread(char **text, const char *name, json_int_t position, const json_t *spread)
{
    if (!spread)
        return;
    const char *index = name + strcspn(name, "[");
    for (json_int_t i = 0; i < position && *index; i++)
        index += 1 + strcspn(index + 1, "[");
    long long count = member_number(spread, "count");
    long long least = member_number(spread, "least");
    long long greatest = member_number(spread, "greatest");
    text_append(text, "%s", *text ? " and " : "");
    if (count <= greatest - least)
        text_append(text, "%lld of ", count);
    text_append(text, "%.*s[%lld", (int)(index - name), name, least);
    if (greatest > least)
        text_append(text, "..%lld", greatest);
    text_append(text, "%s", index + strcspn(index, "]"));
}

static char *row_words(const char *name, const json_t *nearest, const json_t *tally)
{
    json_int_t position = member_number(nearest, "position");
    char *member = text_format("%lld", (long long)position);
    const json_t *below = json_object_get(json_object_get(tally, member), "below");
    const json_t *above = json_object_get(json_object_get(tally, member), "above");
    free(member);
    char *words = NULL;
    append_spread(&words, name, position, below);
    append_spread(&words, name, position, above);
    bool is_one = member_number(below, "count") + member_number(above, "count") == 1;
    text_append(&words, " %s, but %s has none.", is_one ? "has a writer" : "have writers", name);
    return words;
}

static char *miss_words(const char *name, const json_t *nearest, const json_t *tally)
{
    const char *likeness = member_text(nearest, "likeness");
    const char *other = member_text(json_object_get(nearest, "datum"), "name");
    int word_length = (int)strcspn(name, "[");
    if (!nearest)
        return text_format("no value of %.*s is written at all.", word_length, name);
    if (text_equal(likeness, "row"))
        return row_words(name, nearest, tally);
    if (text_equal(likeness, "instance"))
        return text_format("each iteration or call has its own %.*s, and only others are written.",
                           word_length, name);
    if (text_equal(likeness, "spelling") && strncmp(name, other, (size_t)word_length) == 0 &&
        strcspn(other, "[") == (size_t)word_length)
        return text_format("%.*s is declared twice, and only the other one is written.", word_length, name);
    return text_format("%s has a writer, but %s has none.%s", other, name,
                       text_equal(likeness, "name") ? " Names with more or fewer indices are unrelated."
                                                    : "");
}

json_t *near_miss_find(struct session *session, const json_t *missing, struct error *err)
{
    json_t *request = inquiry_request("near-miss", NULL, 1);
    json_object_set(request, "key", json_object_get(missing, "key"));
    json_t *answer = inquire(session, request, NULL, err);
    if (!answer)
        return NULL;
    const json_t *nearest = folded_item(answer, 0);
    char *words = miss_words(member_text(missing, "name"), nearest, json_object_get(answer, "tally"));
    json_t *miss = json_pack("{sosO*sO*sO*}", "text", json_taking_text(words), "datum",
                             json_object_get(nearest, "datum"), "writer", json_object_get(nearest, "writer"),
                             "is_promised", json_object_get(nearest, "is_promised"));
    json_decref(answer);
    return miss;
}
