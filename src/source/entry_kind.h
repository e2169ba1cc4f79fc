/* How a function can come to be called from outside its module. */
#pragma once

/* These numbers are stored in sources.json. */
enum entry_kind {
    ENTRY_ADDRESS_TAKEN = 0, /* the module itself takes the function's address, as it does to pass it on */
    ENTRY_EXPORTED = 1,      /* any other module may */
};
