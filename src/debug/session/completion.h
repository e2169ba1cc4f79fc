#pragma once

#include "debug/session/command.h"

/* For the start of a line: {"start": where its last word begins, "words": what could replace that}. */
json_t *complete(struct session *session, const char *line);
