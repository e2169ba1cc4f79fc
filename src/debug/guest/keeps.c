#include "debug/guest/keeps.h"

#include "base/order.h"
#include "debug/guest/guest.h"

static void copy_computation(struct keep *keep, const struct gate_computation *computation)
{
    size_t name_count = computation->name.index_count;
    size_t label_count = computation->label.word ? computation->label.index_count : 0;
    keep->indices = allocate(name_count + label_count, sizeof *keep->indices);
    for (size_t i = 0; i < name_count; i++)
        keep->indices[i] = computation->name.indices[i];
    for (size_t i = 0; i < label_count; i++)
        keep->indices[name_count + i] = computation->label.indices[i];
    keep->copy = *computation;
    keep->copy.name.indices = keep->indices;
    keep->copy.label.indices = keep->indices + name_count;
    keep->event = (struct gate_event){.code = keep->event.code, .computation = &keep->copy, .peer = -1};
}

struct keep *keep_create(const struct gate_event *event, bool is_waited_for)
{
    const struct gate_computation *computation = event->computation;
    struct keep *keep = NEW(struct keep);
    keep->key = computation && computation->handle ? computation->handle : keep;
    keep->event = *event;
    if (computation && !is_waited_for)
        copy_computation(keep, computation);
    return keep;
}

void keep_destroy(struct keep *keep)
{
    if (!keep)
        return;
    free(keep->words);
    free(keep->indices);
    arrfree(keep->excusers);
    free(keep);
}

bool keep_is_excused(const struct keep *keep, int64_t rule)
{
    FOR_EACH (excuser, keep->excusers) {
        if (*excuser == rule)
            return true;
    }
    return false;
}

static void forget(struct keeps *keeps, struct keep *keep)
{
    keeps->returning[keep->copy.kind]--;
    keeps_remove(keeps, keep);
    keep_destroy(keep);
}

void keeps_add(struct keeps *keeps, struct keep *keep, enum keep_reason reason)
{
    /* One that was released may have gone to another rank, and left its handle to this one. */
    struct keep *stale = keeps_find(keeps, keep->key);
    if (stale && stale->is_released && stale->indices)
        forget(keeps, stale);
    keep->id = ++keeps->last_id;
    keep->reason = reason;
    keep->is_released = false;
    keep->is_stepping = false;
    hmput(keeps->by_key, keep->key, keep);
}

void keeps_remove(struct keeps *keeps, const struct keep *keep)
{
    (void)hmdel(keeps->by_key, keep->key);
}

struct keep *keeps_find(struct keeps *keeps, const void *handle)
{
    return hmlen(keeps->by_key) > 0 ? hmget(keeps->by_key, handle) : NULL;
}

void keeps_forget_returning(struct keeps *keeps)
{
    /* A removal moves the last entry into the gap. */
    for (ptrdiff_t i = hmlen(keeps->by_key) - 1; i >= 0; i--) {
        struct keep *keep = keeps->by_key[i].value;
        if (keep->is_released && keep->indices)
            forget(keeps, keep);
    }
}

static int compare_ages(const void *first, const void *second)
{
    return ORDER((*(struct keep *const *)first)->id, (*(struct keep *const *)second)->id);
}

struct keep **keeps_list(const struct keeps *keeps)
{
    struct keep **list = NULL;
    for (ptrdiff_t i = 0; i < hmlen(keeps->by_key); i++) {
        if (!keeps->by_key[i].value->is_released)
            arrput(list, keeps->by_key[i].value);
    }
    if (list)
        qsort((void *)list, arrlenu(list), sizeof(struct keep *), compare_ages);
    return list;
}

struct keep **guest_list_keeps(struct guest *guest)
{
    pthread_mutex_lock(&guest->lock);
    struct keep **list = keeps_list(&guest->keeps);
    pthread_mutex_unlock(&guest->lock);
    return list;
}

static void release_thread(struct guest *guest, struct keep *keep, bool is_stepping)
{
    pthread_mutex_lock(&guest->lock);
    if (guest_is_paused(guest) && !is_stepping && keep->reason != KEPT_BROKEN) {
        keep->reason = KEPT_FOR_PAUSE;
    } else {
        keep->is_released = true;
        keep->is_stepping = is_stepping;
        pthread_cond_broadcast(&guest->changed);
    }
    pthread_mutex_unlock(&guest->lock);
}

void guest_settle(struct guest *guest, struct keep *keep, enum gate_settlement settlement)
{
    struct gate *gate = guest->gate;
    if (gate->waits_in_observer) {
        release_thread(guest, keep, settlement == SETTLE_STEP);
        return;
    }
    void *handle = keep->copy.handle;
    pthread_mutex_lock(&guest->lock);
    bool is_over = guest->is_leaving;
    keep->is_released = true;
    if (settlement == SETTLE_DROP || keep->reason == KEPT_BROKEN || !gate->is_armed) {
        keeps_remove(&guest->keeps, keep);
        keep_destroy(keep);
    } else {
        guest->keeps.returning[keep->copy.kind]++;
        guest_publish_kind(guest, keep->copy.kind);
    }
    pthread_mutex_unlock(&guest->lock);
    if (!is_over)
        gate->services->settle(gate, handle, settlement);
}

static bool is_same_name(const struct gate_name *first, const struct gate_name *second)
{
    return first->index_count == second->index_count &&
           (first->index_count == 0 ||
            memcmp(first->indices, second->indices, first->index_count * sizeof *first->indices) == 0);
}

struct keep *guest_take_returning(struct guest *guest, const struct gate_computation *computation)
{
    pthread_mutex_lock(&guest->lock);
    struct keep *keep = keeps_find(&guest->keeps, computation->handle);
    bool is_returning = keep && keep->is_released;
    if (is_returning) {
        keeps_remove(&guest->keeps, keep);
        guest->keeps.returning[keep->copy.kind]--;
        guest_publish_kind(guest, keep->copy.kind);
    }
    pthread_mutex_unlock(&guest->lock);
    if (!is_returning)
        return NULL;
    if (keep->copy.kind == computation->kind && is_same_name(&keep->copy.name, &computation->name))
        return keep;
    /* It has gone to another rank, and its handle is now another's. */
    keep_destroy(keep);
    return NULL;
}
