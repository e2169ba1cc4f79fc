#include "debug/assertions/declarations.h"

#include "base/text.h"
#include "debug/session/statements.h"
#include "debug/session/wording.h"

static const json_t *declaration_of(struct session *session, const struct pattern *name)
{
    return first_fitting_kind(json_object_get(session_program(session), "data_kinds"), name);
}

static bool are_in_one_sub(const json_t *one, const json_t *other)
{
    return text_equal(member_text(one, "function"), member_text(other, "function"));
}

bool names_are_siblings(struct session *session, const struct pattern *one, const struct pattern *other)
{
    const json_t *first = declaration_of(session, one);
    const json_t *second = declaration_of(session, other);
    /* A C program need not say where its declarations are. */
    bool share_a_line = *member_text(first, "function") && are_in_one_sub(first, second) &&
                        member_number(first, "line") == member_number(second, "line");
    return !one->has_instance && !other->has_instance && (first == second || share_a_line);
}

bool name_may_enclose(struct session *session, const struct pattern *outer, const struct pattern *inner)
{
    const json_t *first = declaration_of(session, outer);
    const json_t *second = declaration_of(session, inner);
    if (outer->has_instance)
        return true;
    if (are_in_one_sub(first, second))
        return member_number(first, "line") < member_number(second, "line");
    return text_equal(member_text(first, "function"), "main");
}

/* A `df` numbers its names' instances in the order of their declarations. */
int64_t datum_body(const json_t *datum)
{
    return member_number(datum, "instance") - member_number(datum, "kind");
}
