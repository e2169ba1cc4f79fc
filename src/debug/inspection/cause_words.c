#include "debug/inspection/cause_words.h"

#include "base/text.h"
#include "debug/inspection/inquiry.h"
#include "debug/inspection/near_miss.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/wording.h"
#include "source/source_text.h"

enum {
    /* Of a long chain, so many steps are shown at each end. */
    STEPS_AT_AN_END = 5
};

static const char *const CAUSE_CODES[] = {
    [CAUSE_READY] = "ready",     [CAUSE_RUNNING] = "running",     [CAUSE_IN_TRANSIT] = "in-transit",
    [CAUSE_TOO_FAR] = "too-far", [CAUSE_UNKNOWN] = "unknown",     [CAUSE_HELD] = "held",
    [CAUSE_FAILED] = "failed",   [CAUSE_UNWRITTEN] = "unwritten", [CAUSE_DESTROYED] = "destroyed",
    [CAUSE_CYCLE] = "cycle"};

char *link_words(const json_t *link)
{
    char *words = computation_words(link);
    if (json_object_get(link, "ranks")) {
        char *ranks = ranks_words(json_object_get(link, "ranks"));
        text_append(&words, " on %s", ranks);
        free(ranks);
    }
    return words;
}

static const char *name_of(const struct wait_step *step)
{
    return member_text(step->datum, "name");
}

static void append_source_line(char **text, const json_t *computation)
{
    struct source_texts *texts = source_texts_create();
    const struct source_text *source = source_texts_get(texts, member_text(computation, "file"));
    char *line = source ? source_text_excerpt(source, (int)member_number(computation, "line")) : NULL;
    if (line) {
        char *place = place_words(computation);
        text_append(text, "  %s | %s\n", place, line + strspn(line, " "));
        free(place);
    }
    free(line);
    source_texts_destroy(texts);
}

/* The chain */

static void append_step(char **text, const struct root_cause *cause, size_t place)
{
    const struct wait_step *step = &cause->steps[place];
    bool is_last = place + 1 == arrlenu(cause->steps);
    if (is_last && (!step->writer || !step->datum || cause->kind == CAUSE_UNWRITTEN))
        return;
    char *writer = link_words(step->writer);
    if (step->datum)
        text_append(text, "%s %s be written by %s", name_of(step), step->is_certain ? "is to" : "may",
                    writer);
    else
        text_append(text, "%s", writer);
    if (!is_last)
        text_append(text, "%s waits for %s", step->datum ? ", which" : "", name_of(step + 1));
    text_append(text, "\n");
    free(writer);
}

static json_t *step_to_json(const struct wait_step *step)
{
    json_t *computation = json_copy(step->writer);
    json_object_del(computation, "may_write");
    return json_pack("{sO*so*}", "datum", step->datum, "computation", computation);
}

static void tell_chain(struct invocation *invocation, const struct root_cause *cause)
{
    size_t count = arrlenu(cause->steps);
    size_t left_out = count > 2 * STEPS_AT_AN_END + 1 ? count - 2 * (size_t)STEPS_AT_AN_END : 0;
    json_t *chain = json_array();
    for (size_t i = 0; i < count; i++) {
        if (left_out && i == STEPS_AT_AN_END) {
            text_append(&invocation->text, "... %zu more steps ...\n", left_out);
            i += left_out;
        }
        append_step(&invocation->text, cause, i);
        json_array_append_new(chain, step_to_json(&cause->steps[i]));
    }
    json_object_update_new(invocation->data, json_pack("{sssIso}", "cause", CAUSE_CODES[cause->kind], "steps",
                                                       (json_int_t)count, "chain", chain));
}

/* The cause */

static void append_reader_line(char **text, const struct root_cause *cause)
{
    size_t count = arrlenu(cause->steps);
    if (count > 1)
        append_source_line(text, cause->steps[count - 2].writer);
}

static void append_cycle(char **text, const struct root_cause *cause)
{
    size_t end = arrlenu(cause->steps) - 1;
    size_t length = end - cause->cycle_start;
    char *count = count_words(length, "fragment");
    text_append(text, "Cause: a cycle of %s: ", count);
    free(count);
    for (size_t i = 0; i < length && i < 2 * (size_t)STEPS_AT_AN_END; i++)
        text_append(text, "%s -> ", name_of(&cause->steps[cause->cycle_start + i]));
    text_append(text, "%s%s.\n", length > 2 * (size_t)STEPS_AT_AN_END ? "... -> " : "",
                name_of(&cause->steps[end]));
    append_reader_line(text, cause);
    text_append(text, "`set %s = VALUE` breaks it.\n", name_of(&cause->steps[end]));
}

static int tell_near_miss(struct invocation *invocation, const json_t *missing, struct error *err)
{
    json_t *miss = near_miss_find(invocation->session, missing, err);
    if (!miss)
        return -1;
    const json_t *writer = json_object_get(miss, "writer");
    text_append(&invocation->text, "%s: %s", json_object_get(miss, "datum") ? "Near miss" : "Note",
                member_text(miss, "text"));
    if (writer) {
        char *words = computation_words(writer);
        text_append(&invocation->text, " %s %s written by %s.",
                    member_text(json_object_get(miss, "datum"), "name"),
                    json_is_true(json_object_get(miss, "is_promised")) ? "is to be" : "was", words);
        free(words);
    }
    text_append(&invocation->text, "\n");
    if (writer)
        append_source_line(&invocation->text, writer);
    json_object_set_new(invocation->data, "near_miss", miss);
    return 0;
}

static int tell_unwritten(struct invocation *invocation, const struct root_cause *cause, struct error *err)
{
    const struct wait_step *last = &arrlast(cause->steps);
    struct activity activity = inquire_activity(invocation->session);
    bool is_stuck = activity.movable == 0 && !activity.has_mail;
    text_append(&invocation->text, "Cause: %s writes %s.",
                is_stuck ? "nothing" : "no fragment that exists now", name_of(last));
    if (last->writer) {
        char *writer = link_words(last->writer);
        text_append(&invocation->text, " %s might, but cannot go on without it.", writer);
        free(writer);
    }
    text_append(&invocation->text, "\n");
    append_reader_line(&invocation->text, cause);
    if (tell_near_miss(invocation, last->datum, err) < 0)
        return -1;
    text_append(&invocation->text, "`set %s = VALUE` supplies it.\n", name_of(last));
    return 0;
}

static void append_destroyed(char **text, const struct root_cause *cause)
{
    const struct wait_step *last = &arrlast(cause->steps);
    const json_t *writer = json_object_get(last->datum, "writer");
    text_append(text, "Cause: %s is destroyed, by a `delete` or as its counted reads are used up.\n",
                name_of(last));
    append_reader_line(text, cause);
    if (writer) {
        char *words = computation_words(writer);
        text_append(text, "It was written by %s.\n", words);
        append_source_line(text, writer);
        free(words);
    }
}

static void append_computation(char **text, const struct root_cause *cause)
{
    static const char *const ENDINGS[] = {
        [CAUSE_READY] = "is ready, and has not run yet.",
        [CAUSE_RUNNING] = "is running.",
        [CAUSE_HELD] = "is held; `release` lets it go.",
        [CAUSE_FAILED] = "has failed; `set` its outputs and `skip` it, or name a `substitute`."};
    const json_t *link = arrlast(cause->steps).writer;
    char *words = link_words(link);
    text_append(text, "Cause: %s %s\n", words, ENDINGS[cause->kind]);
    free(words);
    append_source_line(text, link);
}

int cause_tell(struct invocation *invocation, const struct root_cause *cause, struct error *err)
{
    char **text = &invocation->text;
    const char *name = name_of(&arrlast(cause->steps));
    tell_chain(invocation, cause);
    switch (cause->kind) {
    case CAUSE_UNWRITTEN:
        return tell_unwritten(invocation, cause, err);
    case CAUSE_CYCLE:
        append_cycle(text, cause);
        break;
    case CAUSE_DESTROYED:
        append_destroyed(text, cause);
        break;
    case CAUSE_IN_TRANSIT:
        text_append(text, "Cause: %s is computed, and on its way to the reader.\n", name);
        break;
    case CAUSE_TOO_FAR:
        text_append(text, "The chain is too long to follow at once; `why %s` goes on from here.\n", name);
        break;
    case CAUSE_UNKNOWN:
        text_append(text, "The cause is unknown, as not all ranks have answered.\n");
        break;
    default:
        append_computation(text, cause);
    }
    return 0;
}
