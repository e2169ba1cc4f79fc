#include "agent/memory_watch.h"

#include <unistd.h>

#include "agent/cgroup.h"
#include "base/clock.h"
#include "base/containers.h"
#include "base/proc.h"
#include "base/text.h"
#include "log/system_word.h"

/* Sizes are read less often where there are many processes, so that the cost stays the same. */
enum {
    SAMPLE_EVERY_MS = 100,
    SIZES_PER_SAMPLE = 8,
    STATM_TEXT_SIZE = 128,
    DECIMAL = 10
};

static const char NODE_COUNTER[] = "/proc/vmstat";

struct kill_counter {
    char *path;
    uint64_t explained; /* so many kills struck others */
};

struct subject {
    uint32_t process;
    struct life life;              /* a copy, whose descriptors are not used */
    struct kill_counter *counters; /* a vector, the narrowest first */
    uint64_t limit_bytes;
    uint64_t resident_bytes;
};

struct memory_watch {
    struct subject *subjects; /* a vector */
    size_t next_to_size;
    uint64_t sampled_ms;
    uint64_t node_kills;
};

struct memory_watch *memory_watch_create(void)
{
    return NEW(struct memory_watch);
}

static void subject_free(struct subject *subject)
{
    FOR_EACH (counter, subject->counters)
        free(counter->path);
    arrfree(subject->counters);
}

void memory_watch_destroy(struct memory_watch *watch)
{
    FOR_EACH (subject, watch->subjects)
        subject_free(subject);
    arrfree(watch->subjects);
    free(watch);
}

/* A process that is dying has given its memory back, and keeps the reading before. */
static void read_size(struct subject *subject)
{
    char text[STATM_TEXT_SIZE];
    const char *resident =
        proc_read(subject->life.pid, "statm", text, sizeof text) > 0 ? strchr(text, ' ') : NULL;
    uint64_t pages = resident ? strtoull(resident, NULL, DECIMAL) : 0;
    if (pages)
        subject->resident_bytes = pages * (uint64_t)getpagesize();
}

static void add_counter(struct subject *subject, const char *path)
{
    uint64_t kills = 0;
    if (read_kill_count(path, &kills))
        arrput(subject->counters, ((struct kill_counter){text_copy(path), kills}));
}

void memory_watch_add(struct memory_watch *watch, uint32_t process, const struct life *life)
{
    if (!life->pid)
        return;
    char *membership = text_format("/proc/%d/cgroup", life->pid);
    struct memory_cgroup cgroup = memory_cgroup_find(membership, "/proc/self/mounts");
    struct subject subject = {.process = process, .life = *life, .limit_bytes = cgroup.limit_bytes};
    FOR_EACH (path, cgroup.kill_counters)
        add_counter(&subject, *path);
    add_counter(&subject, NODE_COUNTER);
    arrput(watch->subjects, subject);
    texts_free(cgroup.kill_counters);
    free(membership);
}

static void excuse_if_unharmed(struct subject *subject)
{
    FOR_EACH (counter, subject->counters) {
        uint64_t kills = 0;
        if (read_kill_count(counter->path, &kills) && kills != counter->explained &&
            !life_is_doomed(&subject->life))
            counter->explained = kills;
    }
}

void memory_watch_sample(struct memory_watch *watch)
{
    uint64_t now_ms = clock_milliseconds();
    size_t count = arrlenu(watch->subjects);
    if (count == 0 || now_ms - watch->sampled_ms < SAMPLE_EVERY_MS)
        return;
    watch->sampled_ms = now_ms;
    for (size_t i = 0; i < count && i < SIZES_PER_SAMPLE; i++)
        read_size(&watch->subjects[watch->next_to_size++ % count]);

    /* No cgroup's count moves unless the node's does. */
    uint64_t kills = 0;
    if (!read_kill_count(NODE_COUNTER, &kills) || kills == watch->node_kills)
        return;
    watch->node_kills = kills;
    FOR_EACH (subject, watch->subjects)
        excuse_if_unharmed(subject);
}

/* One kill explains one death. */
static void claim_kill(struct memory_watch *watch, const struct subject *victim)
{
    FOR_EACH (claimed, victim->counters) {
        uint64_t kills = 0;
        FOR_EACH (other, read_kill_count(claimed->path, &kills) ? watch->subjects : NULL) {
            FOR_EACH (counter, other->counters)
                counter->explained += counter->explained < kills && strcmp(counter->path, claimed->path) == 0;
        }
    }
}

/* The narrowest counter that still exists decides. */
static enum system_word word_on_death(const struct subject *subject)
{
    FOR_EACH (counter, subject->counters) {
        uint64_t kills = 0;
        if (!read_kill_count(counter->path, &kills))
            continue;
        if (kills <= counter->explained)
            return WORD_NONE;
        return strcmp(counter->path, NODE_COUNTER) == 0 ? WORD_MEMORY_KILL_ON_NODE : WORD_MEMORY_KILL;
    }
    return WORD_NONE;
}

void memory_watch_note_death(struct memory_watch *watch, uint32_t process, struct journal *journal)
{
    ptrdiff_t index = arrlen(watch->subjects) - 1;
    while (index >= 0 && watch->subjects[index].process != process)
        index--;
    if (index < 0)
        return;
    struct subject subject = watch->subjects[index];
    arrdelswap(watch->subjects, index);
    enum system_word word = word_on_death(&subject);
    if (word != WORD_NONE) {
        claim_kill(watch, &subject);
        journal_note(journal, NOTE_SYSTEM_WORD,
                     VALUES(process, word, subject.resident_bytes, subject.limit_bytes), NULL);
    }
    subject_free(&subject);
}
