#include "flow/data/store.h"

#include "flow/data/arrival.h"
#include "flow/data/graveyard.h"
#include "flow/data/sharing.h"
#include "flow/data/tombstones.h"
#include "flow/data/use.h"
#include "flow/graph/value.h"
#include "flow/hooks.h"
#include "flow/record/incidents.h"

static bool may_read(const struct datum *datum, uint32_t time)
{
    if (!datum || !datum_is_written(datum) || datum->reads_left == 0)
        return false;
    return datum->state == DATUM_STORED || time < datum->delete_time;
}

static void mark_used(struct slot *slot)
{
    if (!slot->datum->is_used) {
        slot->datum->is_used = true;
        use_count_read(slot->worker, &slot->datum->stamp);
    }
}

static void count_read(struct slot *slot)
{
    struct datum *datum = slot->datum;
    mark_used(slot);
    if (datum->reads_left > 0)
        datum->reads_left--;
    if (datum->state == DATUM_LINGERING)
        datum->was_read_late = true;
}

/* For the program that is the end of it, even if it lingers. */
static void tell_destroyed(const struct slot *slot)
{
    struct runtime *runtime = slot->worker->runtime;
    if (gate_is_armed(&runtime->gate))
        hook_datum(runtime, GATE_DESTROYED, slot->key, datum_value(slot->datum), -1);
}

/* Frees the value. Reads that are left over go on waiting. */
static void retire(struct slot *slot)
{
    struct runtime *runtime = slot->worker->runtime;
    struct datum *datum = slot->datum;
    uint32_t deleter = datum->state == DATUM_LINGERING ? datum->deleter : NO_KIND;
    tombstones_add(runtime->tombstones, slot->key,
                   (struct epitaph){datum->stamp.kind, deleter, datum->stamp.reads});
    sharing_end(slot);
    if (datum->waiters)
        *datum =
            (struct datum){.entry = datum->entry, .waiters = datum->waiters, .trail_size = datum->trail_size};
    else
        slot_clear(slot);
}

/* For a stored value that is used up or deleted. */
static void stop_counting(struct slot *slot)
{
    const struct stamp *stamp = &slot->datum->stamp;
    if (stamp->reads == PARLENS_FLOW_UNLIMITED)
        return;
    BUMP(slot->worker->kinds[stamp->kind].counted_values, -1);
    slot->worker->unnoticed_ends++;
}

/* A value that lingers is the graveyard's to free. */
static void retire_if_used_up(struct slot *slot)
{
    if (slot->datum->state == DATUM_STORED && slot->datum->reads_left == 0) {
        mark_used(slot);
        stop_counting(slot);
        tell_destroyed(slot);
        retire(slot);
    }
}

static void add_waiter(struct slot *slot, struct waiter *waiter, uint32_t rank, uint32_t time)
{
    if (!slot->datum)
        slot_renew(slot, NULL, 0);
    waiter->rank = rank;
    waiter->time = time;
    waiters_append(&slot->datum->waiters, waiter);
}

bool store_read(struct worker *worker, struct input *input, const struct key *key, uint32_t time)
{
    struct slot slot = slot_open(worker, key);
    bool is_filled = false;
    if (may_read(slot.datum, time)) {
        count_read(&slot);
        is_filled = slot.datum->value_type != PARLENS_FLOW_UNSET;
        if (is_filled)
            input_fill(input, value_share(datum_value(slot.datum)), &slot.datum->stamp);
        else
            sharing_grant_here(&slot, input);
        retire_if_used_up(&slot);
    } else {
        add_waiter(&slot, &input->waiter, worker->runtime->rank, time);
    }
    slot_close(&slot);
    return is_filled;
}

void store_read_for(struct worker *worker, uint32_t rank, const struct letter *request)
{
    struct slot slot = slot_open(worker, request->key);
    if (may_read(slot.datum, request->stamp.time)) {
        count_read(&slot);
        sharing_grant_far(&slot, rank, request->number);
        retire_if_used_up(&slot);
    } else {
        struct far_waiter *far = flow_allocate(sizeof *far);
        far->input = request->number;
        add_waiter(&slot, &far->waiter, rank, request->stamp.time);
        worker_count_bytes(worker, (int64_t)sizeof *far);
    }
    slot_close(&slot);
}

static void serve_waiters(struct slot *slot)
{
    struct waiter *waiters = slot->datum->waiters;
    slot->datum->waiters = NULL;
    while (waiters) {
        struct waiter *waiter = waiters_take(&waiters);
        if (!may_read(slot->datum, waiter->time)) {
            waiters_append(&slot->datum->waiters, waiter);
            continue;
        }
        count_read(slot);
        if (waiter->rank == slot->worker->runtime->rank) {
            sharing_grant_here(slot, (struct input *)waiter);
            continue;
        }
        sharing_grant_far(slot, waiter->rank, ((struct far_waiter *)waiter)->input);
        worker_count_bytes(slot->worker, -(int64_t)sizeof(struct far_waiter));
        free(waiter);
    }
}

/* Closes the slot. */
static void bury(struct slot *slot)
{
    struct datum *datum = slot->datum;
    uint64_t bytes = datum_value_size(datum);
    mark_used(slot);
    slot_close(slot);
    graveyard_add(slot->worker->runtime->graveyard, datum, bytes);
}

/* A value that is still being read gets another stay. */
static void clear_graveyard(struct worker *worker)
{
    struct datum *datum = NULL;
    while ((datum = graveyard_take_surplus(worker->runtime->graveyard))) {
        struct slot slot = slot_open(worker, datum_key(datum));
        slot.datum = datum;
        if (datum->was_read_late && datum->reads_left != 0) {
            datum->was_read_late = false;
            bury(&slot);
        } else {
            retire(&slot);
            slot_close(&slot);
        }
    }
}

static bool is_second_write(struct slot *slot, uint32_t writer_rank, const struct letter *write)
{
    struct runtime *runtime = slot->worker->runtime;
    const struct datum *datum = slot->datum;
    struct writer first;
    struct epitaph epitaph;
    bool is_here = datum && datum_is_written(datum);
    if (is_here)
        first = (struct writer){datum_trail(datum), datum->trail_size, datum->stamp.kind};
    else if (tombstones_find(runtime->tombstones, slot->key, &epitaph))
        first = (struct writer){.kind = epitaph.writer};
    else
        return false;
    struct writer second = {write->trail, write->trail_size, write->stamp.kind};
    /* What a debugger has supplied is no fault of the program, and the earlier value stays. */
    if (first.kind != runtime_supplier_kind(runtime) && second.kind != runtime_supplier_kind(runtime))
        incident_written_twice(slot->worker, slot->key, first, second,
                               !is_here || datum->state == DATUM_LINGERING);
    else if (write->value.type == PARLENS_FLOW_UNSET)
        sharing_drop_copy(slot, writer_rank);
    return true;
}

static void fill_datum(struct slot *slot, uint32_t writer_rank, const struct letter *write)
{
    slot_renew(slot, write->trail, write->trail_size);
    struct datum *datum = slot->datum;
    datum->state = datum->state == DATUM_DOOMED ? DATUM_LINGERING : DATUM_STORED;
    datum->stamp = write->stamp;
    datum->reads_left = write->stamp.reads;
    datum->value_type = write->value.type;
    datum->value_bits = write->value.as.integer;
    slot->shard->owns_more |= value_has_buffer(write->value);
    if (write->value.type == PARLENS_FLOW_UNSET)
        sharing_set_keeper(slot, writer_rank, write->number);
    use_count_write(slot->worker, &write->stamp);
    if (write->stamp.reads != PARLENS_FLOW_UNLIMITED && datum->state == DATUM_STORED)
        BUMP(slot->worker->kinds[write->stamp.kind].counted_values, 1);
}

static unsigned replication_of(const struct slot *slot)
{
    return slot->worker->runtime->program->declarations[slot->key->declaration].replicate_every;
}

void store_write(struct worker *worker, uint32_t writer_rank, const struct letter *write)
{
    struct slot slot = slot_open(worker, write->key);
    if (is_second_write(&slot, writer_rank, write)) {
        slot_close(&slot);
        value_release(write->value);
        return;
    }
    fill_datum(&slot, writer_rank, write);
    bool is_deleted = slot.datum->state == DATUM_LINGERING;
    /* The reads of a replica would not be counted. */
    if (replication_of(&slot) && !is_deleted && write->stamp.reads == PARLENS_FLOW_UNLIMITED)
        sharing_replicate(&slot, replication_of(&slot));
    serve_waiters(&slot);
    if (is_deleted) {
        slot.datum->was_read_late = false;
        tell_destroyed(&slot);
        bury(&slot);
        clear_graveyard(worker);
    } else {
        retire_if_used_up(&slot);
        slot_close(&slot);
    }
}

static bool is_deleted_already(const struct slot *slot)
{
    struct epitaph epitaph;
    if (slot->datum && slot->datum->state != DATUM_AWAITED)
        return slot->datum->state != DATUM_STORED;
    return tombstones_find(slot->worker->runtime->tombstones, slot->key, &epitaph);
}

bool store_was_written(struct worker *worker, const struct key *key)
{
    struct slot slot = slot_open(worker, key);
    struct epitaph epitaph;
    bool was_written = (slot.datum && datum_is_written(slot.datum)) ||
                       tombstones_find(worker->runtime->tombstones, key, &epitaph);
    slot_close(&slot);
    return was_written;
}

void store_delete(struct worker *worker, const struct key *key, const struct stamp *stamp)
{
    struct slot slot = slot_open(worker, key);
    if (is_deleted_already(&slot)) {
        slot_close(&slot);
        return;
    }
    if (!slot.datum)
        slot_renew(&slot, NULL, 0);
    struct datum *datum = slot.datum;
    datum->delete_time = stamp->time;
    datum->deleter = stamp->kind;
    if (datum->state == DATUM_AWAITED) {
        datum->state = DATUM_DOOMED;
        slot_close(&slot);
        return;
    }
    stop_counting(&slot);
    datum->state = DATUM_LINGERING;
    tell_destroyed(&slot);
    if (replication_of(&slot))
        sharing_drop_copies(&slot);
    bury(&slot);
    clear_graveyard(worker);
}
