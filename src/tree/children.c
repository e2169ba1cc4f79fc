#include "tree/children.h"

#include "base/clock.h"
#include "base/containers.h"
#include "tree/terms.h"

void children_notice(struct children *children, const struct arrival *arrival, const struct message *standing)
{
    if (standing->id && hmgeti(children->heard_ms, arrival->route) < 0)
        wire_send(children->socket, arrival->route, standing);
    hmput(children->heard_ms, arrival->route, clock_milliseconds());
    hmput(children->routes, arrival->message.node, arrival->route);
}

void children_send(struct children *children, const struct message *message)
{
    route_id route = hmget(children->routes, message->node);
    if (route)
        wire_send(children->socket, route, message);
}

route_id *children_broadcast(struct children *children, const struct message *message)
{
    uint64_t now_ms = clock_milliseconds();
    route_id *reached = NULL;
    for (ptrdiff_t i = hmlen(children->heard_ms) - 1; i >= 0; i--) {
        route_id route = children->heard_ms[i].key;
        if (now_ms - children->heard_ms[i].value > LINK_PATIENCE_MS) {
            (void)hmdel(children->heard_ms, route);
        } else {
            wire_send(children->socket, route, message);
            arrput(reached, route);
        }
    }
    return reached;
}

void children_free(struct children *children)
{
    wire_hang_up(children->socket, true);
    hmfree(children->heard_ms);
    hmfree(children->routes);
}
