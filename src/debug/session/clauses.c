#include "debug/session/clauses.h"

#include <ctype.h>

#include "base/text.h"
#include "debug/language/rank_ranges.h"
#include "debug/language/scanning.h"
#include "debug/session/session.h"

static const char ON[] = "on";

char *text_trimmed(const char *text, size_t length)
{
    for (; length > 0 && isspace((unsigned char)*text); length--)
        text++;
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    return text_format("%.*s", (int)length, text);
}

const char *keyword_find(const char *words, const char *keyword)
{
    size_t length = strlen(keyword);
    char quote = 0;
    int depth = 0;
    for (const char *at = words; *at; at++) {
        if (quote && *at == '\\' && at[1])
            at++;
        else if (*at == quote)
            quote = 0;
        else if (quote)
            continue;
        else if (*at == '"' || *at == '\'')
            quote = *at;
        else if (strchr("([{", *at))
            depth++;
        else if (strchr(")]}", *at))
            depth--;
        else if (depth == 0 && (at == words || isspace((unsigned char)at[-1])) &&
                 text_starts_with(at, keyword) && (!at[length] || isspace((unsigned char)at[length])))
            return at;
    }
    return NULL;
}

static const char *skip_lead(const char *clause)
{
    clause += strlen(ON);
    if (!take_word(&clause, "ranks"))
        take_word(&clause, "rank");
    skip_blanks(&clause);
    return clause;
}

/* A fragment may be called `on`, and a clause in the middle is the command's own. */
static bool is_last_clause(const char *clause)
{
    const char *set = skip_lead(clause);
    return (isdigit((unsigned char)*set) || *set == '$') && !keyword_find(set, "before") &&
           !keyword_find(set, "if") && !keyword_find(set, "under");
}

const char *ranks_clause_find(const char *words)
{
    const char *last = NULL;
    for (const char *at = keyword_find(words, ON); at; at = keyword_find(at + strlen(ON), ON))
        last = at;
    return last && is_last_clause(last) ? last : NULL;
}

json_t *ranks_clause_read(struct session *session, const char *clause, struct error *err)
{
    char *set = session_expand(session, skip_lead(clause), err);
    json_t *ranks = set ? ranks_parse(set, err) : NULL;
    free(set);
    int size = job_size(session_job(session));
    if (!ranks || size == 0)
        return ranks;
    json_t *whole = ranks_range(0, size - 1);
    json_t *strangers = ranks_without(ranks, whole);
    if (json_array_size(strangers) > 0) {
        char *missing = ranks_words(strangers);
        char *present = ranks_words(whole);
        fail(err, "the job has no %s, only %s", missing, present);
        free(present);
        free(missing);
        json_decref(ranks);
        ranks = NULL;
    }
    json_decref(strangers);
    json_decref(whole);
    return ranks;
}

char *words_with_ranks(const struct invocation *invocation)
{
    char *ranks = invocation->ranks ? ranks_words(invocation->ranks) : NULL;
    char *words = ranks ? text_format("%s on %s", invocation->words, ranks) : text_copy(invocation->words);
    free(ranks);
    return words;
}

int require_no_words(const struct invocation *invocation, const char *name, struct error *err)
{
    return *invocation->words ? fail(err, "only `on RANKS` may follow `%s`", name) : 0;
}
