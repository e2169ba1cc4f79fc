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

static int open_file(struct trace_files *files, const char *name, struct error *err)
{
    bool is_new = access(name, F_OK) < 0;
    /* A named pipe without a reader must not keep the console waiting. */
    int descriptor =
        open(name, O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | O_NONBLOCK | O_CLOEXEC, DEFFILEMODE);
    if (descriptor < 0)
        return fail(err, "cannot write the trace to %s: %s", name, strerror(errno));
    fcntl(descriptor, F_SETFL, O_APPEND);
    struct trace_file file = {.name = text_copy(name), .descriptor = descriptor, .is_new = is_new};
    arrput(files->files, file);
    return 0;
}

int trace_files_prepare(struct trace_files *files, const char *line, struct error *err)
{
    if (!words_after(line, "trace"))
        return 0;
    char **words = NULL;
    words_split(line, &words);
    const char *name = NULL;
    for (ptrdiff_t i = 2; i + 1 < arrlen(words) && !name; i++) {
        if (text_equal(words[i], "to"))
            name = words[i + 1];
    }
    int result = name && !find(files, name) ? open_file(files, name, err) : 0;
    texts_free(words);
    return result;
}

static void put_to_use(struct trace_file *file)
{
    /* A terminal or a pipe cannot be emptied, and need not be. */
    if (!file->is_in_use && ftruncate(file->descriptor, 0) < 0)
        errno = 0;
    file->is_in_use = true;
}

void trace_files_settle(struct trace_files *files, bool is_accepted)
{
    if (arrlen(files->files) == 0 || arrlast(files->files).is_in_use)
        return;
    if (is_accepted) {
        put_to_use(&arrlast(files->files));
        return;
    }
    struct trace_file file = arrpop(files->files);
    if (file.is_new)
        unlink(file.name);
    close(file.descriptor);
    free(file.name);
}

bool trace_files_write(struct trace_files *files, const json_t *event)
{
    struct trace_file *file = find(files, json_string_value(packet_datum(event, "to")));
    if (!file)
        return false;
    put_to_use(file);
    return dprintf(file->descriptor, "%s", packet_string(event, "text")) >= 0;
}

void trace_files_free(struct trace_files *files)
{
    FOR_EACH (file, files->files) {
        close(file->descriptor);
        free(file->name);
    }
    arrfree(files->files);
}
