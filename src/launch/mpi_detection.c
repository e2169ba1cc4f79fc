#include "launch/mpi_detection.h"

#include <libgen.h>
#include <stdio.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/library_kind.h"
#include "base/text.h"
#include "launch/program.h"

/* Each candidate costs a run of ldd, so the search through a script is bounded. */
enum {
    SCRIPT_BYTES = 64 * 1024,
    MOST_CANDIDATES = 24
};

static const char WORD_SEPARATORS[] = " \t\r\n\"'`;|&()<>=";
static char FIND_MPI4PY[] = "import importlib.util as u; print(u.find_spec('mpi4py.MPI').origin, end='')";

struct search {
    char *found;
    char **tried;
};

/* ldd prints "\tNAME => PATH (ADDRESS)". */
static char *mpi_among_libraries_of(char *path)
{
    static const char ARROW[] = " => /";
    char *listing = program_output((char *[]){"ldd", "--", path, NULL});
    char *found = NULL;
    for (char *rest = listing; rest && !found;) {
        char *line = strsep(&rest, "\n");
        char *arrow = strstr(line, ARROW);
        char *address = strrchr(line, '(');
        if (!arrow || !address || address < arrow)
            continue;
        address[-1] = '\0';
        const char *library = arrow + strlen(ARROW) - 1;
        found = library_defines_mpi(library) ? text_copy(library) : NULL;
    }
    free(listing);
    return found;
}

static char *mpi_of_python(char *interpreter)
{
    char *module = program_output((char *[]){interpreter, "-c", FIND_MPI4PY, NULL});
    char *found = module ? mpi_among_libraries_of(module) : NULL;
    free(module);
    return found;
}

/* Takes the path, which may be NULL. */
static void try_program(struct search *search, char *path)
{
    bool is_worth_trying =
        path && !search->found && arrlen(search->tried) < MOST_CANDIDATES && access(path, X_OK) == 0;
    FOR_EACH (tried, is_worth_trying ? search->tried : NULL)
        is_worth_trying &= strcmp(*tried, path) != 0;
    bool is_python = path && strncmp(path_leaf(path), "python", strlen("python")) == 0;
    if (!is_worth_trying || !(is_python || program_kind_of(path) == PROGRAM_DYNAMIC)) {
        free(path);
        return;
    }
    arrput(search->tried, path);
    search->found = is_python ? mpi_of_python(path) : mpi_among_libraries_of(path);
}

/* Words with a slash come first: a script's own program is seldom on PATH, and its many small tools are. */
static void try_words(struct search *search, const char *text, const char *folder)
{
    for (int pass = 0; pass < 2; pass++) {
        char *copy = text_copy(text);
        for (char *rest = copy; rest && !search->found;) {
            char *word = strsep(&rest, WORD_SEPARATORS);
            word += strncmp(word, "#!", 2) == 0 ? 2 : 0;
            bool is_path = strchr(word, '/') != NULL;
            if (!word[0] || is_path != (pass == 0))
                continue;
            if (is_path)
                try_program(search, text_format("%s/%s", folder, path_leaf(word)));
            try_program(search, program_find(word));
        }
        free(copy);
    }
}

static void try_script(struct search *search, const char *path)
{
    FILE *file = program_kind_of(path) == PROGRAM_SCRIPT ? fopen(path, "re") : NULL;
    if (!file)
        return;
    char *text = allocate(SCRIPT_BYTES + 1, 1);
    char *folder = text_copy(path);
    if (fread(text, 1, SCRIPT_BYTES, file) > 0)
        try_words(search, text, dirname(folder));
    free(folder);
    free(text);
    fclose(file);
}

char *detect_mpi_library(char *const *command)
{
    struct search search = {0};
    for (char *const *word = command; *word && !search.found; word++)
        try_program(&search, program_find(*word));
    for (char *const *word = command; *word && !search.found; word++) {
        char *path = word == command ? program_find(*word) : NULL;
        try_script(&search, path ? path : *word);
        try_words(&search, *word, ".");
        free(path);
    }
    texts_free(search.tried);
    return search.found;
}

bool program_links_mpi(const char *name)
{
    char *path = program_find(name);
    char *library = path && program_kind_of(path) == PROGRAM_DYNAMIC ? mpi_among_libraries_of(path) : NULL;
    bool links_mpi = library != NULL;
    free(library);
    free(path);
    return links_mpi;
}
