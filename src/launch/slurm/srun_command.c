#include "launch/slurm/srun_command.h"

#include <signal.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/proc.h"
#include "base/text.h"
#include "launch/launcher.h"
#include "launch/program.h"
#include "launch/slurm/slurm_step.h"
#include "launch/spread/launcher_calls.h"

enum {
    STATUS_TEXT_SIZE = 4096,
    HEXADECIMAL = 16
};

static const char PRELOAD[] = "LD_PRELOAD";

static bool is_command(char *const *command, const char *name)
{
    return strcmp(path_leaf(command[0]), name) == 0;
}

static bool may_take_value(const char *word)
{
    return word[0] == '-' && !strchr(word, '=') && (word[1] == '-' ? word[2] : word[1] && !word[2]);
}

/* sbatch's options end at the script, whose own arguments follow. */
static bool waits_for_job(char *const *sbatch)
{
    static const char LETTER_FLAGS[] = "HkOQsvW";
    static const char FLAGS[] =
        "--contiguous --exclusive --get-user-env --hold --ignore-pbs --nice --no-kill --no-requeue "
        "--overcommit --oversubscribe --parsable --propagate --quiet --reboot --requeue --spread-job "
        "--test-only --use-min-nodes --verbose";
    for (char *const *word = sbatch + 1; *word && (**word == '-' || strcmp(*word, ":") == 0); word++) {
        const char *letters = *word + 1;
        size_t flag_count = strspn(letters, LETTER_FLAGS);
        if (strcmp(*word, "--wait") == 0 || memchr(letters, 'W', flag_count))
            return true;
        bool is_flag = !letters[flag_count] || is_one_of(*word, FLAGS);
        word += !is_flag && may_take_value(*word) && word[1] && word[1][0] != '-';
    }
    return getenv("SBATCH_WAIT") != NULL;
}

/* A batch script may have inherited the variables of a step, but it is no task of one. */
static bool is_one_task_of_many(void)
{
    return slurm_number("SLURM_STEP_NUM_TASKS") > 1 && slurm_number("SLURM_TASK_PID") == (uint32_t)getpid();
}

int srun_check_use(char *const *command, bool starts_ranks, struct error *err)
{
    if (is_command(command, "sbatch") && !waits_for_job(command))
        return fail(err,
                    "sbatch returns before its job starts, so nothing would be checked; put Parlens into "
                    "the batch script: parlens run -- srun PROGRAM");
    if (!starts_ranks && !is_launcher(command[0]) && is_one_task_of_many())
        return fail(
            err,
            "srun has started one Parlens for each rank, and none would see the others; put it first: "
            "parlens run -- srun -n %u %s",
            slurm_number("SLURM_STEP_NUM_TASKS"), command[0]);
    return 0;
}

/* Ours is the last entry. With a comma or a quote it cannot stand in a list, and then all go by name. */
static char *preload_item(const char *users_item)
{
    const char *preload = getenv(PRELOAD);
    const char *colon = preload ? strrchr(preload, ':') : NULL;
    const char *loader = colon ? colon + 1 : preload;
    if (!loader || strpbrk(loader, ",'\""))
        return text_copy(users_item ? users_item : PRELOAD);
    return users_item ? text_format("%s:%s", users_item, loader) : text_format("%s=%s", PRELOAD, loader);
}

/* Other values go by name, which keeps them off the command line. */
static void append_own_names(char **list)
{
    for (char **variable = environ; *variable; variable++) {
        if (text_starts_with(*variable, "PARLENS_") || text_starts_with(*variable, "ASAN_OPTIONS="))
            text_append(list, ",%.*s", (int)strcspn(*variable, "="), *variable);
    }
}

static char *widen_export_list(const char *list)
{
    bool is_empty = strcasecmp(list, "NONE") == 0 || strcasecmp(list, "NIL") == 0;
    char *items = is_empty ? NULL : text_copy(list);
    char *wider = NULL;
    bool has_all = false;
    bool has_preload = false;
    for (char *rest = items; rest;) {
        const char *item = strsep(&rest, ",");
        bool sets_preload = text_starts_with(item, "LD_PRELOAD=");
        char *new_item = sets_preload ? preload_item(item) : text_copy(item);
        text_append(&wider, "%s%s", wider ? "," : "", new_item);
        has_all |= strcasecmp(item, "ALL") == 0;
        has_preload |= sets_preload || strcmp(item, PRELOAD) == 0;
        free(new_item);
    }
    if (!has_all && !has_preload) {
        char *item = preload_item(NULL);
        text_append(&wider, "%s%s", wider ? "," : "", item);
        free(item);
    }
    if (!has_all)
        append_own_names(&wider);
    free(items);
    return wider;
}

static void widen_variable(const char *name)
{
    const char *list = getenv(name);
    char *wider = list && list[0] ? widen_export_list(list) : NULL;
    if (wider)
        setenv(name, wider, true);
    free(wider);
}

/* srun takes any unambiguous start of an option's name. */
static bool is_export_option(const char *word)
{
    return text_starts_with(word, "--exp") && strncmp(word, "--export", strcspn(word, "=")) == 0;
}

/* Which options take a value differs among versions and sites, so after one the file system decides. */
static bool is_program(const char *word, const char *previous)
{
    if (word[0] == '-' || strcmp(word, ":") == 0)
        return false;
    if (!may_take_value(previous))
        return true;
    char *path = program_find(word);
    bool can_run = path && program_kind_of(path) != PROGRAM_OTHER && access(path, X_OK) == 0;
    free(path);
    return can_run;
}

static char *widen_option(const char *word, const char *previous)
{
    const char *equals = strchr(word, '=');
    if (is_export_option(previous) && !strchr(previous, '='))
        return widen_export_list(word);
    if (!is_export_option(word) || !equals)
        return text_copy(word);
    char *list = widen_export_list(equals + 1);
    char *option = text_format("--export=%s", list);
    free(list);
    return option;
}

static bool drops_preload(const struct launcher_option *option)
{
    bool is_known = option->value[0] && !strchr(option->value, '$');
    return strcmp(option->name, "export") == 0 && is_known && !strstr(option->value, PRELOAD) &&
           strncasecmp(option->value, "ALL", strlen("ALL")) != 0;
}

/* An option beats the environment, and a script's options are out of reach. */
static void warn_of_lists_in_scripts(char *const *command)
{
    struct launcher_call *calls = launcher_calls_of(command);
    FOR_EACH (call, calls) {
        FOR_EACH (option, is_command(&call->launcher, "srun") ? call->options : NULL) {
            if (drops_preload(option))
                tell_user(
                    "srun --export=%s keeps LD_PRELOAD from its ranks, which go unchecked; put Parlens "
                    "right before that srun, or drop the option and set SLURM_EXPORT_ENV=%s before Parlens",
                    option->value, option->value);
        }
    }
    launcher_calls_free(calls);
}

char **srun_export_variables(char *const *command)
{
    bool is_srun = is_command(command, "srun");
    if (!is_srun)
        warn_of_lists_in_scripts(command);
    widen_variable("SLURM_EXPORT_ENV");
    widen_variable("SRUN_EXPORT_ENV");
    char **words = NULL;
    arrput(words, text_copy(command[0]));
    bool is_among_options = is_srun;
    for (char *const *word = command + 1; *word; word++) {
        is_among_options &= !is_program(*word, word[-1]);
        arrput(words, is_among_options ? widen_option(*word, word[-1]) : text_copy(*word));
        /* The next component of a heterogeneous step has options of its own. */
        is_among_options |= is_srun && strcmp(*word, ":") == 0;
    }
    arrput(words, NULL);
    return words;
}

static bool mask_has_sigterm(const char *status, const char *label)
{
    const char *line = strstr(status, label);
    return line && (strtoull(line + strlen(label), NULL, HEXADECIMAL) >> (SIGTERM - 1) & 1);
}

void srun_warn_of_hasty_script(const char *run_folder)
{
    pid_t script = (pid_t)slurm_number("SLURM_TASK_PID");
    char status[STATUS_TEXT_SIZE];
    if (!slurm_own_step_daemon() || getenv("SLURM_STEP_ID") || script == getpid() ||
        proc_read(script, "status", status, sizeof status) <= 0)
        return;
    if (!mask_has_sigterm(status, "\nSigCgt:") && !mask_has_sigterm(status, "\nSigIgn:"))
        tell_user(
            "on scancel, Slurm may kill Parlens with this script before it prints a report; put `trap exit "
            "TERM` into the script, or use `parlens report %s` afterwards",
            run_folder);
}
