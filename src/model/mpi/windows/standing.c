/* The call's operation holds its action as `tag`, its target as `root` and its kind of lock as `ordinal`. */
#include "model/mpi/windows/standing.h"

#include "base/rank_set.h"
#include "model/mpi/communicators.h"

enum {
    ALL_TARGETS = PEER_NOBODY,
    /* Each of them may wait for all the others. */
    MAX_RIVALS = 256
};

void window_standing_destroy(struct window_standing *standing)
{
    if (!standing)
        return;
    for (int member = 0; member < standing->size; member++) {
        arrfree(standing->members[member].listed);
        arrfree(standing->members[member].post_group);
        arrfree(standing->members[member].start_group);
    }
    hmfree(standing->accounts);
    free(standing->members);
    free(standing);
}

static struct window_standing *standing_of(struct communicator *window)
{
    if (!window->standing) {
        window->standing = NEW(struct window_standing);
        window->standing->size = communicator_size(window);
        window->standing->members = allocate(arrlenu(window->ranks), sizeof(struct member_standing));
    }
    return window->standing;
}

/* Valid until the next one is opened. */
static struct account *open_account(struct window_standing *standing, int origin, int target)
{
    struct account_key key = {origin, target};
    ptrdiff_t index = hmgeti(standing->accounts, key);
    if (index < 0) {
        index = hmlen(standing->accounts);
        hmput(standing->accounts, key, (struct account){0});
    }
    return &standing->accounts[index].value;
}

static struct account account_of(struct window_standing *standing, int origin, int target)
{
    return hmget(standing->accounts, ((struct account_key){origin, target}));
}

static bool extend_list(struct window_standing *standing, struct member_standing *own,
                        const struct note *note)
{
    for (size_t i = 1; i < note->count; i++) {
        if (note->values[i] >= (uint64_t)standing->size || arrlen(own->listed) == standing->size)
            return false;
        arrput(own->listed, (int)note->values[i]);
    }
    return true;
}

static void take_list(struct member_standing *own, int **group)
{
    int *spent = *group;
    *group = own->listed;
    own->listed = spent;
    ARRAY_CLEAR(own->listed);
}

static void set_lock(struct window_standing *standing, const struct operation *call, enum access_epoch lock)
{
    if (call->root == ALL_TARGETS) {
        standing->members[call->member].locks_all = lock != EPOCH_UNKNOWN;
        return;
    }
    struct account *account = open_account(standing, call->member, call->root);
    account->lock = lock;
    if (!lock && !account->posts && !account->starts)
        (void)hmdel(standing->accounts, ((struct account_key){call->member, call->root}));
}

static void count_action(struct window_standing *standing, const struct operation *call,
                         const struct note *note)
{
    struct member_standing *own = &standing->members[call->member];
    switch (call->tag) {
    case ACTION_POST:
        take_list(own, &own->post_group);
        FOR_EACH (origin, own->post_group)
            open_account(standing, *origin, call->member)->posts++;
        break;
    case ACTION_START:
        take_list(own, &own->start_group);
        FOR_EACH (target, own->start_group)
            open_account(standing, call->member, *target)->starts++;
        break;
    case ACTION_COMPLETE:
        FOR_EACH (target, own->start_group)
            open_account(standing, call->member, *target)->completes++;
        break;
    case ACTION_LOCK:
        if (!(note_value(note, SYNC_AT_ASSERTIONS) & ASSERTS_NO_CHECK))
            set_lock(standing, call, (enum access_epoch)(note_value(note, SYNC_AT_LOCK) % EPOCH_LIMIT));
        break;
    case ACTION_UNLOCK:
        set_lock(standing, call, EPOCH_UNKNOWN);
        break;
    default:
        break;
    }
}

bool window_standing_apply(struct mpi_process *process, uint64_t handle, int64_t target,
                           struct operation *call, const struct note *note)
{
    uint64_t action = note_value(note, SYNC_AT_ACTION);
    struct binding window = binding_of(process, FIELD_WINDOW, handle);
    if (!window.comm || action > ACTION_FLUSH_LOCAL)
        return true;
    struct window_standing *standing = standing_of(window.comm);
    standing->is_in_doubt |= action == ACTION_DOUBT;
    if (action == ACTION_GROUP)
        return extend_list(standing, &standing->members[window.member], note);
    if (call->site->kind != KIND_WINDOW_SYNC || action == ACTION_DOUBT || target >= standing->size)
        return true;
    call->comm = window.comm;
    call->member = window.member;
    call->tag = (int)action;
    call->root = target < 0 ? ALL_TARGETS : (int)target;
    call->ordinal = note_value(note, SYNC_AT_LOCK);
    standing->members[window.member].moving_units = note_value(note, SYNC_AT_MOVING);
    count_action(standing, call, note);
    return true;
}

static void add_debtor(struct window_debtor **debtors, enum window_debt debt, int member)
{
    arrput(*debtors, ((struct window_debtor){debt, member}));
}

static void add_late_origins(struct window_debtor **debtors, const struct operation *call)
{
    struct window_standing *standing = call->comm->standing;
    FOR_EACH (origin, standing->members[call->member].post_group) {
        struct account account = account_of(standing, *origin, call->member);
        if (account.completes < account.posts)
            add_debtor(debtors, OWES_COMPLETE, *origin);
    }
}

static void add_targets(struct window_debtor **debtors, const struct operation *call)
{
    struct window_standing *standing = call->comm->standing;
    FOR_EACH (target, standing->members[call->member].start_group) {
        struct account account = account_of(standing, call->member, *target);
        add_debtor(debtors, account.posts < account.starts ? OWES_POST : OWES_PROGRESS, *target);
    }
}

/* Such a member keeps its lock for as long as its data takes. */
static bool is_in_unlock(const struct communicator *window, int member)
{
    const struct mpi_process *process = member_process(window, member);
    FOR_EACH (thread, process ? process->threads : NULL) {
        const struct open_call *call = mpi_thread_call(*thread);
        if (call && call->operation.comm == window && call->operation.tag == ACTION_UNLOCK)
            return true;
    }
    return !mpi_process_is_known(process);
}

struct lock {
    int origin;
    bool is_exclusive;
};

/* Vectors. */
struct window_locks {
    struct lock *all;
    struct lock **by_target;
    int *locking_all; /* members */
    int *releasing;
};

struct lock_survey {
    const struct communicator *key;
    struct window_locks value;
};

static struct window_locks gather_locks(const struct communicator *window)
{
    const struct window_standing *standing = window->standing;
    struct window_locks locks = {0};
    for (int member = 0; member < standing->size; member++) {
        arrput(locks.by_target, NULL);
        if (standing->members[member].locks_all)
            arrput(locks.locking_all, member);
        if (is_in_unlock(window, member))
            arrput(locks.releasing, member);
    }
    for (ptrdiff_t i = 0; i < hmlen(standing->accounts); i++) {
        struct account_key key = standing->accounts[i].key;
        enum access_epoch epoch = standing->accounts[i].value.lock;
        struct lock lock = {key.origin, epoch == EPOCH_EXCLUSIVE_LOCK};
        if (epoch)
            arrput(locks.all, lock);
        if (epoch && key.target >= 0 && key.target < arrlen(locks.by_target))
            arrput(locks.by_target[key.target], lock);
    }
    return locks;
}

static struct window_locks locks_of(const struct communicator *window, struct lock_survey **surveys)
{
    if (hmgeti(*surveys, window) < 0)
        hmput(*surveys, window, gather_locks(window));
    return hmget(*surveys, window);
}

void lock_surveys_free(struct lock_survey *surveys)
{
    for (ptrdiff_t i = 0; i < hmlen(surveys); i++) {
        struct window_locks *locks = &surveys[i].value;
        FOR_EACH (of_target, locks->by_target)
            arrfree(*of_target);
        arrfree(locks->by_target);
        arrfree(locks->all);
        arrfree(locks->locking_all);
        arrfree(locks->releasing);
    }
    hmfree(surveys);
}

static void add_movers(struct window_debtor **debtors, const struct operation *call, const int *releasing)
{
    if (call->root == ALL_TARGETS) {
        for (int member = 0; member < call->comm->standing->size; member++)
            add_debtor(debtors, OWES_PROGRESS, member);
        return;
    }
    int *movers = NULL;
    FOR_EACH (member, releasing) {
        if (*member != call->member)
            arrput(movers, *member);
    }
    if (call->root >= 0 && call->root < call->comm->standing->size)
        rank_set_add(&movers, call->root);
    FOR_EACH (member, movers)
        add_debtor(debtors, OWES_PROGRESS, *member);
    arrfree(movers);
}

/* A library may grant a lock as late as its release, and may queue a shared one behind an exclusive one. So
 * all who have asked for a target's lock are rivals, once any of them wants it for itself. */
static void add_rivals(struct window_debtor **debtors, const struct operation *call,
                       struct window_locks locks)
{
    bool is_contested = call->ordinal == EPOCH_EXCLUSIVE_LOCK;
    const struct lock *rivals = locks.all;
    if (call->root != ALL_TARGETS)
        rivals = call->root >= 0 && call->root < arrlen(locks.by_target) ? locks.by_target[call->root] : NULL;
    for (ptrdiff_t i = 0; i < arrlen(rivals) && arrlen(*debtors) <= MAX_RIVALS; i++) {
        is_contested |= rivals[i].is_exclusive;
        if (rivals[i].origin != call->member)
            add_debtor(debtors, OWES_UNLOCK, rivals[i].origin);
    }
    for (ptrdiff_t i = 0; is_contested && i < arrlen(locks.locking_all) && arrlen(*debtors) <= MAX_RIVALS;
         i++) {
        if (locks.locking_all[i] != call->member)
            add_debtor(debtors, OWES_UNLOCK, locks.locking_all[i]);
    }
    if (!is_contested || arrlen(*debtors) > MAX_RIVALS)
        arrfree(*debtors);
    if (*debtors)
        add_movers(debtors, call, locks.releasing);
}

struct window_debtor *window_debtors_of(const struct operation *call, struct lock_survey **surveys)
{
    struct window_debtor *debtors = NULL;
    if (!call->comm->standing || call->comm->standing->is_in_doubt)
        return NULL;
    if (call->tag == ACTION_WAIT)
        add_late_origins(&debtors, call);
    else if (call->tag == ACTION_START || call->tag == ACTION_COMPLETE)
        add_targets(&debtors, call);
    else if (call->tag >= ACTION_LOCK)
        add_rivals(&debtors, call, locks_of(call->comm, surveys));
    FOR_EACH (debtor, debtors) {
        if (debtor->debt != OWES_PROGRESS)
            return debtors;
    }
    arrfree(debtors);
    return NULL;
}

uint64_t window_moving_bytes(const struct operation *call)
{
    uint64_t units = call->comm->standing->members[call->member].moving_units;
    return units < UINT64_MAX / MOVING_UNIT ? (units + 1) * MOVING_UNIT : UINT64_MAX;
}
