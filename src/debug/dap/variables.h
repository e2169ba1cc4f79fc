/* What a rank has stopped at, as a tree of variables. A block opens into its elements. */
#pragma once

#include "debug/dap/adapter.h"

request_handler dap_scopes, dap_variables;

/* A Variable for an item of `print` or `locals`, which the expression gives again on the item's ranks. */
json_t *variable_of_item(struct adapter *adapter, const json_t *item, const char *expression);
