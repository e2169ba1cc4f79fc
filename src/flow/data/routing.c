#include "flow/data/routing.h"

#include "flow/data/arrival.h"
#include "flow/data/copies.h"
#include "flow/data/store.h"
#include "flow/data/use.h"
#include "flow/graph/value.h"
#include "flow/hooks.h"
#include "flow/net/outbox.h"

static const struct parlens_flow_declaration *declaration_of(const struct runtime *runtime,
                                                             const struct key *key)
{
    return &runtime->program->declarations[key->declaration];
}

bool routing_chosen_home(const struct runtime *runtime, const struct key *key, uint32_t *home)
{
    const struct parlens_flow_declaration *declaration = declaration_of(runtime, key);
    if (!declaration->home)
        return false;
    struct parlens_flow_key public_key = key_unpack(key);
    int64_t number = 0;
    if (!declaration->home(declaration->data, &public_key, &number))
        return false;
    *home = rank_among(runtime, number);
    return true;
}

/* Loops spread their iterations by the sum of their counters, so x[i][j] tends to be where it is written. */
static uint32_t usual_home(const struct runtime *runtime, const struct key *key)
{
    int64_t sum = key->first_rank;
    for (uint32_t i = declaration_of(runtime, key)->hidden_indices; i < key->count; i++)
        sum += key->indices[i];
    return rank_among(runtime, sum);
}

static inline uint32_t home_of(const struct runtime *runtime, const struct key *key)
{
    uint32_t home = 0;
    return runtime->ranks == 1 || routing_chosen_home(runtime, key, &home) ? home : usual_home(runtime, key);
}

bool routing_is_home(const struct runtime *runtime, const struct key *key)
{
    return home_of(runtime, key) == runtime->rank;
}

static bool read_replica(struct worker *worker, struct input *input, const struct key *key)
{
    struct parlens_flow_value value;
    struct stamp stamp;
    if (!declaration_of(worker->runtime, key)->replicate_every ||
        !copies_get(worker->runtime->copies, key, &value, &stamp))
        return false;
    if (stamp.reads != PARLENS_FLOW_UNLIMITED) {
        value_release(value);
        return false;
    }
    use_of(worker, stamp.kind, stamp.output)->is_read = true;
    input_fill(input, value, &stamp);
    return true;
}

/* Returns true if it has filled the input. */
static bool request(struct worker *worker, struct fragment *fragment, struct input *input)
{
    struct runtime *runtime = worker->runtime;
    const struct key *key = fragment_input_key(fragment, input->index);
    uint32_t home = home_of(runtime, key);
    if (home == runtime->rank)
        return store_read(worker, input, key, fragment->lineage.time);
    if (read_replica(worker, input, key))
        return true;
    if (!fragment->awaits_other_rank)
        far_readers_add(runtime->far_readers, fragment);
    struct letter letter = {LETTER_REQUEST, .number = (uintptr_t)input, .stamp.time = fragment->lineage.time,
                            .key = key};
    outbox_send(runtime->outboxes, home, &letter);
    return false;
}

bool routing_request_inputs(struct worker *worker, struct fragment *fragment)
{
    /* One more than can arrive, so that no other thread runs it before all are asked for. */
    uint32_t expected = (uint32_t)fragment->input_count + 1;
    uint32_t settled = 1;
    POKE(fragment->missing, expected);
    for (struct input *input = fragment->inputs; input < fragment->inputs + fragment->input_count; input++)
        settled += input->has_arrived || input->source != input->index || request(worker, fragment, input);
    return settled == expected || fragment_count_arrivals(worker->runtime, fragment, settled);
}

/* Unless the program says where a large value belongs, it moves only when somebody reads it elsewhere. */
static bool stays_with_writer(const struct runtime *runtime, const struct key *key,
                              struct parlens_flow_value value)
{
    uint32_t home = 0;
    return value_is_large(value) && !declaration_of(runtime, key)->replicate_every &&
           !routing_chosen_home(runtime, key, &home);
}

void routing_write(struct worker *worker, const struct key *key, struct parlens_flow_value value,
                   const struct stamp *stamp, const struct trail *trail)
{
    struct runtime *runtime = worker->runtime;
    struct letter letter = {LETTER_WRITE,          .stamp = *stamp,           .key = key,
                            .trail = trail->bytes, .trail_size = trail->size, .value = value};
    uint32_t home = home_of(runtime, key);
    if (home == runtime->rank) {
        store_write(worker, home, &letter);
        return;
    }
    if (stays_with_writer(runtime, key, value)) {
        letter.number = value_size(value);
        letter.value = (struct parlens_flow_value){0};
        copies_put(worker, key, value, stamp);
    }
    outbox_send(runtime->outboxes, home, &letter);
    value_release(letter.value);
}

void routing_delete(struct worker *worker, const struct key *key, const struct stamp *stamp)
{
    uint32_t home = home_of(worker->runtime, key);
    if (home == worker->runtime->rank)
        store_delete(worker, key, stamp);
    else
        outbox_send(worker->runtime->outboxes, home,
                    &(struct letter){LETTER_DELETE, .stamp = *stamp, .key = key});
}

static void forward(struct runtime *runtime, const struct key *key, uint32_t rank)
{
    struct letter copy = {LETTER_COPY, .key = key};
    /* Only a run that wrote the key twice, and is stopping, can have dropped it. */
    if (!copies_get(runtime->copies, key, &copy.value, &copy.stamp))
        return;
    outbox_send(runtime->outboxes, rank, &copy);
    value_release(copy.value);
}

static void take_grant(struct worker *worker, uint32_t peer, const struct letter *letter)
{
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address has come back from the key's home
    struct input *input = (struct input *)(uintptr_t)letter->number;
    const struct key *key = fragment_input_key(input_fragment(input), input->index);
    if (letter->type == LETTER_GRANT_COPY) {
        copies_await(worker, input, key);
        return;
    }
    if (gate_is_armed(&worker->runtime->gate))
        hook_datum(worker->runtime, GATE_TRANSFERRED, key, letter->value, (int)peer);
    input_arrive(worker, input, letter->value, &letter->stamp);
}

void routing_take_letter(struct worker *worker, uint32_t peer, const struct letter *letter)
{
    if (gate_is_armed(&worker->runtime->gate) && letter->key && letter->value.type != PARLENS_FLOW_UNSET)
        hook_datum(worker->runtime, GATE_TRANSFERRED, letter->key, letter->value, (int)peer);
    switch (letter->type) {
    case LETTER_REQUEST:
        store_read_for(worker, peer, letter);
        break;
    case LETTER_WRITE:
        store_write(worker, peer, letter);
        break;
    case LETTER_DELETE:
        store_delete(worker, letter->key, &letter->stamp);
        break;
    case LETTER_FORWARD:
        forward(worker->runtime, letter->key, (uint32_t)letter->number);
        break;
    case LETTER_COPY:
        copies_put(worker, letter->key, letter->value, &letter->stamp);
        break;
    case LETTER_DROP:
        copies_drop(worker, letter->key);
        break;
    default:
        take_grant(worker, peer, letter);
    }
}
