/* message-race: a receive from any source that another sender could have matched. One warning for each line.
 */
#include "analysis/checks.h"
#include "analysis/mpi_phrases.h"
#include "analysis/places.h"
#include "base/containers.h"
#include "base/library_kind.h"
#include "base/text.h"
#include "model/mpi/history/history.h"

static void add_race(struct case_file *file, struct finding *finding, const struct message_race *race)
{
    finding->count += race->count;
    FOR_EACH (rank, race->receivers)
        locations_add(file, &finding->locations, race->receiver.site, *rank, NULL);
    FOR_EACH (rival, race->rivals) {
        FOR_EACH (rank, rival->ranks)
            locations_add(file, &finding->locations, rival->site, *rank, "competes for it");
    }
}

static void report(struct case_file *file, const struct message_race *races, const struct message_race *first)
{
    struct finding *finding = diagnosis_add_finding(file->diagnosis, FINDING_MESSAGE_RACE);
    finding->count = 0;
    FOR_EACH (race, races) {
        if (same_place(file, race->receiver.site, first->receiver.site))
            add_race(file, finding, race);
    }
    finding->message = text_format(
        "%s on rank %d matched a message from rank %d, but could have matched one from rank %d",
        first->receiver.site->function, first->receiver.rank, first->winner.rank, first->loser.rank);
    sentences_add(&finding->notes,
                  "It takes %s from any rank%s, and nothing orders the second send after the match.",
                  first->tag == TAG_ANY ? "any tag" : phrase(file, "tag %d", first->tag),
                  phrase_on_comm(file, first->comm));
    finding->fix =
        text_copy("name the source, for instance from an earlier status; if any order gives the same "
                  "result, suppress this warning.");
}

/* Such a library chose the wildcard itself, and its user can do nothing about it. */
static bool is_toolkits_own(const struct site *site)
{
    FOR_EACH (frame, site->frames) {
        if (library_kind_of(frame->module) != LIBRARY_MPI_BINDING)
            return library_is_toolkit(frame->module) && !strstr(frame->module, "boost_mpi");
    }
    return false;
}

static void check_job(struct case_file *file, const struct message_race *races)
{
    FOR_EACH (race, races) {
        bool is_new = !is_toolkits_own(race->receiver.site);
        for (const struct message_race *earlier = races; earlier < race; earlier++)
            is_new &= !same_place(file, earlier->receiver.site, race->receiver.site);
        if (is_new)
            report(file, races, race);
    }
}

void check_message_races(struct case_file *file)
{
    FOR_EACH (job, file->past ? file->past->jobs : NULL) {
        const struct history_results *results = history_results_of(file->past->history, *job);
        if (!results || !results->races)
            continue;
        if (history_misses_order(file->past->history, *job))
            sentences_add(&file->diagnosis->gaps,
                          "message races were not checked, as the order of some calls is unknown");
        else
            check_job(file, results->races);
    }
}
