#include "debug/guest/outbox.h"

#include <sys/eventfd.h>

#include "base/clock.h"
#include "base/containers.h"
#include "debug/guest/protocol.h"

enum {
    MOST_WAITING_BYTES = 32 * 1024 * 1024
};

static int append(const char *bytes, size_t size, void *context)
{
    struct outbox *outbox = context;
    if (size > 0)
        memcpy(arraddnptr(outbox->lines, size), bytes, size);
    return 0;
}

bool outbox_add(struct outbox *outbox, const json_t *packet)
{
    size_t before = arrlenu(outbox->lines);
    bool fits = json_dump_callback(packet, append, outbox, JSON_COMPACT) == 0 &&
                arrlenu(outbox->lines) - before < MOST_GUEST_PACKET_BYTES;
    if (!fits) {
        arrsetlen(outbox->lines, before);
        return false;
    }
    arrput(outbox->lines, '\n');
    if (before == 0 && outbox->bell >= 0)
        eventfd_write(outbox->bell, 1);
    return true;
}

void outbox_tell(struct outbox *outbox, json_t *event)
{
    if (!outbox_add(outbox, event)) {
        json_t *computation = json_object_get(event, "computation");
        json_object_del(computation, "inputs");
        json_object_del(computation, "outputs");
        outbox_add(outbox, event);
    }
    json_decref(event);
}

bool outbox_is_full(const struct outbox *outbox)
{
    return arrlenu(outbox->lines) > MOST_WAITING_BYTES;
}

json_t *event_create(const char *code)
{
    return json_pack("{sssI}", "event", code, "time", (json_int_t)clock_nanoseconds());
}
