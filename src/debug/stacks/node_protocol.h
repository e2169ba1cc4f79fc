/* The question to a node, and its answer.
 *
 * The question is the operand of `parlens attach --stacks` there: "node:" and JSON. The answer is JSON too,
 * cut into short lines "parlens-stacks SENDER PIECE" and closed by an empty piece. So it survives what login
 * scripts print, and srun, which interleaves the lines of all nodes and splits long ones. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "debug/stacks/question.h"
#include "debug/stacks/snapshot.h"

#define NODE_QUESTION_PREFIX "node:"

/* The caller frees it. */
char *question_write(const struct question *question);
int question_read(struct question *question, const char *operand, struct error *err);

/* `sender` is one word. */
void answer_write(FILE *out, const char *sender, const struct snapshot *snapshot);

struct node_answer {
    char *sender;
    char *problem; /* NULL if the snapshot is good */
    struct snapshot snapshot;
};

/* A vector of the answers in a command's output, less those that were cut off. */
struct node_answer *answers_read(const char *output);
void answers_free(struct node_answer *answers);
