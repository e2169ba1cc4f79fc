#include "debug/assertions/columns.h"

#include "base/containers.h"
#include "debug/assertions/declarations.h"
#include "debug/session/wording.h"

static struct column column_of(struct session *session, struct pattern *const *names, size_t place)
{
    struct column column = {.name = names[place], .eldest = place};
    size_t siblings = 0;
    for (size_t i = 0; i < arrlenu(names) && session_model(session) == FOR_DATAFLOW; i++) {
        if (i == place || !names_are_siblings(session, names[i], names[place]))
            continue;
        siblings++;
        column.eldest = i < column.eldest ? i : column.eldest;
    }
    column.by_key = siblings + 1 < arrlenu(names) ? event_table_create() : NULL;
    column.by_body = siblings > 0 ? event_table_create() : NULL;
    return column;
}

struct column *columns_create(struct session *session, struct pattern *const *names)
{
    struct column *columns = NULL;
    for (size_t i = 0; i < arrlenu(names); i++) {
        struct column column = column_of(session, names, i);
        arrput(columns, column);
    }
    return columns;
}

void columns_destroy(struct column *columns)
{
    FOR_EACH (column, columns) {
        event_table_destroy(column->by_key);
        event_table_destroy(column->by_body);
    }
    arrfree(columns);
}

/* The instances of a name can be compared with a name of another `df` only if they all share that. */
const struct column *columns_note_instance(struct session *session, struct column *columns, size_t place,
                                           const json_t *event)
{
    struct column *own = &columns[place];
    json_int_t instance = member_number(json_object_get(event, "datum"), "instance");
    if (!own->first_instance)
        own->first_instance = instance;
    if (own->has_many_instances || own->first_instance == instance)
        return NULL;
    own->has_many_instances = true;
    FOR_EACH (other, columns) {
        bool is_shared = !other->has_many_instances && name_may_enclose(session, other->name, own->name);
        if (other->eldest != own->eldest && !is_shared)
            return other;
    }
    return NULL;
}

static int64_t *key_in_body(const json_t *event, const int64_t *key)
{
    int64_t *longer = NULL;
    arrput(longer, datum_body(json_object_get(event, "datum")));
    FOR_EACH (number, key)
        arrput(longer, *number);
    return longer;
}

bool column_add(const struct column *column, const int64_t *key, const json_t *event)
{
    if (column->by_key)
        event_table_add(column->by_key, key, event);
    if (!column->by_body)
        return !event_table_has_forgotten(column->by_key);
    int64_t *in_body = key_in_body(event, key);
    event_table_add(column->by_body, in_body, event);
    arrfree(in_body);
    return !event_table_has_forgotten(column->by_body);
}

json_t *column_find(const struct column *column, const json_t *sibling, const int64_t *key, size_t most)
{
    if (!sibling)
        return event_table_find(column->by_key, key, most);
    int64_t *in_body = key_in_body(sibling, key);
    json_t *found = event_table_find(column->by_body, in_body, most);
    arrfree(in_body);
    for (size_t i = 0; i < json_array_size(found); i++)
        json_array_remove(json_object_get(json_array_get(found, i), "key"), 0);
    return found;
}
