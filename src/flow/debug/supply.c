/* Writes a data fragment for the debugger, as a fragment of the supplier's kind would. */
#include "flow/data/routing.h"
#include "flow/data/store.h"
#include "flow/debug/portraits.h"
#include "flow/debug/services.h"
#include "flow/graph/value.h"
#include "flow/hooks.h"
#include "flow/work/queues.h"
#include "flow/work/termination.h"

static const char *read_key(const struct runtime *runtime, const struct gate_datum *datum, struct key *key)
{
    const struct parlens_flow_program *program = runtime->program;
    size_t hidden =
        datum->kind < program->declaration_count ? program->declarations[datum->kind].hidden_indices : 0;
    struct scope scope;
    if (hidden > PARLENS_FLOW_MAX_INDICES || datum->name.index_count > PARLENS_FLOW_MAX_INDICES - hidden)
        return "it has too many indices";
    if (datum->kind >= program->declaration_count ||
        datum->scope_size != offsetof(struct scope, hidden_indices) + hidden * sizeof(int32_t))
        return "the program has no such declaration";
    memcpy(&scope, datum->scope, datum->scope_size);
    if (scope.name.declaration != datum->kind || scope.name.instance == 0)
        return "the program has no such instance of that declaration";
    key_pack(key, &(struct parlens_flow_key){scope.name, hidden, scope.hidden_indices});
    for (size_t i = 0; i < datum->name.index_count; i++)
        key->indices[key->count++] = datum->name.indices[i];
    return NULL;
}

static struct parlens_flow_value make_value(const struct gate_value *given)
{
    if (given->type == GATE_INT)
        return parlens_flow_int(given->integer);
    if (given->type == GATE_REAL)
        return parlens_flow_real(given->real);
    bool is_string = given->type == GATE_STRING;
    struct parlens_flow_value value =
        value_with_room(is_string ? PARLENS_FLOW_STRING : PARLENS_FLOW_BLOCK, given->size + is_string);
    char *bytes = parlens_flow_bytes(value);
    if (given->size > 0)
        memcpy(bytes, given->bytes, given->size);
    if (is_string)
        bytes[given->size] = '\0';
    return value;
}

/* Only the key's home can tell whether it was written. Elsewhere a second value is ignored. */
static const char *write_value(struct runtime *runtime, const struct key *key, const struct gate_value *given)
{
    struct worker *worker = runtime_courier(runtime);
    if (runtime->is_over || runtime_is_stopping(runtime))
        return "the run has ended";
    if (routing_is_home(runtime, key) && store_was_written(worker, key))
        return "it has been written already";
    struct parlens_flow_value value = make_value(given);
    if (gate_is_armed(&runtime->gate))
        hook_datum(runtime, GATE_COMPUTED, key, value, -1);
    struct stamp stamp = {.time = 1, .kind = runtime_supplier_kind(runtime), .reads = PARLENS_FLOW_UNLIMITED};
    routing_write(worker, key, value, &stamp, &(struct trail){0});
    queues_publish(worker, false);
    termination_count_intervention(runtime->termination);
    return NULL;
}

const char *serve_supply(struct gate *gate, const struct gate_datum *datum)
{
    struct runtime *runtime = gate_runtime(gate);
    const struct gate_value *value = &datum->value;
    bool has_bytes = value->type == GATE_STRING || value->type == GATE_BLOCK;
    if (value->type == GATE_UNSET || (has_bytes && value->size > 0 && !value->bytes))
        return "the value is not at hand";
    union key_space space;
    const char *refusal = read_key(runtime, datum, &space.key);
    if (refusal)
        return refusal;
    lock_take(&runtime->post_lock);
    refusal = write_value(runtime, &space.key, value);
    lock_release(&runtime->post_lock);
    return refusal;
}
