/* How a user wants a block to be shown: `as double`, or `t = value as double[0], n = value as int[2]`.
 * It is a list of expressions of `value`, each with an optional label. One that begins with `as` is of the
 * value too. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "gate/terms.h"

struct print_format;

struct print_format *print_format_parse(const char *text, struct error *err);
void print_format_destroy(struct print_format *format);

/* An array with {"label", "value": VALUE} or {"label", "problem": TEXT} for each expression. */
json_t *print_format_apply(const struct print_format *format, const struct gate_value *value,
                           size_t most_bytes);

/* Of such an array: "{t = 1.5, n = 3}", or a sole value without a label as it is. The caller frees it. */
char *formatted_words(const json_t *fields, size_t most_elements);
