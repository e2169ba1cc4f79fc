/* Turns locator maps into the homes of data and the ranks of labelled calls. They are hints, so a map is
 * passed over if it needs data, or a variable that is not known where it would be applied. */
#pragma once

#include "lang/luna/machine/translate.h"

/* Sets all but the name and the source. Its data is a struct df_code. */
void locate_df(const struct code *code, const struct luna_symbol *df,
               struct parlens_flow_declaration *declaration);

/* NULL if no map applies to the call's label. */
const struct node *locate_label(const struct code *code, const struct luna_statement *call);
