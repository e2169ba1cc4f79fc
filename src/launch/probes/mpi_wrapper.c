#include "launch/probes/mpi_wrapper.h"

#include "base/containers.h"
#include "base/path.h"
#include "base/text.h"
#include "launch/probes/command_line.h"
#include "launch/program.h"

static const struct option_kind {
    const char *prefix;
    bool is_for_headers;
} OPTION_KINDS[] = {
    {"-I", true},  {"-isystem", true}, {"-idirafter", true}, {"-D", true},        {"-U", true},
    {"-L", false}, {"-l", false},      {"-Wl,", false},      {"-Xlinker", false},
};

static const struct option_kind *kind_of_option(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(OPTION_KINDS); i++) {
        if (strncmp(word, OPTION_KINDS[i].prefix, strlen(OPTION_KINDS[i].prefix)) == 0)
            return &OPTION_KINDS[i];
    }
    return NULL;
}

static bool is_library_file(const char *word)
{
    return word[0] == '/' && strncmp(path_leaf(word), "lib", strlen("lib")) == 0;
}

static void sort_words(struct mpi_wrapper *wrapper, char *const *words)
{
    ptrdiff_t next = 0;
    /* A program such as ccache may come before the compiler. */
    while (next < arrlen(words) && words[next][0] != '-' && !is_library_file(words[next]))
        next++;
    wrapper->compiler = next > 0 ? text_copy(words[next - 1]) : NULL;
    for (; next < arrlen(words); next++) {
        const struct option_kind *kind = kind_of_option(words[next]);
        if (!kind && !is_library_file(words[next]))
            continue;
        char ***options = kind && kind->is_for_headers ? &wrapper->header_options : &wrapper->library_options;
        arrput(*options, text_copy(words[next]));
        bool value_follows = kind && strcmp(words[next], kind->prefix) == 0 && next + 1 < arrlen(words);
        if (value_follows)
            arrput(*options, text_copy(words[++next]));
    }
}

/* A wrapper may greet or warn first. */
static const char *last_line(char *text)
{
    for (size_t length = strlen(text); length > 0 && strchr("\r\n", text[length - 1]); length--)
        text[length - 1] = '\0';
    const char *break_before = strrchr(text, '\n');
    return break_before ? break_before + 1 : text;
}

int mpi_wrapper_read(struct mpi_wrapper *wrapper, const char *name, struct error *err)
{
    char *found = program_find(name);
    *wrapper = (struct mpi_wrapper){.path = found ? path_absolute(found) : NULL};
    free(found);
    if (!wrapper->path)
        return fail(err, "%s: %s; load the MPI's module, or give its compiler wrapper with --mpicc PATH",
                    name, strchr(name, '/') ? "no such file" : "command not found");
    if (program_check(wrapper->path, err) != 0)
        return -1;
    char *shown = program_output((char *[]){wrapper->path, "-show", NULL});
    char **words = shown ? command_line_split(last_line(shown)) : NULL;
    sort_words(wrapper, words);
    texts_free(words);
    free(shown);
    if (!wrapper->compiler || !wrapper->library_options)
        return fail(
            err, "%s is not an MPI's compiler wrapper: with -show, it prints no command that links a library",
            wrapper->path);
    return 0;
}

void mpi_wrapper_free(struct mpi_wrapper *wrapper)
{
    free(wrapper->path);
    free(wrapper->compiler);
    texts_free(wrapper->header_options);
    texts_free(wrapper->library_options);
}

char *mpi_wrapper_find_compiler(const struct mpi_wrapper *wrapper)
{
    char *found = program_find(wrapper->compiler);
    if (found)
        return found;
    /* A conda environment that is not active has it there. */
    int folder_length = (int)(path_leaf(wrapper->path) - wrapper->path);
    char *beside = text_format("%.*s%s", folder_length, wrapper->path, wrapper->compiler);
    found = program_find(beside);
    free(beside);
    return found;
}
