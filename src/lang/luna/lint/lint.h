/* Checks the text of a LuNA program. An error is a proof that no run can succeed; a warning is not. */
#pragma once

#include "analysis/diagnosis.h"
#include "lang/luna/syntax/ast.h"

/* The program may have errors, which become the findings. No policy is applied to the result. */
struct diagnosis *luna_lint(const struct luna_program *program);

/* Whether the finding is a certain endless recursion, which could only fill the memory. */
bool luna_lint_forbids_start(const struct finding *finding);
