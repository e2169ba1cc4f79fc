/* queues: the sends, receives and requests that are pending. */
#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/language/rank_ranges.h"
#include "debug/mpi/pending.h"
#include "debug/mpi/standing.h"
#include "debug/session/wording.h"

enum {
    MOST_LINES = 50
};

static const struct {
    const char *kind;
    const char *plural;
    const char *title;
} QUEUES[] = {
    {"send", "sends", "Sent, and not yet received:"},
    {"receive", "receives", "Receives:"},
    {"request", "requests", "Other requests:"},
};

/* Equal lines are one, with the ranks of all, and with a count where a rank has several. */
static json_t *fold_lines(const json_t *entries)
{
    json_t *ranks_by_line = json_object();
    for (size_t first = 0, end = 0; first < json_array_size(entries); first = end) {
        const json_t *entry = json_array_get(entries, first);
        while (json_equal(entry, json_array_get(entries, end)))
            end++;
        char *line = text_copy(member_text(entry, "text"));
        if (end - first > 1)
            text_append(&line, " (%zu times)", end - first);
        json_t *rank = ranks_range((int)member_number(entry, "rank"), (int)member_number(entry, "rank"));
        const json_t *known = json_object_get(ranks_by_line, line);
        json_object_set_new(ranks_by_line, line, ranks_union(known ? known : rank, rank));
        json_decref(rank);
        free(line);
    }
    return ranks_by_line;
}

static void append_queue(char **text, const char *title, const json_t *entries)
{
    json_t *ranks_by_line = fold_lines(entries);
    size_t count = 0;
    const char *line = NULL;
    json_t *ranks = NULL;
    text_append(text, "%s\n", title);
    json_object_foreach (ranks_by_line, line, ranks) {
        if (count++ == MOST_LINES) {
            text_append(text, "  and %zu more; `on RANKS` narrows it down\n",
                        json_object_size(ranks_by_line) - MOST_LINES);
            break;
        }
        char *who = ranks_words(ranks);
        text_append(text, "  %s, %s\n", who, line);
        free(who);
    }
    json_decref(ranks_by_line);
}

static void reply_with_queues(struct invocation *invocation, const json_t *pending)
{
    size_t left_out = 0;
    for (size_t i = 0; i < COUNT_OF(QUEUES); i++) {
        json_t *entries = json_array();
        size_t place = 0;
        json_t *entry = NULL;
        json_array_foreach (pending, place, entry) {
            if (text_equal(member_text(entry, "kind"), QUEUES[i].kind))
                json_array_append(entries, entry);
        }
        if (json_array_size(entries) > 0)
            append_queue(&invocation->text, QUEUES[i].title, entries);
        for (; json_array_size(entries) > MOST_FOLDED_ITEMS; left_out++)
            json_array_remove(entries, json_array_size(entries) - 1);
        json_object_set_new(invocation->data, QUEUES[i].plural, entries);
    }
    json_object_set_new(invocation->data, "more", json_integer((json_int_t)left_out));
    if (json_array_size(pending) == 0)
        text_append(&invocation->text, "No send, receive or request is pending.\n");
}

static int queues(struct invocation *invocation, struct error *err)
{
    if (*invocation->words)
        return fail(err, "`queues` takes nothing but `on RANKS`, as in `queues on 0-3`");
    const struct job *job = standing_job(invocation->session, err);
    if (!job)
        return -1;
    const struct root_facilities *facilities = session_facilities(invocation->session);
    struct case_file file = case_file_open(facilities->fleet->replay, facilities->sources);
    json_t *pending = pending_list(&file, job, invocation->ranks);
    reply_with_queues(invocation, pending);
    if (job->has_uncertain_comms || job->has_unknown_objects)
        text_append(&invocation->text, "Some calls could not be followed, so this may be incomplete.\n");
    json_decref(pending);
    diagnosis_destroy(case_file_close(&file));
    return 0;
}

const struct debug_command QUEUES_DEBUG_COMMAND = {
    .name = "queues",
    .usage = "",
    .summary = "list the pending sends, receives and requests",
    .details = "With `on RANKS` it lists those of these ranks, and the messages for them.\n"
               "  queues\n"
               "  queues on 1\n",
    .states = JOB_LIVE,
    .models = FOR_MPI,
    .run = queues,
};
