/* What the forms of assertions share. Each reads expanded words, and fills in the assertion's form, state,
 * rules and meaning. */
#pragma once

#include "debug/assertions/assertion.h"
#include "debug/language/expression.h"

enum {
    MOST_KEPT_VIOLATIONS = 5
};

/* `is_on_fragments` says that the trigger is the one name in the condition. */
int local_read(struct assertion *assertion, const char *condition, const char *trigger_words,
               bool is_on_fragments, struct error *err);
/* It chooses the local form where that will do. */
int relation_read(struct assertion *assertion, const char *condition, struct error *err);
int order_read(struct assertion *assertion, const char *first, const char *second, struct error *err);

/* `witnesses` is an array of the guests' events that show it, the guiltiest first. It takes them, and frees
 * the summary, which is as in "x[9] = 81". */
void assertion_violate(struct assertion *assertion, json_t *witnesses, char *summary);

/* The first gap stays. */
void assertion_admit(struct assertion *assertion, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* What is to be said of it other than its violations, or NULL. The caller frees it. */
char *assertion_remark(const struct assertion *assertion);

/* Adds a copy of an earlier rule, with another action, which fires once on each rank. */
json_t *rules_add_once(json_t *rules, size_t place, const char *action);
