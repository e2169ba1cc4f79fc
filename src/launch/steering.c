#include "launch/steering.h"

#include "base/clock.h"

int steering_begin(struct steering *steering, const struct root_companion *companion, struct error *err)
{
    if (companion && companion->begin(companion->self, &steering->facilities, err) < 0)
        return -1;
    steering->companion = companion;
    steering->checked_ms = clock_milliseconds();
    return 0;
}

int steering_end(struct steering *steering, const struct diagnosis *diagnosis, int exit_status)
{
    const struct root_companion *companion = steering->companion;
    steering->companion = NULL;
    return companion ? companion->end(companion->self, diagnosis, exit_status) : exit_status;
}

void steering_list_descriptors(const struct steering *steering, int **descriptors)
{
    if (steering->companion)
        steering->companion->list_descriptors(steering->companion->self, descriptors);
}

bool steering_is_active(const struct steering *steering)
{
    return steering->companion && steering->companion->is_steering(steering->companion->self);
}

bool steering_serve(struct steering *steering)
{
    if (!steering->companion)
        return true;
    bool was_active = steering_is_active(steering);
    bool goes_on = steering->companion->serve(steering->companion->self);
    uint64_t now_ms = clock_milliseconds();
    if (was_active || steering_is_active(steering)) {
        steering->steered_ms += now_ms - steering->checked_ms;
        steering->last_steered_ms = now_ms;
    }
    steering->checked_ms = now_ms;
    return goes_on;
}

bool steering_has_rested(const struct steering *steering, uint64_t for_ms)
{
    return !steering->last_steered_ms ||
           (!steering_is_active(steering) && clock_milliseconds() - steering->last_steered_ms >= for_ms);
}

bool steering_keeps_hung_job(const struct steering *steering)
{
    return steering->companion && steering->companion->keeps_hung_job(steering->companion->self);
}
