#include "debug/console/trace_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/text.h"
#include "debug/console/words.h"
#include "debug/link/packet.h"

static struct trace_file *find(const struct trace_files *files, const char *name)
{
    FOR_EACH (file, files->files) {
        if (text_equal(file->name, name))
            return file;
    }
    return NULL;
}

static bool is_named_in(const char *line, const char *name)
{
    for (; *line; line = words_rest(line)) {
        const char *named = words_after(line, "to");
        if (named && (*named == '"' || *named == '\''))
            named++;
        if (named && text_starts_with(named, name) && strchr(BLANKS "\"'", named[strlen(name)]))
            return true;
    }
    return false;
}

int trace_files_open(struct trace_files *files, const char *name, const char *line, struct error *err)
{
    if (find(files, name))
        return 0;
    if (!is_named_in(line, name))
        return fail(err, "cannot write the trace to %s: give the file's name as it is, without escapes",
                    name);
    /* A named pipe without a reader must not keep the console waiting. */
    int descriptor =
        open(name, O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY | O_NONBLOCK | O_CLOEXEC, DEFFILEMODE);
    if (descriptor < 0)
        return fail(err, "cannot write the trace to %s: %s", name, strerror(errno));
    fcntl(descriptor, F_SETFL, O_APPEND);
    struct trace_file file = {.name = text_copy(name), .descriptor = descriptor};
    arrput(files->files, file);
    return 0;
}

bool trace_files_write(const struct trace_files *files, const json_t *event)
{
    const struct trace_file *file = find(files, json_string_value(packet_datum(event, "to")));
    return file && dprintf(file->descriptor, "%s", member_text(event, "text")) >= 0;
}

void trace_files_free(struct trace_files *files)
{
    FOR_EACH (file, files->files) {
        close(file->descriptor);
        free(file->name);
    }
    arrfree(files->files);
}
