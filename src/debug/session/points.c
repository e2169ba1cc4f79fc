/* The table of what the user has set, and the rules that it stands for. */
#include <inttypes.h>

#include "base/containers.h"
#include "base/text.h"
#include "base/text_list.h"
#include "debug/session/state.h"
#include "debug/session/wording.h"

enum {
    DECIMAL = 10
};

void session_update_point(struct session *session, struct point *point)
{
    size_t place = 0;
    json_t *rule = NULL;
    json_array_foreach (point->rules, place, rule) {
        if (!json_object_get(rule, "id"))
            json_object_set_new(rule, "id", json_integer(++session->last_rule_id));
    }
    control_give_orders(session);
}

struct point *session_add_point(struct session *session, struct point point)
{
    struct point_entry *entry = NEW(struct point_entry);
    entry->point = point;
    entry->point.number = ++session->last_number;
    arrput(session->points, &entry->point);
    session_update_point(session, &entry->point);
    return &entry->point;
}

/* A stop that came too late for the last one would be the next. */
static void forget_causes(struct session *session, const struct point *point)
{
    for (size_t i = json_array_size(session->causes); session->state != JOB_RUNNING && i > 0; i--) {
        if (member_number(json_array_get(session->causes, i - 1), "point") == point->number)
            json_array_remove(session->causes, i - 1);
    }
}

void session_remove_point(struct session *session, struct point *point)
{
    for (ptrdiff_t i = 0; i < arrlen(session->points); i++) {
        if (session->points[i] != point)
            continue;
        arrdel(session->points, i);
        arrput(session->removed, point);
        forget_causes(session, point);
        control_give_orders(session);
        return;
    }
}

void points_free_removed(struct session *session)
{
    FOR_EACH (removed, session->removed) {
        struct point *point = *removed;
        if (point->free_state)
            point->free_state(point->state);
        json_decref(point->rules);
        free(point->words);
        free(point->trouble);
        free(point);
    }
    arrfree(session->removed);
}

struct point *const *session_points(const struct session *session)
{
    return session->points;
}

struct point *points_find_rule(const struct session *session, json_int_t rule_id, size_t *place)
{
    FOR_EACH (point, session->points) {
        for (*place = 0; *place < json_array_size((*point)->rules); ++*place) {
            if (member_number(json_array_get((*point)->rules, *place), "id") == rule_id)
                return *point;
        }
    }
    return NULL;
}

/* Computations keep the bit of a point that was removed, so the one that has rested longest is taken. */
uint32_t session_take_mark(struct session *session, struct point *point, struct error *err)
{
    enum {
        MARK_BITS = 32
    };
    uint32_t taken = 0;
    FOR_EACH (other, session->points)
        taken |= ((struct point_entry *)*other)->marks;
    for (int tries = 0; tries < MARK_BITS; tries++) {
        uint32_t mark = 1U << session->marks_given++ % MARK_BITS;
        if (!(taken & mark)) {
            ((struct point_entry *)point)->marks |= mark;
            return mark;
        }
    }
    fail(err, "at most %d subtrees can be followed at once; remove a trace, a spy or a hold", MARK_BITS);
    return 0;
}

int points_list(struct invocation *invocation, struct error *err)
{
    const char *family = invocation->command->family;
    struct session *session = invocation->session;
    if (*invocation->words)
        return fail(err, "nothing follows `list`");
    if (session->state != JOB_ENDED)
        session_flush(session);
    json_t *listed = json_array();
    FOR_EACH (each, session->points) {
        const struct point *point = *each;
        if (!text_equal(point->family, family))
            continue;
        text_append(&invocation->text, "%s %u: %s", family, point->number, point->words);
        if (point->hits > 0)
            text_append(&invocation->text, " (%" PRIu64 " hit%s)", point->hits, point->hits == 1 ? "" : "s");
        char *remark = point->remark ? point->remark(point) : NULL;
        text_append(&invocation->text, "%s%s\n", remark ? "; it " : "", remark ? remark : "");
        json_array_append_new(listed, json_pack("{s:i, s:o, s:I, s:o*}", "point", point->number, "words",
                                                json_of_text(point->words), "hits", (json_int_t)point->hits,
                                                "remark", remark ? json_taking_text(remark) : NULL));
    }
    if (json_array_size(listed) == 0)
        text_append(&invocation->text, "No %s is set.\n", family);
    json_object_set_new(invocation->data, "points", listed);
    return 0;
}

/* Adds to a vector the points that a word names: by its number, as it is listed, or `all`. */
static bool choose(const struct session *session, const char *family, const char *word,
                   struct point ***chosen)
{
    char *end = NULL;
    unsigned long number = strtoul(word, &end, DECIMAL);
    bool is_all = text_equal(word, "all");
    ptrdiff_t before = arrlen(*chosen);
    FOR_EACH (point, session->points) {
        bool is_named = *end ? text_equal((*point)->words, word) : (*point)->number == number;
        if (text_equal((*point)->family, family) && (is_all || is_named))
            arrput(*chosen, *point);
    }
    return is_all || arrlen(*chosen) > before;
}

static int choose_all(const struct invocation *invocation, const char *family, struct point ***chosen,
                      struct error *err)
{
    if (!*invocation->words)
        return fail(err, "say which %s to remove: its number, or `all`", family);
    if (choose(invocation->session, family, invocation->words, chosen))
        return 0;
    char **words = text_split(invocation->words, " \t,");
    int status = 0;
    FOR_EACH (word, words) {
        if (status == 0 && !choose(invocation->session, family, *word, chosen))
            status =
                fail(err, "there is no %s %s; `list` in place of `remove` shows the numbers", family, *word);
    }
    texts_free(words);
    return status;
}

int points_remove(struct invocation *invocation, struct error *err)
{
    const char *family = invocation->command->family;
    struct session *session = invocation->session;
    struct point **chosen = NULL;
    if (choose_all(invocation, family, &chosen, err) < 0) {
        arrfree(chosen);
        return -1;
    }
    if (session->state != JOB_ENDED)
        session_flush(session);
    json_t *removed = json_array();
    FOR_EACH (point, chosen) {
        ptrdiff_t count = arrlen(session->points);
        session_remove_point(session, *point);
        if (arrlen(session->points) == count)
            continue;
        text_append(&invocation->text, "Removed %s %u: %s\n", family, (*point)->number, (*point)->words);
        json_array_append_new(removed, json_integer((*point)->number));
    }
    if (!chosen)
        text_append(&invocation->text, "No %s is set.\n", family);
    json_object_set_new(invocation->data, "removed", removed);
    arrfree(chosen);
    return 0;
}
