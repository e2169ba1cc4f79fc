#include "debug/console/alias.h"

#include <fnmatch.h>

#include "base/containers.h"
#include "base/text.h"
#include "base/text_list.h"
#include "debug/console/own_command.h"
#include "debug/console/words.h"
#include "debug/link/packet.h"

enum {
    MOST_ALIAS_DEPTH = 32
};

char *alias_expand(const json_t *aliases, const char *line, struct error *err)
{
    char *expanded = text_copy(line);
    char **replaced = NULL;
    for (bool is_alias = true; is_alias && expanded;) {
        size_t length = strcspn(expanded, BLANKS);
        char *name = text_format("%.*s", (int)length, expanded);
        const char *meaning = json_string_value(json_object_get(aliases, name));
        is_alias = meaning && !texts_have(replaced, name);
        arrput(replaced, name);
        if (!is_alias)
            break;
        char *next = NULL;
        if (arrlen(replaced) > MOST_ALIAS_DEPTH)
            fail(err, "the alias %s leads through more than %d others", replaced[0], MOST_ALIAS_DEPTH);
        else
            next = text_format("%s%s", meaning, expanded + length);
        free(expanded);
        expanded = next;
    }
    texts_free(replaced);
    return expanded;
}

static void list(json_t *aliases, char **text)
{
    for (void *entry = json_object_iter(aliases); entry; entry = json_object_iter_next(aliases, entry))
        text_append(text, "%s = %s\n", json_object_iter_key(entry),
                    json_string_value(json_object_iter_value(entry)));
    if (json_object_size(aliases) == 0)
        text_append(text, "There are no aliases.\n");
}

static int define(json_t *aliases, const char *name, const char *meaning, struct error *err)
{
    if (fnmatch("[[:alpha:]_]*([-[:alnum:]_])", name, FNM_EXTMATCH) != 0)
        return fail(err, "'%s' cannot be an alias: use letters, digits, - and _, and begin with a letter",
                    name);
    if (own_command_of(name) || text_equal(name, "quit"))
        return fail(err, "%s cannot be given another meaning; choose another name", name);
    if (!meaning[0])
        return fail(err, "say what %s stands for, as in `alias b = break`", name);
    json_object_set_new(aliases, name, json_from_bytes(meaning, strlen(meaning)));
    return 0;
}

static int show(const json_t *aliases, const char *name, char **text, struct error *err)
{
    if (!json_object_get(aliases, name))
        return fail(err, "there is no alias %s; `alias` lists them", name);
    text_append(text, "%s = %s\n", name, member_text(aliases, name));
    return 0;
}

static int alias(struct client *client, const char *words, char **text, struct error *err)
{
    if (!client->aliases)
        client->aliases = json_object();
    if (!words[0] || text_equal(words, "list")) {
        list(client->aliases, text);
        return 0;
    }
    const char *removed = words_after(words, "remove");
    if (removed && json_object_del(client->aliases, removed) < 0)
        return fail(err, "there is no alias '%s' to remove; `alias` lists them", removed);
    if (removed)
        return 0;
    size_t length = strcspn(words, BLANKS "=");
    char *name = text_format("%.*s", (int)length, words);
    const char *rest = words + length + strspn(words + length, BLANKS);
    const char *meaning = rest[0] == '=' ? rest + 1 + strspn(rest + 1, BLANKS) : rest;
    int result =
        rest[0] ? define(client->aliases, name, meaning, err) : show(client->aliases, name, text, err);
    free(name);
    return result;
}

const struct own_command ALIAS_COMMAND = {
    .name = "alias",
    .usage = "[NAME = TEXT | remove NAME]",
    .summary = "give a command a name of your own, or list those names",
    .details =
        "A line that begins with NAME gets TEXT in its place. Put aliases in the init file to keep them.\n"
        "  alias b = break\n"
        "  alias residual = print err[*]\n",
    .run = alias,
};
