#include "debug/hub/job.h"

#include "base/clock.h"
#include "base/containers.h"
#include "base/descriptors.h"
#include "base/text.h"
#include "debug/hub/census.h"
#include "debug/hub/desk.h"
#include "debug/hub/envelope.h"
#include "debug/hub/folding.h"
#include "debug/hub/patience.h"
#include "debug/language/rank_ranges.h"
#include "launch/nodes/orders.h"

struct debug_job {
    const struct root_facilities *facilities;
    question_finder *find;
    struct tree_root *tree;
    struct desk *desk;
    struct census census;
    json_t *orders;
    bool is_summoned;
    bool nodes_were_late;
    json_t **events; /* a vector */
    size_t events_taken;
    json_t *unanswered; /* the ranks, or NULL */
    json_t *oversized;  /* those whose last answer was left out */
};

/* A request that is under way. */
struct round {
    enum tree_lane lane;
    const struct question *question; /* NULL for orders */
    uint32_t *nodes;                 /* a vector of the far ones that should answer */
    json_t *guests;                  /* all that were there at its beginning */
    json_t *folded;
};

/* Takes the event. */
static void take_event_of(struct debug_job *job, uint32_t node, json_t *event)
{
    if (census_take_event(&job->census, node, event))
        arrput(job->events, event);
    else
        json_decref(event);
}

static void take_own_event(void *job, json_t *event)
{
    take_event_of(job, ROOT_NODE, event);
}

static bool tend(void *context)
{
    const struct debug_job *job = context;
    return job->facilities->tend(job->facilities->supervisor);
}

struct debug_job *debug_job_create(const struct root_facilities *facilities, question_finder *find)
{
    struct debug_job *job = NEW(struct debug_job);
    *job = (struct debug_job){
        .facilities = facilities,
        .find = find,
        .tree = facilities->fleet->tree,
        .desk = desk_create(facilities->fleet->agent, (struct desk_owner){tend, take_own_event, job}),
        .census = {.fleet = facilities->fleet, .present = json_array()},
        .orders =
            json_pack("{sssis[]sbs[]}", "op", "orders", "round", 0, "paused", "attended", false, "rules")};
    return job;
}

void debug_job_destroy(struct debug_job *job)
{
    if (!job)
        return;
    desk_destroy(job->desk);
    for (json_t *event = NULL; (event = job_take_event(job));)
        json_decref(event);
    census_free(&job->census);
    json_decref(job->orders);
    json_decref(job->unanswered);
    json_decref(job->oversized);
    free(job);
}

/* The reading that the log has changes seldom, so it keeps the order of a node's own events. */
static struct clock_reading clock_of(const struct debug_job *job, const struct tree_event *batch)
{
    const struct far_node *nodes = job->facilities->fleet->nodes;
    bool is_noted = batch->node < arrlenu(nodes) && nodes[batch->node].noted_clock.is_measured;
    return is_noted ? nodes[batch->node].noted_clock : batch->clock;
}

static void take_batch(struct debug_job *job, const struct tree_event *batch)
{
    struct clock_reading clock = clock_of(job, batch);
    struct cursor rest = bytes_cursor(batch->body);
    for (const uint8_t *end = NULL; rest.at && (end = memchr(rest.at, '\n', (size_t)(rest.end - rest.at)));) {
        json_t *event = envelope_read((struct cursor){rest.at, end});
        uint64_t time =
            (uint64_t)json_integer_value(json_object_get(event, "time")) + (uint64_t)clock.offset_ns;
        json_object_set_new(event, "time", json_integer((json_int_t)time));
        json_object_set_new(event, "time_error", json_integer((json_int_t)clock.error_ns));
        take_event_of(job, (uint32_t)batch->node + 1, event);
        rest.at = end + 1;
    }
}

static void take_far_events(struct debug_job *job)
{
    struct tree_event *batches = tree_root_take_events(job->tree, TREE_LANE_QUESTIONS);
    FOR_EACH (batch, batches) {
        take_batch(job, batch);
        arrfree(batch->body);
    }
    arrfree(batches);
}

void job_list_descriptors(struct debug_job *job, int **descriptors)
{
    if (!job->is_summoned)
        return;
    arrput(*descriptors, tree_root_bell(job->tree));
    desk_list_descriptors(job->desk, descriptors);
}

void job_serve(struct debug_job *job)
{
    if (!job->is_summoned)
        return;
    tree_root_silence_bell(job->tree);
    take_far_events(job);
    desk_serve(job->desk);
}

/* Orders are also for the nodes that have yet to open. */
static struct round begin_round(struct debug_job *job, const struct question *question, const json_t *request)
{
    job_serve(job);
    struct round round = {.lane = question ? TREE_LANE_QUESTIONS : TREE_LANE_STANDING,
                          .question = question,
                          .guests = json_incref(job->census.present)};
    size_t listed = arrlenu(job->facilities->fleet->links);
    for (uint32_t node = 1; node <= listed || node < arrlenu(job->census.nodes); node++) {
        if ((!question || census_node(&job->census, node)->has_opened) && census_hears(&job->census, node))
            arrput(round.nodes, node);
    }
    uint8_t *bytes = NULL;
    envelope_append(&bytes, request);
    if (arrlenu(bytes) > MOST_ENVELOPE_BYTES)
        arrfree(round.nodes);
    else if (round.nodes || !question)
        tree_root_ask(job->tree, round.lane, 0, bytes_cursor(bytes));
    arrfree(bytes);
    return round;
}

/* Those who were there at the beginning and still are, and for whom no node has spoken. */
static json_t *missing_guests(const struct round *round, const json_t *guests)
{
    json_t *newcomers = ranks_without(guests, round->guests);
    json_t *stayers = ranks_without(guests, newcomers);
    json_t *missing = ranks_without(stayers, json_object_get(round->folded, "guests"));
    json_decref(stayers);
    json_decref(newcomers);
    return missing;
}

/* The count alone would not do, as a node that has just joined may be in it. */
static bool is_complete(struct debug_job *job, const struct round *round, size_t nodes_answered)
{
    size_t heard = 0;
    FOR_EACH (node, round->nodes)
        heard += census_hears(&job->census, *node);
    bool lacks_guests = false;
    FOR_EACH (node, nodes_answered >= heard ? round->nodes : NULL) {
        json_t *missing = missing_guests(round, census_node(&job->census, *node)->guests);
        lacks_guests |= json_array_size(missing) > 0 && census_hears(&job->census, *node);
        json_decref(missing);
    }
    return nodes_answered >= heard && !lacks_guests;
}

/* Returns how many nodes have answered so far. The events that they sent before are then taken too. */
static size_t take_far_answers(struct debug_job *job, struct round *round)
{
    uint8_t **answers = NULL;
    tree_root_silence_bell(job->tree);
    size_t nodes_answered = tree_root_take_answers(job->tree, round->lane, &answers);
    FOR_EACH (bytes, answers) {
        json_t *answer = envelope_read(bytes_cursor(*bytes));
        envelope_fold(round->folded, answer, round->question);
        json_decref(answer);
    }
    bytes_free_all(&answers);
    take_far_events(job);
    return nodes_answered;
}

/* Returns false if the job has ended meanwhile. */
static bool await_far_answers(struct debug_job *job, struct round *round)
{
    uint64_t deadline_ms = clock_milliseconds() +
                           (job->nodes_were_late ? NODE_ANSWER_SHORT_PATIENCE_MS : NODE_ANSWER_PATIENCE_MS);
    int *descriptors = NULL;
    arrput(descriptors, tree_root_bell(job->tree));
    bool goes_on = true;
    for (;;) {
        size_t nodes_answered = take_far_answers(job, round);
        goes_on = tend(job);
        job->nodes_were_late = !is_complete(job, round, nodes_answered);
        if (!goes_on || !job->nodes_were_late || clock_milliseconds() > deadline_ms)
            break;
        await_descriptors(descriptors, TEND_EVERY_MS);
    }
    arrfree(descriptors);
    return goes_on;
}

/* Takes the set. */
static void note_unanswered(struct debug_job *job, json_t *set, const json_t *asked)
{
    json_t *others = asked ? ranks_without(set, asked) : json_array();
    json_t *among_asked = ranks_without(set, others);
    json_t *all = ranks_union(job->unanswered, among_asked);
    json_decref(job->unanswered);
    job->unanswered = all;
    json_decref(among_asked);
    json_decref(others);
    json_decref(set);
}

/* Takes the root's own answer. Returns the "answer" of all, or NULL. */
static json_t *end_round(struct debug_job *job, struct round *round, json_t *own, const json_t *ranks)
{
    round->folded = own;
    bool goes_on = round->nodes ? await_far_answers(job, round) : tend(job);
    if (goes_on) {
        note_unanswered(job, missing_guests(round, job->census.present), ranks);
        note_unanswered(job, census_unreachable_ranks(&job->census), ranks);
        note_unanswered(job, json_incref(json_object_get(own, "silent")), ranks);
        json_decref(job->oversized);
        job->oversized = json_incref(json_object_get(own, "oversized"));
        note_unanswered(job, json_incref(job->oversized), ranks);
    }
    json_t *answer = json_incref(json_object_get(own, "answer"));
    json_decref(own);
    json_decref(round->guests);
    arrfree(round->nodes);
    return answer;
}

static void spread_orders(struct debug_job *job)
{
    struct round round = begin_round(job, NULL, job->orders);
    desk_give_orders(job->desk, job->orders);
    json_decref(end_round(job, &round, envelope_answer(job->desk, NULL, NULL, NULL), NULL));
}

void job_summon(struct debug_job *job)
{
    if (job->is_summoned)
        return;
    job->is_summoned = true;
    setenv(DEBUGGED_VARIABLE, "1", true);
    struct error err;
    if (desk_open(job->desk, &err) < 0)
        census_node(&job->census, ROOT_NODE)->trouble = text_printable(err.text);
    spread_orders(job);
}

void job_give_orders(struct debug_job *job, json_t *orders)
{
    json_decref(job->orders);
    job->orders = orders;
    if (job->is_summoned)
        spread_orders(job);
}

json_t *job_ask(struct debug_job *job, const struct question *question, json_t *body, const json_t *ranks)
{
    json_t *request = json_pack("{sssO*sO*}", "question", question->name, "body", body, "ranks", ranks);
    /* Else it would work on one node, and fail only on a cluster. */
    if (envelope_question(request, job->find) != question)
        tell_user("the question \"%s\" is not in the table of commands, so other nodes cannot answer it",
                  question->name);
    struct round round = begin_round(job, question, request);
    json_t *answer = end_round(job, &round, envelope_answer(job->desk, question, body, ranks), ranks);
    json_decref(request);
    json_decref(body);
    return answer ? answer : json_object();
}

json_t *job_ask_guests(struct debug_job *job, json_t *operation, const json_t *ranks)
{
    return job_ask(job, &GUESTS_QUESTION, operation, ranks);
}

json_t *job_take_silent_ranks(struct debug_job *job)
{
    json_t *ranks = job->unanswered;
    job->unanswered = NULL;
    if (json_array_size(ranks) > 0)
        return ranks;
    json_decref(ranks);
    return NULL;
}

char *job_silence_words(const struct debug_job *job, const json_t *ranks)
{
    json_t *silent = ranks_without(ranks, job->oversized);
    json_t *oversized = ranks_without(ranks, silent);
    char *words = census_silence_words(&job->census, silent);
    if (json_array_size(oversized) > 0) {
        char *who = ranks_words(oversized);
        text_append(&words, "the answer of %s is too large to send; ask for less, or of fewer ranks\n", who);
        free(who);
    }
    json_decref(oversized);
    json_decref(silent);
    return words;
}

json_t *job_take_event(struct debug_job *job)
{
    if (job->events_taken < arrlenu(job->events))
        return job->events[job->events_taken++];
    arrfree(job->events);
    job->events_taken = 0;
    return NULL;
}

int job_size(const struct debug_job *job)
{
    return census_size(&job->census);
}

json_t *job_present_ranks(const struct debug_job *job)
{
    return json_deep_copy(job->census.present);
}

json_t *job_unreachable_ranks(const struct debug_job *job)
{
    return census_unreachable_ranks(&job->census);
}

const struct process *job_process(const struct debug_job *job, int rank)
{
    return census_process(&job->census, rank);
}
