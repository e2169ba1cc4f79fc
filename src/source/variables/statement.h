/* Reads in the source how a call uses a variable. The debug information says that a variable has an address,
 * but not that the call means it: it may be dead, or not yet born, or be cast to another type. */
#pragma once

#include <stdbool.h>

#include "source/source_text.h"
#include "source/variables/variable.h"

/* The statement around a line, on one line and without comments; in lower case if it is Fortran. NULL if
 * there is no such line. The caller frees it. */
char *statement_at(const struct source_text *text, int line, bool is_fortran);

struct mention {
    bool is_named;
    bool is_cast; /* to a pointer other than void * */
    bool is_indexed;
    bool is_displaced;    /* indexed, added to, or asked for a member */
    bool is_mpi_argument; /* with no other function between, which might convert it */
    bool selects_member;
    bool is_choice; /* its argument has a conditional operator */
    struct argument_set arguments;
};

/* The comma or parenthesis that ends a call's argument, or the end of the text. */
const char *argument_end(const char *start);

/* `statement` may be NULL. */
struct mention statement_mention(const char *statement, const char *name);

/* Whether the statement names an MPI function, in any case and in any of its large-count forms. */
bool statement_calls(const char *statement, const char *function);

/* Whether it spells out one of Fortran's numeric MPI datatypes. */
bool statement_names_datatype(const char *statement);

/* Whether a line after `first`, up to `last`, has the name. */
bool lines_mention(const struct source_text *text, int first, int last, const char *name);
