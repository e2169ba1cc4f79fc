#include "debug/stacks/remote_shell.h"

#include <fnmatch.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/shell_word.h"
#include "base/text.h"
#include "base/text_list.h"

/* The setting reaches a rank, or at least the daemon that started it. NULL if the user has made none. */
static const char *launchers_setting(const struct process_entry *rank)
{
    static const char *const VARIABLES[] = {"OMPI_MCA_plm_rsh_agent", "PRTE_MCA_plm_ssh_agent",
                                            "HYDRA_LAUNCHER_EXEC"};
    static const char *const OPTIONS[] = {"plm_rsh_agent", "plm_ssh_agent", "--launcher-exec"};
    for (const struct process_entry *above = rank->parent; above; above = above->parent) {
        for (ptrdiff_t i = 0; above->is_launcher && i + 1 < arrlen(above->words); i++) {
            for (size_t k = 0; k < COUNT_OF(OPTIONS); k++) {
                if (strcmp(above->words[i], OPTIONS[k]) == 0)
                    return above->words[i + 1];
            }
        }
    }
    const char *setting = NULL;
    for (size_t i = 0; i < COUNT_OF(VARIABLES) && !setting; i++)
        setting = process_variable(rank, VARIABLES[i]);
    return setting;
}

/* Open MPI takes a list of alternatives, as in "ssh : rsh". */
static char **words_of_setting(const char *setting)
{
    if (!setting)
        return NULL;
    char *first = text_format("%.*s", (int)strcspn(setting, ":"), setting);
    char **words = text_split(first, " ");
    free(first);
    return words;
}

struct remote_shell remote_shell_choose(const char *choice, const struct node_findings *findings, uid_t owner)
{
    struct remote_shell shell = {0};
    /* Root must not run a command that another user's process names. */
    bool is_trusted = owner == geteuid();
    const struct process_entry *example = findings->remote_shell;
    if (choice) {
        for (const char *const *word = (const char *[]){"/bin/sh", "-c", NULL}; *word; word++)
            arrput(shell.words, text_copy(*word));
        arrput(shell.words, text_format("exec %s \"$@\"", choice));
        arrput(shell.words, text_copy("--remote-shell"));
    } else if (is_trusted && example) {
        for (size_t i = 0; i < process_remote_host_word(example); i++)
            arrput(shell.words, text_copy(example->words[i]));
        shell.folder = text_format("/proc/%d/cwd", example->pid);
    } else if (is_trusted && findings->ranks) {
        shell.words = words_of_setting(launchers_setting(findings->ranks[0].process));
    }
    if (!shell.words)
        arrput(shell.words, text_copy("ssh"));
    return shell;
}

void remote_shell_free(struct remote_shell *shell)
{
    texts_free(shell->words);
    free(shell->folder);
}

char **remote_shell_command(const struct remote_shell *shell, const char *host, char *const *command)
{
    if (fnmatch("[[:alnum:]_:]*([-[:alnum:]_.:@%])", host, FNM_EXTMATCH) != 0)
        return NULL;
    char **words = NULL;
    FOR_EACH (word, shell->words)
        arrput(words, text_copy(*word));
    arrput(words, text_copy(host));
    char *line = text_copy("exec");
    FOR_EACH (word, command) {
        char *quoted = allocate(SHELL_WORD_SIZE(strlen(*word)), 1);
        shell_word_write(quoted, *word);
        text_append(&line, " %s", quoted);
        free(quoted);
    }
    arrput(words, line);
    return words;
}
