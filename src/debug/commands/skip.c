/* skip: goes on without a fragment that has failed. */
#include <stdlib.h>

#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/inspection/data.h"
#include "debug/inspection/inquiry.h"
#include "debug/session/wording.h"
#include "debug/steering/settling.h"
#include "debug/steering/subtrees.h"

static bool is_written(struct session *session, const json_t *datum)
{
    struct error ignored;
    char *name = datum_full_name(datum);
    struct pattern *pattern = pattern_parse(name, &ignored);
    free(name);
    if (!pattern)
        return false;
    pattern->is_open = false;
    json_t *found = data_find(session, inquiry_request("data", pattern, 1), NULL, &ignored);
    bool has_value = datum_is_written(json_array_get(json_object_get(found, "data"), 0));
    json_decref(found);
    pattern_destroy(pattern);
    return has_value;
}

static void warn_of_unwritten(struct invocation *invocation, const json_t *skipped)
{
    json_t *names = json_array();
    for (size_t i = 0; folded_item(skipped, i); i++) {
        const json_t *outputs = json_object_get(folded_item(skipped, i), "outputs");
        for (size_t j = 0; j < json_array_size(outputs); j++) {
            const json_t *output = json_array_get(outputs, j);
            if (is_written(invocation->session, output))
                continue;
            text_append(&invocation->text, "%s has no value; whatever reads it waits until you `set` it.\n",
                        member_text(output, "name"));
            json_array_append(names, json_object_get(output, "name"));
        }
    }
    json_object_set_new(invocation->data, "unwritten", names);
}

static int skip_failed(struct invocation *invocation, const char *pattern, struct error *err)
{
    json_t *operation =
        json_pack("{sssssbsb}", "op", "settle", "how", "drop", "broken", true, "detail", true);
    json_t *skipped = ask_about_kept(invocation, operation, pattern, err);
    if (!skipped)
        return -1;
    reply_with_settled(invocation, skipped, "is skipped");
    warn_of_unwritten(invocation, skipped);
    size_t count = count_folded(skipped);
    json_decref(skipped);
    if (count > 0) {
        record_dropping(invocation->session);
        return 0;
    }
    if (pattern)
        return fail(err, "%s has not failed; `abandon` drops other fragments", pattern);
    return fail(err, "no fragment has failed; `abandon` drops other fragments");
}

static int skip(struct invocation *invocation, struct error *err)
{
    char *pattern =
        *invocation->words ? computations_named(invocation->session, invocation->words, err) : NULL;
    int status = *invocation->words && !pattern ? -1 : skip_failed(invocation, pattern, err);
    free(pattern);
    return status;
}

const struct debug_command SKIP_DEBUG_COMMAND = {
    .name = "skip",
    .usage = "[FRAGMENT]",
    .summary = "go on without a fragment that has failed",
    .details = "Supply its outputs with `set` first, or else whatever reads them waits.\n"
               "  set y[2] = 0\n"
               "  skip\n",
    .states = JOB_RUNNING | JOB_PAUSED,
    .models = FOR_DATAFLOW,
    .run = skip,
};
