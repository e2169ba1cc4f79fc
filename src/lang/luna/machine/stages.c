#include "lang/luna/machine/stages.h"

#include "lang/luna/machine/translate.h"

static void raise_to(unsigned *stage, unsigned least)
{
    if (*stage < least)
        *stage = least;
}

static void find_output_stage(struct step *step)
{
    FOR_EACH (output, step->outputs) {
        raise_to(&step->output_stage, stage_of_key(&output->key));
        FOR_EACH (publication, output->publications) {
            if (publication->key && output->may_be_dropped)
                raise_to(&step->output_stage, stage_of_key(publication->key));
        }
    }
}

void plan_stages(struct step *step)
{
    find_output_stage(step);
    /* An iteration's rank is worked out by the start of its loop, which does the reading. */
    if (step->rank && step->type != STEP_ITERATION)
        step->placement_stage = stage_of_node(step->rank);
    raise_to(&step->last_stage, step->output_stage);
    raise_to(&step->last_stage, step->placement_stage);
    FOR_EACH (read, step->reads)
        raise_to(&step->last_stage, (*read)->stage);

    /* Other values are fetched last, when the fragment is on its rank. */
    FOR_EACH (read, step->reads) {
        if (!(*read)->is_addressing)
            (*read)->stage = step->last_stage;
    }
    struct read **ordered = NULL;
    for (unsigned stage = 0; stage <= step->last_stage; stage++) {
        FOR_EACH (read, step->reads) {
            if ((*read)->stage != stage)
                continue;
            (*read)->input = (unsigned)arrlen(ordered);
            arrput(ordered, *read);
        }
        arrput(step->stage_ends, (unsigned)arrlen(ordered));
    }
    arrfree(step->reads);
    step->reads = ordered;
}
