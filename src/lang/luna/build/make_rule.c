#include "lang/luna/build/make_rule.h"

#include "base/containers.h"
#include "base/text.h"

static const char BLANKS[] = " \t";

/* Backslashes are doubled before a blank, and one more escapes it. Elsewhere they stand for themselves. */
static const char *take_backslashes(const char *next, char **name)
{
    size_t count = strspn(next, "\\");
    char following = next[count];
    bool precedes_blank = following && strchr(BLANKS, following);
    size_t kept = precedes_blank ? count / 2 : count - (following == '#');
    for (size_t i = 0; i < kept; i++)
        arrput(*name, '\\');
    if (!precedes_blank || count % 2 == 0)
        return next + count;
    arrput(*name, following);
    return next + count + 1;
}

static const char *take_name(const char *next, char ***names)
{
    char *name = NULL;
    while (*next && *next != '\n' && !strchr(BLANKS, *next)) {
        if (*next == '\\') {
            next = take_backslashes(next, &name);
            continue;
        }
        arrput(name, *next);
        next += text_starts_with(next, "$$") ? 2 : 1;
    }
    arrput(name, '\0');
    arrput(*names, text_copy(name));
    arrfree(name);
    return next;
}

char **make_rule_prerequisites(const char *rule)
{
    char **names = NULL;
    const char *colon = strchr(rule, ':');
    for (const char *next = colon ? colon + 1 : ""; *next && *next != '\n';) {
        if (text_starts_with(next, "\\\n"))
            next += strlen("\\\n");
        else if (strchr(BLANKS, *next))
            next++;
        else
            next = take_name(next, &names);
    }
    return names;
}
