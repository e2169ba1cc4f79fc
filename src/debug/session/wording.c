#include "debug/session/wording.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "debug/language/pattern.h"
#include "debug/language/rank_ranges.h"
#include "debug/language/value.h"
#include "debug/link/packet.h"

enum {
    MESSAGE_INDICES = 3,
    MOST_LISTED_PARTS = 12
};

struct translation {
    const char *code;
    const char *words;
};

static const struct translation COMPUTATION_STATES[] = {
    {"waiting", "not ready"}, {"ready", "ready"},   {"running", "running"},
    {"held", "held"},         {"broken", "failed"}, {"done", "done"},
};

static const struct translation DATUM_STATES[] = {
    {"awaited", "not computed"}, {"stored", "computed"}, {"copied", "computed"}, {"gone", "destroyed"}};

static const char *translate(const struct translation *table, size_t count, const char *code)
{
    for (size_t i = 0; i < count; i++) {
        if (text_equal(table[i].code, code))
            return table[i].words;
    }
    return "unknown";
}

json_t *json_of_text(const char *text)
{
    return text ? json_from_bytes(text, strlen(text)) : json_string("");
}

json_t *json_taking_text(char *text)
{
    json_t *string = json_of_text(text);
    free(text);
    return string;
}

char *count_words(size_t count, const char *noun)
{
    return text_format("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

char *place_words(const json_t *placed)
{
    const char *file = member_text(placed, "file");
    const char *function = member_text(placed, "function");
    if (*file && member_number(placed, "line") > 0)
        return text_format("%s:%d", path_leaf(file), (int)member_number(placed, "line"));
    return *function ? text_format("in %s()", function) : text_copy("");
}

/* Computations */

static bool has_role(const json_t *computation, const char *role)
{
    return text_equal(member_text(computation, "role"), role);
}

char *computation_name(const json_t *computation)
{
    const char *name = member_text(computation, "name");
    const char *label = member_text(computation, "label");
    return *label && !text_equal(label, name) ? text_format("%s (%s)", label, name) : text_copy(name);
}

char *computation_words(const json_t *computation)
{
    char *words = computation_name(computation);
    char *place = place_words(computation);
    if (*place)
        text_append(&words, " %s%s", member_number(computation, "line") > 0 ? "at " : "", place);
    free(place);
    return words;
}

const char *computation_state_words(const json_t *computation)
{
    const char *state = member_text(computation, "state");
    if (has_role(computation, "mpi") && text_equal(state, "ready"))
        return "about to call";
    return translate(COMPUTATION_STATES, COUNT_OF(COMPUTATION_STATES), state);
}

static void append_data(char **text, const char *title, const json_t *data)
{
    size_t count = json_array_size(data);
    for (size_t i = 0; i < count && i < MOST_LISTED_PARTS; i++) {
        char *words = datum_words(json_array_get(data, i));
        if (i == 0)
            text_append(text, "  %s: %s", title, words);
        else
            text_append(text, ", %s", words);
        free(words);
    }
    if (count > MOST_LISTED_PARTS)
        text_append(text, " and %zu more", count - MOST_LISTED_PARTS);
    if (count > 0)
        text_append(text, "\n");
}

void append_computation_detail(char **text, const json_t *computation)
{
    const char *name = NULL;
    json_t *value = NULL;
    size_t count = 0;
    json_object_foreach (json_object_get(computation, "variables"), name, value) {
        char *words = value_words(value);
        text_append(text, "%s%s = %s", count++ ? ", " : "  ", name, words);
        free(words);
    }
    if (count > 0)
        text_append(text, "\n");
    append_data(text, "reads", json_object_get(computation, "inputs"));
    append_data(text, "writes", json_object_get(computation, "outputs"));
}

/* Data */

char *channel_words(const struct pattern *pattern)
{
    static const char *const SIGNS[MESSAGE_INDICES] = {"", "->", ":"};
    if (!text_equal(pattern->word, "message") || arrlen(pattern->ranges) != MESSAGE_INDICES)
        return pattern_words(pattern);
    char *words = NULL;
    for (size_t i = 0; i < MESSAGE_INDICES; i++) {
        struct index_range range = pattern->ranges[i];
        if (range.first == range.last)
            text_append(&words, "%s%d", SIGNS[i], range.first);
        else if (range.first >= 0)
            text_append(&words, "%s%d..%d", SIGNS[i], range.first, range.last);
        else if (i + 1 < MESSAGE_INDICES)
            text_append(&words, "%s*", SIGNS[i]);
    }
    return words;
}

char *datum_name(const json_t *datum)
{
    const char *name = member_text(datum, "name");
    /* A dataflow program may have a fragment of that name, but it is declared in a sub. */
    if (!text_starts_with(name, "message[") || json_object_get(datum, "sub"))
        return text_copy(name);
    struct pattern *pattern = pattern_parse(name, &(struct error){0});
    const struct index_range *ends = pattern ? pattern->ranges : NULL;
    bool is_channel = arrlen(ends) == MESSAGE_INDICES && ends[0].first >= 0 && ends[2].first >= 0;
    char *words = is_channel ? channel_words(pattern) : text_copy(name);
    pattern_destroy(pattern);
    return words;
}

char *datum_words(const json_t *datum)
{
    char *words = datum_name(datum);
    const json_t *value = json_object_get(datum, "value");
    if (value && !json_is_null(value)) {
        char *shown = value_words(value);
        text_append(&words, " = %s", shown);
        free(shown);
    }
    return words;
}

const char *datum_state_words(const json_t *datum)
{
    return translate(DATUM_STATES, COUNT_OF(DATUM_STATES), member_text(datum, "state"));
}

/* Events */

static const char *computation_verb(const json_t *computation, const char *what)
{
    bool is_call = has_role(computation, "mpi");
    bool runs = has_role(computation, "compute");
    if (text_equal(what, "created"))
        return "is created";
    if (text_equal(what, "ready"))
        return is_call ? "is about to be called" : runs ? "is about to run" : "is about to unfold";
    return is_call ? "has returned" : runs ? "has finished" : "has unfolded";
}

static char *datum_event_words(const json_t *event)
{
    const json_t *datum = json_object_get(event, "datum");
    const json_t *computation = json_object_get(event, "computation");
    const char *what = member_text(event, "what");
    bool is_message = has_role(computation, "mpi");
    if (!computation && text_equal(what, "computed"))
        computation = json_object_get(datum, "writer");
    char *words = datum_words(datum);
    if (text_equal(what, "transferred")) {
        text_append(&words, " arrives from rank %d", (int)member_number(event, "peer"));
        return words;
    }
    if (is_message)
        what = text_equal(what, "computed") ? "sent" : "received";
    text_append(&words, " is %s", what);
    if (computation && !text_equal(what, "destroyed")) {
        char *agent = computation_words(computation);
        text_append(&words, " by %s", agent);
        free(agent);
    }
    return words;
}

char *event_words(const json_t *event)
{
    if (json_object_get(event, "datum"))
        return datum_event_words(event);
    const json_t *computation = json_object_get(event, "computation");
    char *words = computation_words(computation);
    text_append(&words, " %s", computation_verb(computation, member_text(event, "what")));
    if (*member_text(event, "words"))
        text_append(&words, ": %s", member_text(event, "words"));
    return words;
}

/* Folded answers */

void append_folded(char **text, const json_t *folded, item_wording *words_of)
{
    size_t place = 0;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(folded, "items"), place, entry) {
        char *ranks = ranks_words(json_object_get(entry, "ranks"));
        char *words = words_of(json_object_get(entry, "item"));
        bool has_end = *words && words[strlen(words) - 1] == '\n';
        text_append(text, "%s: %s%s", ranks, words, has_end ? "" : "\n");
        free(words);
        free(ranks);
    }
    if (member_number(folded, "more") > 0)
        text_append(text, "and %lld more\n", (long long)member_number(folded, "more"));
}

json_t *folded_item(const json_t *folded, size_t place)
{
    return json_object_get(json_array_get(json_object_get(folded, "items"), place), "item");
}

int folded_require_success(const json_t *folded, struct error *err)
{
    const json_t *first = json_array_get(json_object_get(folded, "errors"), 0);
    if (!first)
        return 0;
    const char *reason = json_string_value(json_object_get(first, "item"));
    char *ranks = ranks_words(json_object_get(first, "ranks"));
    fail(err, "%s: %s", ranks, reason ? reason : "no answer");
    free(ranks);
    return -1;
}
