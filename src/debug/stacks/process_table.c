#include "debug/stacks/process_table.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/library_kind.h"
#include "base/proc.h"
#include "base/text.h"
#include "base/text_list.h"
#include "launch/launcher.h"
#include "model/mpi/world.h"

enum {
    DECIMAL = 10
};

/* Commands for a remote shell are quoted, and may come as one word. */
static const char WORD_BREAKS[] = " \"'";

static const char HYDRA[] = "hydra ";
static const char OPEN_MPI_4[] = "orte ";
static const char OPEN_MPI_5[] = "prte ";

const char *own_host_name(void)
{
    static char *printable;
    char name[HOST_NAME_MAX + 1] = "";
    if (!printable) {
        gethostname(name, sizeof name - 1);
        printable = text_printable(name);
    }
    return printable;
}

static FILE *open_in_proc(pid_t pid, const char *leaf)
{
    char *path = text_format("/proc/%d/%s", pid, leaf);
    FILE *file = fopen(path, "re");
    free(path);
    return file;
}

static char **read_list(pid_t pid, const char *leaf, char separator)
{
    FILE *file = open_in_proc(pid, leaf);
    if (!file)
        return NULL;
    char **items = NULL;
    char *item = NULL;
    size_t capacity = 0;
    while (getdelim(&item, &capacity, separator, file) > 0)
        arrput(items, text_copy(item));
    free(item);
    fclose(file);
    return items;
}

const char *process_variable(const struct process_entry *process, const char *name)
{
    size_t length = strlen(name);
    FOR_EACH (entry, process->environment) {
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            return *entry + length + 1;
    }
    return NULL;
}

const char *process_name(const struct process_entry *process)
{
    return path_leaf(process->words[0]);
}

bool process_descends_from(const struct process_entry *process, pid_t ancestor)
{
    while (process && process->pid != ancestor)
        process = process->parent;
    return process != NULL;
}

bool process_has_loaded_mpi(const struct process_entry *process)
{
    char **mappings = read_list(process->pid, "maps", '\n');
    bool is_loaded = false;
    FOR_EACH (mapping, mappings)
        is_loaded |= library_defines_mpi(*mapping);
    texts_free(mappings);
    return is_loaded;
}

static bool is_daemon(const char *path)
{
    static const char *const NAMES[] = {"orted", "prted", "prte", "hydra_pmi_proxy", "hydra_bstrap_proxy"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        if (strcmp(path_leaf(path), NAMES[i]) == 0)
            return true;
    }
    return false;
}

/* NULL if there is none. The caller frees it. */
static char *option_value(const struct process_entry *process, const char *option)
{
    char **tokens = NULL;
    FOR_EACH (word, process->words) {
        char **parts = text_split(*word, WORD_BREAKS);
        FOR_EACH (part, parts)
            arrput(tokens, *part);
        arrfree(parts);
    }
    char *value = NULL;
    for (ptrdiff_t i = 0; i + 1 < arrlen(tokens) && !value; i++) {
        if (strcmp(tokens[i], option) == 0)
            value = text_copy(tokens[i + 1]);
    }
    texts_free(tokens);
    return value;
}

/* Open MPI 5 numbers the launcher and each of its jobs after an "@". */
static char *launch_name(const char *family, const char *value)
{
    return text_format("%s%.*s", family, (int)strcspn(value, "@"), value);
}

/* For a daemon, or a command that starts one. */
static char *launch_on_command_line(const struct process_entry *process)
{
    static const struct {
        const char *option;
        const char *family;
    } SIGNS[] = {{"--control-port", HYDRA}, {"orte_hnp_uri", OPEN_MPI_4}, {"prte_hnp_uri", OPEN_MPI_5}};
    char *launch = NULL;
    for (size_t i = 0; i < COUNT_OF(SIGNS) && !launch; i++) {
        char *value = option_value(process, SIGNS[i].option);
        launch = value ? launch_name(SIGNS[i].family, value) : NULL;
        free(value);
    }
    return launch;
}

size_t process_remote_host_word(const struct process_entry *process)
{
    if (!process->parent || is_launcher(process->words[0]) ||
        !(is_launcher(process->parent->words[0]) || is_daemon(process->parent->words[0])))
        return 0;
    /* The command follows the host. For some login shells, Open MPI puts it in brackets. */
    size_t start = 0;
    for (size_t i = 0; i < arrlenu(process->words); i++) {
        char **tokens = text_split(process->words[i], WORD_BREAKS);
        bool starts_daemon = false;
        FOR_EACH (token, tokens)
            starts_daemon |= is_daemon(*token);
        texts_free(tokens);
        if (!start && (starts_daemon || process->words[i][0] == '('))
            start = i;
        if (starts_daemon)
            return i > 0 ? start - 1 : 0;
    }
    return 0;
}

char *process_launcher_host(const struct process_entry *process)
{
    const char *launch = process->launch;
    for (const struct process_entry *above = process; above; above = above->parent) {
        if (is_launcher(above->words[0]))
            return NULL;
    }
    const char *host = strchr(launch, ' ') + 1;
    const char *end = NULL;
    if (strncmp(launch, HYDRA, strlen(HYDRA)) == 0) {
        end = strrchr(host, ':');
    } else if (strncmp(launch, OPEN_MPI_4, strlen(OPEN_MPI_4)) == 0 && strstr(host, "tcp://")) {
        /* NAME;tcp://ADDRESS,ADDRESS:PORT */
        host = strstr(host, "tcp://") + strlen("tcp://");
        end = strpbrk(host, ",:");
    } else if (strncmp(launch, OPEN_MPI_5, strlen(OPEN_MPI_5)) == 0 && strchr(host, '-')) {
        /* COMMAND-HOST-PID */
        host = strchr(host, '-') + 1;
        end = strrchr(host, '-');
    }
    return end ? text_format("%.*s", (int)(end - host), host) : NULL;
}

/* The first that is set, or -1. */
static int first_number(const struct process_entry *process, const char *const *names)
{
    for (; *names; names++) {
        const char *value = process_variable(process, *names);
        char *end = NULL;
        long number = value ? strtol(value, &end, DECIMAL) : -1;
        if (value)
            return end != value && number >= 0 && number <= MAX_RANKS ? (int)number : -1;
    }
    return -1;
}

/* Innermost launcher first: mpiexec may run inside a Slurm step. A batch script is no step. */
static int rank_of(const struct process_entry *process)
{
    static const char *const NAMES[] = {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMI_ID", "PMIX_RANK", NULL};
    int rank = first_number(process, NAMES);
    if (rank < 0 && process_variable(process, "SLURM_STEP_ID"))
        rank = first_number(process, (const char *[]){"SLURM_PROCID", NULL});
    return rank < MAX_RANKS ? rank : -1;
}

static void name_launch_of_rank(struct process_entry *process)
{
    const struct process_entry *starter = process;
    while (starter->parent && !starter->parent->is_launcher && rank_of(starter->parent) == process->rank)
        starter = starter->parent;
    const char *open_mpi_4 = process_variable(process, "OMPI_MCA_orte_hnp_uri");
    const char *pmix_job = process_variable(process, "PMIX_NAMESPACE");
    const char *slurm_job = process_variable(process, "SLURM_JOB_ID");
    const char *slurm_step = process_variable(process, "SLURM_STEP_ID");
    bool is_open_mpi = process_variable(process, "OMPI_COMM_WORLD_RANK") && pmix_job;
    const struct process_entry *daemon =
        starter->parent && starter->parent->is_launcher ? starter->parent : NULL;
    char *hydra_group = daemon && daemon->launch ? option_value(daemon, "--pgid") : NULL;
    const char *part = "";
    if (is_open_mpi) {
        process->launch =
            open_mpi_4 ? launch_name(OPEN_MPI_4, open_mpi_4) : launch_name(OPEN_MPI_5, pmix_job);
        part = pmix_job;
    } else if (hydra_group) {
        process->launch = text_copy(daemon->launch);
        part = hydra_group;
    } else if (slurm_job && slurm_step) {
        process->launch = text_format("slurm %s.%s", slurm_job, slurm_step);
    } else if (pmix_job) {
        process->launch = text_format("pmix %s", pmix_job);
    } else {
        process->launch = text_format("children %s:%d", own_host_name(), proc_parent(starter->pid));
    }
    process->world = text_format("%s%s%s", process->launch, part[0] ? " " : "", part);
    free(hydra_group);
}

static void make_printable(char **text)
{
    char *printable = text_printable(*text);
    free(*text);
    *text = printable;
}

static void identify_rank(struct process_entry *process)
{
    static const char *const SIZES[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS", NULL};
    process->rank = rank_of(process);
    if (process->rank >= 0) {
        int size = first_number(process, SIZES);
        process->size = size > 0 ? size : 0;
        name_launch_of_rank(process);
    } else {
        process->is_on_its_own = true;
        process->rank = 0;
        process->launch = text_format("process %s:%d", own_host_name(), process->pid);
        process->world = text_copy(process->launch);
    }
    make_printable(&process->launch);
    make_printable(&process->world);
}

struct listing {
    uid_t user;
    struct process_entry *table;
};

/* Under srun this command has a rank of its own. */
static bool is_stack_reader(char *const *words)
{
    return arrlen(words) > 2 && strcmp(words[1], "attach") == 0 && texts_have(words, "--stacks");
}

static void add_process(pid_t pid, void *context)
{
    struct listing *listing = context;
    char *folder = text_format("/proc/%d", pid);
    struct stat status;
    bool is_users = stat(folder, &status) == 0 && status.st_uid == listing->user;
    free(folder);
    char **words = is_users && pid != getpid() ? read_list(pid, "cmdline", '\0') : NULL;
    if (!words || is_stack_reader(words)) {
        texts_free(words);
        return;
    }
    struct process_entry process = {
        .pid = pid, .words = words, .environment = read_list(pid, "environ", '\0')};
    arrput(listing->table, process);
}

static int compare_pids(const void *first, const void *second)
{
    return ((const struct process_entry *)first)->pid - ((const struct process_entry *)second)->pid;
}

struct process_entry *process_table_read(uid_t user)
{
    struct listing listing = {.user = user};
    proc_list("/proc", add_process, &listing);
    struct process_entry *table = listing.table;
    if (table)
        qsort(table, arrlenu(table), sizeof *table, compare_pids);
    FOR_EACH (process, table) {
        struct process_entry wanted = {.pid = proc_parent(process->pid)};
        const struct process_entry *parent =
            bsearch(&wanted, table, arrlenu(table), sizeof *table, compare_pids);
        /* An id that went to a new process meanwhile must not close a circle. */
        process->parent = process_descends_from(parent, process->pid) ? NULL : parent;
    }
    FOR_EACH (process, table) {
        process->is_launcher = is_launcher(process->words[0]) || is_daemon(process->words[0]) ||
                               process_remote_host_word(process) > 0;
        process->launch = process->is_launcher ? launch_on_command_line(process) : NULL;
        make_printable(&process->launch);
    }
    FOR_EACH (process, table) {
        if (!process->is_launcher)
            identify_rank(process);
    }
    return table;
}

void process_table_free(struct process_entry *table)
{
    FOR_EACH (process, table) {
        texts_free(process->words);
        texts_free(process->environment);
        free(process->launch);
        free(process->world);
    }
    arrfree(table);
}
