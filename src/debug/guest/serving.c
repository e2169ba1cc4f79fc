/* The guest's end of the socket. It never blocks in a write, so it keeps reading while the agent writes. */
#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include "debug/guest/protocol.h"
#include "debug/guest/requests.h"

enum {
    READ_BYTES = 64 * 1024,
    /* For the agent to take the last lines after it has dismissed the guest. */
    FAREWELL_MS = 1000
};

struct conversation {
    struct guest *guest;
    char *line; /* vectors */
    char *unsent;
    size_t sent;
    bool is_line_too_long;
};

static bool is_passing(int error)
{
    return error == EAGAIN || error == EINTR;
}

static void take_outbox(struct conversation *conversation)
{
    struct guest *guest = conversation->guest;
    if (conversation->sent < arrlenu(conversation->unsent))
        return;
    arrfree(conversation->unsent);
    conversation->sent = 0;
    pthread_mutex_lock(&guest->lock);
    guest_tell_left_out(guest);
    conversation->unsent = guest->outbox.lines;
    guest->outbox.lines = NULL;
    pthread_mutex_unlock(&guest->lock);
}

/* This, receive_some() and converse() return false when the conversation is over. */
static bool send_some(struct conversation *conversation)
{
    ssize_t size = send(conversation->guest->socket, conversation->unsent + conversation->sent,
                        arrlenu(conversation->unsent) - conversation->sent, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (size > 0)
        conversation->sent += (size_t)size;
    return size >= 0 || is_passing(errno);
}

static void extend_line(struct conversation *conversation, const char *bytes, size_t size)
{
    conversation->is_line_too_long |= arrlenu(conversation->line) + size > MOST_GUEST_PACKET_BYTES;
    if (size > 0 && !conversation->is_line_too_long)
        memcpy(arraddnptr(conversation->line, size), bytes, size);
}

static void end_line(struct conversation *conversation)
{
    if (conversation->is_line_too_long)
        guest_refuse_line(conversation->guest, "the line is longer than a packet may be");
    else if (arrlen(conversation->line) > 0)
        guest_answer_line(conversation->guest, conversation->line, arrlenu(conversation->line));
    arrfree(conversation->line);
    conversation->is_line_too_long = false;
}

static bool receive_some(struct conversation *conversation)
{
    char bytes[READ_BYTES];
    ssize_t size = recv(conversation->guest->socket, bytes, sizeof bytes, MSG_DONTWAIT);
    if (size <= 0)
        return size < 0 && is_passing(errno);
    const char *end = bytes + size;
    for (const char *start = bytes; start < end && !conversation->guest->is_dismissed;) {
        const char *newline = memchr(start, '\n', (size_t)(end - start));
        extend_line(conversation, start, (size_t)((newline ? newline : end) - start));
        if (!newline)
            break;
        end_line(conversation);
        start = newline + 1;
    }
    return true;
}

static bool converse(struct conversation *conversation)
{
    struct guest *guest = conversation->guest;
    take_outbox(conversation);
    bool has_unsent = conversation->sent < arrlenu(conversation->unsent);
    if (guest->is_dismissed && !has_unsent)
        return false;
    struct pollfd waits[] = {
        {guest->socket, (short)((guest->is_dismissed ? 0 : POLLIN) | (has_unsent ? POLLOUT : 0)), 0},
        {guest->outbox.bell, POLLIN, 0},
    };
    int ready = poll(waits, COUNT_OF(waits), guest->is_dismissed ? FAREWELL_MS : -1);
    if (ready <= 0)
        return ready < 0 && is_passing(errno);
    if ((waits[0].revents | waits[1].revents) & POLLNVAL)
        return false;
    eventfd_t rings = 0;
    if (waits[1].revents)
        eventfd_read(guest->outbox.bell, &rings);
    /* An event may have come with a pause. */
    if (guest->has_orders)
        guest_wake_runtime(guest);
    if (waits[0].revents & POLLOUT && !send_some(conversation))
        return false;
    return !(waits[0].revents & ~POLLOUT) || receive_some(conversation);
}

void guest_serve(struct guest *guest)
{
    struct conversation conversation = {.guest = guest};
    while (converse(&conversation))
        continue;
    arrfree(conversation.line);
    arrfree(conversation.unsent);
}
