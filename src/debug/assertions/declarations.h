/* Where names are declared. Each call or iteration has its own instance of what its `df` declares. */
#pragma once

#include "debug/language/pattern.h"
#include "debug/session/session.h"

/* Whether one `df` declares both, and neither is tied to an instance. */
bool names_are_siblings(struct session *session, const struct pattern *one, const struct pattern *other);

/* Whether one instance of `outer` may be taken to serve all instances of `inner`. */
bool name_may_enclose(struct session *session, const struct pattern *outer, const struct pattern *inner);

/* A number that siblings of one call or iteration share. */
int64_t datum_body(const json_t *datum);
