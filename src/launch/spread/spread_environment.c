/*
 * srun and Hydra pass the whole environment on, unless told otherwise. Open MPI over ssh passes only OMPI_
 * variables. Its lists of further ones will not do: version 4 refuses to start if it gets one by -x or a tune
 * file and another by mca_base_env_list, and a script may use either. So its daemons are started under `env`,
 * and their ranks inherit the loader, which finds the rest in carriers.
 */
#include "launch/spread/spread.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/carried_settings.h"
#include "base/containers.h"
#include "base/error.h"
#include "base/text.h"
#include "launch/spread/launcher_calls.h"
#include "launch/spread/mca_settings.h"
#include "launch/spread/word_lines.h"

/* These are read before the loader runs. Each is a list with colons, and the last entry is ours. */
static const char *const EARLY_VARIABLES[] = {"LD_PRELOAD", "ASAN_OPTIONS"};

/* Whether it means the same with and without a shell. */
static bool is_inert(char letter)
{
    return !isascii(letter) || isalnum(letter) || strchr("+,-./:=@_", letter);
}

static bool is_inert_text(const char *text)
{
    while (*text && is_inert(*text))
        text++;
    return !*text;
}

/* The whole list if it can cross a command line, or else our entry, or else NULL. The caller frees it. */
static char *portable_value(const char *name)
{
    char *value = text_copy(getenv(name));
    if (!value || !value[0]) {
        free(value);
        return NULL;
    }
    for (char *space = strchr(value, ' '); space; space = strchr(space, ' '))
        *space = ':';
    const char *own = strrchr(value, ':') ? strrchr(value, ':') + 1 : value;
    const char *chosen = is_inert_text(value) ? value : own;
    char *portable = is_inert_text(chosen) ? text_copy(chosen) : NULL;
    free(value);
    return portable;
}

static char *escaped(const char *value)
{
    char *text = text_copy("");
    for (; value && *value; value++) {
        if (is_inert(*value) && *value != ':')
            text_append(&text, "%c", *value);
        else
            text_append(&text, "%c%02x", CARRIER_ESCAPE, (unsigned char)*value);
    }
    return text;
}

/* Returns a vector of the names of the variables that start with `prefix`. */
static char **variables_named(const char *prefix)
{
    char **names = NULL;
    for (char **entry = environ; *entry; entry++) {
        if (strncmp(*entry, prefix, strlen(prefix)) == 0 && strchr(*entry, '='))
            arrput(names, text_format("%.*s", (int)strcspn(*entry, "="), *entry));
    }
    return names;
}

static void load_carriers(void)
{
    char **stale = variables_named(CARRIER_PREFIX SETTING_PREFIX);
    FOR_EACH (name, stale)
        unsetenv(*name);
    texts_free(stale);
    char **settings = variables_named(SETTING_PREFIX);
    FOR_EACH (name, settings) {
        char *carrier = text_format(CARRIER_PREFIX "%s", *name);
        char *value = escaped(getenv(*name));
        if (value[0])
            setenv(carrier, value, true);
        free(value);
        free(carrier);
    }
    texts_free(settings);
}

static void set_daemon_command(const char *variable, const char *daemon)
{
    char *command = text_copy("/usr/bin/env");
    for (size_t i = 0; i < COUNT_OF(EARLY_VARIABLES); i++) {
        char *value = portable_value(EARLY_VARIABLES[i]);
        if (value)
            text_append(&command, " %s=%s", EARLY_VARIABLES[i], value);
        free(value);
    }
    text_append(&command, " %s", daemon);
    setenv(variable, command, true);
    free(command);
}

/* Version 5 would take version 4's parameter if its own were not set. */
static void preload_into_daemons(const char *launcher)
{
    char *old_daemon = mca_setting(launcher, "orte_launch_agent");
    char *new_daemon = mca_setting(launcher, "prte_launch_agent");
    if (!new_daemon)
        new_daemon = text_copy(old_daemon ? old_daemon : "prted");
    set_daemon_command(OMPI_MCA_PREFIX "orte_launch_agent", old_daemon ? old_daemon : "orted");
    set_daemon_command(PRTE_MCA_PREFIX "prte_launch_agent", new_daemon);
    free(new_daemon);
    free(old_daemon);
}

/* `value` may be NULL, for any. */
static bool has_option(const struct launcher_call *calls, const char *names, const char *value)
{
    FOR_EACH (call, calls) {
        FOR_EACH (option, call->options) {
            if (is_one_of(option->name, names) && (!value || strcmp(option->value, value) == 0))
                return true;
        }
    }
    return false;
}

static bool hydra_withholds_variables(const struct launcher_call *calls)
{
    const char *policy = getenv("HYDRA_ENV");
    return (policy && strcmp(policy, "all") != 0) ||
           has_option(calls, "genvnone genvlist envnone envlist HYDRA_ENV", NULL);
}

static void copy_own_hydra_options(int file)
{
    const char *home = getenv("HOME") ? getenv("HOME") : "";
    const char *named = getenv("HYDRA_CONFIG_FILE");
    char *path =
        named && is_plain_file(named) ? text_copy(named) : text_format("%s/.mpiexec.hydra.conf", home);
    struct word_line *lines = word_lines_of_file(path);
    FOR_EACH (line, lines) {
        FOR_EACH (word, line->words)
            dprintf(file, " %s", *word);
        dprintf(file, "\n");
    }
    word_lines_free(lines);
    free(path);
}

/* Hydra adds the options in its configuration file to any command line. This one has no name on a disk. */
static void configure_hydra(const struct launcher_call *calls)
{
    int file = memfd_create("hydra.conf", MFD_CLOEXEC);
    if (file < 0)
        return;
    fchmod(file, S_IRUSR);
    /* Only ranks on this host would inherit mpiexec's own stamp. */
    dprintf(file, "-genv %s none", LAUNCH_STAMP_VARIABLE);
    for (size_t i = 0; i < COUNT_OF(EARLY_VARIABLES); i++) {
        char *value = portable_value(EARLY_VARIABLES[i]);
        if (value && !has_option(calls, "genv", EARLY_VARIABLES[i]))
            dprintf(file, " -genv %s %s", EARLY_VARIABLES[i], value);
        free(value);
    }
    char **carriers = variables_named(CARRIER_PREFIX SETTING_PREFIX);
    FOR_EACH (name, carriers)
        dprintf(file, " -genv %s %s", *name, getenv(*name));
    texts_free(carriers);
    copy_own_hydra_options(file);
    char *path = text_format("/proc/%d/fd/%d", getpid(), file);
    setenv("HYDRA_CONFIG_FILE", path, true);
    free(path);
}

void spread_environment(char *const *command)
{
    struct launcher_call *calls = launcher_calls_of(command);
    load_carriers();
    preload_into_daemons(calls ? calls[0].launcher : "mpiexec");
    if (hydra_withholds_variables(calls))
        configure_hydra(calls);
    launcher_calls_free(calls);
    char *preload = portable_value("LD_PRELOAD");
    if (!preload && command_may_span_nodes(command))
        tell_user("ranks on other hosts may go unrecorded, as a remote shell would misread the path in "
                  "LD_PRELOAD=%s; install Parlens under a plainer path",
                  getenv("LD_PRELOAD"));
    free(preload);
}
