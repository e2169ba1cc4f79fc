#include "model/mpi/windows/epoch_counts.h"

#include "base/containers.h"

static struct epoch_count *count_of(struct window *window, int origin, int target)
{
    struct member_pair pair = {origin, target};
    if (hmgeti(window->epoch_counts, pair) < 0)
        hmput(window->epoch_counts, pair, (struct epoch_count){0});
    return &hmgetp(window->epoch_counts, pair)->value;
}

void epoch_counts_add(const struct window_step *step)
{
    struct window_member *member = &step->window->members[step->member];
    if (step->action == ACTION_POST) {
        member->last_post = step->site;
        FOR_EACH (origin, step->group) {
            struct epoch_count *count = count_of(step->window, *origin, step->member);
            count->posts++;
            count->post = step->site;
        }
        return;
    }
    member->last_start = step->site;
    FOR_EACH (target, step->group) {
        struct epoch_count *count = count_of(step->window, step->member, *target);
        count->starts++;
        count->start = step->site;
    }
}

static struct window_fault fault_of(const struct window *window, struct member_pair pair,
                                    const struct epoch_count *count)
{
    const struct window_member *origin = &window->members[pair.origin];
    const struct window_member *target = &window->members[pair.target];
    struct fault_end start = {.site = count->start ? count->start : origin->last_start,
                              .rank = window->ranks[pair.origin]};
    struct fault_end post = {.site = count->post ? count->post : target->last_post,
                             .rank = window->ranks[pair.target]};
    start.site = start.site ? start.site : origin->made_at;
    post.site = post.site ? post.site : target->made_at;
    if (count->starts > count->posts)
        return (struct window_fault){.kind = FAULT_UNPAIRED_START,
                                     .job = window->key.job,
                                     .ends = {start, post},
                                     .epochs = {count->starts, count->posts}};
    return (struct window_fault){.kind = FAULT_UNPAIRED_POST,
                                 .job = window->key.job,
                                 .ends = {post, start},
                                 .epochs = {count->posts, count->starts}};
}

/* Returns whether there are any. */
static bool add_unpaired(const struct window *window, enum window_fault_kind kind,
                         struct fault_entry **faults)
{
    bool has_any = false;
    for (ptrdiff_t i = 0; i < hmlen(window->epoch_counts); i++) {
        const struct epoch_count *count = &window->epoch_counts[i].value;
        struct window_fault fault = fault_of(window, window->epoch_counts[i].key, count);
        if (count->starts != count->posts && fault.kind == kind && fault.ends[1].site) {
            faults_add(faults, &fault);
            has_any = true;
        }
    }
    return has_any;
}

/* One wrong group leaves both a start and a post alone. */
void epoch_counts_judge(const struct window *window, struct fault_entry **faults)
{
    if (!window->has_unrecorded_epochs && !add_unpaired(window, FAULT_UNPAIRED_START, faults))
        add_unpaired(window, FAULT_UNPAIRED_POST, faults);
}
