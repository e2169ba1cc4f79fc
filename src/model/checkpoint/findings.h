/* What a history has proven so far, as bytes, for the history that goes on from a checkpoint. */
#pragma once

#include "model/replay.h"

/* A new vector. It leaves out whatever later events could still disprove. */
uint8_t *history_findings_of(const struct replay *past);

/* For a history that has admitted its processes and found nothing yet. After false, which is for a malformed
 * vector, the replay can only be destroyed. */
bool history_findings_restore(struct replay *past, const uint8_t *findings);
