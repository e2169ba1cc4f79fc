/* Potential deadlocks and message races of generated jobs, against plain simulations. */
#include "support/script.h"
#include "support/testing.h"

enum {
    RANKS = 4,
    TAGS = 2,
    MOST_MESSAGES = 12,
    ROUNDS = 1500,
    LONG_RUN = 20 * 1000,
    /* Each verdict must come up at least this often, or the comparison shows little. */
    FEWEST_OF_A_VERDICT = ROUNDS / 10
};

struct message {
    int source;
    int destination;
    int tag;
    bool is_wildcard;
    int receive_time; /* in the receiver's count of its calls */
    int known_to_sender[RANKS];
};

struct event {
    int message;
    bool is_send;
};

struct job_plan {
    struct message *messages;
    struct event *events[RANKS];
};

static bool has_finding(struct script *script, const char *id)
{
    for (int rank = 0; rank < RANKS; rank++)
        script_finalize(script, rank);
    script_feed(script);
    struct diagnosis *diagnosis = script_diagnose_fully(script);
    bool is_found = false;
    FOR_EACH (finding, diagnosis->findings)
        is_found |= strcmp(finding->id, id) == 0;
    diagnosis_destroy(diagnosis);
    script_destroy(script);
    return is_found;
}

static void plan_free(struct job_plan *plan)
{
    arrfree(plan->messages);
    for (int rank = 0; rank < RANKS; rank++)
        arrfree(plan->events[rank]);
}

static struct message random_message(void)
{
    int source = random_below(RANKS);
    return (struct message){.source = source,
                            .destination = (source + 1 + random_below(RANKS - 1)) % RANKS,
                            .tag = random_below(TAGS)};
}

/* Each message has its own tag, and is received some time after it was sent. */
static struct job_plan plan_with_delays(void)
{
    struct job_plan plan = {0};
    int *in_flight = NULL;
    for (int left = 1 + random_below(MOST_MESSAGES); left > 0 || arrlen(in_flight) > 0;) {
        if (left > 0 && (arrlen(in_flight) == 0 || random_below(2))) {
            struct message message = random_message();
            message.tag = (int)arrlen(plan.messages);
            arrput(plan.messages, message);
            arrput(plan.events[message.source], ((struct event){message.tag, true}));
            arrput(in_flight, message.tag);
            left--;
        } else {
            int index = random_below((int)arrlen(in_flight));
            arrput(plan.events[plan.messages[in_flight[index]].destination],
                   ((struct event){in_flight[index], false}));
            arrdelswap(in_flight, index);
        }
    }
    arrfree(in_flight);
    return plan;
}

static bool hangs_without_buffers(const struct job_plan *plan)
{
    ptrdiff_t next[RANKS] = {0};
    ptrdiff_t delivered = 0;
    for (ptrdiff_t round = 0; round < arrlen(plan->messages); round++) {
        FOR_EACH (message, plan->messages) {
            bool both_wait = true;
            const int ends[] = {message->source, message->destination};
            for (size_t i = 0; i < COUNT_OF(ends); i++)
                both_wait &= next[ends[i]] < arrlen(plan->events[ends[i]]) &&
                             plan->events[ends[i]][next[ends[i]]].message == message->tag;
            next[message->source] += both_wait;
            next[message->destination] += both_wait;
            delivered += both_wait;
        }
    }
    return delivered < arrlen(plan->messages);
}

static void write_event(struct script *script, int rank, const struct message *message, bool is_send)
{
    if (!message->is_wildcard && random_below(2)) {
        script_wait(script, rank,
                    is_send ? script_isend(script, rank, message->destination, message->tag)
                            : script_irecv(script, rank, message->source, message->tag));
        return;
    }
    if (is_send)
        script_enter_send(script, rank, message->destination, message->tag);
    else
        script_enter_receive(script, rank, message->is_wildcard ? PEER_ANY : message->source, message->tag);
    if (!is_send && message->is_wildcard)
        script_note(script, rank, NOTE_STATUS,
                    VALUES(NO_REQUEST, (uint64_t)message->source, (uint64_t)message->tag));
    script_return(script, rank);
}

static struct script *script_of(const struct job_plan *plan)
{
    struct script *script = script_create(RANKS);
    for (int rank = 0; rank < RANKS; rank++) {
        FOR_EACH (event, plan->events[rank])
            write_event(script, rank, &plan->messages[event->message], event->is_send);
    }
    return script;
}

static void a_potential_deadlock_is_a_hang_without_buffers(void **state)
{
    (void)state;
    int hangs = 0;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        random_seed(round);
        struct job_plan plan = plan_with_delays();
        bool does_hang = hangs_without_buffers(&plan);
        assert_int_equal(has_finding(script_of(&plan), "potential-deadlock"), does_hang);
        hangs += does_hang;
        plan_free(&plan);
    }
    assert_in_range(hangs, FEWEST_OF_A_VERDICT, ROUNDS - FEWEST_OF_A_VERDICT);
}

/* Each message is received at once, so no order of waits is at fault. */
static struct job_plan plan_with_wildcards(int count)
{
    struct job_plan plan = {0};
    int clocks[RANKS][RANKS] = {0};
    for (int index = 0; index < count; index++) {
        struct message message = random_message();
        int *receiver_knows = clocks[message.destination];
        message.is_wildcard = random_below(2);
        memcpy(message.known_to_sender, clocks[message.source], sizeof message.known_to_sender);
        for (int rank = 0; rank < RANKS; rank++) {
            if (receiver_knows[rank] < message.known_to_sender[rank])
                receiver_knows[rank] = message.known_to_sender[rank];
        }
        message.receive_time = ++receiver_knows[message.destination];
        arrput(plan.messages, message);
        arrput(plan.events[message.source], ((struct event){index, true}));
        arrput(plan.events[message.destination], ((struct event){index, false}));
    }
    return plan;
}

static bool has_rival(const struct job_plan *plan)
{
    FOR_EACH (taken, plan->messages) {
        for (const struct message *later = taken + 1; taken->is_wildcard && later < taken_end; later++) {
            if (later->destination == taken->destination && later->tag == taken->tag &&
                later->source != taken->source &&
                later->known_to_sender[taken->destination] < taken->receive_time)
                return true;
        }
    }
    return false;
}

static void a_race_is_a_rival_that_nothing_orders_after_the_match(void **state)
{
    (void)state;
    int races = 0;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        random_seed(round);
        struct job_plan plan = plan_with_wildcards(1 + random_below(MOST_MESSAGES));
        bool does_race = has_rival(&plan);
        assert_int_equal(has_finding(script_of(&plan), "message-race"), does_race);
        assert_false(has_finding(script_of(&plan), "potential-deadlock"));
        races += does_race;
        plan_free(&plan);
    }
    assert_in_range(races, FEWEST_OF_A_VERDICT, ROUNDS - FEWEST_OF_A_VERDICT);
}

static bool long_run_has_cycle(bool ends_head_to_head)
{
    random_seed(0);
    struct job_plan plan = plan_with_wildcards(LONG_RUN);
    struct script *script = script_of(&plan);
    plan_free(&plan);
    for (int rank = 0; rank < 2; rank++) {
        bool sends_first = rank == 0 || ends_head_to_head;
        struct message out = {.source = rank, .destination = 1 - rank, .tag = TAGS};
        struct message in = {.source = 1 - rank, .destination = rank, .tag = TAGS};
        write_event(script, rank, sends_first ? &out : &in, sends_first);
        write_event(script, rank, sends_first ? &in : &out, !sends_first);
    }
    /* One chunk for each rank, so that the history must take it in slices. */
    for (int rank = 0; rank < RANKS; rank++)
        script_feed_bytes(script, rank, arrlenu(script->ranks[rank].bytes));
    return has_finding(script, "potential-deadlock");
}

static void a_cycle_is_found_after_many_slices(void **state)
{
    (void)state;
    assert_true(long_run_has_cycle(true));
    assert_false(long_run_has_cycle(false));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_potential_deadlock_is_a_hang_without_buffers),
        cmocka_unit_test(a_race_is_a_rival_that_nothing_orders_after_the_match),
        cmocka_unit_test(a_cycle_is_found_after_many_slices),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
