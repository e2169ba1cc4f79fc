#include "launch/spread/launcher_calls.h"

#include <unistd.h>

#include "base/containers.h"
#include "base/text.h"
#include "launch/launcher.h"
#include "launch/program.h"
#include "launch/spread/mca_settings.h"
#include "launch/spread/word_lines.h"

enum {
    /* How far scripts that call scripts are followed. */
    DEEPEST_SCRIPT = 2
};

static const char PARAMETER_OPTIONS[] = "mca gmca omca gomca pmixmca gpmixmca prtemca";
static const char VARIABLE_OPTIONS[] = "genv env";
static const char APP_FILE_OPTIONS[] = "app configfile";
static const char FILE_OPTIONS[] =
    "launcher-exec bootstrap-exec launch-agent prolog epilog task-prolog task-epilog "
    "f hostfile machinefile i input o output e error stdin J job-name";
static const char WRAPPERS[] = "env nice time timeout stdbuf numactl taskset valgrind";
static const char SHELLS[] = "sh bash dash ksh zsh csh tcsh source .";

/* Any other option is taken to have one value, unless a dash follows it. */
static const char FLAGS[] =
    "allow-run-as-root oversubscribe nooversubscribe use-hwthread-cpus nolocal no-local noprefix pernode "
    "bynode byslot bycore bind-to-core bind-to-socket report-bindings display-map display-allocation "
    "tag-output timestamp-output merge-stderr-to-stdout enable-recovery continuous xml q quiet v verbose l "
    "genvnone genvall envnone envall prepend-rank print-all-exitcodes enable-x disable-x pmi-port profile "
    "disable-auto-cleanup disable-hostname-propagation skip-launch-node "
    "label unbuffered u exclusive exact overlap overcommit O multi-prog pty";

bool is_one_of(const char *name, const char *names)
{
    for (const char *at = names; *at;) {
        size_t length = strcspn(at, " ");
        if (length == strlen(name) && strncmp(at, name, length) == 0)
            return true;
        at += length + (at[length] != '\0');
    }
    return false;
}

static void add_option(struct launcher_option **options, const char *name, const char *value)
{
    struct launcher_option option = {text_copy(name), text_copy(value)};
    arrput(*options, option);
}

/* NAME=VALUE, or NAME alone. */
static void add_joined_option(struct launcher_option **options, const char *text)
{
    size_t length = strcspn(text, "=");
    add_option(options, text, text[length] ? text + length + 1 : "");
    arrlast(*options).name[length] = '\0';
}

static void free_options(struct launcher_option *options)
{
    FOR_EACH (option, options) {
        free(option->name);
        free(option->value);
    }
    arrfree(options);
}

/* Returns how many of the `left` words it took. */
static ptrdiff_t take_option(struct launcher_option **options, char *const *words, ptrdiff_t left)
{
    const char *name = words[0] + strspn(words[0], "-");
    if (strchr(name, '=') || left == 1 || is_one_of(name, FLAGS)) {
        add_joined_option(options, name);
        return 1;
    }
    if (is_one_of(name, PARAMETER_OPTIONS) && left > 2) {
        add_option(options, words[1], words[2]);
        return 3;
    }
    if (is_one_of(name, VARIABLE_OPTIONS)) {
        add_option(options, name, words[1]);
        arrlast(*options).value[strcspn(words[1], "=")] = '\0';
        return strchr(words[1], '=') ? 2 : 3;
    }
    bool has_value = words[1][0] != '-';
    add_option(options, name, has_value ? words[1] : "");
    return has_value ? 2 : 1;
}

/* What follows a program is the program's, up to a colon. In a script, $OPTIONS is taken for no program. */
static void add_options(struct launcher_option **options, char *const *words, ptrdiff_t count)
{
    bool is_after_program = false;
    for (ptrdiff_t at = 0; at < count;) {
        if (!is_after_program && words[at][0] == '-') {
            at += take_option(options, words + at, count - at);
        } else {
            is_after_program = strcmp(words[at], ":") != 0 && (is_after_program || words[at][0] != '$');
            at++;
        }
    }
}

static void add_options_of_app_files(struct launcher_option **options)
{
    for (ptrdiff_t i = arrlen(*options) - 1; i >= 0; i--) {
        bool is_app_file = is_one_of((*options)[i].name, APP_FILE_OPTIONS);
        struct word_line *lines = is_app_file ? word_lines_of_file((*options)[i].value) : NULL;
        FOR_EACH (line, lines)
            add_options(options, line->words, arrlen(line->words));
        word_lines_free(lines);
    }
}

static bool calls_launcher(const char *word)
{
    bool is_variable = word[0] == '$' && (strcasestr(word, "mpiexec") || strcasestr(word, "mpirun"));
    return is_variable || is_launcher(word) || strcmp(path_leaf(word), "salloc") == 0;
}

struct search {
    struct launcher_call *calls;
    struct launcher_option *assignments;
};

static void add_call(struct search *search, char *const *words, ptrdiff_t count)
{
    struct launcher_call call = {.launcher = text_copy(words[0])};
    FOR_EACH (assignment, search->assignments)
        add_option(&call.options, assignment->name, assignment->value);
    add_options(&call.options, words + 1, count - 1);
    add_options_of_app_files(&call.options);
    arrput(search->calls, call);
}

static void add_assignment(struct search *search, const char *word)
{
    static const char *const MCA_PREFIXES[] = {OMPI_MCA_PREFIX, PRTE_MCA_PREFIX};
    static const char HYDRA_PREFIX[] = "HYDRA_";
    if (strncmp(word, HYDRA_PREFIX, strlen(HYDRA_PREFIX)) == 0)
        add_joined_option(&search->assignments, word);
    for (size_t i = 0; i < COUNT_OF(MCA_PREFIXES); i++) {
        if (strncmp(word, MCA_PREFIXES[i], strlen(MCA_PREFIXES[i])) == 0)
            add_joined_option(&search->assignments, word + strlen(MCA_PREFIXES[i]));
    }
}

/* The commands that a word stands for: a shell's argument, or a script. */
static struct word_line *commands_behind(const char *word, bool follows_shell)
{
    if (follows_shell && is_plain_file(word))
        return word_lines_of_file(word);
    if (follows_shell && strchr(word, ' '))
        return word_lines_of_text(word);
    char *path = strchr(word, '/') ? text_copy(word) : program_find(word);
    bool is_script = path && is_plain_file(path) && program_kind_of(path) == PROGRAM_SCRIPT;
    struct word_line *lines = is_script ? word_lines_of_file(path) : NULL;
    free(path);
    return lines;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than DEEPEST_SCRIPT
static void search_line(struct search *search, char *const *words, ptrdiff_t count, int depth)
{
    bool follows_shell = false;
    for (ptrdiff_t i = 0; i < count; i++) {
        if (calls_launcher(words[i]) && !strchr(words[i], '=') && !strchr(words[i], ' ')) {
            add_call(search, words + i, count - i);
            return;
        }
        add_assignment(search, words[i]);
        bool may_be_script = depth == 0 || follows_shell || strchr(words[i], '/');
        struct word_line *lines =
            may_be_script && depth < DEEPEST_SCRIPT ? commands_behind(words[i], follows_shell) : NULL;
        FOR_EACH (line, lines)
            search_line(search, line->words, arrlen(line->words), depth + 1);
        word_lines_free(lines);
        follows_shell = is_one_of(path_leaf(words[i]), SHELLS) || (follows_shell && words[i][0] == '-');
    }
}

static ptrdiff_t count_words(char *const *command)
{
    ptrdiff_t count = 0;
    while (command[count])
        count++;
    return count;
}

static bool names_luna_file(const char *word)
{
    return text_equal(strrchr(word, '.'), ".fa");
}

/* The table of flags is not complete, so what was taken for an option's value may be the program. */
static bool is_program_after_flag(char *const *words, ptrdiff_t taken)
{
    if (taken != 2 || is_one_of(words[0] + strspn(words[0], "-"), FILE_OPTIONS))
        return false;
    return names_luna_file(words[1]) ||
           (strchr(words[1], '/') && program_kind_of(words[1]) != PROGRAM_OTHER &&
            access(words[1], X_OK) == 0);
}

static ptrdiff_t place_after_launcher(char *const *command)
{
    ptrdiff_t count = count_words(command);
    struct launcher_option *options = NULL;
    ptrdiff_t place = 1;
    while (place < count && command[place][0] == '-') {
        ptrdiff_t taken = take_option(&options, command + place, count - place);
        place += is_program_after_flag(command + place, taken) ? 1 : taken;
    }
    free_options(options);
    return place < count ? place : count;
}

/* As opposed to a wrapper's options, their values and its settings. */
static bool may_be_wrapped(const char *word)
{
    if (word[0] == '-' || strchr(word, '='))
        return false;
    char *path = program_find(word);
    bool is_program = path || strchr(word, '/') || names_luna_file(word);
    free(path);
    return is_program;
}

ptrdiff_t launched_program_place(char *const *command)
{
    ptrdiff_t place = 0;
    while (command[place]) {
        if (is_launcher(command[place])) {
            place += place_after_launcher(command + place);
        } else if (is_one_of(path_leaf(command[place]), WRAPPERS)) {
            do
                place++;
            while (command[place] && !may_be_wrapped(command[place]));
        } else {
            break;
        }
    }
    return place;
}

struct launcher_call *launcher_calls_of(char *const *command)
{
    struct search search = {0};
    search_line(&search, command, count_words(command), 0);
    free_options(search.assignments);
    return search.calls;
}

void launcher_calls_free(struct launcher_call *calls)
{
    FOR_EACH (call, calls) {
        free(call->launcher);
        free_options(call->options);
    }
    arrfree(calls);
}
