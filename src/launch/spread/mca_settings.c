#include "launch/spread/mca_settings.h"

#include <libgen.h>

#include "base/containers.h"
#include "base/text.h"
#include "launch/program.h"
#include "launch/spread/word_lines.h"

char *mca_site_file(const char *launcher, const char *leaf)
{
    char *found = program_find(launcher);
    char *resolved = found ? realpath(found, NULL) : NULL;
    const char *prefix = resolved ? dirname(dirname(resolved)) : "/usr";
    char *path = strcmp(prefix, "/usr") == 0 ? text_format("/etc/openmpi/%s", leaf)
                                             : text_format("%s/etc/%s", prefix, leaf);
    free(resolved);
    free(found);
    if (is_plain_file(path))
        return path;
    free(path);
    return NULL;
}

/* A line is NAME = VALUE. The last one counts. */
static char *setting_in_file(const char *path, const char *name)
{
    struct word_line *lines = path ? word_lines_of_file(path) : NULL;
    char *value = NULL;
    FOR_EACH (line, lines) {
        char *text = text_copy("");
        FOR_EACH (word, line->words)
            text_append(&text, "%s%s", text[0] ? " " : "", *word);
        size_t length = strcspn(text, " =");
        if (length == strlen(name) && strncmp(text, name, length) == 0) {
            free(value);
            value = text_copy(text + length + strspn(text + length, " ="));
        }
        free(text);
    }
    word_lines_free(lines);
    return value;
}

char *mca_setting(const char *launcher, const char *name)
{
    const char *home = getenv("HOME") ? getenv("HOME") : "";
    char *variables[] = {text_format(PRTE_MCA_PREFIX "%s", name), text_format(OMPI_MCA_PREFIX "%s", name)};
    char *files[] = {
        text_format("%s/.prte/mca-params.conf", home), text_format("%s/.openmpi/mca-params.conf", home),
        mca_site_file(launcher, "prte-mca-params.conf"), mca_site_file(launcher, "openmpi-mca-params.conf")};
    char *value = NULL;
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        value = value ? value : text_copy(getenv(variables[i]));
        free(variables[i]);
    }
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        value = value ? value : setting_in_file(files[i], name);
        free(files[i]);
    }
    return value;
}
