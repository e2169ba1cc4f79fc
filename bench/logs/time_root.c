/* Does with a stored log what the root does while a job runs: the live replay, then one check for a hang.
 * Prints their processor times and the peak memory as JSON. usage: time-root EVENTS-FILE */
#include <stdio.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/exit_status.h"
#include "model/mpi/waits.h"
#include "model/replay.h"

static double processor_seconds(void)
{
    return (double)thread_cpu_nanoseconds() / NANOSECONDS_PER_SECOND;
}

int main(int argc, char **argv)
{
    struct error err = {"usage: time-root EVENTS-FILE"};
    struct event_reader *reader = argc == 2 ? event_reader_open(argv[1], &err) : NULL;
    if (!reader) {
        tell_user("%s", err.text);
        return EXIT_USAGE;
    }
    struct replay *replay = replay_create();
    double start = processor_seconds();
    enum read_result result = replay_file(replay, reader);
    double replayed = processor_seconds();
    FOR_EACH (job, replay->mpi->jobs)
        waits_destroy(waits_create(*job, ASK_PROVE, 0));
    double checked = processor_seconds();

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("{\"replay_seconds\": %f, \"check_seconds\": %f, \"peak_kilobytes\": %ld}\n", replayed - start,
           checked - replayed, usage.ru_maxrss);
    replay_destroy(replay);
    event_reader_destroy(reader);
    return result == READ_END ? EXIT_SUCCESS : EXIT_FAILURE;
}
