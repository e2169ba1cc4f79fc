/* The matcher against brute force: every order in which the messages could have arrived. */
#include "model/mpi/channels.h"
#include "model/mpi/matching.h"
#include "support/script.h"
#include "support/testing.h"

enum {
    SENDERS = 3,
    RECEIVER = SENDERS,
    TAGS = 2,
    MOST_MESSAGES = 6,
    MOST_RECEIVES = 6,
    ROUNDS = 3000
};

struct pattern {
    int source;
    int tag;
    uint64_t request;
    bool was_ever_matched;
    bool was_ever_unmatched;
};

struct scene {
    int message_count;
    int receive_count;
    struct pattern messages[MOST_MESSAGES];
    struct pattern receives[MOST_RECEIVES];
};

static void note_outcome(struct pattern *pattern, bool is_matched)
{
    pattern->was_ever_matched |= is_matched;
    pattern->was_ever_unmatched |= !is_matched;
}

/* Each message, as it arrives, takes the first posted receive that fits it. */
static void deliver(struct scene *scene, const int *order)
{
    bool is_taken[MOST_RECEIVES] = {0};
    for (int i = 0; i < scene->message_count; i++) {
        struct pattern *message = &scene->messages[order[i]];
        bool is_matched = false;
        for (int k = 0; k < scene->receive_count && !is_matched; k++) {
            const struct pattern *receive = &scene->receives[k];
            is_matched = !is_taken[k] &&
                         (receive->source == PEER_ANY || receive->source == message->source) &&
                         (receive->tag == TAG_ANY || receive->tag == message->tag);
            is_taken[k] |= is_matched;
        }
        note_outcome(message, is_matched);
    }
    for (int k = 0; k < scene->receive_count; k++)
        note_outcome(&scene->receives[k], is_taken[k]);
}

/* A number in base SENDERS says whose next message arrives at each step. */
static void try_every_order(struct scene *scene)
{
    int codes = 1;
    for (int i = 0; i < scene->message_count; i++)
        codes *= SENDERS;
    for (int code = 0; code < codes; code++) {
        int order[MOST_MESSAGES] = {0};
        int next[SENDERS] = {0};
        int placed = 0;
        for (int digits = code; placed < scene->message_count; digits /= SENDERS) {
            int *index = &next[digits % SENDERS];
            while (*index < scene->message_count && scene->messages[*index].source != digits % SENDERS)
                ++*index;
            if (*index == scene->message_count)
                break;
            order[placed++] = (*index)++;
        }
        if (placed == scene->message_count)
            deliver(scene, order);
    }
}

static struct scene stage(struct script *script, bool uses_wildcards)
{
    struct scene scene = {.message_count = random_below(MOST_MESSAGES + 1),
                          .receive_count = random_below(MOST_RECEIVES + 1)};
    for (int i = 0; i < scene.message_count; i++) {
        struct pattern *message = &scene.messages[i];
        *message = (struct pattern){.source = random_below(SENDERS), .tag = random_below(TAGS)};
        message->request = script_isend(script, message->source, RECEIVER, message->tag);
    }
    for (int i = 0; i < scene.receive_count; i++) {
        struct pattern *receive = &scene.receives[i];
        receive->source = uses_wildcards && random_below(2) ? PEER_ANY : random_below(SENDERS);
        receive->tag = uses_wildcards && random_below(2) ? TAG_ANY : random_below(TAGS);
        receive->request = script_irecv(script, RECEIVER, receive->source, receive->tag);
    }
    script_feed(script);
    try_every_order(&scene);
    return scene;
}

static void check_verdict(enum match verdict, const struct pattern *truth, int *tally)
{
    assert_false(verdict == MATCH_MADE && truth->was_ever_unmatched);
    assert_false(verdict == MATCH_NONE && truth->was_ever_matched);
    tally[verdict]++;
}

static void check_rounds(bool uses_wildcards, int *tally)
{
    for (uint64_t round = 0; round < ROUNDS; round++) {
        random_seed(round);
        struct script *script = script_create(SENDERS + 1);
        struct scene scene = stage(script, uses_wildcards);
        const struct job *job = script->replay->mpi->jobs[0];
        struct matching *matching = matching_create(job);
        for (int i = 0; i < scene.receive_count; i++) {
            const struct operation *receive =
                &job->processes[RECEIVER]->requests[scene.receives[i].request].operation;
            check_verdict(matching_of_receive(matching, receive), &scene.receives[i], tally);
        }
        for (int i = 0; i < scene.message_count; i++) {
            const struct pattern *message = &scene.messages[i];
            const struct operation *send =
                &job->processes[message->source]->requests[message->request].operation;
            check_verdict(matching_of_send(matching, send->out, send->ordinal), message, tally);
        }
        matching_destroy(matching);
        script_destroy(script);
    }
}

static void named_receives_are_matched_exactly(void **state)
{
    (void)state;
    int tally[MATCH_NONE + 1] = {0};
    check_rounds(false, tally);
    assert_int_equal(tally[MATCH_CONTESTED], 0);
    assert_true(tally[MATCH_MADE] > ROUNDS && tally[MATCH_NONE] > ROUNDS);
}

static void a_verdict_on_wildcards_holds_for_every_order_of_arrival(void **state)
{
    (void)state;
    int tally[MATCH_NONE + 1] = {0};
    check_rounds(true, tally);
    assert_true(tally[MATCH_CONTESTED] > 0);
    assert_true(tally[MATCH_CONTESTED] < tally[MATCH_MADE] + tally[MATCH_NONE]);
}

static bool lacks_first_rank(bool is_inside_init)
{
    struct script *script = script_create(2);
    ARRAY_CLEAR(script->ranks[0].bytes);
    script_note(script, 0, NOTE_PROCESS, VALUES(1, 0 + 1, 2 + 1));
    if (is_inside_init)
        script_enter_init(script, 0);
    script_feed(script);
    struct diagnosis *diagnosis = script_diagnose(script);
    bool is_lacking = false;
    FOR_EACH (gap, diagnosis->gaps)
        is_lacking |= strstr(*gap, "rank 0 of 2 was not recorded") != NULL;
    diagnosis_destroy(diagnosis);
    script_destroy(script);
    return is_lacking;
}

static void a_rank_that_is_still_inside_init_is_recorded(void **state)
{
    (void)state;
    assert_true(lacks_first_rank(false));
    assert_false(lacks_first_rank(true));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rank_that_is_still_inside_init_is_recorded),
        cmocka_unit_test(named_receives_are_matched_exactly),
        cmocka_unit_test(a_verdict_on_wildcards_holds_for_every_order_of_arrival),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
