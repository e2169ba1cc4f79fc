#include "log/ring_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/proc.h"

enum {
    FULL_RING_PATIENCE_MS = 10 * MILLISECONDS_PER_SECOND,
    /* A dying process closes its highest descriptors first, so the agent hears of it before the launcher
     * does. */
    LIFE_DESCRIPTOR_FLOOR = 900,
    /* The file system keeps a link this short in its inode. */
    SHORT_LINK_SIZE = 120,
    /* Time for an agent to give up on TCP and turn to the run directory. */
    DELIVERY_PATIENCE_MS = 3000,
};

_Static_assert((NOTE_MAX_VALUES + NOTE_FRAMING_VARINTS) * VARINT_MAX_BYTES + NOTE_MAX_TEXT <= RING_MAX_RECORD,
               "every note fits the room that the writer waits for");

static uint8_t scratch[RING_MAX_RECORD];
static int life_descriptor = -1;
static struct stat life_pipe;

static void close_keeping_errno(int descriptor)
{
    int saved = errno;
    close(descriptor);
    errno = saved;
}

struct ring_hub *ring_hub_join(const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" RING_HUB_NAME, folder);
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return NULL;
    struct ring_hub *hub = mmap(NULL, sizeof *hub, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close_keeping_errno(file);
    if (hub == MAP_FAILED)
        return NULL;
    if (hub->layout != RING_LAYOUT) {
        munmap(hub, sizeof *hub);
        errno = EPROTO;
        return NULL;
    }
    /* Where Yama lets only ancestors trace a process, an agent could take no stacks under srun or on a far
     * node. */
    if (hub->pid_namespace == proc_own_pid_namespace())
        prctl(PR_SET_PTRACER, hub->agent);

    return hub;
}

/* Space is taken now, because a store to a page that a full file system cannot supply would kill the program.
 */
static int preallocate(int file, size_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size)
        errno = EFBIG;
    else
        errno = posix_fallocate(file, 0, (off_t)size);
    return errno ? -1 : 0;
}

static int map_ring(struct ring_writer *writer, int file)
{
    const int access = PROT_READ | PROT_WRITE;
    size_t lane_size = writer->lane_size;
    size_t total = RING_HEADER_SIZE + lane_size * 2 * LANE_COUNT;
    uint8_t *area = mmap(NULL, total, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED)
        return -1;
    bool mapped = mmap(area, RING_HEADER_SIZE, access, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED;
    writer->header = (struct ring_header *)area;
    for (size_t lane = 0; lane < LANE_COUNT && mapped; lane++) {
        uint8_t *bytes = area + RING_HEADER_SIZE + 2 * lane * lane_size;
        off_t offset = (off_t)(RING_HEADER_SIZE + lane * lane_size);
        mapped =
            mmap(bytes, lane_size, access, MAP_SHARED | MAP_FIXED | MAP_POPULATE, file, offset) !=
                MAP_FAILED &&
            mmap(bytes + lane_size, lane_size, access, MAP_SHARED | MAP_FIXED, file, offset) != MAP_FAILED;
        writer->lanes[lane] =
            (struct lane_writer){&writer->header->head[lane], lane_size, (uintptr_t)bytes, bytes};
    }
    if (!mapped)
        munmap(area, total);
    return mapped ? 0 : -1;
}

static int open_life_pipe(const char *ring_path)
{
    char path[PATH_MAX + sizeof RING_LIFE_SUFFIX];
    snprintf(path, sizeof path, "%s" RING_LIFE_SUFFIX, ring_path);
    if (mkfifo(path, S_IRUSR | S_IWUSR) < 0 || (life_descriptor = open(path, O_RDWR | O_CLOEXEC)) < 0)
        return -1;
    int high = fcntl(life_descriptor, F_DUPFD_CLOEXEC, LIFE_DESCRIPTOR_FLOOR);
    if (high >= 0) {
        close(life_descriptor);
        life_descriptor = high;
    }
    return fstat(life_descriptor, &life_pipe);
}

void ring_close_life_pipe(void)
{
    /* The program may have closed it, and have the number for something else. */
    struct stat now;
    if (fstat(life_descriptor, &now) == 0 && now.st_dev == life_pipe.st_dev && now.st_ino == life_pipe.st_ino)
        close(life_descriptor);
}

int ring_writer_open(struct ring_writer *writer, struct ring_hub *hub, const char *folder, uint32_t process,
                     uint32_t lane_size)
{
    *writer = (struct ring_writer){.hub = hub, .stream = ++hub->last_stream, .lane_size = lane_size};
    if (writer->stream >= (hub->is_far ? STREAMS_PER_FAR_NODE : MAX_STREAMS)) {
        errno = EMFILE;
        return -1;
    }
    /* The folder may be another agent's by now. */
    if (hub->is_far && hub->closed) {
        errno = EPIPE;
        return -1;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%u", folder, writer->stream);
    int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0)
        return -1;
    bool ready = preallocate(file, RING_HEADER_SIZE + (size_t)LANE_COUNT * lane_size) == 0 &&
                 map_ring(writer, file) == 0 && (process != 0 || open_life_pipe(path) == 0);
    close_keeping_errno(file);
    if (!ready)
        return -1;

    writer->header->process = process ? process : writer->stream;
    writer->header->pid = getpid();
    writer->header->pid_namespace = proc_own_pid_namespace();
    ssize_t length = process ? 0 : proc_read(getpid(), "cmdline", writer->header->command, RING_COMMAND_SIZE);
    writer->header->command_length = length > 0 ? (uint32_t)length : 0;
    writer->header->lane_size = lane_size;
    writer->header->layout = RING_LAYOUT;
    return 0;
}

void ring_report_trouble(const char *folder, const char *format, ...)
{
    char path[PATH_MAX];
    char reason[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    snprintf(path, sizeof path, "%s/" RING_TROUBLE_PREFIX "%d", folder, getpid());
    if (symlink(reason, path) < 0 && errno == ENOSPC) {
        reason[SHORT_LINK_SIZE] = '\0';
        (void)!symlink(reason, path);
    }
}

void ring_await_delivery(struct ring_hub *hub)
{
    if (!hub->is_far)
        return;
    int saved_errno = errno;
    uint64_t ticket = ++hub->tickets_drawn;
    uint64_t deadline_ms = clock_milliseconds() + DELIVERY_PATIENCE_MS;
    while (hub->tickets_served < ticket && !hub->closed && clock_milliseconds() < deadline_ms)
        sleep_milliseconds(1);
    errno = saved_errno;
}

void ring_writer_give_up(struct ring_writer *writer)
{
    writer->header->gave_up = true;
    for (size_t lane = 0; lane < LANE_COUNT; lane++) {
        writer->unseen_heads[lane] = 0;
        writer->lanes[lane] =
            (struct lane_writer){&writer->unseen_heads[lane], sizeof scratch, (uintptr_t)scratch, scratch};
    }
}

static bool take_free_space(struct ring_writer *writer, enum lane lane)
{
    struct lane_writer *out = &writer->lanes[lane];
    uint64_t position = ring_position(writer, lane);
    uint64_t used = position - atomic_load_explicit(&writer->header->tail[lane], memory_order_acquire);
    if (used > writer->lane_size - RING_MAX_RECORD)
        return false;
    out->origin = (uintptr_t)(out->bytes + position % writer->lane_size) - position;
    out->limit = position + (writer->lane_size - used);
    return true;
}

void ring_writer_find_room(struct ring_writer *writer, enum lane lane)
{
    int saved_errno = errno;
    /* Counting naps, not reading a clock, so that a job that was suspended as a whole does not lose patience.
     */
    for (unsigned naps = 0; writer->header->gave_up || !take_free_space(writer, lane); naps++) {
        if (writer->header->gave_up || writer->hub->closed || naps == FULL_RING_PATIENCE_MS) {
            ring_writer_give_up(writer);
            break;
        }
        sleep_milliseconds(1);
    }
    errno = saved_errno;
}
