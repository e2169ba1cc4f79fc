#include "model/mpi/windows/regions.h"

#include "base/containers.h"

enum {
    MAX_DETACHED = 64,
    MAX_STRAYS = 64
};

static bool holds(const struct region *region, int64_t byte)
{
    return byte >= region->low && byte < region->high;
}

void regions_attach(struct regions *regions, int64_t address, int64_t size)
{
    struct region region = {.low = address};
    if (arrlen(regions->attached) == MAX_REGIONS || __builtin_add_overflow(address, size, &region.high))
        regions->has_overflowed = true;
    else
        arrput(regions->attached, region);
    for (ptrdiff_t i = arrlen(regions->strays) - 1; i >= 0; i--) {
        if (regions->has_overflowed || holds(&region, regions->strays[i].byte))
            arrdel(regions->strays, i);
    }
}

void regions_detach(struct regions *regions, struct actor *owner, int64_t address, const struct site *site)
{
    ptrdiff_t index = arrlen(regions->attached) - 1;
    while (index >= 0 && regions->attached[index].low != address)
        index--;
    if (index < 0)
        return;
    if (arrlen(regions->detached) == MAX_DETACHED) {
        regions->forgotten_tick = regions->detached[0].detached_tick;
        arrdel(regions->detached, 0);
    }
    struct region region = {address, regions->attached[index].high, actor_tick(owner), site};
    arrput(regions->detached, region);
    arrdelswap(regions->attached, index);
}

static bool is_attached(struct regions *regions, int64_t byte)
{
    size_t count = arrlenu(regions->attached);
    if (regions->last_hit < count && holds(&regions->attached[regions->last_hit], byte))
        return true;
    for (size_t i = 0; i < count; i++) {
        if (holds(&regions->attached[i], byte)) {
            regions->last_hit = i;
            return true;
        }
    }
    return false;
}

/* Returns false if the byte is a stray's. */
static bool check_byte(struct regions *regions, uint64_t known_tick, int64_t byte,
                       const struct window_fault *fault)
{
    if (is_attached(regions, byte))
        return true;
    struct stray stray = {byte, *fault};
    FOR_EACH (region, regions->detached) {
        if (!holds(region, byte))
            continue;
        if (region->detached_tick > known_tick)
            return true;
        stray.fault.kind = FAULT_DETACHED;
        stray.fault.ends[1].site = region->detached_at;
    }
    if (arrlen(regions->strays) < MAX_STRAYS)
        arrput(regions->strays, stray);
    return false;
}

void regions_check(struct regions *regions, uint64_t known_tick, const struct window_fault *fault)
{
    if (!regions->has_overflowed && known_tick >= regions->forgotten_tick &&
        check_byte(regions, known_tick, fault->low, fault))
        check_byte(regions, known_tick, fault->high - 1, fault);
}

void regions_judge(struct regions *regions, struct fault_entry **faults)
{
    FOR_EACH (stray, regions->strays)
        faults_add(faults, &stray->fault);
    arrfree(regions->strays);
}

void regions_free(struct regions *regions)
{
    arrfree(regions->attached);
    arrfree(regions->detached);
    arrfree(regions->strays);
}
