#include "model/mpi/history/races.h"

#include "base/rank_set.h"
#include "base/small_map.h"
#include "model/mpi/history/halves.h"

enum {
    MAX_ENVELOPES = 1 << 16,
    MOST_OPEN_SEARCHED = 16,
    MAX_RACES = 1024,
    MAX_RIVALS = 16
};

/* A wildcard's match. */
struct choice {
    struct party receiver;
    struct party winner;
    int tag; /* that it asked for */
    uint64_t serial;
    uint64_t tick; /* who knows this one knows that the choice is made; 0 for no choice */
};

/* A rival is likeliest for the latest choice, or if that took the rival's own sender, for the one before. */
struct site_choices {
    struct choice latest;
    struct choice latest_of_other_sender;
    struct site_choices *next;
};

struct wanted {
    uint64_t comm_id;
    int64_t tag;
};

struct choice_memory {
    struct wanted key;
    struct site_choices *value; /* a list */
};

void choices_forget(struct track *track)
{
    for (ptrdiff_t i = 0; i < hmlen(track->choices); i++) {
        while (track->choices[i].value) {
            struct site_choices *first = track->choices[i].value;
            track->choices[i].value = first->next;
            free(first);
        }
    }
    hmfree(track->choices);
}

static struct party sender_of(const struct half *send)
{
    return (struct party){send->site, send->envelope.comm->ranks[send->envelope.source], send->payload};
}

static void add_rival(struct message_race *race, struct party sender)
{
    FOR_EACH (rival, race->rivals) {
        if (rival->site == sender.site) {
            rank_set_add(&rival->ranks, sender.rank);
            return;
        }
    }
    if (arrlen(race->rivals) < MAX_RIVALS) {
        arrput(race->rivals, ((struct rival){sender.site, NULL}));
        rank_set_add(&arrlast(race->rivals).ranks, sender.rank);
    }
}

static void keep(struct history_results *results, const struct choice *choice, const struct half *loser)
{
    struct message_race *race = NULL;
    FOR_EACH (known, results->races) {
        if (known->receiver.site == choice->receiver.site)
            race = known;
    }
    if (!race && arrlen(results->races) == MAX_RACES)
        return;
    if (!race) {
        arrput(results->races, ((struct message_race){.receiver = choice->receiver,
                                                      .winner = choice->winner,
                                                      .loser = sender_of(loser),
                                                      .comm = loser->envelope.comm,
                                                      .tag = choice->tag}));
        race = &arrlast(results->races);
        loser->envelope.comm->pins++;
    }
    race->count++;
    rank_set_add(&race->receivers, choice->receiver.rank);
    add_rival(race, choice->winner);
    add_rival(race, sender_of(loser));
}

static bool test(struct track *track, const struct choice *choice, const struct half *receive)
{
    const struct half *send = receive->send;
    int sender = sender_of(send).rank;
    if (!choice->tick || choice->serial >= receive->serial || choice->winner.rank == sender)
        return false;
    bool is_race =
        choice->tick > (sender == track->rank ? send->tick : clock_knows(send->clock, track->rank));
    if (is_race)
        keep(&track->job->results, choice, send);
    return is_race;
}

/* A synchronous sender that goes on knows that its message is matched, though the receive may not be
 * complete. */
static struct choice choice_of(const struct track *track, const struct half *receive,
                               uint64_t completion_tick)
{
    if (receive->matched_tick)
        completion_tick = receive->matched_tick;
    bool is_synchronous = receive->kind == HALF_RECEIVE && (receive->send->site->traits & TRAIT_SYNCHRONOUS);
    return (struct choice){{receive->site, track->rank, receive->payload},
                           sender_of(receive->send),
                           receive->wanted_tag,
                           receive->serial,
                           is_synchronous ? receive->tick : completion_tick};
}

static struct site_choices *choices_for(struct track *track, struct wanted wanted)
{
    ptrdiff_t index = SMALL_MAP_INDEX(track->choices, wanted);
    return index < 0 ? NULL : track->choices[index].value;
}

static void test_completed(struct track *track, const struct half *receive, int64_t tag)
{
    const struct site_choices *sites = choices_for(track, (struct wanted){receive->envelope.comm->id, tag});
    for (const struct site_choices *choices = sites; choices; choices = choices->next) {
        if (!test(track, &choices->latest, receive))
            test(track, &choices->latest_of_other_sender, receive);
    }
}

static void test_open(struct track *track, const struct half *receive)
{
    struct half **open = track->cursors[ORDER_CAUSAL].open_wildcards;
    for (ptrdiff_t i = 0; i < arrlen(open) && i < MOST_OPEN_SEARCHED; i++) {
        if (open[i]->wanted_source != PEER_ANY || !open[i]->send ||
            !half_accepts(open[i], &receive->envelope))
            continue;
        struct choice choice = choice_of(track, open[i], UINT64_MAX);
        test(track, &choice, receive);
        /* It would have taken this message, had it still been unmatched. */
        if (open[i]->serial < receive->serial && !open[i]->matched_tick)
            open[i]->matched_tick = actor_tick(&track->actor);
    }
}

static void remember(struct track *track, const struct half *receive)
{
    if (hmlen(track->choices) == MAX_ENVELOPES)
        choices_forget(track);
    struct choice choice = choice_of(track, receive, actor_tick(&track->actor));
    struct wanted wanted = {receive->envelope.comm->id, receive->wanted_tag};
    struct site_choices *last = NULL;
    for (struct site_choices *choices = choices_for(track, wanted); choices; choices = choices->next) {
        last = choices;
        if (choices->latest.receiver.site != receive->site)
            continue;
        if (choices->latest.winner.rank != choice.winner.rank)
            choices->latest_of_other_sender = choices->latest;
        choices->latest = choice;
        return;
    }
    struct site_choices *added = NEW(struct site_choices);
    added->latest = choice;
    if (last)
        last->next = added;
    else
        hmput(track->choices, wanted, added);
}

void races_follow_receive(struct track *track, const struct half *receive)
{
    if (receive->kind == HALF_RECEIVE) {
        test_completed(track, receive, receive->envelope.tag);
        test_completed(track, receive, TAG_ANY);
        test_open(track, receive);
    }
    if (receive->wanted_source == PEER_ANY)
        remember(track, receive);
}
