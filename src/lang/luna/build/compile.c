#include "lang/luna/build/compile.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/path.h"
#include "base/text.h"
#include "base/text_file.h"
#include "base/text_list.h"
#include "lang/luna/build/make_rule.h"
#include "launch/probes/command_line.h"

enum {
    /* Precompiling ucenv.h costs as much as it saves on about this many files. */
    FILES_WORTH_A_HEADER = 4
};

/* They follow the user's options. With no line information, no report takes the glue for the user's code. */
static const char GLUE_OPTIONS[] = "-O1 -g0 -w -fexceptions -frtti";
static const char PRECOMPILED_SUFFIX[] = ".gch";

struct precompiled_header {
    char *name; /* for -include, which adds the suffix; NULL if there is none */
    char **inputs;
};

/* One run of a compiler. Its files on the bench are named by its number. */
struct attempt {
    struct unit *unit;
    ptrdiff_t number;
    const struct precompiled_header *header; /* or NULL */
    pid_t pid;                               /* 0 unless it is running */
};

static char *bench_path(const struct workshop *workshop, const struct attempt *attempt, const char *ending)
{
    return text_format("%s/parlens-%td.%s", workshop->cache.bench, attempt->number, ending);
}

static char *take_from_bench(const struct workshop *workshop, const struct attempt *attempt,
                             const char *ending)
{
    char *path = bench_path(workshop, attempt, ending);
    char *text = text_file_read(path);
    free(path);
    return text ? text : text_copy("");
}

static char **unit_options(const struct workshop *workshop, const struct unit *unit)
{
    char **options = NULL;
    if (unit->kind == UNIT_GLUE) {
        words_add_line(&options, GLUE_OPTIONS);
        return options;
    }
    FOR_EACH (folder, workshop->folders) {
        arrput(options, text_format("-iquote%s", *folder));
        arrput(options, text_format("-idirafter%s", *folder));
    }
    return options;
}

static char *unit_recipe(const struct workshop *workshop, const struct unit *unit, bool with_mpi)
{
    const struct toolchain *toolchain = &workshop->toolchain;
    char *recipe = text_format("%s%s\n%s\n", toolchain->compilers[unit->language].recipe,
                               with_mpi ? toolchain->mpi_recipe : "", unit->text ? unit->text : unit->path);
    char **options = unit_options(workshop, unit);
    command_line_add_all(&recipe, options);
    texts_free(options);
    if (unit->kind != UNIT_GLUE)
        command_line_add_all(&recipe, workshop->headers);
    return recipe;
}

static struct cache_key object_key(const char *recipe)
{
    return (struct cache_key){recipe, "object", ".o"};
}

static bool find_object(struct workshop *workshop, struct unit *unit, bool with_mpi)
{
    char *recipe = unit_recipe(workshop, unit, with_mpi);
    unit->object = cache_find(&workshop->cache, object_key(recipe), &unit->inputs);
    unit->uses_mpi = unit->object && with_mpi;
    free(recipe);
    return unit->object != NULL;
}

/* Takes the options, which end with the source. */
static int start_compiler(struct workshop *workshop, struct attempt *attempt, enum language language,
                          char **options)
{
    char **words = NULL;
    words_add_all(&words, workshop->toolchain.compilers[language].command);
    words_add_all(&words, options);
    texts_free(options);
    words_add_line(&words, workshop->request->uses_color ? "-fdiagnostics-color=always" : NULL);
    words_add_line(&words, "-c -MD -MT object -MF");
    arrput(words, bench_path(workshop, attempt, "d"));
    words_add_line(&words, "-o");
    arrput(words, bench_path(workshop, attempt, "o"));
    arrput(words, NULL);

    char *log = bench_path(workshop, attempt, "log");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC, DEFFILEMODE);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    int problem = posix_spawnp(&attempt->pid, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (problem) {
        attempt->pid = 0;
        fail(&workshop->err, "cannot run the compiler %s: %s", words[0], strerror(problem));
    }
    free(log);
    texts_free(words);
    return problem ? -1 : 0;
}

static char **files_read(const struct workshop *workshop, const struct attempt *attempt)
{
    char *rule = take_from_bench(workshop, attempt, "d");
    char **names = make_rule_prerequisites(rule);
    char **inputs = NULL;
    FOR_EACH (name, names) {
        if (!strstr(*name, path_leaf(workshop->cache.bench)) && !strstr(*name, PRECOMPILED_SUFFIX))
            arrput(inputs, path_absolute(*name));
    }
    texts_free(names);
    free(rule);
    return inputs;
}

static char *make_header(struct workshop *workshop, struct cache_key key, char ***inputs)
{
    struct attempt attempt = {.number = arrlen(workshop->units)};
    char **options = NULL;
    words_add_line(&options, "-x c++-header");
    arrput(options, text_copy(workshop->toolchain.header));
    int status = 0;
    if (start_compiler(workshop, &attempt, LANGUAGE_CXX, options) < 0 ||
        waitpid(attempt.pid, &status, 0) < 0 || status != 0)
        return NULL;
    *inputs = files_read(workshop, &attempt);
    char *draft = bench_path(workshop, &attempt, "o");
    char *path = cache_keep(&workshop->cache, key, draft, *inputs, &workshop->err);
    free(draft);
    return path;
}

/* The first small build does without, as it may be the only one with these options. */
static struct precompiled_header obtain_header(struct workshop *workshop, int user_count)
{
    struct cache_key key = {workshop->toolchain.compilers[LANGUAGE_CXX].recipe, "ucenv", PRECOMPILED_SUFFIX};
    struct precompiled_header header = {0};
    header.name = cache_find(&workshop->cache, key, &header.inputs);
    if (!header.name &&
        (user_count >= FILES_WORTH_A_HEADER || cache_was_wanted(&workshop->cache, key.recipe)))
        header.name = make_header(workshop, key, &header.inputs);
    if (header.name)
        header.name[strlen(header.name) - strlen(PRECOMPILED_SUFFIX)] = '\0';
    return header;
}

static int start_attempt(struct workshop *workshop, struct attempt *attempt)
{
    struct unit *unit = attempt->unit;
    if (!unit->path) {
        unit->path = bench_path(workshop, attempt, "cpp");
        if (text_file_write(unit->path, unit->text, &workshop->err) < 0)
            return -1;
    }
    char **options = unit_options(workshop, unit);
    if (unit->uses_mpi)
        words_add_all(&options, workshop->toolchain.mpi.header_options);
    if (attempt->header) {
        words_add_line(&options, "-include");
        arrput(options, text_copy(attempt->header->name));
    }
    arrput(options, text_copy(unit->path));
    return start_compiler(workshop, attempt, unit->language, options);
}

static int keep_object(struct workshop *workshop, const struct attempt *attempt)
{
    struct unit *unit = attempt->unit;
    unit->inputs = files_read(workshop, attempt);
    for (ptrdiff_t i = 0; attempt->header && i < arrlen(attempt->header->inputs); i++)
        texts_add_once(&unit->inputs, attempt->header->inputs[i]);
    if (!unit->text)
        texts_add_once(&unit->inputs, unit->path);
    char *draft = bench_path(workshop, attempt, "o");
    char *recipe = unit_recipe(workshop, unit, unit->uses_mpi);
    if (unit->kind == UNIT_GLUE || object_weaken_main(draft, &workshop->err) == 0)
        unit->object = cache_keep(&workshop->cache, object_key(recipe), draft, unit->inputs, &workshop->err);
    free(recipe);
    free(draft);
    return unit->object ? 0 : -1;
}

/* It may start the attempt again. Only the compiler knows whether some header includes mpi.h. */
static int finish_attempt(struct workshop *workshop, struct attempt *attempt, int status)
{
    struct unit *unit = attempt->unit;
    free(unit->messages);
    unit->messages = take_from_bench(workshop, attempt, "log");
    if (status == 0)
        return keep_object(workshop, attempt);
    if (WIFSIGNALED(status))
        text_append(&unit->messages, "parlens: the compiler died (%s)\n", strsignal(WTERMSIG(status)));
    if (!unit->uses_mpi && strstr(unit->messages, "mpi.h")) {
        struct error problem;
        unit->uses_mpi = toolchain_read_mpi(&workshop->toolchain, &problem) == 0;
        if (unit->uses_mpi)
            return start_attempt(workshop, attempt);
        text_append(&unit->messages, "parlens: %s\n", problem.text);
    } else if (attempt->header) {
        /* A compiler may reject its own header, such as after a system header was touched. */
        attempt->header = NULL;
        return start_attempt(workshop, attempt);
    }
    return 0;
}

/* After a failure it starts nothing more, but waits for what is running. */
static int run_attempts(struct workshop *workshop, struct attempt *attempts)
{
    cpu_set_t cores;
    int most_running = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    int running = 0;
    int result = 0;
    for (ptrdiff_t next = 0; running > 0 || (result == 0 && next < arrlen(attempts));) {
        if (result == 0 && next < arrlen(attempts) && running < most_running) {
            result = start_attempt(workshop, &attempts[next++]);
            running += result == 0;
            continue;
        }
        int status = 0;
        pid_t child = wait(&status);
        if (child < 0)
            return fail(&workshop->err, "cannot wait for the compiler: %s", strerror(errno));
        FOR_EACH (attempt, attempts) {
            if (attempt->pid != child)
                continue;
            attempt->pid = 0;
            result = result == 0 ? finish_attempt(workshop, attempt, status) : result;
            running -= attempt->pid == 0;
        }
    }
    return result;
}

static bool needs_compiler(struct workshop *workshop, struct unit *unit)
{
    if (unit->state != UNIT_ORDERED || find_object(workshop, unit, false) ||
        find_object(workshop, unit, true))
        return false;
    /* A missing C compiler matters only if the program turns out to need this file. */
    struct error problem;
    if (toolchain_check(&workshop->toolchain, unit->language, &problem) == 0)
        return true;
    unit->messages = text_format("parlens: %s: %s\n", unit->path, problem.text);
    return false;
}

static bool can_use_header(const struct unit *unit)
{
    return unit->language == LANGUAGE_CXX && unit->outline.starts_with_ucenv;
}

int compile_ordered_units(struct workshop *workshop)
{
    struct attempt *attempts = NULL;
    int header_users = 0;
    FOR_EACH (unit, workshop->units) {
        if (!needs_compiler(workshop, unit))
            continue;
        arrput(attempts, ((struct attempt){.unit = unit, .number = unit - workshop->units}));
        header_users += can_use_header(unit);
    }
    struct precompiled_header header = {0};
    if (header_users > 0)
        header = obtain_header(workshop, header_users);
    FOR_EACH (attempt, attempts)
        attempt->header = header.name && can_use_header(attempt->unit) ? &header : NULL;
    int result = run_attempts(workshop, attempts);
    free(header.name);
    texts_free(header.inputs);
    arrfree(attempts);

    FOR_EACH (unit, workshop->units) {
        if (result < 0 || unit->state != UNIT_ORDERED)
            continue;
        unit->state = unit->object ? UNIT_COMPILED : UNIT_FAILED;
        result = unit->object ? object_read_symbols(unit->object, &unit->symbols, &workshop->err) : 0;
    }
    return result;
}
