#include "model/stored_replay.h"

#include <inttypes.h>
#include <unistd.h>

#include "log/segments.h"
#include "model/checkpoint/checkpoint.h"

struct reading {
    struct stored_replay *stored;
    const char *log_path;
    struct summary summary;
    bool is_unbroken; /* the live replay stands at the end of the segment that was read last */
    uint64_t next_segment;
    struct error *damage;
};

static void replay_rest(struct reading *reading, struct event_reader *reader, const char *path, bool is_last)
{
    enum read_result result = replay_file(reading->stored->live, reader);
    reading->is_unbroken = result == READ_END;
    if (result != READ_END)
        fail(reading->damage, "%s is %s after byte %" PRIu64 "; the report covers the events before that%s",
             path, result == READ_CUT_OFF ? "cut off" : "damaged", event_reader_position(reader),
             is_last ? "" : ", and those of later files");
    reading->stored->is_foreign |= result == READ_FOREIGN && strcmp(path, reading->log_path) == 0;
}

static int read_first_segment(struct reading *reading, bool is_last, struct error *err)
{
    if (access(reading->log_path, F_OK) < 0) {
        fail(reading->damage, "%s is missing, so %s could be checked", reading->log_path,
             is_last ? "nothing" : "only the end of the run");
        return 0;
    }
    struct event_reader *reader = event_reader_open(reading->log_path, err);
    if (!reader)
        return -1;
    uint8_t *summary = event_reader_preface(reader, PREFACE_SUMMARY);
    reading->summary = summary_from_bytes(summary);
    if (reading->summary.segment == FIRST_SEGMENT)
        replay_rest(reading, reader, reading->log_path, is_last);
    arrfree(summary);
    event_reader_destroy(reader);
    return 0;
}

static void describe_missing(const struct reading *reading, uint64_t number)
{
    char *path = segment_path(reading->log_path, number);
    fail(reading->damage, "%s is missing, so a part of the run was not checked", path);
    free(path);
}

/* The history cannot start earlier than the live replay, which tells it what is to come. */
static bool start_from_checkpoint(struct reading *reading, struct event_reader *reader, uint64_t number)
{
    uint8_t *checkpoint = event_reader_preface(reader, PREFACE_CHECKPOINT);
    struct replay *live = replay_from_checkpoint(checkpoint);
    arrfree(checkpoint);
    if (!live)
        return false;
    replay_destroy(reading->stored->live);
    reading->stored->live = live;
    if (reading->summary.segment < number && !reading->damage->text[0])
        describe_missing(reading, number - 1);
    if (reading->summary.segment < number)
        reading->summary.segment = number;
    return true;
}

static void read_later_segment(struct reading *reading, uint64_t number, bool is_last)
{
    if (reading->is_unbroken && number != reading->next_segment) {
        describe_missing(reading, reading->next_segment);
        reading->is_unbroken = false;
    }
    reading->next_segment = number + 1;
    char *path = segment_path(reading->log_path, number);
    struct event_reader *reader = event_reader_open(path, reading->damage);
    if (!reader)
        reading->is_unbroken = false;
    else if (reading->is_unbroken || start_from_checkpoint(reading, reader, number))
        replay_rest(reading, reader, path, is_last);
    else
        fail(reading->damage, "%s has a damaged checkpoint, so its events were not checked", path);
    event_reader_destroy(reader);
    free(path);
}

int replay_stored_log(struct stored_replay *stored, const char *log_path, struct error *damage,
                      struct error *err)
{
    *stored = (struct stored_replay){.live = replay_create()};
    struct reading reading = {
        .stored = stored, .log_path = log_path, .next_segment = FIRST_SEGMENT + 1, .damage = damage};
    uint64_t *later = later_segments(log_path);
    int result = read_first_segment(&reading, later == NULL, err);
    FOR_EACH (number, result == 0 ? later : NULL)
        read_later_segment(&reading, *number, *number == arrlast(later));
    if (reading.summary.segment >= reading.next_segment)
        describe_missing(&reading, reading.summary.segment);
    arrfree(later);
    mpi_model_retire(stored->live->mpi);
    stored->history = history_replay_open(stored->live, log_path, reading.summary);
    return result;
}

void stored_replay_free(struct stored_replay *stored)
{
    history_replay_close(stored->history);
    replay_destroy(stored->live);
}
