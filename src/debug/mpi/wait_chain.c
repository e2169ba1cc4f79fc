#include "debug/mpi/wait_chain.h"

#include "analysis/correctness/livelock.h"
#include "analysis/correctness/near_miss.h"
#include "analysis/mpi_phrases.h"
#include "analysis/places.h"
#include "base/rank_set.h"
#include "base/text.h"

enum {
    MOST_LINKS_TOLD = 12,
    MOST_ROOTS_TOLD = 12
};

/* Ranks that wait for nobody, for one reason. */
struct root {
    const char *words;
    int *ranks;
};

struct search {
    struct case_file *file;
    const struct waits *waits;
    char *const *stops;
    const struct wait **first_waits; /* by rank; NULL for one that was not recorded */
    bool *is_reached;
    struct wait_chain chain;
    struct root *roots;
    int *untold;
    int *in_cycle;
    int links_told;
    const struct operation *last_collective; /* all who wait in it wait for the same ranks */
};

static void reach(struct search *search, int rank)
{
    if (rank < 0 || rank >= search->waits->job->size || search->is_reached[rank])
        return;
    search->is_reached[rank] = true;
    arrput(search->chain.ranks, rank);
}

static void add_root(struct search *search, int rank, const char *words)
{
    struct root *root = NULL;
    FOR_EACH (known, search->roots)
        root = text_equal(known->words, words) ? known : root;
    if (!root) {
        arrput(search->roots, (struct root){.words = words});
        root = &arrlast(search->roots);
    }
    arrput(root->ranks, rank);
    arrput(search->chain.roots, rank);
}

static const char *root_words(struct case_file *file, const struct wait *wait)
{
    if (!wait->call)
        return wait->activity == ACTIVITY_ENDED ? "gone" : "running outside MPI";
    const char *call = phrase(file, "%s %s", wait->call->function, phrase_place(file, wait->call));
    switch (wait->activity) {
    case ACTIVITY_OWN_CODE:
        return phrase(file, "running outside MPI, after %s", call);
    case ACTIVITY_FINISHING:
        return phrase(file, "done, having called %s", call);
    case ACTIVITY_ENDED:
        return phrase(file, "gone, at or after %s", call);
    case ACTIVITY_POLLING:
        return phrase(file, "polling with %s, for nothing that a rank owes", call);
    default:
        return phrase(file, "inside %s, which waits for nothing that a rank owes", call);
    }
}

static void tell_link(struct search *search, const struct wait *wait, const struct need *need,
                      const struct near_miss *miss)
{
    struct case_file *file = search->file;
    int rank = wait->thread->process->rank;
    if (search->links_told++ >= MOST_LINKS_TOLD) {
        arrput(search->untold, rank);
        return;
    }
    const char *sentence = phrase_polling_or_wait(file, wait, need);
    arrput(search->chain.sentences,
           phrase(file, "%s The call is %s.", sentence, phrase_place(file, wait_call_for(wait, need))));
    struct finding notes = {0};
    near_miss_report(file, &notes, miss);
    FOR_EACH (note, notes.notes)
        arrput(search->chain.sentences, phrase(file, "  %s", *note));
    finding_free(&notes);
}

static void reach_debtors(struct search *search, const struct need *need)
{
    const struct operation *last = search->last_collective;
    if (need->kind == NEED_MEMBERS) {
        if (last && last->comm == need->operation->comm && last->ordinal == need->operation->ordinal)
            return;
        search->last_collective = need->operation;
    }
    int *owing = ranks_owing(need);
    FOR_EACH (rank, owing)
        reach(search, *rank);
    arrfree(owing);
}

static void follow_wait(struct search *search, const struct wait *wait)
{
    int rank = wait->thread->process->rank;
    bool waits = wait->activity == ACTIVITY_WAITING || wait->activity == ACTIVITY_POLLING;
    struct near_miss miss = {0};
    const struct need *need = waits ? near_miss_of_wait(search->waits, wait, &miss) : NULL;
    if (!need) {
        add_root(search, rank, root_words(search->file, wait));
        return;
    }
    tell_link(search, wait, need, &miss);
    reach_debtors(search, need);
    FOR_EACH (other, wait->needs) {
        if (other != need && other->state <= NEED_PROBABLE)
            reach_debtors(search, other);
    }
    if (wait->is_stuck && wait->is_root)
        arrput(search->in_cycle, rank);
}

static void follow_rank(struct search *search, int rank)
{
    const struct wait *wait = search->first_waits[rank];
    if (search->stops[rank]) {
        add_root(search, rank, search->stops[rank]);
        return;
    }
    if (!wait) {
        add_root(search, rank, "not on record");
        return;
    }
    const struct wait *end = search->waits->threads + arrlen(search->waits->threads);
    for (; wait < end && wait->thread->process->rank == rank; wait++)
        follow_wait(search, wait);
}

static void tell_ends(struct search *search)
{
    struct case_file *file = search->file;
    struct wait_chain *chain = &search->chain;
    ranks_settle(&search->untold);
    if (search->untold)
        arrput(chain->sentences,
               phrase(file, "The chain goes on through %s.", phrase_ranks(file, search->untold)));
    FOR_EACH (root, search->roots) {
        ranks_settle(&root->ranks);
        if (root - search->roots < MOST_ROOTS_TOLD)
            arrput(chain->sentences, phrase(file, "R%s %s %s.", phrase_ranks(file, root->ranks) + 1,
                                            for_ranks(root->ranks, "is", "are"), root->words));
        arrfree(root->ranks);
    }
    if (arrlen(search->roots) > MOST_ROOTS_TOLD)
        arrput(chain->sentences, "More ranks stand at other places, which `where` shows.");
    chain->is_cycle = !search->roots;
    if (chain->is_cycle) {
        ranks_gather(&chain->roots, search->in_cycle ? search->in_cycle : chain->ranks);
        ranks_settle(&chain->roots);
        arrput(chain->sentences, phrase(file, "R%s %s.", phrase_ranks(file, chain->roots) + 1,
                                        for_ranks(chain->roots, "waits for itself", "wait for one another")));
    }
    ranks_settle(&chain->roots);
}

struct wait_chain wait_chain_follow(struct case_file *file, const struct job *job, int rank,
                                    char *const *stops)
{
    struct waits *waits = waits_create(job, ASK_SUSPECT, 0);
    struct search search = {.file = file, .waits = waits, .stops = stops};
    search.first_waits = (const struct wait **)allocate((size_t)job->size, sizeof(struct wait *));
    search.is_reached = allocate((size_t)job->size, sizeof *search.is_reached);
    for (ptrdiff_t i = arrlen(waits->threads) - 1; i >= 0; i--)
        search.first_waits[waits->threads[i].thread->process->rank] = &waits->threads[i];

    reach(&search, rank);
    for (ptrdiff_t i = 0; i < arrlen(search.chain.ranks); i++)
        follow_rank(&search, search.chain.ranks[i]);
    tell_ends(&search);

    arrfree(search.roots);
    arrfree(search.untold);
    arrfree(search.in_cycle);
    free((void *)search.first_waits);
    free(search.is_reached);
    waits_destroy(waits);
    return search.chain;
}
