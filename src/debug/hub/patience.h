/* How long each level waits for the one below it. Each outwaits that one, so that the blame is precise. */
#pragma once

enum {
    TEND_EVERY_MS = 5,
    GUEST_SILENCE_PATIENCE_MS = 5 * 1000,
    GUEST_REPLY_PATIENCE_MS = 20 * 1000,
    /* A node that has shown no life for longer is not waited for. */
    NODE_SILENCE_PATIENCE_MS = 2500,
    NODE_ANSWER_PATIENCE_MS = 25 * 1000,
    /* The same, while nodes that show life keep failing to answer. */
    NODE_ANSWER_SHORT_PATIENCE_MS = 1000,
    /* After so long without a word from the root, a node lets its guests go. */
    ROOT_SILENCE_PATIENCE_MS = 60 * 1000
};
