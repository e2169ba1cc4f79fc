/*
 * Which ending of a launch brought the others about. Within a node the order of deaths is known. Between
 * nodes there are only clocks, which differ, and agents, which notice a kill late; so where times are close,
 * the kind of ending that is less often a consequence comes first.
 */
#pragma once

#include "analysis/correctness/ending.h"

/* `endings` is a vector of at least one. */
struct ending first_ending(const struct ending *endings);

/* An ending on another node that is so like and so close to a kill that it may have come first, or NULL. */
const struct ending *rival_of_kill(const struct ending *endings, const struct ending *kill);

/* Whether the death of a rank elsewhere, or a broken link, could have led to this ending. */
bool may_follow_from_network(const struct ending *ending);
