#include "debug/link/output_pipe.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/memory.h"
#include "debug/link/packet.h"

int output_pipe_open(struct output_pipe *pipe, const char *stream, struct error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return fail(err, "cannot make a pipe: %s", strerror(errno));
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *pipe = (struct output_pipe){.stream = stream, .descriptor = ends[0]};
    return ends[1];
}

void output_pipe_close(struct output_pipe *pipe)
{
    if (pipe->stream)
        close(pipe->descriptor);
    *pipe = (struct output_pipe){0};
}

json_t *output_event(const char *stream, const char *bytes, size_t size)
{
    json_t *event = packet_event("output", "", json_pack("{s:s}", "stream", stream));
    json_object_set_new(event, "text", json_from_bytes(bytes, size));
    return event;
}

json_t *output_pipe_take(struct output_pipe *pipe)
{
    int waiting = 0;
    if (!pipe->stream || ioctl(pipe->descriptor, FIONREAD, &waiting) < 0)
        return NULL;
    size_t size = pipe->unfinished_size;
    /* One byte more, so that the end of an empty pipe shows. */
    char *bytes = allocate(size + (size_t)waiting + 1, 1);
    memcpy(bytes, pipe->unfinished, size);
    ssize_t count = read(pipe->descriptor, bytes + size, (size_t)waiting + 1);
    size += count > 0 ? (size_t)count : 0;
    pipe->unfinished_size = count == 0 ? 0 : unfinished_character_bytes(bytes, size);
    size -= pipe->unfinished_size;
    memcpy(pipe->unfinished, bytes + size, pipe->unfinished_size);
    json_t *event = size > 0 ? output_event(pipe->stream, bytes, size) : NULL;
    free(bytes);
    if (count == 0)
        output_pipe_close(pipe);
    return event;
}
