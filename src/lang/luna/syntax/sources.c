#include "lang/luna/syntax/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "lang/luna/syntax/bounds.h"
#include "lang/luna/syntax/characters.h"
#include "lang/luna/syntax/errors.h"
#include "lang/luna/syntax/store.h"

static struct luna_file *add_file(struct luna_program *program, const char *name, const char *text,
                                  size_t size)
{
    struct luna_file *file = LUNA_NEW(program, struct luna_file);
    *file =
        (struct luna_file){.name = luna_keep_bytes(program, name, strlen(name)), .text = text, .size = size};
    LUNA_APPEND(program, program->files, file);
    return file;
}

/* Reads one byte more than the limit allows, at which the preprocessor refuses the file. */
static struct luna_file *read_open_file(struct luna_program *program, const char *name, int fd)
{
    struct stat status;
    if (fstat(fd, &status) < 0)
        return NULL;
    if (!S_ISREG(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
        return NULL;
    }
    size_t wanted =
        status.st_size > LUNA_MAX_SOURCE_BYTES ? LUNA_MAX_SOURCE_BYTES + 1 : (size_t)status.st_size;
    char *text = luna_allocate(program, wanted + 1);
    size_t size = 0;
    while (size < wanted) {
        ssize_t got = read(fd, text + size, wanted - size);
        if (got < 0)
            return NULL;
        if (got == 0)
            break;
        size += (size_t)got;
    }
    return add_file(program, name, text, size);
}

static struct luna_file *read_from_disk(struct luna_program *program, const char *name)
{
    int fd = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* or a named pipe would wait for its writer */
    if (fd < 0)
        return NULL;
    struct luna_file *file = read_open_file(program, name, fd);
    int cause = errno;
    close(fd);
    errno = cause;
    return file;
}

/* NULL with errno set. */
static const struct luna_file *find_file(struct luna_program *program, const struct luna_request *request,
                                         const char *name)
{
    FOR_EACH (known, program->files) {
        if (text_equal((*known)->name, name))
            return *known;
    }
    if (!request->embedded)
        return read_from_disk(program, name);
    for (size_t i = 0; i < request->embedded_count; i++) {
        const struct luna_file *file = &request->embedded[i];
        if (text_equal(file->name, name))
            return add_file(program, name, luna_keep_bytes(program, file->text, file->size), file->size);
    }
    errno = ENOENT;
    return NULL;
}

static const char *cause_text(int cause)
{
    return cause == ESPIPE ? "it is not a regular file" : strerror(cause);
}

/* All later steps rely on the terminator being the only zero. */
static const struct luna_file *refuse_binary(struct luna_program *program, const struct luna_file *file)
{
    size_t length = strlen(file->text);
    if (length == file->size)
        return file;
    struct luna_position position = luna_file_start(file);
    luna_advance_to(&position, length);
    luna_advise(program, luna_syntax_error(program, position, "the file has a zero byte, so it is not text"),
                "if it was saved as UTF-16, save it as UTF-8");
    return NULL;
}

const struct luna_file *luna_read_main(struct luna_program *program, const struct luna_request *request)
{
    const struct luna_file *file = find_file(program, request, request->path);
    if (file)
        return refuse_binary(program, file);
    const char *cause = cause_text(errno);
    struct luna_position whole = {.file = add_file(program, request->path, "", 0)};
    luna_error(program, LUNA_ERROR_FILE, whole, "cannot read the program: %s", cause);
    return NULL;
}

const struct luna_file *luna_read_included(struct luna_program *program, const struct luna_request *request,
                                           const char *name, struct luna_position directive)
{
    const struct luna_file *file = find_file(program, request, name);
    int cause = errno;
    const char *includer = directive.file->name;
    if (!file && cause == ENOENT && name[0] != '/') {
        char *beside = text_format("%.*s%s", (int)(path_leaf(includer) - includer), includer, name);
        file = find_file(program, request, beside);
        cause = errno;
        free(beside);
    }
    if (file)
        return refuse_binary(program, file);
    struct luna_error *error =
        luna_syntax_error(program, directive, "cannot include \"%s\": %s", name, cause_text(cause));
    if (cause == ENOENT && name[0] != '/')
        luna_advise(program, error, "it is neither in the working directory nor beside %s", includer);
    return NULL;
}
