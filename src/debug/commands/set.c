/* `set`: gives a value to a $variable, or to a data fragment of the program. */
#include "base/clock.h"
#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/inspection/cause_words.h"
#include "debug/inspection/data.h"
#include "debug/inspection/evaluation.h"
#include "debug/inspection/inquiry.h"
#include "debug/inspection/position.h"
#include "debug/language/rank_ranges.h"
#include "debug/language/scanning.h"
#include "debug/language/value.h"
#include "debug/session/wording.h"

enum {
    /* A variable is written out where it is used. */
    MOST_VARIABLE_BYTES = 64 * 1024,
    MOST_NAMED_INSTANCES = 4,
    ARRIVAL_MILLISECONDS = 5000
};

static json_t *evaluate_words(const struct invocation *invocation, const char *words, struct error *err)
{
    char *text = position_expand(invocation, words, err);
    json_t *value = text ? evaluate_to_one(invocation->session, text, invocation->ranks, err) : NULL;
    free(text);
    return value;
}

static void tell_value(struct invocation *invocation, const char *name, json_t *value)
{
    char *words = value_words(value);
    text_append(&invocation->text, "%s = %s\n", name, words);
    json_object_update_new(invocation->data,
                           json_pack("{sosO*}", "name", json_of_text(name), "value",
                                     member_number(value, "size") > MOST_VARIABLE_BYTES ? NULL : value));
    free(words);
}

static int set_variable(struct invocation *invocation, const char *name, const char *words, struct error *err)
{
    if (!name[1] || word_length(name + 1, false) != strlen(name + 1))
        return fail(err, "a variable's name is $ and a word, such as $limit");
    json_t *value = evaluate_words(invocation, words, err);
    if (!value)
        return -1;
    if (member_number(value, "size") > MOST_VARIABLE_BYTES) {
        json_decref(value);
        return fail(err, "a variable holds %d bytes at most; take a slice", MOST_VARIABLE_BYTES);
    }
    tell_value(invocation, name, value);
    json_object_set_new(session_variables(invocation->session), name + 1, value);
    return 0;
}

/* Fragments */

static int fail_ambiguous(const json_t *data, struct error *err)
{
    char *names = NULL;
    for (size_t i = 0; i < json_array_size(data) && i < MOST_NAMED_INSTANCES; i++)
        text_append(&names, "%s%s", i ? ", " : "", member_text(json_array_get(data, i), "title"));
    fail(err, "several calls or iterations have their own %s; name one of %s%s",
         member_text(json_array_get(data, 0), "name"), names,
         json_array_size(data) > MOST_NAMED_INSTANCES ? ", ..." : "");
    free(names);
    return -1;
}

static json_t *find_target(struct session *session, const struct pattern *name, struct error *err)
{
    int subjects = session_subjects_of(session, name, err);
    if (subjects < 0)
        return NULL;
    if (!(subjects & SUBJECT_DATUM) || !pattern_names_one(name)) {
        fail(err, "`set` takes the name of one data fragment, without ranges or wildcards, such as x[3]");
        return NULL;
    }
    json_t *data = data_possible(session, name, err);
    json_t *target = json_array_size(data) == 1 ? json_incref(json_array_get(data, 0)) : NULL;
    if (json_array_size(data) > 1)
        fail_ambiguous(data, err);
    else if (data && !target)
        fail(err, "no %s exists now; `step` or `resume` until the block that declares it has unfolded",
             name->word);
    json_decref(data);
    return target;
}

static int require_unwritten(struct session *session, const json_t *target, struct error *err)
{
    json_t *record = data_with_key(session, json_object_get(target, "key"), err);
    int status = record ? 0 : -1;
    if (datum_is_written(record)) {
        char *words = datum_words(record);
        status = fail(err, "%s is %s already, and a data fragment is assigned only once", words,
                      datum_state_words(record));
        free(words);
    }
    json_decref(record);
    return status;
}

/* The value travels to its home and on to its readers, and the next command should find it there. */
static int await_arrival(struct session *session, const json_t *target, struct error *err)
{
    uint64_t deadline = clock_milliseconds() + ARRIVAL_MILLISECONDS;
    for (;;) {
        json_t *record = data_with_key(session, json_object_get(target, "key"), err);
        if (!record)
            return -1;
        bool has_arrived = datum_is_written(record) && json_object_get(record, "home");
        json_decref(record);
        bool is_quiet = session_state(session) == JOB_RUNNING || !inquire_activity(session).has_mail;
        if ((has_arrived && is_quiet) || clock_milliseconds() > deadline)
            return 0;
        sleep_milliseconds(1);
    }
}

static int supply(struct session *session, const json_t *target, json_t *value, struct error *err)
{
    json_t *present = job_present_ranks(session_job(session));
    int rank = ranks_first(present);
    json_t *one_rank = ranks_range(rank, rank);
    json_t *request = inquiry_request("supply", NULL, 1);
    json_object_update_new(request, json_pack("{sOsO*sO}", "key", json_object_get(target, "key"), "scope",
                                              json_object_get(target, "scope"), "value", value));
    json_t *answer = inquire(session, request, one_rank, err);
    int status = answer ? 0 : -1;
    if (answer && inquiry_count(answer, "supplied") == 0)
        status =
            fail(err, "rank %d has not answered; `info` shows whether the value has been supplied", rank);
    json_decref(answer);
    json_decref(one_rank);
    json_decref(present);
    return status < 0 ? -1 : await_arrival(session, target, err);
}

static void warn_of_writer(struct invocation *invocation, const json_t *target)
{
    struct writer_map *map = writer_map_create(invocation->session);
    struct writer writer = {0};
    writer_map_find_writer(map, json_object_get(target, "key"), &writer, &(struct error){0});
    if (writer.link && writer.is_certain) {
        char *words = link_words(writer.link);
        if (text_equal(member_text(writer.link, "state"), "broken"))
            text_append(&invocation->text, "When all its outputs are set, `skip` goes on without %s.\n",
                        words);
        else
            text_append(&invocation->text, "%s is to write it too, and that value will be ignored.\n", words);
        free(words);
    }
    writer_map_destroy(map);
}

static int set_fragment(struct invocation *invocation, const char *name, const char *words, struct error *err)
{
    struct session *session = invocation->session;
    if (session_model(session) != FOR_DATAFLOW)
        return fail(err, "an MPI program has no data fragments; for a variable, write `set $NAME = VALUE`");
    if (session_state(session) == JOB_ENDED)
        return fail(err, "the job has ended");
    struct pattern *pattern = position_parse_pattern(invocation, name, err);
    json_t *target = pattern ? find_target(session, pattern, err) : NULL;
    json_t *value = target ? evaluate_words(invocation, words, err) : NULL;
    int status = value ? require_unwritten(session, target, err) : -1;
    if (status == 0)
        status = supply(session, target, value, err);
    if (status == 0) {
        tell_value(invocation, member_text(target, "name"), value);
        warn_of_writer(invocation, target);
    }
    json_decref(value);
    json_decref(target);
    pattern_destroy(pattern);
    return status;
}

static int list_variables(struct invocation *invocation)
{
    json_t *variables = session_variables(invocation->session);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (variables, name, value) {
        char *words = value_words(value);
        text_append(&invocation->text, "$%s = %s\n", name, words);
        free(words);
    }
    if (json_object_size(variables) == 0)
        text_append(&invocation->text, "There are no variables. `set $NAME = VALUE` makes one.\n");
    json_object_set_new(invocation->data, "variables", json_copy(variables));
    return 0;
}

static int run(struct invocation *invocation, struct error *err)
{
    const char *words = invocation->words;
    if (!*words)
        return list_variables(invocation);
    const char *sign = strchr(words, '=');
    if (!sign)
        return fail(err, "the = is missing; write `set NAME = VALUE`");
    int length = (int)(sign - words);
    while (length > 0 && strchr(" \t", words[length - 1]))
        length--;
    char *name = text_format("%.*s", length, words);
    int status = *name == '$' ? set_variable(invocation, name, sign + 1, err)
                              : set_fragment(invocation, name, sign + 1, err);
    free(name);
    return status;
}

const struct debug_command SET_DEBUG_COMMAND = {
    .name = "set",
    .usage = "[NAME = VALUE | $VARIABLE = VALUE]",
    .summary = "supply a data fragment, or keep a value in a variable",
    .details =
        "A fragment can be supplied to feed a stream, to get past a hang, or as the output of one that has\n"
        "failed. It is assigned only once. `set` alone lists the variables.\n"
        "  set x[10] = x[9] + 1\n"
        "  set row[0] = {0, 0.5, 1} as double\n"
        "  set $limit = 2 * x[0]\n",
    .states = JOB_ANY_STATE,
    .models = FOR_ANY_MODEL,
    .run = run};
