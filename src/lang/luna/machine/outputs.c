#include "lang/luna/machine/outputs.h"

#include <string.h>

#include "lang/luna/machine/evaluate.h"

/* Both keys have the same base. */
static bool applies(struct frame *frame, const struct publication *publication, const struct output *output)
{
    if (!publication->key)
        return true;
    struct parlens_flow_key named;
    struct parlens_flow_key written;
    evaluate_key(frame, publication->key, &named);
    evaluate_key(frame, &output->key, &written);
    return memcmp(named.indices, written.indices, named.index_count * sizeof *named.indices) == 0;
}

/* `drop` only stops the default publication. */
static bool only_drop_applies(struct frame *frame, const struct output *output)
{
    bool has_drop = false;
    FOR_EACH (publication, output->publications) {
        if (!applies(frame, publication, output))
            continue;
        if (publication->kind != PUBLICATION_DROPPED)
            return false;
        has_drop = true;
    }
    return has_drop;
}

static inline bool is_dropped(struct frame *frame, const struct output *output)
{
    return output->may_be_dropped && only_drop_applies(frame, output);
}

static int32_t allowed_reads(struct frame *frame, const struct output *output)
{
    bool is_counted = false;
    int64_t total = 0;
    FOR_EACH (publication, output->publications) {
        if (publication->kind == PUBLICATION_DROPPED || !applies(frame, publication, output))
            continue;
        if (publication->kind == PUBLICATION_UNLIMITED)
            return PARLENS_FLOW_UNLIMITED;
        int32_t count = evaluate_int(frame, publication->count);
        /* `all` is -1. */
        if (count == PARLENS_FLOW_UNLIMITED)
            return PARLENS_FLOW_UNLIMITED;
        if (count < 0)
            frame_complain(frame, publication->count->source, "is %d, but a req_count cannot be negative",
                           count);
        is_counted = true;
        total += count;
    }
    return is_counted && total <= INT32_MAX ? (int32_t)total : PARLENS_FLOW_UNLIMITED;
}

void outputs_describe(struct frame *frame, const struct step *step, struct parlens_flow_task *task)
{
    struct parlens_flow_key *keys = scratch_take(frame->scratch, arrlenu(step->outputs) * sizeof *keys);
    task->outputs = keys;
    FOR_EACH (output, step->outputs) {
        if (!is_dropped(frame, output))
            evaluate_key(frame, &output->key, &keys[task->output_count++]);
    }
}

const struct output *outputs_find(struct frame *frame, const struct step *step, size_t position)
{
    FOR_EACH (output, step->outputs) {
        if (!is_dropped(frame, output) && position-- == 0)
            return output;
    }
    return NULL;
}

static void delete_fragments(struct frame *frame, const struct step *step)
{
    FOR_EACH (deletion, step->deletions) {
        struct parlens_flow_key key;
        evaluate_key(frame, deletion, &key);
        frame_check(frame);
        parlens_flow_delete(frame->context, &key);
    }
}

void outputs_publish(struct frame *frame, const struct step *step)
{
    size_t position = 0;
    FOR_EACH (output, step->outputs) {
        if (is_dropped(frame, output))
            continue;
        int32_t reads = output->publications ? allowed_reads(frame, output) : PARLENS_FLOW_UNLIMITED;
        frame_check(frame);
        struct parlens_flow_value value = frame_output(frame, output->parameter);
        /* The runtime reports an output that is left unset. */
        if (value.type != PARLENS_FLOW_UNSET)
            parlens_flow_set(frame->context, position, value, reads);
        position++;
    }
    delete_fragments(frame, step);
    if (position == arrlenu(step->outputs))
        return;
    /* Last, as a count or a deletion may read them. */
    FOR_EACH (output, step->outputs) {
        if (is_dropped(frame, output))
            parlens_flow_release(frame_output(frame, output->parameter));
    }
}
