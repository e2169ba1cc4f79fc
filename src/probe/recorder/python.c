#include "probe/recorder/python.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "probe/recorder/hash.h"
#include "probe/recorder/modules.h"

enum {
    FUNCTION_BITS = 11,
    FUNCTION_PLACES = 1 << FUNCTION_BITS
};

/* As CPython declares them, with its objects as void. */
#define PYTHON_FUNCTIONS(X)                                   \
    X(int, Py_IsInitialized, (void))                          \
    X(void *, PyGILState_GetThisThreadState, (void))          \
    X(int, PyGILState_Ensure, (void))                         \
    X(void, PyGILState_Release, (int))                        \
    X(void *, PyThreadState_GetFrame, (void *))               \
    X(void *, PyFrame_GetBack, (void *))                      \
    X(void *, PyFrame_GetCode, (void *))                      \
    X(int, PyFrame_GetLineNumber, (void *))                   \
    X(void *, PyObject_GetAttrString, (void *, const char *)) \
    X(const char *, PyUnicode_AsUTF8, (void *))               \
    X(void, PyErr_Fetch, (void **, void **, void **))         \
    X(void, PyErr_Restore, (void *, void *, void *))          \
    X(void, Py_IncRef, (void *))                              \
    X(void, Py_DecRef, (void *))

static struct {
// NOLINTNEXTLINE(bugprone-macro-parentheses): it makes a declaration
#define DECLARE(result, name, parameters) result(*name) parameters;
    PYTHON_FUNCTIONS(DECLARE)
} python;

/* A code object in here is never let go, so that its address keeps its meaning. */
static struct {
    void *code;
    char *description;
} functions[FUNCTION_PLACES];
static size_t function_count;
static pthread_mutex_t functions_lock = PTHREAD_MUTEX_INITIALIZER;

bool python_is_present;

void python_detect(void)
{
    python_is_present = true;
#define LOOK_UP(result, name, parameters)                          \
    python.name = (typeof(python.name))dlsym(RTLD_DEFAULT, #name); \
    python_is_present &= python.name != NULL;
    PYTHON_FUNCTIONS(LOOK_UP)
}

static char *describe(void *code)
{
    void *name = python.PyObject_GetAttrString(code, "co_name");
    void *file = name ? python.PyObject_GetAttrString(code, "co_filename") : NULL;
    const char *name_text = file ? python.PyUnicode_AsUTF8(name) : NULL;
    const char *file_text = name_text ? python.PyUnicode_AsUTF8(file) : NULL;
    char *description = NULL;
    if (!file_text || asprintf(&description, "%s\n%s", name_text, file_text) < 0)
        description = NULL;
    python.Py_DecRef(name);
    python.Py_DecRef(file);
    return description;
}

/* NULL once the table is half full, or for a name that is not text. */
static const char *intern_function(void *code)
{
    pthread_mutex_lock(&functions_lock);
    size_t place = hash_index(hash_step(0, (uintptr_t)code), FUNCTION_BITS);
    while (functions[place].code && functions[place].code != code)
        place = (place + 1) % FUNCTION_PLACES;
    if (!functions[place].code && function_count < FUNCTION_PLACES / 2) {
        python.Py_IncRef(code);
        functions[place].code = code;
        functions[place].description = describe(code);
        function_count++;
    }
    const char *description = functions[place].description;
    pthread_mutex_unlock(&functions_lock);
    return description;
}

static void walk_frames(struct script_stack *stack, void *thread_state)
{
    void *frame = python.PyThreadState_GetFrame(thread_state);
    while (frame) {
        void *code = python.PyFrame_GetCode(frame);
        const char *function = intern_function(code);
        int line = python.PyFrame_GetLineNumber(frame);
        python.Py_DecRef(code);
        if (function) {
            stack->frames[stack->depth].function = function;
            stack->frames[stack->depth++].line = line > 0 ? (unsigned)line : 0;
            stack->fingerprint =
                hash_step(hash_step(stack->fingerprint, (uintptr_t)function), (uint64_t)line) | 1;
        }
        void *outer = function && stack->depth < MAX_SCRIPT_FRAMES ? python.PyFrame_GetBack(frame) : NULL;
        python.Py_DecRef(frame);
        frame = outer;
    }
}

void python_read_stack(struct script_stack *stack, uintptr_t caller)
{
    struct script_stack found = {0};
    bool is_from_script = library_kind_at(caller) == LIBRARY_MPI4PY && python.Py_IsInitialized();
    void *thread_state = is_from_script ? python.PyGILState_GetThisThreadState() : NULL;
    if (thread_state) {
        /* Making frame objects can run the collector, whose finalizers may call MPI and so come here again.
         */
        int lock_state = python.PyGILState_Ensure();
        void *pending[3];
        python.PyErr_Fetch(&pending[0], &pending[1], &pending[2]);
        walk_frames(&found, thread_state);
        python.PyErr_Restore(pending[0], pending[1], pending[2]);
        python.PyGILState_Release(lock_state);
    }
    *stack = found;
}
