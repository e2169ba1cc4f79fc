/* The views of a settled snapshot. */
#pragma once

#include <stdio.h>

#include "debug/stacks/snapshot.h"

struct stack_view_style {
    const char *title; /* what the user named */
    bool uses_color;
};

typedef void stack_view(FILE *out, const struct snapshot *snapshot, struct stack_view_style style);

stack_view stacks_as_text;
stack_view stacks_as_json;
stack_view stacks_as_dot;

/* The text view's tree alone, which is settled. */
void stack_tree_print(FILE *out, const struct stack_tree *tree);
