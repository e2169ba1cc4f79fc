#include "debug/inspection/root_cause.h"

#include "base/clock.h"
#include "base/text.h"
#include "debug/inspection/data.h"
#include "debug/session/wording.h"

enum {
    MOST_SEARCH_MILLISECONDS = 15000,
    LEFT_BEHIND = -1
};

struct stage {
    struct wait_step step;
    size_t next_need;
};

struct search {
    struct session *session;
    struct writer_map *map;
    struct stage *path; /* a vector */
    json_t *places;     /* of each datum that was met, in the path, or LEFT_BEHIND; by the text of its key */
    struct root_cause *best;
    struct error *err;
};

void root_cause_free(struct root_cause *cause)
{
    FOR_EACH (step, cause->steps) {
        json_decref(step->datum);
        json_decref(step->writer);
    }
    arrfree(cause->steps);
}

static bool is_settled(const struct root_cause *cause)
{
    return cause->steps && cause->kind >= CAUSE_TOO_FAR;
}

static void add_step(struct root_cause *cause, struct wait_step step)
{
    json_incref(step.datum);
    json_incref(step.writer);
    arrput(cause->steps, step);
}

/* The first `length` stages of the path lead to it. */
static void conclude(struct search *search, enum cause_kind kind, size_t length, struct wait_step last)
{
    struct root_cause *best = search->best;
    if (best->steps && kind < CAUSE_TOO_FAR)
        return;
    root_cause_free(best);
    best->kind = kind;
    for (size_t i = 0; i < length; i++)
        add_step(best, search->path[i].step);
    add_step(best, last);
}

static void set_place(struct search *search, const json_t *datum, json_int_t place)
{
    char *text = key_as_member(json_object_get(datum, "key"));
    json_object_set_new(search->places, text, json_integer(place));
    free(text);
}

static void enter_writer(struct search *search, struct wait_step step)
{
    static const char *const STATES[] = {[CAUSE_READY] = "ready",
                                         [CAUSE_RUNNING] = "running",
                                         [CAUSE_HELD] = "held",
                                         [CAUSE_FAILED] = "broken"};
    size_t length = arrlenu(search->path);
    for (enum cause_kind kind = 0; kind < COUNT_OF(STATES); kind++) {
        if (text_equal(STATES[kind], member_text(step.writer, "state"))) {
            conclude(search, kind, length, step);
            return;
        }
    }
    if (json_array_size(json_object_get(step.writer, "needs")) == 0) {
        conclude(search, CAUSE_READY, length, step);
        return;
    }
    set_place(search, step.datum, (json_int_t)length);
    arrput(search->path, ((struct stage){step, 0}));
}

/* A writer that only might write a datum proves no cycle: all that is known is that it is not written. */
static void close_cycle(struct search *search, size_t start, json_t *datum)
{
    size_t length = arrlenu(search->path);
    for (size_t i = start; i < length; i++) {
        if (!search->path[i].step.is_certain) {
            conclude(search, CAUSE_UNWRITTEN, i, search->path[i].step);
            return;
        }
    }
    conclude(search, CAUSE_CYCLE, length, (struct wait_step){.datum = datum});
    search->best->cycle_start = start;
}

/* For a datum that no computation has among its outputs. */
static int enter_by_record(struct search *search, struct wait_step step)
{
    json_t *record = data_with_key(search->session, json_object_get(step.datum, "key"), search->err);
    if (!record)
        return -1;
    size_t length = arrlenu(search->path);
    if (text_equal(member_text(record, "state"), "gone"))
        conclude(search, CAUSE_DESTROYED, length, (struct wait_step){.datum = record});
    else if (datum_is_written(record))
        conclude(search, CAUSE_IN_TRANSIT, length, (struct wait_step){.datum = record});
    else if (step.writer)
        enter_writer(search, step);
    else
        conclude(search, writer_map_has_gaps(search->map) ? CAUSE_UNKNOWN : CAUSE_UNWRITTEN, length, step);
    json_decref(record);
    return 0;
}

static int enter_datum(struct search *search, json_t *datum)
{
    const json_t *key = json_object_get(datum, "key");
    char *text = key_as_member(key);
    const json_t *place = json_object_get(search->places, text);
    free(text);
    if (place && json_integer_value(place) != LEFT_BEHIND)
        close_cycle(search, (size_t)json_integer_value(place), datum);
    if (place)
        return 0;
    set_place(search, datum, LEFT_BEHIND);
    struct writer writer;
    if (writer_map_find_writer(search->map, key, &writer, search->err) < 0)
        return -1;
    struct wait_step step = {datum, writer.link, writer.is_certain};
    if (!writer.is_certain)
        return enter_by_record(search, step);
    enter_writer(search, step);
    return 0;
}

static int go_deeper(struct search *search, uint64_t deadline)
{
    struct stage *stage = &arrlast(search->path);
    json_t *need = json_array_get(json_object_get(stage->step.writer, "needs"), stage->next_need++);
    if (!need) {
        set_place(search, stage->step.datum, LEFT_BEHIND);
        arrsetlen(search->path, arrlenu(search->path) - 1);
        return 0;
    }
    if (clock_milliseconds() < deadline)
        return enter_datum(search, need);
    if (!search->best->steps)
        conclude(search, CAUSE_TOO_FAR, arrlenu(search->path), (struct wait_step){.datum = need});
    ARRAY_CLEAR(search->path);
    return 0;
}

int root_cause_find(struct session *session, struct wait_step start, struct root_cause *cause,
                    struct error *err)
{
    *cause = (struct root_cause){0};
    struct search search = {session, writer_map_create(session), NULL, json_object(), cause, err};
    uint64_t deadline = clock_milliseconds() + MOST_SEARCH_MILLISECONDS;
    int status = 0;
    if (start.datum)
        status = enter_datum(&search, start.datum);
    else
        enter_writer(&search, start);
    while (status == 0 && arrlen(search.path) > 0 && !is_settled(cause))
        status = go_deeper(&search, deadline);
    if (status == 0 && !cause->steps)
        conclude(&search, CAUSE_UNKNOWN, 0, start);
    arrfree(search.path);
    json_decref(search.places);
    writer_map_destroy(search.map);
    return status;
}
