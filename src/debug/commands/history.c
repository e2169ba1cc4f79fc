#include "base/clock.h"
#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/session/chronicle.h"
#include "debug/session/wording.h"

enum {
    MOST_SHOWN_EVENTS = 1000
};

static json_t *entry_of(const json_t *event, json_int_t since_ns)
{
    return json_pack("{s:I, s:I, s:s, s:O*, s:O*, s:O*}", "time", since_ns, "rank",
                     member_number(event, "rank"), "what", member_text(event, "what"), "datum",
                     json_object_get(event, "datum"), "computation", json_object_get(event, "computation"),
                     "peer", json_object_get(event, "peer"));
}

static void list_events(struct invocation *invocation, const json_t *events)
{
    size_t count = json_array_size(events);
    size_t first = count > MOST_SHOWN_EVENTS ? count - MOST_SHOWN_EVENTS : 0;
    if (first > 0)
        text_append(&invocation->text, "%zu earlier events are not shown; a narrower name shows them.\n",
                    first);
    json_t *entries = json_array();
    for (size_t i = first; i < count; i++) {
        const json_t *event = json_array_get(events, i);
        json_int_t since_ns = member_number(event, "time") - member_number(json_array_get(events, 0), "time");
        char *words = event_words(event);
        text_append(&invocation->text, "%10.3f ms  rank %d: %s\n",
                    (double)since_ns / NANOSECONDS_PER_MILLISECOND, (int)member_number(event, "rank"), words);
        free(words);
        json_array_append_new(entries, entry_of(event, since_ns));
    }
    json_object_set_new(invocation->data, "events", entries);
    json_object_set_new(invocation->data, "earlier", json_integer((json_int_t)first));
}

static void admit_gaps(struct invocation *invocation)
{
    size_t forgotten = chronicle_count_forgotten(invocation->session);
    size_t lost = chronicle_count_lost(invocation->session);
    if (forgotten > 0)
        text_append(&invocation->text, "The watches keep their latest %d events, and have forgotten %zu.\n",
                    MOST_CHRONICLED_EVENTS, forgotten);
    if (lost > 0)
        text_append(&invocation->text, "The watches missed %zu events that came too fast.\n", lost);
    json_object_set_new(invocation->data, "missing", json_integer((json_int_t)forgotten + (json_int_t)lost));
}

static int read_name(const struct invocation *invocation, struct pattern **pattern, struct error *err)
{
    if (!*invocation->words)
        return 0;
    char *words = session_expand(invocation->session, invocation->words, err);
    *pattern = words ? pattern_parse(words, err) : NULL;
    free(words);
    return *pattern ? session_subjects_of(invocation->session, *pattern, err) : -1;
}

static int run(struct invocation *invocation, struct error *err)
{
    struct pattern *pattern = NULL;
    if (read_name(invocation, &pattern, err) < 0) {
        pattern_destroy(pattern);
        return -1;
    }
    session_flush(invocation->session);
    json_t *events = chronicle_find(invocation->session, pattern, invocation->ranks);
    if (json_array_size(events) == 0)
        text_append(&invocation->text, "No watch has seen %s. A history begins with `watch NAME`.\n",
                    pattern ? invocation->words : "anything");
    list_events(invocation, events);
    admit_gaps(invocation);
    json_decref(events);
    pattern_destroy(pattern);
    return 0;
}

const struct debug_command HISTORY_DEBUG_COMMAND = {
    .name = "history",
    .usage = "[NAME]",
    .summary = "show what the watches have seen, on all nodes, in the order of time",
    .details =
        "For data: its computation, transfers, uses and destruction. For a channel: each message, when it\n"
        "was sent and received. A history outlasts its watch and the job.\n"
        "  history x[3]\n"
        "  history *->0\n",
    .states = JOB_ANY_STATE,
    .models = FOR_ANY_MODEL,
    .run = run,
};
