#include "flow/graph/trail.h"

#include "flow/graph/bytes.h"

enum {
    LONGEST_STEP = 2 * VARINT_MAX_BYTES,
    /* Both ends are kept: the start says which part of the program it is, and the end which statement. */
    KEPT_AT_START = 20,
    KEPT_AT_END = 30
};

static uint8_t *put_step(uint8_t *out, struct step step)
{
    return varint_put(varint_put(out, step.code), varint_from_signed(step.counter));
}

static uint8_t *put_shortened(uint8_t *out, const uint8_t *ancestors, size_t size)
{
    struct cursor in = {ancestors, ancestors + size};
    struct step step = {0};
    while (trail_next_step(&in, &step) && step.code != TRAIL_ELISION && in.at - ancestors <= KEPT_AT_START)
        out = put_step(out, step);
    int64_t left_out = 0;
    do {
        left_out += step.code == TRAIL_ELISION ? step.counter : 1;
    } while (in.end - in.at > KEPT_AT_END && trail_next_step(&in, &step));
    out = put_step(out, (struct step){TRAIL_ELISION, left_out});
    return mempcpy(out, in.at, (size_t)(in.end - in.at));
}

void trail_extend(struct trail *trail, const uint8_t *ancestors, size_t size, unsigned kind, int32_t counter)
{
    uint8_t *out = size + LONGEST_STEP <= TRAIL_CAPACITY ? copy_few(trail->bytes, ancestors, size)
                                                         : put_shortened(trail->bytes, ancestors, size);
    out = put_step(out, (struct step){(uint64_t)kind + 1, counter});
    trail->size = (uint8_t)(out - trail->bytes);
}
