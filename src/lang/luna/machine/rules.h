/* Translates a statement's recommendations into parts of a step. */
#pragma once

#include "lang/luna/machine/translate.h"

/* `request` and `wait`. */
void translate_requests(struct translator *translator, const struct luna_statement *statement);

/* Publications and deletions. The step must have its outputs, which a count or a deleted key may read. */
void translate_final_actions(struct translator *translator, struct step *step);

/* Leaves the step as it is if the statement recommends nothing. */
void translate_placement(struct translator *translator, struct step *step);
