/* What class DF of ucenv.h is made of. The glue passes this where user code expects a DF, and the functions
 * are in libparlens-luna.so. They are C, so that user code may be built with any C++ library. */
#ifndef PARLENS_LUNA_FRAGMENT_H
#define PARLENS_LUNA_FRAGMENT_H

#include <parlens/flow.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct luna_fragment {
    struct parlens_flow_value value;
    const char *argument; /* for messages: which argument of the call it is, or NULL */
    char *name;           /* from setName(), on the heap, or NULL */
    bool is_borrowed;     /* the runtime holds the value until the call returns */
    int read_int;         /* getValue() returns references to these two */
    double read_real;
};

static inline bool luna_fragment_has_buffer(const struct luna_fragment *fragment)
{
    return fragment->value.type == PARLENS_FLOW_STRING || fragment->value.type == PARLENS_FLOW_BLOCK;
}

/* Takes over `value`. */
static inline void luna_fragment_replace(struct luna_fragment *fragment, struct parlens_flow_value value)
{
    if (luna_fragment_has_buffer(fragment) && !fragment->is_borrowed)
        parlens_flow_release(fragment->value);
    fragment->value = value;
    fragment->is_borrowed = false;
}

/* `name` is copied, and may be NULL. */
void luna_fragment_rename(struct luna_fragment *fragment, const char *name);

/* If the fragment does not hold what these need, they end the process. `method` is what the user called. */
int luna_fragment_int(const struct luna_fragment *fragment, const char *method);
double luna_fragment_real(const struct luna_fragment *fragment, const char *method);
const char *luna_fragment_string(const struct luna_fragment *fragment, const char *method);
size_t luna_fragment_size(const struct luna_fragment *fragment, const char *method);
void *luna_fragment_elements(const struct luna_fragment *fragment, size_t element_size, const char *method);
void *luna_fragment_object(const struct luna_fragment *fragment, size_t size, const char *method);

/* The number that a string spells. Any other fragment is read as it is. */
double luna_fragment_parse(const struct luna_fragment *fragment, const char *method);

/* The caller owns what these return. */
struct parlens_flow_value luna_checked_block(size_t count, size_t element_size);
struct parlens_flow_value luna_checked_int(long double number);
struct parlens_flow_value luna_fragment_combine(const struct luna_fragment *left, const char *operation,
                                                const struct luna_fragment *right);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
