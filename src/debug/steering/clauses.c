#include "debug/steering/clauses.h"

#include <ctype.h>

#include "base/text.h"
#include "debug/language/rank_ranges.h"
#include "debug/session/clauses.h"
#include "debug/steering/subtrees.h"

char *cut_clause(char *words, const char *keyword)
{
    const char *found = keyword_find(words, keyword);
    if (found == words)
        found = keyword_find(words + strlen(keyword), keyword);
    if (!found)
        return NULL;
    size_t length = (size_t)(found - words);
    char *rest = words + length + strlen(keyword);
    while (length > 0 && isspace((unsigned char)words[length - 1]))
        length--;
    words[length] = '\0';
    while (isspace((unsigned char)*rest))
        rest++;
    return rest;
}

void append_ranks_clause(char **words, const json_t *ranks)
{
    if (!ranks)
        return;
    char *listed = ranks_words(ranks);
    text_append(words, " on %s", listed);
    free(listed);
}

static char *read_root(struct session *session, const char *words, struct error *err)
{
    if (session_model(session) == FOR_MPI)
        fail(err, "MPI calls have no subtrees; leave out `under`");
    else if (!*words)
        fail(err, "`under` needs a fragment, as in `under solve[1]`");
    else
        return computations_named(session, words, err);
    return NULL;
}

int trigger_read_under(struct trigger *trigger, char **root, const struct invocation *invocation,
                       struct error *err)
{
    char *subject = text_copy(invocation->words);
    char *subtree = cut_clause(subject, "under");
    const char *condition = subtree ? cut_clause(subtree, "if") : NULL;
    char *words = condition ? text_format("%s if %s", subject, condition) : text_copy(subject);
    struct invocation without_subtree = {.session = invocation->session, .words = words};
    int status = trigger_read_command(trigger, &without_subtree, MOMENTS_BEGINNING, err);
    *root = status == 0 && subtree ? read_root(invocation->session, subtree, err) : NULL;
    if (subtree && !*root)
        status = -1;
    free(words);
    free(subject);
    return status;
}
