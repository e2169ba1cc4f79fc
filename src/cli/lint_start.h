/* Lint before the start of a run. */
#pragma once

#include "lang/luna/syntax/ast.h"
#include "launch/run_request.h"

/* Checks a program that has no errors, and tells the findings in brief. The caller destroys *lint, which the
 * request then points to. Returns 0 if the program may start, or else the exit status. */
int lint_before_start(const struct luna_program *program, struct run_request *request,
                      struct diagnosis **lint);
