#include "tree/outbox.h"

#include "base/containers.h"

enum {
    MOST_ON_THEIR_WAY = 16
};

uint64_t outbox_add(struct outbox *outbox, enum tree_lane lane, uint8_t *body)
{
    struct kept_event event = {.lane = lane};
    event.body = body;
    arrput(outbox->events, event);
    outbox->bytes += arrlenu(body);
    return outbox->delivered + arrlenu(outbox->events);
}

bool outbox_next(struct outbox *outbox, struct message *message)
{
    if (outbox->sent == arrlenu(outbox->events) || outbox->sent == MOST_ON_THEIR_WAY)
        return false;
    struct kept_event *event = &outbox->events[outbox->sent++];
    event->sent_ns = message->sent_ns;
    message->id = outbox->delivered + outbox->sent;
    message->lane = event->lane;
    message->body = bytes_cursor(event->body);
    return true;
}

void outbox_confirm(struct outbox *outbox, uint64_t place, uint64_t echoed_ns)
{
    size_t count = 0;
    for (; outbox->delivered < place && count < arrlenu(outbox->events); count++) {
        outbox->bytes -= arrlenu(outbox->events[count].body);
        arrfree(outbox->events[count].body);
        outbox->delivered++;
    }
    if (count > 0)
        arrdeln(outbox->events, 0, count);
    outbox->sent = outbox->sent > count ? outbox->sent - count : 0;
    if (outbox->sent > 0 && outbox->events[0].sent_ns <= echoed_ns)
        outbox_rewind(outbox);
}

void outbox_rewind(struct outbox *outbox)
{
    outbox->sent = 0;
}

void outbox_free(struct outbox *outbox)
{
    FOR_EACH (event, outbox->events)
        arrfree(event->body);
    arrfree(outbox->events);
}
