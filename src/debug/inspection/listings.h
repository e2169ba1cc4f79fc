/* Merges the listings of guest/inquiries/listing.h into
 *
 *   {"items": [{"ranks", "item": ENTRY}...], "tally", "most", "answered": RANKS, "errors", "more"}
 *
 * It keeps the entries that have the first "most" keys, in order, and equal ones are one. "more" counts
 * the listings that were too large to be sent. */
#pragma once

#include <jansson.h>

/* Takes an answer of desk_ask_guests(). */
json_t *listings_merge(json_t *folded, size_t most);

/* Folds one merged listing into another. Either may be an empty object. */
void listings_reduce(json_t *merged, const json_t *other);

/* Counts are summed, each so many times, but for those named "least" or "greatest". */
void tally_merge(json_t *sums, json_t *tally, json_int_t times);
