#include "debug/guest/requests.h"

#include "base/text.h"
#include "debug/guest/describe.h"

enum {
    USUAL_ITEM_LIMIT = 10000
};

static const struct guest_operation *const OPERATIONS[] = {
#define OPERATION(name) &name##_OPERATION,
#include "debug/guest/operations.def"
#undef OPERATION
};

void answer_add(struct guest_answer *answer, json_t *item)
{
    if (answer_is_full(answer)) {
        answer->more++;
        json_decref(item);
    } else {
        json_array_append_new(answer->items, item);
    }
}

void guest_tell_left_out(struct guest *guest)
{
    const struct rule_set *rules = guest->rules;
    FOR_EACH (rule, rules->all) {
        json_int_t count = (json_int_t)atomic_exchange(&(*rule)->tally->left_out, 0);
        if (count == 0)
            continue;
        json_t *event = event_create("dropped");
        json_object_set_new(event, "rule", json_integer((*rule)->id));
        json_object_set_new(event, "count", json_integer(count));
        outbox_tell(&guest->outbox, event);
    }
}

/* Takes the packet. */
static bool send_packet(struct guest *guest, json_t *packet)
{
    pthread_mutex_lock(&guest->lock);
    guest_tell_left_out(guest);
    bool fits = outbox_add(&guest->outbox, packet);
    pthread_mutex_unlock(&guest->lock);
    json_decref(packet);
    return fits;
}

static void send_error(struct guest *guest, json_t *id, const char *words)
{
    json_t *packet = json_pack("{sO}", "id", id);
    put_text(packet, "error", words);
    send_packet(guest, packet);
}

/* What a packet cannot hold is counted as left out. */
static void send_items(struct guest *guest, json_t *id, struct guest_answer *answer)
{
    while (!send_packet(
        guest, json_pack("{sOsOsI}", "id", id, "items", answer->items, "more", (json_int_t)answer->more))) {
        size_t half = json_array_size(answer->items) / 2;
        for (size_t size = json_array_size(answer->items); size > half; size--, answer->more++)
            json_array_remove(answer->items, size - 1);
    }
}

static int perform(struct guest *guest, const json_t *request, struct guest_answer *answer, struct error *err)
{
    const char *name = json_string_value(json_object_get(request, "op"));
    for (size_t i = 0; i < COUNT_OF(OPERATIONS); i++) {
        const struct guest_operation *operation = OPERATIONS[i];
        if (!text_equal(operation->name, name))
            continue;
        if (!guest->has_orders && operation != &ORDERS_OPERATION && operation != &DISMISS_OPERATION)
            return fail(err, "the rank has no orders yet");
        return operation->perform(guest, request, answer, err);
    }
    return fail(err, "the rank knows no operation \"%s\"", name ? name : "");
}

void guest_refuse_line(struct guest *guest, const char *reason)
{
    send_error(guest, json_null(), reason);
}

void guest_answer_line(struct guest *guest, const char *line, size_t size)
{
    json_t *request = json_loadb(line, size, JSON_ALLOW_NUL, NULL);
    json_t *id = json_object_get(request, "id");
    if (!json_is_integer(id)) {
        guest_refuse_line(guest, "the line is no JSON object with a number as its id");
        json_decref(request);
        return;
    }
    const json_t *limit = json_object_get(request, "limit");
    bool has_limit = json_is_integer(limit) && json_integer_value(limit) >= 0;
    struct guest_answer answer = {
        .items = json_array(),
        .limit = has_limit ? (size_t)json_integer_value(limit) : USUAL_ITEM_LIMIT,
    };
    struct error err;
    if (perform(guest, request, &answer, &err) < 0)
        send_error(guest, id, err.text);
    else
        send_items(guest, id, &answer);
    json_decref(answer.items);
    json_decref(request);
}
