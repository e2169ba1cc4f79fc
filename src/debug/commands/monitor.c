#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/inspection/formats.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/trigger.h"
#include "debug/session/wording.h"

static const char FAMILY[] = "monitor";

static void show(struct session *session, struct point *point, size_t rule, const json_t *event)
{
    json_t *datum = json_object_get(event, "datum");
    bool has_one_moment = json_array_size(json_object_get(json_array_get(point->rules, rule), "events")) == 1;
    char *words = datum && has_one_moment ? formatted_datum_words(session, datum) : event_words(event);
    int rank = (int)member_number(event, "rank");
    char *line = text_format("rank %d: %s\n", rank, words);
    session_tell(session, "monitor", line,
                 json_pack("{s:i, s:o, s:s, s:O*, s:O*}", "point", point->number, "ranks",
                           ranks_range(rank, rank), "what", member_text(event, "what"), "datum", datum,
                           "computation", json_object_get(event, "computation")));
    free(line);
    free(words);
}

static int run(struct invocation *invocation, struct error *err)
{
    struct trigger trigger;
    int status = trigger_read_command(&trigger, invocation, MOMENTS_END, err);
    if (status == 0) {
        json_t *rules = trigger_rules(&trigger, "tell", invocation->ranks);
        /* A print format may reach beyond a block's first bytes. */
        if (json_array_size(session_formats(invocation->session)) > 0)
            json_object_set_new(json_array_get(rules, 0), "whole", json_true());
        trigger_set_point(&trigger, invocation,
                          (struct point){.family = FAMILY, .rules = rules, .on_event = show});
    }
    trigger_free(&trigger);
    return status;
}

const struct debug_command MONITOR_DEBUG_COMMAND = {
    .name = "monitor",
    .usage = "NAME [MOMENT...] [if CONDITION]",
    .summary = "print values or payloads as they appear",
    .details = "It does not stop the job. The moments and conditions are those of `break`.\n"
               "  monitor err[*] if $1 % 100 == 0\n"
               "  monitor *->0 received\n",
    .states = JOB_LIVE,
    .models = FOR_ANY_MODEL,
    .run = run,
};

const struct debug_command MONITOR_LIST_DEBUG_COMMAND = {
    LISTS_POINTS(FAMILY), .name = "monitor list", .summary = "list the monitors", .models = FOR_ANY_MODEL};

const struct debug_command MONITOR_REMOVE_DEBUG_COMMAND = {
    REMOVES_POINTS(FAMILY), .name = "monitor remove", .summary = "remove monitors", .models = FOR_ANY_MODEL};
