#include "launch/archive.h"

#include "base/clock.h"
#include "launch/idle_core.h"
#include "log/segments.h"
#include "model/checkpoint/checkpoint.h"

/* Shares of the size. */
enum {
    /* The reports and the source lines are written at the end. */
    REPORT_DIVISOR = 16,
    REPORT_BYTES_PER_SITE = 1024,
    /* The first segment takes most of what is left, so that a run that fits has one file and no extra work.
     */
    EIGHTHS = 8,
    EIGHTHS_IN_FIRST_SEGMENT = 6,
    EIGHTHS_IN_LATER_SEGMENT = 1,
    EIGHTHS_IN_ANY_SEGMENT = 7,
};

/* The history's pace. */
enum {
    /* It stays this far behind, so that it is told in time of a call that fails or is soon cancelled. */
    LAG_BYTES = 1024 * 1024,
    /* Enough to get through the first segment before the room is used up. */
    BYTES_PER_NEW_BYTE = 4,
    /* Of the run's time, what it takes before it must. */
    SPARE_TIME_DIVISOR = 100,
    SPARE_TIME_AFTER_MS = 30 * 1000,
    GRACE_EVERY_MS = 10 * 60 * 1000,
    SLICE_MS = 5,
    STILL_SLICE_MS = 100,
    /* These two come between two collections. A rank that waits for its ring gives up after ten seconds. */
    DUE_SLICE_MS = 500,
    LONGEST_STALL_MS = 3000,
};

struct segment {
    uint64_t number;
    uint64_t size; /* on disk */
    uint64_t checkpoint_size;
    uint64_t bytes_before; /* of events, unpacked */
    uint64_t calls_before;
};

struct archive {
    struct journal *journal;
    struct replay *live;
    const char *log_path;
    struct archive_limits limits;
    struct history_replay *history;
    struct error failure; /* empty unless a file could not be written */

    struct segment *segments; /* a vector of those that are stored, oldest first */
    uint64_t summary_size;
    uint64_t bytes; /* of events so far, unpacked */
    uint64_t bytes_when_tended;
    bool has_told_of_excess;

    uint64_t start_ms;
    uint64_t busy_ns; /* the history's, while the ranks may have needed the core or the agent */
    uint64_t busy_ns_when_tended;
    uint64_t due_bytes;
};

static uint64_t room_for_events(const struct archive *archive)
{
    uint64_t size = archive->limits.max_size;
    uint64_t reserve = size / REPORT_DIVISOR + REPORT_BYTES_PER_SITE * shlenu(archive->live->run->sites);
    return size - (reserve < size / 2 ? reserve : size / 2);
}

static uint64_t size_on_disk(const struct archive *archive)
{
    /* A new summary lies beside the old one for a moment. */
    uint64_t size = 2 * archive->summary_size;
    FOR_EACH (segment, archive->segments)
        size += segment->size;
    return size;
}

static uint64_t segment_of_history(const struct archive *archive)
{
    return history_replay_summary(archive->history)->segment;
}

static uint64_t lag_of_history(const struct archive *archive)
{
    const struct segment *its = &archive->segments[segment_of_history(archive) - archive->segments[0].number];
    return archive->bytes - its->bytes_before - history_replay_progress(archive->history);
}

static uint64_t busy_step(struct archive *archive)
{
    uint64_t start_ns = clock_nanoseconds();
    uint64_t bytes = history_replay_step(archive->history);
    archive->busy_ns += clock_nanoseconds() - start_ns;
    archive->due_bytes -= bytes < archive->due_bytes ? bytes : archive->due_bytes;
    return bytes;
}

static uint64_t stall_ms(const struct archive *archive)
{
    return (archive->busy_ns - archive->busy_ns_when_tended) / NANOSECONDS_PER_MILLISECOND;
}

static bool ranks_may_wait(const struct archive *archive)
{
    uint64_t run_ms = clock_milliseconds() - archive->start_ms;
    uint64_t allowed_ms = archive->limits.grace_ms * (GRACE_EVERY_MS + run_ms) / GRACE_EVERY_MS;
    return archive->limits.is_thorough || archive->busy_ns / NANOSECONDS_PER_MILLISECOND < allowed_ms;
}

/* Returns false if it must be left for later, although the log then outgrows its room for a while. */
static bool take_history_past_oldest(struct archive *archive)
{
    uint64_t oldest = archive->segments[0].number;
    while (segment_of_history(archive) == oldest && ranks_may_wait(archive)) {
        if (stall_ms(archive) > LONGEST_STALL_MS && archive->limits.is_thorough)
            return false;
        if (stall_ms(archive) > LONGEST_STALL_MS || busy_step(archive) == 0)
            break;
    }
    if (segment_of_history(archive) == oldest)
        history_replay_skip(archive->history, archive->segments[1].calls_before);
    return true;
}

static bool save_summary(struct archive *archive)
{
    uint8_t *summary = summary_to_bytes(history_replay_summary(archive->history));
    uint8_t *image = event_file_image(PREFACE_SUMMARY, summary);
    bool is_saved = event_file_save(archive->log_path, image, &archive->failure) == 0;
    archive->summary_size = arrlenu(image);
    arrfree(image);
    arrfree(summary);
    return is_saved;
}

/* The summary goes first, so that a kill at any moment loses nothing. It replaces the first segment. */
static bool drop_oldest(struct archive *archive)
{
    if (arrlen(archive->segments) == 1 || !take_history_past_oldest(archive))
        return false;
    history_replay_summary(archive->history)->dropped_calls = archive->segments[1].calls_before;
    if (!save_summary(archive))
        return false;
    if (archive->segments[0].number != FIRST_SEGMENT)
        segment_remove(archive->log_path, archive->segments[0].number);
    arrdel(archive->segments, 0);
    return true;
}

static void make_room(struct archive *archive, uint64_t size)
{
    while (size_on_disk(archive) + size > room_for_events(archive)) {
        if (!drop_oldest(archive))
            return;
    }
}

/* The live replay must stand at the end of what is stored. */
static void start_segment(struct archive *archive)
{
    uint8_t *checkpoint = checkpoint_of(archive->live);
    uint8_t *image = event_file_image(PREFACE_CHECKPOINT, checkpoint);
    struct segment next = {.number = arrlast(archive->segments).number + 1,
                           .size = arrlenu(image),
                           .checkpoint_size = arrlenu(image),
                           .bytes_before = archive->bytes,
                           .calls_before = run_call_count(archive->live->run)};
    char *path = segment_path(archive->log_path, next.number);
    make_room(archive, next.size);
    if (event_file_save(path, image, &archive->failure) == 0 &&
        event_writer_move_on(archive->journal->writer, path, &archive->failure) == 0)
        arrput(archive->segments, next);
    else
        segment_remove(archive->log_path, next.number);
    if (2 * next.size > room_for_events(archive) && !archive->has_told_of_excess) {
        archive->has_told_of_excess = true;
        tell_user(
            "--max-size is too small for a checkpoint of this job, so the run directory will outgrow it");
    }
    free(path);
    arrfree(image);
    arrfree(checkpoint);
}

static bool newest_segment_takes(const struct archive *archive, uint64_t eighths)
{
    const struct segment *newest = &arrlast(archive->segments);
    return archive->limits.max_size && archive->journal->writer && !archive->failure.text[0] &&
           newest->size >= room_for_events(archive) / EIGHTHS * eighths &&
           newest->size >= 2 * newest->checkpoint_size;
}

static bool segment_is_full(const struct archive *archive)
{
    return newest_segment_takes(archive, archive_is_segmented(archive) ? EIGHTHS_IN_LATER_SEGMENT
                                                                       : EIGHTHS_IN_FIRST_SEGMENT);
}

/* No check reads the times, so they give way where one collection would fill the room. */
static enum admission admit_block(void *context, enum lane lane, uint64_t size, struct error *err)
{
    struct archive *archive = context;
    uint64_t most = room_for_events(archive) / EIGHTHS * EIGHTHS_IN_ANY_SEGMENT;
    if (archive->limits.max_size && lane == LANE_TIMES && arrlast(archive->segments).size + size >= most)
        return BLOCK_LEFT_OUT;
    if (archive->limits.max_size)
        make_room(archive, size);
    if (archive->failure.text[0]) {
        *err = archive->failure;
        return BLOCK_FAILED;
    }
    arrlast(archive->segments).size += size;
    return BLOCK_ADMITTED;
}

/* A checkpoint between two collections has the least under way, so one amid a collection is the last resort.
 */
static void notice_stored(void *context, uint64_t batch_size)
{
    struct archive *archive = context;
    archive->bytes += batch_size;
    if (archive_is_segmented(archive))
        archive->due_bytes += BYTES_PER_NEW_BYTE * batch_size;
    if (newest_segment_takes(archive, EIGHTHS_IN_ANY_SEGMENT))
        start_segment(archive);
}

struct archive *archive_create(struct journal *journal, struct replay *live, const char *log_path,
                               struct archive_limits limits)
{
    struct archive *archive = NEW(struct archive);
    *archive = (struct archive){.journal = journal,
                                .live = live,
                                .log_path = log_path,
                                .limits = limits,
                                .history = history_replay_open(live, log_path, (struct summary){0}),
                                .start_ms = clock_milliseconds()};
    arrput(archive->segments, (struct segment){.number = FIRST_SEGMENT});
    event_writer_set_keeper(journal->writer, (struct event_keeper){admit_block, notice_stored, archive});
    return archive;
}

void archive_destroy(struct archive *archive)
{
    if (!archive)
        return;
    history_replay_close(archive->history);
    arrfree(archive->segments);
    free(archive);
}

static void do_what_is_due(struct archive *archive)
{
    while (archive->due_bytes > 0 && stall_ms(archive) < DUE_SLICE_MS) {
        if (lag_of_history(archive) <= LAG_BYTES || !ranks_may_wait(archive) || busy_step(archive) == 0)
            archive->due_bytes = 0;
    }
}

static bool has_spare_time(const struct archive *archive)
{
    uint64_t run_ms = clock_milliseconds() - archive->start_ms;
    return run_ms > SPARE_TIME_AFTER_MS && archive->busy_ns / NANOSECONDS_PER_MILLISECOND <
                                               (run_ms - SPARE_TIME_AFTER_MS) / SPARE_TIME_DIVISOR;
}

/* Returns whether it has come that close. */
static bool take_free_slice(struct archive *archive, uint64_t lag, uint64_t slice_ms)
{
    uint64_t end_ms = clock_milliseconds() + slice_ms;
    while (lag_of_history(archive) > lag && clock_milliseconds() < end_ms) {
        if (history_replay_step(archive->history) == 0)
            break;
    }
    return lag_of_history(archive) <= lag;
}

void archive_tend(struct archive *archive)
{
    /* Ranks that fill a batch in every collection need the agent more than the core. */
    bool is_calm = archive->bytes == archive->bytes_when_tended;
    if (segment_is_full(archive))
        journal_store(archive->journal);
    if (segment_is_full(archive))
        start_segment(archive);
    archive->busy_ns_when_tended = archive->busy_ns;
    do_what_is_due(archive);
    if (lag_of_history(archive) > LAG_BYTES) {
        if (is_calm && node_has_idle_core())
            take_free_slice(archive, LAG_BYTES, SLICE_MS);
        else if (has_spare_time(archive))
            busy_step(archive);
    }
    archive->bytes_when_tended = archive->bytes;
}

bool archive_catch_up(struct archive *archive)
{
    journal_store(archive->journal);
    /* Even with nothing to take, it must hear what the live replay has learnt. */
    history_replay_step(archive->history);
    return archive->journal->writer && take_free_slice(archive, 0, STILL_SLICE_MS);
}

struct history_replay *archive_history(const struct archive *archive)
{
    return archive->history;
}

bool archive_is_segmented(const struct archive *archive)
{
    return arrlast(archive->segments).number != FIRST_SEGMENT;
}

void archive_seal(struct archive *archive)
{
    if (archive->segments[0].number != FIRST_SEGMENT && archive->journal->writer && !save_summary(archive))
        tell_user("%s", archive->failure.text);
}
