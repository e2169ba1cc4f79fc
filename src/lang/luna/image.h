/* What the generated glue of a LuNA program hands to the interpreter. All of it is constant data of the
 * executable. */
#pragma once

#include <parlens/flow.h>

#ifdef __cplusplus
extern "C" {
#endif

union luna_argument {
    int integer;
    double real;
    const char *string;
    /* A `value` argument is borrowed for the call. A `name` argument need not be initialised: the call stores
     * what the function wrote, perhaps an unset value, and the caller then owns that. */
    struct parlens_flow_value value;
};

typedef void luna_call(union luna_argument *arguments); /* one for each parameter, in their order */

/* An import or a `C++ sub`, under the name that calls use. One that main cannot reach may be absent, or have
 * no `call`. */
struct luna_function {
    const char *name;
    luna_call *call;
};

/* A file that the front end read when the program was built, under the path by which it asked for it. */
struct luna_embedded_file {
    const char *path;
    const char *text; /* a NUL follows its `size` bytes */
    size_t size;
};

struct luna_image {
    const char *main_path; /* absolute, and the path of the first file */
    const char *directory; /* the working directory of the build, against which includes were resolved */
    const struct luna_embedded_file *files;
    size_t file_count;
    const char *const *definitions; /* each "NAME" or "NAME=TEXT" */
    size_t definition_count;
    const struct luna_function *functions;
    size_t function_count;
};

/* Under a debugger, functions are called through `guard`, which turns an exception into a failure once the
 * stack is unwound. */
typedef void luna_guard(union luna_argument *arguments, luna_call *call);
__attribute__((visibility("default"))) void luna_set_guard(luna_guard *guard);

/* Runs the program with argv[1...] as the arguments of its `main`, and returns the exit status. */
__attribute__((visibility("default"))) int luna_main(const struct luna_image *image, int argc, char **argv);

#ifdef __cplusplus
}
#endif
