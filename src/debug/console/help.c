#include "debug/console/help.h"

#include <glob.h>

#include "base/containers.h"
#include "base/text.h"
#include "base/text_list.h"
#include "debug/console/alias.h"
#include "debug/console/own_command.h"
#include "debug/console/words.h"
#include "debug/link/packet.h"

enum {
    NAME_COLUMNS = 18
};

static json_t *describe(const struct own_command *command)
{
    return json_pack("{s:s, s:s, s:s}", "name", command->name, "usage", command->usage, "summary",
                     command->summary);
}

static json_t *list_commands(struct client *client)
{
    json_t *response = client_ask(client, "command", "help");
    if (!packet_is(response, "response", "ok"))
        return response;
    /* The root's list ends at the first blank line. */
    const char *listing = member_text(response, "text");
    const char *gap = strstr(listing, "\n\n");
    size_t length = gap ? (size_t)(gap - listing) + 1 : strlen(listing);
    char *text = text_format("%.*s", (int)length, listing);
    for (const struct own_command *const *command = OWN_COMMANDS; *command; command++) {
        text_append(&text, "%-*s %s\n", NAME_COLUMNS, (*command)->name, (*command)->summary);
        json_array_append_new(packet_datum(response, "commands"), describe(*command));
    }
    text_append(&text, "%s", listing + length);
    json_object_set_new(response, "text", json_string(text));
    free(text);
    return response;
}

static json_t *explain(const struct own_command *command)
{
    char *text = text_format("%s%s%s\n  %s\n\n%s", command->name, command->usage[0] ? " " : "",
                             command->usage, command->summary, command->details);
    json_t *response = packet_response(0, "ok", text);
    json_object_set_new(response, "data", json_pack("{s:[o]}", "commands", describe(command)));
    free(text);
    return response;
}

json_t *help_on(struct client *client, const char *topic)
{
    if (!topic[0])
        return list_commands(client);
    if (own_command_of(topic))
        return explain(own_command_of(topic));
    const char *meaning = json_string_value(json_object_get(client->aliases, topic));
    if (meaning && !words_after(meaning, topic))
        return packet_answer(0, "ok", "%s is an alias of `%s`.", topic, meaning);
    char *line = text_format("help %s", topic);
    json_t *response = client_ask(client, "command", line);
    free(line);
    return response;
}

static void offer(char ***words, const char *typed, const char *word)
{
    if (text_starts_with(word, typed))
        texts_add_once(words, word);
}

static void offer_aliases(char ***words, const char *typed, json_t *aliases)
{
    for (void *entry = json_object_iter(aliases); entry; entry = json_object_iter_next(aliases, entry))
        offer(words, typed, json_object_iter_key(entry));
}

static void offer_files(char ***words, const char *typed)
{
    char *pattern = text_format("%s*", typed);
    glob_t found = {0};
    glob(pattern, GLOB_MARK | GLOB_NOESCAPE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        offer(words, typed, found.gl_pathv[i]);
    globfree(&found);
    free(pattern);
}

/* Adds the root's words, and returns where in the line they begin. */
static size_t ask_root(struct client *client, const char *line, size_t start, char ***words)
{
    struct error ignored;
    const char *unindented = line + strspn(line, BLANKS);
    bool has_whole_word = line + start > unindented;
    char *expanded = has_whole_word ? alias_expand(client->aliases, unindented, &ignored) : NULL;
    const char *asked = expanded ? expanded : line;
    json_t *response = client_ask(client, "complete", asked);
    const json_t *offers = packet_datum(response, "words");
    for (size_t i = 0; i < json_array_size(offers); i++) {
        if (json_is_string(json_array_get(offers, i)))
            texts_add_once(words, json_string_value(json_array_get(offers, i)));
    }
    size_t replaced = strlen(asked) - (size_t)json_integer_value(packet_datum(response, "start"));
    json_decref(response);
    free(expanded);
    return *words && replaced <= strlen(line) ? strlen(line) - replaced : start;
}

static int compare_words(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

/* Takes `words`. */
static json_t *completion(size_t start, char **words)
{
    if (words)
        qsort((void *)words, arrlenu(words), sizeof *words, compare_words);
    json_t *list = json_array();
    FOR_EACH (word, words)
        json_array_append_new(list, json_from_bytes(*word, strlen(*word)));
    texts_free(words);
    json_t *response = packet_response(0, "ok", "");
    json_object_set_new(response, "data", json_pack("{s:I, s:o}", "start", (json_int_t)start, "words", list));
    return response;
}

json_t *help_complete(struct client *client, const char *start_of_line)
{
    const char *line = start_of_line;
    size_t start = strlen(line);
    while (start > 0 && !strchr(BLANKS, line[start - 1]))
        start--;
    const char *typed = line + start;
    bool is_first = start == strspn(line, BLANKS);
    const struct own_command *own = is_first ? NULL : own_command_of(line);
    char **words = NULL;
    if (own == &SOURCE_COMMAND) {
        typed = words_after(line, own->name);
        offer_files(&words, typed);
        return completion((size_t)(typed - line), words);
    }
    if (!own)
        start = ask_root(client, line, start, &words);
    bool names_command = is_first || words_after(line, "help") == typed;
    for (const struct own_command *const *command = OWN_COMMANDS; names_command && *command; command++)
        offer(&words, typed, (*command)->name);
    if (names_command || own == &ALIAS_COMMAND)
        offer_aliases(&words, typed, client->aliases);
    return completion(start, words);
}
