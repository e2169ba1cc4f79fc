/* The debugger in a far node's agent: it puts the root's orders and questions to the node's desk, and sends
 * answers and events up. It does nothing until the root calls for guests. */
#pragma once

#include "debug/hub/question.h"
#include "launch/companion.h"

struct outpost;

struct outpost *outpost_create(question_finder *find);

/* After the node's branch has been destroyed. */
void outpost_destroy(struct outpost *outpost);

const struct node_companion *outpost_companion(const struct outpost *outpost);
