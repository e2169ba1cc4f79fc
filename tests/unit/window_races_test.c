/* The search for races between one-sided accesses, against comparing every pair byte by byte. */
#include "model/mpi/windows/races.h"
#include "support/testing.h"

enum {
    ROUNDS = 300,
    INTERVALS = 200,
    RANGE = 400,
    LONGEST = 30,
    RANKS = 3,
    TARGET = RANKS, /* one more, which makes no access */
    ACCESSES = 30,
    WINDOW_BYTES = 64,
    BARRIER_ODDS = 8,
    MANY = 3 * MAX_ACCESSES_PER_TARGET
};

static bool mark_found(size_t number, void *context)
{
    ((int *)context)[number]++;
    return true;
}

static void the_tree_finds_just_the_intervals_that_overlap(void **state)
{
    (void)state;
    random_seed(1);
    struct interval_tree tree = {0};
    for (int round = 0; round < ROUNDS; round++) {
        struct interval kept[INTERVALS];
        size_t count = 0;
        for (int i = 0; i < INTERVALS; i++) {
            int low = random_below(RANGE) - RANGE / 2;
            struct interval interval = {low, low + 1 + random_below(LONGEST), random_below(2)};
            size_t equal = 0;
            while (equal < count && (kept[equal].low != low || kept[equal].high != interval.high ||
                                     kept[equal].owner != interval.owner))
                equal++;
            assert_int_equal(interval_tree_put(&tree, interval), equal);
            kept[equal] = interval;
            count += equal == count;
        }
        int found[INTERVALS] = {0};
        int low = random_below(RANGE) - RANGE / 2;
        int high = low + 1 + random_below(LONGEST);
        assert_true(interval_tree_visit(&tree, low, high, mark_found, found));
        for (size_t i = 0; i < count; i++)
            assert_int_equal(found[i], kept[i].low < high && low < kept[i].high);
        interval_tree_clear(&tree);
    }
    interval_tree_free(&tree);
}

struct world {
    struct job job;
    struct mpi_process processes[RANKS + 1];
    struct actor actors[RANKS + 1];
    struct actor *actor_list[RANKS + 1];
    int *ranks;
    struct fault_entry *faults;
    struct race_search search;
    struct access_set set;
    const struct type_map *maps[2]; /* one byte, and two with a hole between them */
};

static void world_open(struct world *world)
{
    *world = (struct world){.job.size = RANKS + 1};
    for (int rank = 0; rank <= RANKS; rank++) {
        world->processes[rank] = (struct mpi_process){.job = &world->job, .rank = rank};
        world->actors[rank].process = &world->processes[rank];
        world->actor_list[rank] = &world->actors[rank];
        arrput(world->ranks, rank);
    }
    world->search = (struct race_search){.job = &world->job,
                                         .order = hidden_order_create(RANKS + 1),
                                         .actors = world->actor_list,
                                         .faults = &world->faults};
    world->maps[0] = type_map_of_basic(BASIC_BYTE, 1);
    world->maps[1] = type_map_of_blocks(&(struct type_block){world->maps[0], 0, 2, 2}, 1, 4);
}

static void world_close(struct world *world)
{
    access_set_free(&world->set, &world->search);
    assert_int_equal(world->search.accesses, 0);
    hidden_order_destroy(world->search.order);
    faults_free(world->faults);
    for (int rank = 0; rank <= RANKS; rank++)
        clock_release(world->actors[rank].clock);
    type_map_release(world->maps[1]);
    type_map_release(world->maps[0]);
    arrfree(world->ranks);
}

static void barrier(struct world *world)
{
    struct vector_clock *all = NULL;
    for (int rank = 0; rank <= RANKS; rank++)
        clock_advance(&all, NO_HOLDER, RANKS + 1, rank, actor_tick(&world->actors[rank]));
    for (int rank = 0; rank <= RANKS; rank++)
        actor_learn(&world->actors[rank], all);
    clock_release(all);
}

/* Under a lock, it is flushed at once. */
static void perform(struct world *world, struct access access)
{
    struct actor *actor = &world->actors[access.rank];
    bool is_locked = access.epoch == EPOCH_SHARED_LOCK;
    type_map_span(access.data.map, access.data.count, &access.low, &access.high);
    access.low += access.data.origin;
    access.high += access.data.origin;
    access.target = TARGET;
    access.writes = access.class != ACCESS_GET;
    access.start = (struct moment){actor_tick(actor), actor->clock};
    if (is_locked) {
        access.completion = NEW(struct completion);
        access.completion->references = 1;
    }
    access_set_add(&world->set, &world->search, world->ranks, is_locked ? ERA_OF_LOCKS : 1, &access);
    if (is_locked)
        access.completion->at = moment_now(actor);
    completion_release(access.completion);
}

struct truth {
    struct site site;
    struct access access;
    uint64_t bytes;
    int barriers;
};

static void choose(struct truth *truth, const struct world *world, enum access_epoch epoch)
{
    static const char *const OPERATIONS[] = {"MPI_SUM", "MPI_MAX"};
    int has_holes = random_below(2);
    struct type_data data = {world->maps[has_holes], 1 + random_below(2),
                             random_below(WINDOW_BYTES - LONGEST)};
    enum access_class class = (enum access_class)random_below(ACCESS_CLASSES);
    truth->access = (struct access){.site = &truth->site,
                                    .class = class,
                                    .epoch = epoch,
                                    .rank = random_below(RANKS),
                                    .operation = class == ACCESS_ATOMIC ? OPERATIONS[random_below(2)] : NULL,
                                    .data = data};
    truth->bytes = 0;
    for (int64_t i = 0; i < data.count * data.map->size; i++)
        truth->bytes |= 1ULL << (data.origin + (i << has_holes));
}

static bool race_slowly(const struct truth *first, const struct truth *second)
{
    const struct access *one = &first->access;
    const struct access *other = &second->access;
    bool is_one_rank = one->rank == other->rank;
    if (!(first->bytes & second->bytes) || (one->class == ACCESS_GET && other->class == ACCESS_GET))
        return false;
    if (one->class == ACCESS_ATOMIC && other->class == ACCESS_ATOMIC &&
        (is_one_rank || one->operation == other->operation))
        return false;
    return one->epoch == EPOCH_FENCE || (!is_one_rank && first->barriers == second->barriers);
}

/* Of a rank's accesses with one class and extent, only the last need be remembered. */
static bool may_be_forgotten(const struct truth *truths, int first, int second)
{
    for (int i = first + 1; i < second; i++) {
        if (truths[i].access.rank == truths[first].access.rank &&
            truths[i].access.class == truths[first].access.class &&
            truths[i].access.data.origin == truths[first].access.data.origin)
            return true;
    }
    return false;
}

static bool was_reported(const struct world *world, const struct site *first, const struct site *second)
{
    for (ptrdiff_t i = 0; i < hmlen(world->faults); i++) {
        if (world->faults[i].key.sites[0] == second && world->faults[i].key.sites[1] == first)
            return true;
    }
    return false;
}

static void random_accesses_race_as_defined(void **state)
{
    (void)state;
    random_seed(2);
    int races = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct world world;
        struct truth truths[ACCESSES];
        int barriers = 0;
        world_open(&world);
        for (int i = 0; i < ACCESSES; i++) {
            if (random_below(BARRIER_ODDS) == 0) {
                barrier(&world);
                barriers++;
            }
            truths[i].barriers = barriers;
            choose(&truths[i], &world, round % 2 ? EPOCH_FENCE : EPOCH_SHARED_LOCK);
            perform(&world, truths[i].access);
        }
        hidden_order_judge(world.search.order, &world.faults);
        for (int second = 0; second < ACCESSES; second++) {
            for (int first = 0; first < second; first++) {
                bool is_race = race_slowly(&truths[first], &truths[second]);
                races += is_race;
                if (!is_race || !may_be_forgotten(truths, first, second))
                    assert_int_equal(was_reported(&world, &truths[first].site, &truths[second].site),
                                     is_race);
            }
        }
        world_close(&world);
    }
    assert_true(races > ROUNDS);
}

static struct access put_at(const struct world *world, int rank, int64_t offset)
{
    static const struct site SITE;
    return (struct access){.site = &SITE,
                           .class = ACCESS_PUT,
                           .epoch = EPOCH_SHARED_LOCK,
                           .rank = rank,
                           .data = {world->maps[0], 2, offset}};
}

static bool races_beside_signal(bool signal_follows_barrier)
{
    struct world world;
    world_open(&world);
    perform(&world, put_at(&world, 0, 0));
    perform(&world, put_at(&world, 1, 1));
    if (signal_follows_barrier)
        barrier(&world);
    hidden_order_signal(world.search.order, &world.actors[0], 1);
    hidden_order_judge(world.search.order, &world.faults);
    bool has_race = world.faults != NULL;
    world_close(&world);
    return has_race;
}

static void a_late_signal_clears_a_pair_only_if_it_fits_between(void **state)
{
    (void)state;
    assert_false(races_beside_signal(false));
    assert_true(races_beside_signal(true));
}

static void memory_follows_what_is_unordered(void **state)
{
    (void)state;
    for (int has_barriers = 0; has_barriers < 2; has_barriers++) {
        struct world world;
        world_open(&world);
        for (int64_t i = 0; i < MANY; i++) {
            perform(&world, put_at(&world, 0, 4 * i));
            if (has_barriers && i % ACCESSES == 0)
                barrier(&world);
            assert_true(world.search.accesses <= (has_barriers ? RANGE : MAX_ACCESSES_PER_TARGET + 1));
        }
        assert_int_equal(world.search.was_cut_short, !has_barriers);
        world_close(&world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tree_finds_just_the_intervals_that_overlap),
        cmocka_unit_test(random_accesses_race_as_defined),
        cmocka_unit_test(a_late_signal_clears_a_pair_only_if_it_fits_between),
        cmocka_unit_test(memory_follows_what_is_unordered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
