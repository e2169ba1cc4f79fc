#include "launch/litter.h"

#include <ftw.h>
#include <glob.h>
#include <libgen.h>
#include <stdio.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/proc.h"
#include "base/text.h"

enum {
    OPEN_FOLDERS = 8
};

static const char SESSION_PREFIX[] = "ompi.";

/* Takes the text. */
static void add_once(char ***list, char *text)
{
    FOR_EACH (known, *list) {
        if (strcmp(*known, text) == 0) {
            free(text);
            return;
        }
    }
    arrput(*list, text);
}

/* Calls `take` for each piece of a file in /proc. */
static void read_pieces(struct litter *litter, pid_t pid, const char *leaf, int separator,
                        void (*take)(struct litter *litter, pid_t pid, char *piece))
{
    char *path = text_format("/proc/%d/%s", pid, leaf);
    FILE *file = fopen(path, "re");
    char *piece = NULL;
    size_t capacity = 0;
    while (file && getdelim(&piece, &capacity, separator, file) > 0)
        take(litter, pid, piece);
    if (file)
        fclose(file);
    free(piece);
    free(path);
}

/* A segment is named for its job, and then after a separator for its rank or its place. */
static void take_mapping(struct litter *litter, pid_t pid, char *line)
{
    static const char *const PREFIXES[] = {"vader_segment.", "sm_segment.", "osc_sm.",
                                           "osc_rdma.",      "mpich_shm_",  "mpich_vci_"};
    (void)pid;
    const char *path = strchr(line, '/');
    for (size_t i = 0; path && i < COUNT_OF(PREFIXES); i++) {
        size_t length = strlen(PREFIXES[i]);
        const char *separator = strrchr(path, PREFIXES[i][length - 1]);
        if (strncmp(path_leaf(path), PREFIXES[i], length) == 0 && !strpbrk(path, "*?[\\") &&
            separator > path_leaf(path) + length)
            add_once(&litter->patterns, text_format("%.*s*", (int)(separator + 1 - path), path));
    }
}

/* Open MPI 4 has TMPDIR/ompi.HOST.USER/pid.LAUNCHER, and Open MPI 5 has TMPDIR/ompi.LAUNCHER. */
static bool is_session_folder_of(const char *folder, pid_t launcher)
{
    const char *leaf = path_leaf(folder);
    char *older = text_format("pid.%d", launcher);
    char *newer = text_format("%s%d", SESSION_PREFIX, launcher);
    bool is_named_for_it = (strcmp(leaf, older) == 0 && strstr(folder, "/ompi.")) || strcmp(leaf, newer) == 0;
    free(newer);
    free(older);
    return is_named_for_it;
}

/* The variable may have been inherited, so the folder counts only if it is named for a launcher below this
 * process. */
static void take_variable(struct litter *litter, pid_t pid, char *variable)
{
    static const char NAME[] = "PMIX_SERVER_TMPDIR=";
    if (strncmp(variable, NAME, strlen(NAME)) != 0)
        return;
    const char *folder = variable + strlen(NAME);
    for (pid_t above = proc_parent(pid); above > 1 && above != getpid(); above = proc_parent(above)) {
        if (is_session_folder_of(folder, above))
            add_once(&litter->session_folders, text_copy(folder));
    }
}

void litter_collect(struct litter *litter, pid_t pid)
{
    read_pieces(litter, pid, "maps", '\n', take_mapping);
    read_pieces(litter, pid, "environ", '\0', take_variable);
}

bool litter_covers_launcher(const struct litter *litter, pid_t launcher)
{
    FOR_EACH (folder, litter->session_folders) {
        if (is_session_folder_of(*folder, launcher))
            return true;
    }
    return false;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void litter_remove(struct litter *litter)
{
    FOR_EACH (pattern, litter->patterns) {
        glob_t found = {0};
        glob(*pattern, GLOB_NOSORT, NULL, &found);
        for (size_t i = 0; i < found.gl_pathc; i++)
            unlink(found.gl_pathv[i]);
        globfree(&found);
    }
    FOR_EACH (folder, litter->session_folders) {
        nftw(*folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
        /* With Open MPI 4, the user's other jobs share the folder above, and then it stays. */
        if (strncmp(path_leaf(*folder), SESSION_PREFIX, strlen(SESSION_PREFIX)) != 0)
            rmdir(dirname(*folder));
    }
    texts_free(litter->patterns);
    texts_free(litter->session_folders);
    *litter = (struct litter){0};
}
