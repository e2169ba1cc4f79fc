#include "debug/hub/guest_line.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/containers.h"
#include "debug/guest/protocol.h"

enum {
    READ_BYTES = 256 * 1024
};

static bool is_passing(int error)
{
    return error == EAGAIN || error == EINTR;
}

void guest_line_close(struct guest_line *line)
{
    close(line->socket);
    arrfree(line->unsent);
    arrfree(line->unread);
}

static int append(const char *bytes, size_t size, void *context)
{
    char **vector = context;
    if (size > 0)
        memcpy(arraddnptr(*vector, size), bytes, size);
    return 0;
}

void guest_line_send(struct guest_line *line, const json_t *packet)
{
    json_dump_callback(packet, append, (void *)&line->unsent, JSON_COMPACT);
    arrput(line->unsent, '\n');
    guest_line_push(line);
}

bool guest_line_push(struct guest_line *line)
{
    if (!line->unsent)
        return false;
    ssize_t size = send(line->socket, line->unsent + line->sent, arrlenu(line->unsent) - line->sent,
                        MSG_NOSIGNAL | MSG_DONTWAIT);
    line->sent += size > 0 ? (size_t)size : 0;
    /* A guest that is gone may have left last words, so it is the reading that finds the line broken. */
    if (line->sent == arrlenu(line->unsent) || (size < 0 && !is_passing(errno))) {
        arrfree(line->unsent);
        line->sent = 0;
    }
    return line->unsent != NULL;
}

static void end_packet(struct guest_line *line, bool (*take)(void *context, json_t *packet), void *context)
{
    json_t *packet = json_loadb(line->unread, arrlenu(line->unread), JSON_ALLOW_NUL, NULL);
    line->is_broken = !json_is_object(packet) || !take(context, packet);
    json_decref(packet);
    arrfree(line->unread);
}

bool guest_line_pull(struct guest_line *line, bool (*take)(void *context, json_t *packet), void *context)
{
    if (line->is_broken)
        return false;
    char bytes[READ_BYTES];
    ssize_t size = recv(line->socket, bytes, sizeof bytes, MSG_DONTWAIT);
    if (size <= 0) {
        line->is_broken = size == 0 || !is_passing(errno);
        return false;
    }
    const char *end = bytes + size;
    for (const char *start = bytes; start < end && !line->is_broken;) {
        const char *newline = memchr(start, '\n', (size_t)(end - start));
        append(start, (size_t)((newline ? newline : end) - start), (void *)&line->unread);
        line->is_broken = arrlenu(line->unread) > MOST_GUEST_PACKET_BYTES;
        if (!newline || line->is_broken)
            break;
        end_packet(line, take, context);
        start = newline + 1;
    }
    return true;
}
