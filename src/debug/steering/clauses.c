#include "debug/steering/clauses.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"
#include "debug/language/rank_ranges.h"

static const char BLANKS[] = " \t";

static char *end_of_quotation(char *start)
{
    char *end = start + 1;
    while (*end && *end != *start)
        end += end[0] == '\\' && end[1] ? 2 : 1;
    return *end ? end : end - 1;
}

char *cut_clause(char *words, const char *keyword)
{
    int depth = 0;
    for (char *at = words; *at; at++) {
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        if (*at == '"' || *at == '\'')
            at = end_of_quotation(at);
        if (depth != 0 || !isblank((unsigned char)*at))
            continue;
        char *word = at + strspn(at, BLANKS);
        if (strcspn(word, BLANKS) == strlen(keyword) && text_starts_with(word, keyword)) {
            *at = '\0';
            char *rest = word + strlen(keyword);
            return rest + strspn(rest, BLANKS);
        }
        at = word - 1;
    }
    return NULL;
}

void append_ranks_clause(char **words, const json_t *ranks)
{
    if (!ranks)
        return;
    char *listed = ranks_words(ranks);
    text_append(words, " on %s", listed);
    free(listed);
}
