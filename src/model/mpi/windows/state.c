#include "model/mpi/windows/state.h"

#include "base/containers.h"
#include "model/mpi/windows/windows.h"

struct race_search *race_search_of(struct windows *windows, const struct job *job)
{
    for (ptrdiff_t i = arrlen(windows->searches) - 1; i >= 0; i--) {
        if (windows->searches[i]->job == job)
            return windows->searches[i];
    }
    struct race_search *search = NEW(struct race_search);
    *search = (struct race_search){.job = job,
                                   .order = hidden_order_create(job->size),
                                   .actors = allocate((size_t)job->size, sizeof(struct actor *)),
                                   .faults = &windows->faults};
    arrput(windows->searches, search);
    return search;
}

struct window *window_made_by(struct windows *windows, const struct communicator *parent, uint64_t ordinal)
{
    struct window_key key = {parent->job, parent->id, ordinal};
    struct window *window = hmget(windows->open, key);
    if (window)
        return window;
    window = NEW(struct window);
    *window = (struct window){.key = key,
                              .search = race_search_of(windows, parent->job),
                              .members = allocate(arrlenu(parent->ranks), sizeof *window->members)};
    FOR_EACH (rank, parent->ranks)
        arrput(window->ranks, *rank);
    hmput(windows->open, key, window);
    return window;
}

void window_doubt(struct window *window)
{
    window->is_in_doubt = true;
    hidden_order_give_up(window->search->order);
}

static void member_free(struct window_member *member, struct race_search *search)
{
    for (ptrdiff_t i = 0; i < hmlen(member->unfinished); i++) {
        for (enum access_class class = 0; class < ACCESS_CLASSES; class ++)
            completion_release(member->unfinished[i].value.completions[class]);
    }
    hmfree(member->unfinished);
    arrfree(member->post_group);
    arrfree(member->start_group);
    access_set_free(&member->accesses, search);
    regions_free(&member->regions);
}

void window_close(struct windows *windows, struct window *window)
{
    for (struct window_member *member = window->members; member < window->members + arrlen(window->ranks);
         member++) {
        regions_judge(&member->regions, &windows->faults);
        windows->has_too_many_regions |= member->regions.has_overflowed;
        member_free(member, window->search);
    }
    for (ptrdiff_t i = 0; i < hmlen(window->pairings); i++) {
        clock_release(window->pairings[i].value.posted);
        clock_release(window->pairings[i].value.completed);
    }
    (void)hmdel(windows->open, window->key);
    hmfree(window->pairings);
    hmfree(window->epoch_counts);
    arrfree(window->ranks);
    free(window->members);
    free(window);
}

void windows_destroy(struct windows *windows)
{
    if (!windows)
        return;
    while (hmlen(windows->open) > 0)
        window_close(windows, windows->open[0].value);
    FOR_EACH (search, windows->searches) {
        hidden_order_destroy((*search)->order);
        free((*search)->actors);
        free(*search);
    }
    for (ptrdiff_t i = 0; i < hmlen(windows->callers); i++)
        arrfree(windows->callers[i].value.group);
    arrfree(windows->searches);
    faults_free(windows->faults);
    hmfree(windows->open);
    hmfree(windows->uses);
    hmfree(windows->callers);
    free(windows);
}
