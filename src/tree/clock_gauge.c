#include "tree/clock_gauge.h"

#include "base/clock.h"

enum {
    /* Two quartz clocks part by no more than one in so many. */
    DRIFT_DIVISOR = 10 * 1000
};

void clock_gauge_add(struct clock_gauge *gauge, uint64_t sent_ns, uint64_t root_ns, uint64_t back_ns)
{
    uint64_t half_trip_ns = (back_ns - sent_ns + 1) / 2;
    if (gauge->best.is_measured && clock_gauge_read(gauge, back_ns).error_ns < half_trip_ns)
        return;
    gauge->best = (struct clock_reading){(int64_t)(root_ns - sent_ns - half_trip_ns), half_trip_ns, true};
    gauge->taken_ns = back_ns;
}

struct clock_reading clock_gauge_read(const struct clock_gauge *gauge, uint64_t now_ns)
{
    if (!gauge->best.is_measured)
        return (struct clock_reading){.offset_ns = wall_clock_lead_ns()};
    struct clock_reading reading = gauge->best;
    reading.error_ns += (now_ns - gauge->taken_ns) / DRIFT_DIVISOR;
    return reading;
}
