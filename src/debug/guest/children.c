#include "debug/guest/children.h"

#include "debug/guest/describe.h"

enum {
    MOST_LISTED_CHILDREN = 100
};

static _Thread_local struct {
    json_t *listed;
    size_t more;
    unsigned era; /* of an earlier one, these belong to a computation whose end was not told */
} children;

static bool may_be_listed(const struct rule_set *rules, uint32_t marks)
{
    FOR_EACH (rule, rules->by_event[GATE_FINISHED]) {
        if ((*rule)->lists_children && rule_fits_marks(*rule, marks))
            return true;
    }
    return false;
}

void children_note(struct gate *gate, const struct rule_set *rules, const struct gate_computation *child)
{
    if (!may_be_listed(rules, marks_of(child)))
        return;
    if (children.era != rules->listing_era)
        children_forget();
    children.era = rules->listing_era;
    if (!children.listed)
        children.listed = json_array();
    if (json_array_size(children.listed) < MOST_LISTED_CHILDREN)
        json_array_append_new(children.listed, describe_unkept(gate, child, false));
    else
        children.more++;
}

void children_describe(const struct rule_set *rules, json_t *event)
{
    bool has_any = children.listed && children.era == rules->listing_era;
    json_object_set_new(event, "children", has_any ? json_deep_copy(children.listed) : json_array());
    if (has_any && children.more > 0)
        json_object_set_new(event, "more_children", json_integer((json_int_t)children.more));
}

void children_forget(void)
{
    json_decref(children.listed);
    children.listed = NULL;
    children.more = 0;
}
