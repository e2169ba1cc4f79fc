/* Judges by content whether a text is the one that was compiled, for files whose path or time cannot vouch
 * for them. It notices moved lines and most edits of code, but not a word replaced by another of the same
 * length. */
#pragma once

#include "source/place.h"
#include "source/source_text.h"

/* Whether code and function names stand in `text` wherever the place's unit says that they stand in its file.
 */
bool source_fits(const struct source_text *text, struct debug_info *info, const struct place *place);
