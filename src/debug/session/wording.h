/* How all commands speak of the COMPUTATIONs and DATUMs of guest/protocol.h, and of the folded answers of
 * hub/question.h. The caller frees each `char *`. ranks_words() and value_words() are in debug/language. */
#pragma once

#include <jansson.h>

#include "debug/language/pattern.h"
#include <stdbool.h>

#include "base/error.h"
#include "base/json_members.h"

/* A JSON string of any bytes: those that are not UTF-8 are replaced. Line ends are kept. */
json_t *json_of_text(const char *text);
/* The same, and it frees the text. */
json_t *json_taking_text(char *text);

/* "3 fragments", "1 fragment". */
char *count_words(size_t count, const char *noun);

/* "ring.c:41", of anything with a "file" and a "line"; or "in main()"; or "". */
char *place_words(const json_t *placed);

/* "step[3][4]", or with a label "first[3] (step[3][4])". */
char *computation_name(const json_t *computation);
/* "step[3][4] at heat.fa:12". */
char *computation_words(const json_t *computation);
/* "not ready", "ready", "running", "held", "failed" or "done"; for MPI also "about to call". Borrowed. */
const char *computation_state_words(const json_t *computation);
/* Appends indented lines for the variables, inputs and outputs of one that is described in detail. */
void append_computation_detail(char **text, const json_t *computation);

/* "x[3]", or for a message "0->1:7". */
char *datum_name(const json_t *datum);
/* A name in an MPI program as it is typed: "0->1" for message[0][1][*]. */
char *channel_words(const struct pattern *pattern);
/* "x[3] = 42", or the name alone if the value is not there. */
char *datum_words(const json_t *datum);
/* "not computed", "computed", "destroyed" or "unknown". Borrowed. */
const char *datum_state_words(const json_t *datum);

/* What a "hit" or a "seen" tells, without its rank: "x[3] = 42 is computed by step[3] at heat.fa:12". */
char *event_words(const json_t *event);

typedef char *item_wording(const json_t *item);
/* Appends "ranks 0-3: WORDS" for each item of a folded answer, and a line for those that were left out. */
void append_folded(char **text, const json_t *folded, item_wording *words_of);
/* The item at that place, or NULL. Borrowed. */
json_t *folded_item(const json_t *folded, size_t place);
/* Fails with "rank 3: TEXT" if a guest has answered with an error. */
int folded_require_success(const json_t *folded, struct error *err);
