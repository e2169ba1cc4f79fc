/* invalid-argument: a rank or a tag that is computed, comes out negative, and happens to be this library's
 * MPI_ANY_SOURCE, MPI_PROC_NULL or MPI_ANY_TAG. Only the source tells it from the constant. */
#include <ctype.h>

#include "analysis/checks.h"
#include "analysis/places.h"
#include "base/containers.h"
#include "base/text.h"

/* Positions in the prototypes. */
enum {
    PEER_OF_PROBE = 0,
    PEER_BEHIND_DATA = 3,
    SOURCE_OF_REPLACE = 5,
    SOURCE_OF_SENDRECV = 8,
    TARGET_BEHIND_RESULT = 6,
    NO_POSITION = -1
};

static int position_of(const struct special_use *use)
{
    int after_peer = use->field == FIELD_RECEIVE_TAG;
    if (use->site->traits & TRAIT_PARTITIONED)
        return NO_POSITION;
    if (use->site->kind == KIND_PROBE)
        return PEER_OF_PROBE + after_peer;
    if (use->site->kind == KIND_ONE_SIDED && strstr(use->site->function, "_and_"))
        return NO_POSITION;
    if (use->site->kind == KIND_ONE_SIDED)
        return strstr(use->site->function, "et_accumulate") ? TARGET_BEHIND_RESULT : PEER_BEHIND_DATA;
    if (use->field == FIELD_DESTINATION || !strcasestr(use->site->function, "sendrecv"))
        return PEER_BEHIND_DATA + after_peer;
    return (strstr(use->site->function, "_replace") ? SOURCE_OF_REPLACE : SOURCE_OF_SENDRECV) + after_peer;
}

/* The text behind the opening bracket of the line's only call of the function, or NULL. */
static const char *arguments_in(const char *line, const char *function)
{
    const char *name = line ? strcasestr(line, function) : NULL;
    if (!name || strcasestr(name + 1, function) ||
        (name > line && (isalnum((unsigned char)name[-1]) || name[-1] == '_')))
        return NULL;
    const char *bracket = name + strlen(function);
    bracket += strspn(bracket, " ");
    return *bracket == '(' && !strpbrk(bracket, "\"'<") ? bracket + 1 : NULL;
}

/* NULL if the line ends before the argument does. */
static const char *argument_at(struct case_file *file, const char *arguments, int position)
{
    const char *start = arguments;
    int depth = 0;
    for (const char *at = arguments; *at && depth >= 0; at++) {
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        if (*at != ',' || depth > 0)
            continue;
        start += strspn(start, " ");
        if (position-- == 0)
            return phrase(file, "%.*s", (int)(at - start), start);
        start = at + 1;
    }
    return NULL;
}

/* Plain arithmetic with a minus, which no call, index, condition or constant of MPI's takes part in. */
static bool is_subtraction(const char *text)
{
    bool follows_name = false;
    for (const char *at = text; *at; at++) {
        bool is_name = isalnum((unsigned char)*at) || *at == '_';
        if ((!is_name && !strchr(" +-*%()", *at)) || (*at == '(' && follows_name))
            return false;
        follows_name = is_name || (follows_name && *at == ' ');
    }
    return strchr(text, '-') && !strstr(text, "--") && !strcasestr(text, "MPI_") && !strstr(text, "/*");
}

static const char *constant_of(const struct special_use *use)
{
    if (use->field == FIELD_RECEIVE_TAG)
        return "MPI_ANY_TAG";
    return use->value == PEER_ANY ? "MPI_ANY_SOURCE" : "MPI_PROC_NULL";
}

static void describe(struct finding *finding, const struct special_use *use, const char *argument)
{
    const char *what = use->field == FIELD_RECEIVE_TAG ? "tag" : "rank";
    finding->message =
        text_format("%s is given the %s `%s`, which is negative here", use->site->function, what, argument);
    sentences_add(&finding->notes,
                  "This MPI library happens to take that value for %s. Others take it for something else, or "
                  "refuse it.",
                  constant_of(use));
    finding->fix = text_copy(
        use->field == FIELD_RECEIVE_TAG
            ? "give a tag from 0 up, or name MPI_ANY_TAG."
            : "name MPI_PROC_NULL where there is no neighbour, or wrap round with (rank + size - 1) % size.");
}

struct reported {
    const struct site *site;
    size_t finding;
};

static void report(struct case_file *file, struct reported **reported, const struct special_use *use,
                   int rank, const char *argument)
{
    const struct reported *found = NULL;
    FOR_EACH (known, *reported) {
        if (same_place(file, known->site, use->site))
            found = known;
    }
    if (!found) {
        describe(diagnosis_add_finding(file->diagnosis, FINDING_INVALID_ARGUMENT), use, argument);
        arrput(*reported, ((struct reported){use->site, arrlenu(file->diagnosis->findings) - 1}));
        found = &arrlast(*reported);
    }
    locations_add(file, &file->diagnosis->findings[found->finding].locations, use->site, rank, NULL);
}

void check_chance_wildcards(struct case_file *file)
{
    struct reported *reported = NULL;
    FOR_EACH (each, file->mpi->processes) {
        const struct mpi_process *process = *each;
        FOR_EACH (use, process->special_uses) {
            const char *arguments = arguments_in(place_of(file, use->site)->text, use->site->function);
            int position = position_of(use);
            const char *argument =
                arguments && position != NO_POSITION ? argument_at(file, arguments, position) : NULL;
            if (argument && is_subtraction(argument)) {
                report(file, &reported, use, process->rank, argument);
                case_explain(file, process->job);
            }
        }
    }
    arrfree(reported);
}
