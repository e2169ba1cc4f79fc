/* What the root says of the run's nodes. */
#pragma once

#include "model/run.h"

/* Returns false if the note is of another kind. */
bool node_note_apply(struct run *run, const struct note *note);
