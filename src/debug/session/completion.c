#include "debug/session/completion.h"

#include <ctype.h>

#include "base/containers.h"
#include "base/text.h"
#include "base/text_list.h"
#include "debug/language/scanning.h"
#include "debug/session/command_names.h"
#include "debug/session/state.h"
#include "debug/session/wording.h"

enum {
    MOST_COMPLETIONS = 1000
};

struct offers {
    const char *start;
    char **words;
};

static void offer(struct offers *offers, const char *lead, const char *word, size_t length)
{
    char *whole = text_format("%s%.*s", lead, (int)length, word);
    if (length > 0 && text_starts_with(whole, offers->start) && arrlen(offers->words) < MOST_COMPLETIONS)
        texts_add_once(&offers->words, whole);
    free(whole);
}

static void offer_members(struct offers *offers, const json_t *objects, const char *key, const char *lead)
{
    for (size_t i = 0; i < json_array_size(objects); i++) {
        const char *word = member_text(json_array_get(objects, i), key);
        offer(offers, lead, word, strlen(word));
    }
}

static void offer_commands(struct offers *offers, struct session *session)
{
    for (const struct debug_command *const *command = session->plan.commands->commands; *command; command++) {
        if ((*command)->models & session_model(session))
            offer(offers, "", (*command)->name, strcspn((*command)->name, " "));
    }
    for (const struct debug_command *const *command = session->plan.commands->commands; *command; command++) {
        if ((*command)->models & session_model(session) && (*command)->synonym && !offers->words)
            offer(offers, "", (*command)->synonym, strlen((*command)->synonym));
    }
}

static void offer_second_words(struct offers *offers, struct session *session,
                               const struct debug_command *family)
{
    for (const struct debug_command *const *command = session->plan.commands->commands; *command; command++) {
        const char *second = strchr((*command)->name, ' ');
        if (second && (*command)->models & session_model(session) && commands_are_kin(*command, family))
            offer(offers, "", second + 1, strlen(second + 1));
    }
}

/* In a usage, what is typed as it stands is in small letters. */
static void offer_keywords(struct offers *offers, const char *usage)
{
    for (const char *at = usage; at && *at;) {
        size_t length = word_length(at, false);
        if (length > 0 && islower((unsigned char)*at))
            offer(offers, "", at, length);
        at += length ? length : 1;
    }
}

static void offer_names(struct offers *offers, struct session *session)
{
    const json_t *program = session_program(session);
    if (*offers->start == '$') {
        offer_members(offers, json_object_get(program, "macros"), "name", "$");
        const char *name = NULL;
        json_t *value = NULL;
        json_object_foreach (session->variables, name, value)
            offer(offers, "$", name, strlen(name));
        return;
    }
    offer_members(offers, json_object_get(program, "kinds"), "name", "");
    offer_members(offers, json_object_get(program, "kinds"), "label", "");
    offer_members(offers, json_object_get(program, "data_kinds"), "name", "");
}

static void offer_operands(struct offers *offers, struct session *session, const char *head)
{
    const struct debug_command *command =
        command_find(session->plan.commands, session_model(session), &head, &(struct error){0});
    if (!command)
        return;
    bool follows_name = !*head;
    if (text_equal(command->name, "help")) {
        offer_commands(offers, session);
        return;
    }
    if (follows_name && !strchr(command->name, ' '))
        offer_second_words(offers, session, command);
    if (!follows_name || strchr(command->name, ' '))
        offer_keywords(offers, command->usage);
    if (command->usage && *command->usage)
        offer_names(offers, session);
}

static int compare_words(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

json_t *complete(struct session *session, const char *line)
{
    size_t start = strlen(line);
    while (start > 0 && (isalnum((unsigned char)line[start - 1]) || line[start - 1] == '_'))
        start--;
    start -= start > 0 && line[start - 1] == '$';
    struct offers offers = {.start = line + start};
    char *head = text_format("%.*s", (int)start, line);
    if (head[strspn(head, " \t")])
        offer_operands(&offers, session, head);
    else
        offer_commands(&offers, session);
    free(head);

    if (offers.words)
        qsort(offers.words, arrlenu(offers.words), sizeof *offers.words, compare_words);
    json_t *words = json_array();
    FOR_EACH (word, offers.words)
        json_array_append_new(words, json_of_text(*word));
    texts_free(offers.words);
    return json_pack("{s:I, s:o}", "start", (json_int_t)start, "words", words);
}
