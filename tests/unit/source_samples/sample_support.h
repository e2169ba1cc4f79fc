/* For the tests that look into the samples: runs them, and finds the lines that their comments name. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* cmocka's macro has the name of the function in base/error.h. */
#undef fail

#include "base/memory.h"
#include "base/text.h"
#include "source/source_map.h"

#define SAMPLE(name) SAMPLES_DIR "/" name

enum {
    HEXADECIMAL = 16,
    LONGEST_BUILD_ID = 128
};

/* An address with the storage for its strings. */
struct mark {
    char module[PATH_MAX];
    char build_id[LONGEST_BUILD_ID];
    uint64_t offset;
};

struct frames {
    const struct source_frame *at;
    size_t count;
};

/* The output of a shell command, which must succeed. The caller frees it. */
static inline char *output_of(const char *command)
{
    FILE *stream = popen(command, "r"); // NOLINT(cert-env33-c): the tests' own commands
    assert_non_null(stream);
    char *output = text_copy("");
    char line[BUFSIZ];
    while (fgets(line, sizeof line, stream))
        text_append(&output, "%s", line);
    assert_int_equal(pclose(stream), 0);
    return output;
}

/* Asks binutils, so that the code under test is not its own witness. */
static inline void read_build_id(struct mark *mark)
{
    char *command = text_format("LC_ALL=C readelf -n '%s' | sed -n 's/.*Build ID: //p'", mark->module);
    char *output = output_of(command);
    snprintf(mark->build_id, sizeof mark->build_id, "%.*s", (int)strcspn(output, "\n"), output);
    free(output);
    free(command);
}

/* Runs a program and returns where it made the call with this label. Skips the test if it was not built. */
static inline struct mark find_mark(const char *program, const char *label)
{
    if (access(program, X_OK) < 0)
        skip();
    char *command = text_format("'%s' | sed -n 's/^%s //p'", program, label);
    char *output = output_of(command);
    char *module = NULL;
    struct mark mark = {.offset = strtoull(output, &module, HEXADECIMAL)};
    assert_int_equal(*module++, ' ');
    snprintf(mark.module, sizeof mark.module, "%.*s", (int)strcspn(module, "\n"), module);
    read_build_id(&mark);
    free(output);
    free(command);
    return mark;
}

static inline struct frames resolve_mark(struct source_map *map, const struct mark *mark, const char *callee)
{
    struct code_address address = {
        .module = mark->module, .build_id = mark->build_id, .offset = mark->offset};
    struct frames frames = {0};
    frames.at = source_map_resolve(map, &address, callee, &frames.count);
    assert_true(frames.count > 0);
    return frames;
}

static inline struct frames frames_of(struct source_map *map, const char *program, const char *label,
                                      const char *callee)
{
    struct mark mark = find_mark(program, label);
    return resolve_mark(map, &mark, callee);
}

/* Asserts that the frame is in `function`, at the line of a sample's `file` whose comment holds @marker. */
static inline void assert_frame(const struct source_frame *frame, const char *function, const char *file,
                                const char *marker)
{
    char *command = text_format("grep -n -w '@%s' '%s/%s'", marker, SAMPLES_DIR, file);
    char *found = output_of(command);
    char *actual = text_format("%d:%s\n", frame->line, frame->text ? frame->text : "no text");
    assert_non_null(frame->function);
    assert_string_equal(frame->function, function);
    assert_string_equal(actual, found);
    assert_int_equal(frame->file[0], '/');
    assert_string_equal(path_leaf(frame->file), file);
    assert_false(frame->in_system_header);
    free(actual);
    free(found);
    free(command);
}

/* `function` may be NULL. */
static inline void assert_only_function(struct frames frames, const char *function)
{
    assert_int_equal(frames.count, 1);
    assert_string_equal(frames.at->function ? frames.at->function : "(none)", function ? function : "(none)");
    assert_null(frames.at->file);
    assert_int_equal(frames.at->line, 0);
    assert_null(frames.at->text);
}

/* A test's state: a map, and a working directory of its own whose name holds a space. */
struct workshop {
    struct source_map *map;
    const char *program; /* the test's parameter, if it has one */
    char *folder;
};

#define WORKSHOP_TEST(test) cmocka_unit_test_setup_teardown(test, open_workshop, close_workshop)
#define SAMPLE_TEST(test, name)                                              \
    {                                                                        \
#test " in " name, test, open_workshop, close_workshop, SAMPLE(name) \
    }

static inline void shell(const char *command)
{
    free(output_of(command));
}

static inline int open_workshop(void **state)
{
    struct workshop *workshop = NEW(struct workshop);
    workshop->map = source_map_create();
    workshop->program = *state;
    char folder[] = "/tmp/parlens source.XXXXXX";
    assert_non_null(mkdtemp(folder));
    workshop->folder = realpath(folder, NULL);
    *state = workshop;
    return chdir(folder);
}

static inline int close_workshop(void **state)
{
    struct workshop *workshop = *state;
    assert_int_equal(chdir("/"), 0);
    char *command = text_format("rm -r '%s'", workshop->folder);
    shell(command);
    free(command);
    source_map_destroy(workshop->map);
    free(workshop->folder);
    free(workshop);
    return 0;
}

/* Forgets all that the map has read, as a later command would. */
static inline void renew_map(struct workshop *workshop)
{
    source_map_destroy(workshop->map);
    workshop->map = source_map_create();
}

static inline void write_file(const char *path, const char *content)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(content, file);
    assert_int_equal(fclose(file), 0);
}

/* Like find_mark, for a program in the workshop. */
static inline struct mark find_own_mark(const struct workshop *workshop, const char *program,
                                        const char *label)
{
    char *path = text_format("%s/%s", workshop->folder, program);
    assert_int_equal(access(path, X_OK), 0);
    struct mark mark = find_mark(path, label);
    free(path);
    return mark;
}

/* Ends a compiler's command line for a program that calls mark(). */
#define WITH_MARKS " -I'" SAMPLES_DIR "' '" SAMPLE("libmarks.so") "' -Wl,-rpath,'" SAMPLES_DIR "'"
