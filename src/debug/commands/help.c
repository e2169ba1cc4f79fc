#include <stdlib.h>

#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/session/command_names.h"
#include "debug/session/control.h"

enum {
    NAME_COLUMNS = 18
};

static const char CLOSING_WORDS[] = "\n`help COMMAND` tells more. A command may be cut short, and may end "
                                    "with `on RANKS`, as in `on 0,2-7`.\n"
                                    "Names take ranges and wildcards: x[3][*], x[0..9].\n";

static void add_to_data(struct invocation *invocation, const struct debug_command *command)
{
    json_array_append_new(json_object_get(invocation->data, "commands"),
                          json_pack("{s:s, s:s*, s:s?, s:s?}", "name", command->name, "synonym",
                                    command->synonym, "usage", command->usage, "summary", command->summary));
}

static void describe(struct invocation *invocation, const struct debug_command *command)
{
    const char *usage = command->usage ? command->usage : "";
    text_append(&invocation->text, "%s%s%s\n  %s\n", command->name, *usage ? " " : "", usage,
                command->summary);
    add_to_data(invocation, command);
}

static void list_all(struct invocation *invocation, const struct command_set *set, enum job_model model)
{
    for (const struct debug_command *const *command = set->commands; *command; command++) {
        if (!((*command)->models & model))
            continue;
        text_append(&invocation->text, "%-*s %s\n", NAME_COLUMNS, (*command)->name, (*command)->summary);
        add_to_data(invocation, *command);
    }
    text_append(&invocation->text, "%s", CLOSING_WORDS);
}

static int run(struct invocation *invocation, struct error *err)
{
    const struct command_set *set = session_commands(invocation->session);
    enum job_model model = session_model(invocation->session);
    json_object_set_new(invocation->data, "commands", json_array());
    const char *words = invocation->words;
    if (!*words) {
        list_all(invocation, set, model);
        return 0;
    }
    const struct debug_command *asked = command_find(set, model, &words, err);
    if (!asked)
        return -1;
    describe(invocation, asked);
    for (const struct debug_command *const *other = set->commands; *other && !strchr(asked->name, ' ');
         other++) {
        if (*other != asked && (*other)->models & model && commands_are_kin(*other, asked))
            describe(invocation, *other);
    }
    if (asked->details)
        text_append(&invocation->text, "\n%s", asked->details);
    if (asked->synonym)
        text_append(&invocation->text, "It is also called `%s`.\n", asked->synonym);
    return 0;
}

const struct debug_command HELP_DEBUG_COMMAND = {
    .name = "help",
    .usage = "[COMMAND]",
    .summary = "list the commands, or explain one",
    .states = JOB_ANY_STATE,
    .models = FOR_ANY_MODEL,
    .run = run,
};
