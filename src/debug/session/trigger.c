#include "debug/session/trigger.h"

#include "base/text.h"
#include "debug/language/expression.h"
#include "debug/language/scanning.h"
#include "debug/language/value.h"
#include "debug/session/clauses.h"
#include "debug/session/doubt.h"
#include "debug/session/statements.h"
#include "debug/session/wording.h"

struct moment {
    const char *word;
    const char *event;
    enum subject subject;
    unsigned models;
};

/* Of two words for one event, the first is the one that replies use. */
static const struct moment MOMENTS[] = {
    {"called", "ready", SUBJECT_COMPUTATION, FOR_MPI},
    {"returned", "finished", SUBJECT_COMPUTATION, FOR_MPI},
    {"sent", "computed", SUBJECT_DATUM, FOR_MPI},
    {"received", "used", SUBJECT_DATUM, FOR_MPI},
    {"created", "created", SUBJECT_COMPUTATION, FOR_DATAFLOW},
    {"ready", "ready", SUBJECT_COMPUTATION, FOR_ANY_MODEL},
    {"finished", "finished", SUBJECT_COMPUTATION, FOR_ANY_MODEL},
    {"unfolded", "finished", SUBJECT_COMPUTATION, FOR_DATAFLOW},
    {"computed", "computed", SUBJECT_DATUM, FOR_DATAFLOW},
    {"transferred", "transferred", SUBJECT_DATUM, FOR_DATAFLOW},
    {"used", "used", SUBJECT_DATUM, FOR_DATAFLOW},
    {"destroyed", "destroyed", SUBJECT_DATUM, FOR_DATAFLOW},
};

static const char *const MPI_FILTERS[] = {"peer", "tag", "comm"};

static bool is_in_model(const struct trigger *trigger, const struct moment *moment)
{
    return moment->models & (trigger->is_mpi ? FOR_MPI : FOR_DATAFLOW);
}

static json_t *events_of(const struct trigger *trigger, enum subject subject)
{
    return subject == SUBJECT_DATUM ? trigger->datum_events : trigger->computation_events;
}

static bool has_event(const json_t *events, const char *event)
{
    for (size_t i = 0; i < json_array_size(events); i++) {
        if (text_equal(json_string_value(json_array_get(events, i)), event))
            return true;
    }
    return false;
}

static void add_event(struct trigger *trigger, enum subject subject, const char *event)
{
    if (!has_event(events_of(trigger, subject), event))
        json_array_append_new(events_of(trigger, subject), json_string(event));
}

void trigger_add_condition(struct trigger *trigger, const char *condition)
{
    char *earlier = trigger->condition;
    trigger->condition = earlier ? text_format("(%s) && (%s)", earlier, condition) : text_copy(condition);
    free(earlier);
}

static int add_checked_condition(struct trigger *trigger, const char *condition, struct error *err)
{
    struct expression *expression = expression_parse(condition, err);
    if (!expression)
        return -1;
    expression_destroy(expression);
    trigger_add_condition(trigger, condition);
    return 0;
}

static const char *take_filter_word(const char **text)
{
    for (size_t i = 0; i < COUNT_OF(MPI_FILTERS); i++) {
        if (take_word(text, MPI_FILTERS[i]))
            return MPI_FILTERS[i];
    }
    return NULL;
}

static char *read_communicator(const char **text, struct error *err)
{
    if (take_word(text, "world"))
        return text_copy("\"MPI_COMM_WORLD\"");
    size_t length = strcspn(*text, " \t");
    bool is_quoted = **text == '"';
    char *name = is_quoted ? read_quoted(text, &length, err) : text_format("%.*s", (int)length, *text);
    *text += is_quoted ? 0 : length;
    char *literal =
        name ? value_words_of(&(struct gate_value){.type = GATE_STRING, .bytes = name, .size = length})
             : NULL;
    free(name);
    return literal;
}

static int read_filter(struct trigger *trigger, const char *filter, const char **text, struct error *err)
{
    skip_blanks(text);
    if (!**text)
        return fail(err, "`%s` needs a value, as in `%s`", filter,
                    text_equal(filter, "comm") ? "comm world" : "tag 7");
    size_t length = strspn(*text, "-0123456789");
    char *value = NULL;
    if (text_equal(filter, "comm")) {
        value = read_communicator(text, err);
    } else if (length > 0) {
        value = text_format("%.*s", (int)length, *text);
        *text += length;
    } else {
        fail_expecting("a number (`if` begins a condition)", *text, err);
    }
    char *condition = value ? text_format("%s == %s", filter, value) : NULL;
    int status = condition ? add_checked_condition(trigger, condition, err) : -1;
    free(condition);
    free(value);
    return status;
}

static int read_moment(struct trigger *trigger, unsigned subjects, const char **text, struct error *err)
{
    char *choices = NULL;
    for (size_t i = 0; i < COUNT_OF(MOMENTS); i++) {
        const struct moment *moment = &MOMENTS[i];
        if (!is_in_model(trigger, moment) || !(moment->subject & subjects))
            continue;
        if (take_word(text, moment->word)) {
            add_event(trigger, moment->subject, moment->event);
            trigger->names_moments = true;
            free(choices);
            return 0;
        }
        text_append(&choices, "%s, ", moment->word);
    }
    text_append(&choices, "%sor `if` and a condition", trigger->is_mpi ? "peer, tag, comm, " : "");
    fail_expecting(choices, *text, err);
    free(choices);
    return -1;
}

static void add_usual_moments(struct trigger *trigger, unsigned subjects, enum usual_moments usual)
{
    for (size_t i = 0; i < COUNT_OF(MOMENTS); i++) {
        const struct moment *moment = &MOMENTS[i];
        const char *usual_event = moment->subject == SUBJECT_DATUM ? "computed"
                                  : usual == MOMENTS_END           ? "finished"
                                                                   : "ready";
        if (is_in_model(trigger, moment) && moment->subject & subjects &&
            (usual == MOMENTS_ALL || text_equal(moment->event, usual_event)))
            add_event(trigger, moment->subject, moment->event);
    }
}

/* Returns the subjects that it can name, or -1. */
static int read_name(struct trigger *trigger, struct session *session, const char **text, struct error *err)
{
    const char *ahead = *text;
    bool is_missing = take_word(&ahead, "if") ? *ahead == ' ' : trigger->is_mpi && take_filter_word(&ahead);
    if (is_missing && trigger->is_mpi)
        return SUBJECT_COMPUTATION;
    if (is_missing || !**text)
        return fail(err, "name %s",
                    trigger->is_mpi ? "a function, a line or a channel, as in MPI_Send, ring.c:41 or 0->1"
                                    : "a fragment or a line, as in x[3] or heat.fa:12");
    trigger->pattern = pattern_read(text, err);
    return trigger->pattern ? session_subjects_of(session, trigger->pattern, err) : -1;
}

int trigger_read(struct trigger *trigger, struct session *session, const char *words,
                 enum usual_moments usual, struct error *err)
{
    *trigger = (struct trigger){.computation_events = json_array(),
                                .datum_events = json_array(),
                                .is_mpi = session_model(session) == FOR_MPI};
    skip_blanks(&words);
    int subjects = read_name(trigger, session, &words, err);
    int status = subjects < 0 ? -1 : 0;
    for (skip_blanks(&words); status == 0 && *words; skip_blanks(&words)) {
        const char *filter = trigger->is_mpi ? take_filter_word(&words) : NULL;
        if (filter) {
            status = read_filter(trigger, filter, &words, err);
        } else if (take_word(&words, "if")) {
            skip_blanks(&words);
            status = add_checked_condition(trigger, words, err);
            words += strlen(words);
        } else {
            status = read_moment(trigger, (unsigned)subjects, &words, err);
        }
    }
    if (status == 0 && !trigger->names_moments)
        add_usual_moments(trigger, (unsigned)subjects, usual);
    return status;
}

int trigger_read_command(struct trigger *trigger, const struct invocation *invocation,
                         enum usual_moments usual, struct error *err)
{
    *trigger = (struct trigger){0};
    char *words = session_expand(invocation->session, invocation->words, err);
    int status = words ? trigger_read(trigger, invocation->session, words, usual, err) : -1;
    free(words);
    return status;
}

void trigger_free(struct trigger *trigger)
{
    pattern_destroy(trigger->pattern);
    json_decref(trigger->computation_events);
    json_decref(trigger->datum_events);
    free(trigger->condition);
}

static void add_rule(json_t *rules, const struct trigger *trigger, enum subject subject, const char *action,
                     const json_t *ranks)
{
    if (json_array_size(events_of(trigger, subject)) == 0)
        return;
    json_array_append_new(
        rules, json_pack("{s:s, s:s, s:o, s:o*, s:o*, s:o*}", "action", action, "subject",
                         subject == SUBJECT_DATUM ? "datum" : "computation", "events",
                         json_deep_copy(events_of(trigger, subject)), "pattern",
                         trigger->pattern ? json_taking_text(pattern_words(trigger->pattern)) : NULL, "if",
                         trigger->condition ? json_of_text(trigger->condition) : NULL, "ranks",
                         json_deep_copy(ranks)));
}

json_t *trigger_rules(const struct trigger *trigger, const char *action, const json_t *ranks)
{
    json_t *rules = json_array();
    add_rule(rules, trigger, SUBJECT_DATUM, action, ranks);
    add_rule(rules, trigger, SUBJECT_COMPUTATION, action, ranks);
    return rules;
}

char *trigger_moment_words(const struct trigger *trigger)
{
    json_t *told = json_array();
    size_t count = json_array_size(trigger->computation_events) + json_array_size(trigger->datum_events);
    char *words = NULL;
    for (size_t i = 0; i < COUNT_OF(MOMENTS); i++) {
        const struct moment *moment = &MOMENTS[i];
        if (!is_in_model(trigger, moment) || !has_event(events_of(trigger, moment->subject), moment->event) ||
            has_event(told, moment->event))
            continue;
        json_array_append_new(told, json_string(moment->event));
        const char *joint = !words ? "" : json_array_size(told) == count ? " or " : ", ";
        text_append(&words, "%s%s", joint, moment->word);
    }
    json_decref(told);
    return words;
}

static void add_place(json_t *data, const struct trigger *trigger, struct session *session)
{
    const struct pattern *pattern = trigger->pattern;
    if (!pattern || pattern->word)
        return;
    const json_t *kind = first_fitting_kind(json_object_get(session_program(session), "kinds"), pattern);
    json_object_set_new(data, "line", json_integer(pattern->line));
    if (kind || pattern->file)
        json_object_set_new(data, "file", json_of_text(kind ? member_text(kind, "file") : pattern->file));
}

struct point *trigger_set_point(const struct trigger *trigger, struct invocation *invocation,
                                struct point point)
{
    point.words = words_with_ranks(invocation);
    /* Most functions have no peer and no tag. */
    point.is_quiet = trigger->is_mpi && !trigger->pattern;
    struct point *set = session_add_point(invocation->session, point);
    char *moments = trigger_moment_words(trigger);
    text_append(&invocation->text, "%s %u: %s%s%s%s\n", set->family, set->number, set->words,
                trigger->names_moments ? "" : " (when ", trigger->names_moments ? "" : moments,
                trigger->names_moments ? "" : ")");
    free(moments);
    json_object_set_new(invocation->data, "point", json_integer(set->number));
    add_place(invocation->data, trigger, invocation->session);
    if (trigger->is_mpi && trigger->pattern)
        reply_with_doubt(invocation, trigger->pattern);
    return set;
}
