#include "probe/mpi/windows/sync_arguments.h"

#include "base/memory.h"
#include "probe/mpi/violation.h"

static const struct {
    int mode;
    enum window_assertion assertion;
} MODES[] = {{MPI_MODE_NOCHECK, ASSERTS_NO_CHECK},
             {MPI_MODE_NOSTORE, ASSERTS_NO_STORE},
             {MPI_MODE_NOPUT, ASSERTS_NO_PUT},
             {MPI_MODE_NOPRECEDE, ASSERTS_NO_PRECEDE},
             {MPI_MODE_NOSUCCEED, ASSERTS_NO_SUCCEED}};

static const struct {
    unsigned allowed;
    const char *fix;
} ASSERTION_RULES[ACTION_LIMIT] = {
    [ACTION_FENCE] = {ASSERTS_NO_STORE | ASSERTS_NO_PUT | ASSERTS_NO_PRECEDE | ASSERTS_NO_SUCCEED,
                      "give 0, or any of MPI_MODE_NOSTORE, MPI_MODE_NOPUT, MPI_MODE_NOPRECEDE and "
                      "MPI_MODE_NOSUCCEED."},
    [ACTION_POST] = {ASSERTS_NO_CHECK | ASSERTS_NO_STORE | ASSERTS_NO_PUT,
                     "give 0, or any of MPI_MODE_NOCHECK, MPI_MODE_NOSTORE and MPI_MODE_NOPUT."},
    [ACTION_START] = {ASSERTS_NO_CHECK, "give 0 or MPI_MODE_NOCHECK."},
    [ACTION_LOCK] = {ASSERTS_NO_CHECK, "give 0 or MPI_MODE_NOCHECK."},
};

static bool reject(struct call *call, const char *what, int value, const char *fix)
{
    struct violation violation = {.kind = VIOLATION_INVALID_ARGUMENT, .fix = fix, .is_excusable = true};
    violation_report(call, &violation, "%s is given the %s %d, which it does not take",
                     call->function->info.name, what, value);
    return false;
}

static bool read_assertions(struct call *call, struct sync *sync)
{
    int given = call_int(call, ROLE_ASSERTION);
    int rest = given;
    for (size_t i = 0; rest && i < COUNT_OF(MODES); i++) {
        if ((rest & MODES[i].mode) && (MODES[i].assertion & ASSERTION_RULES[sync->action].allowed)) {
            sync->assertions |= MODES[i].assertion;
            rest &= ~MODES[i].mode;
        }
    }
    return !rest || reject(call, "assertion", given, ASSERTION_RULES[sync->action].fix);
}

static bool read_lock_type(struct call *call, struct sync *sync)
{
    int type = call_int(call, ROLE_LOCK_TYPE);
    sync->lock = type == MPI_LOCK_SHARED ? EPOCH_SHARED_LOCK : EPOCH_EXCLUSIVE_LOCK;
    return type == MPI_LOCK_SHARED || type == MPI_LOCK_EXCLUSIVE ||
           reject(call, "lock type", type, "give MPI_LOCK_SHARED or MPI_LOCK_EXCLUSIVE, before the rank.");
}

static bool read_target(const struct call *call, const struct window *window, struct sync *sync)
{
    int target = call_int(call, FIELD_DESTINATION);
    sync->target = target == MPI_PROC_NULL ? NO_TARGET : target;
    return target == MPI_PROC_NULL || (target >= 0 && target < window->size);
}

/* The library is asked while the tables are not held: its own lock may belong to a thread that wants them. */
static void translate_group(struct call *call, int count, const int *ranks, int *members)
{
    MPI_Group whole = MPI_GROUP_NULL;
    call_release_tables(call);
    REAL(Win_get_group)(CALL_HANDLE(MPI_Win, call, FIELD_WINDOW), &whole);
    REAL(Group_translate_ranks)(CALL_HANDLE(MPI_Group, call, ROLE_GROUP), count, ranks, whole, members);
    REAL(Group_free)(&whole);
    call_hold_tables(call);
}

static bool report_stranger(struct call *call, const struct window *window, struct mark group_made_at)
{
    struct violation violation = {
        .kind = VIOLATION_INVALID_ARGUMENT,
        .places = {[1] = {group_made_at, "makes the group"}, [2] = {window->made.mark, "makes the window"}},
        .fix = "build the group from that of the window's communicator.",
        .is_excusable = true};
    violation_report(call, &violation, "%s is given a group with a process that does not share the window",
                     call->function->info.name);
    return false;
}

static bool read_group(struct call *call, const struct window *window, struct sync *sync)
{
    const struct handle *group = call_live_handle(call, HANDLE_GROUP, ROLE_GROUP);
    if (!group || group->group_size == 0)
        return group != NULL;
    int count = group->group_size;
    int *members = call_scratch(call, 2 * (size_t)count * sizeof *members);
    if (!members)
        return false;
    int *ranks = members + count;
    for (int i = 0; i < count; i++) {
        ranks[i] = i;
        members[i] = MPI_UNDEFINED;
    }
    translate_group(call, count, ranks, members);
    for (int i = 0; i < count; i++) {
        if (members[i] < 0 || members[i] >= window->size)
            return report_stranger(call, window, group->made_at);
    }
    sync->members = members;
    sync->member_count = count;
    return true;
}

bool sync_read_arguments(struct call *call, const struct window *window, struct sync *sync)
{
    sync->target = ALL_TARGETS;
    sync->lock = EPOCH_SHARED_LOCK;
    if (call_has(call, FIELD_DESTINATION) && !read_target(call, window, sync))
        return false;
    if (sync->action == ACTION_UNLOCK && sync->target >= 0)
        sync->lock = window->targets[sync->target].lock;
    return (!call_has(call, ROLE_LOCK_TYPE) || read_lock_type(call, sync)) &&
           (!call_has(call, ROLE_ASSERTION) || read_assertions(call, sync)) &&
           (!call_has(call, ROLE_GROUP) || read_group(call, window, sync));
}
