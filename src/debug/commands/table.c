#include "debug/commands/table.h"

#include "base/text.h"

static const struct debug_command *const COMMANDS[] = {
#define COMMAND(name) &name##_DEBUG_COMMAND,
#include "debug/commands/commands.def"
#undef COMMAND
    NULL};

static const struct question *find_question(const char *name)
{
    for (const struct debug_command *const *command = COMMANDS; *command; command++) {
        if ((*command)->question && text_equal((*command)->question->name, name))
            return (*command)->question;
    }
    return NULL;
}

const struct command_set DEBUG_COMMANDS = {COMMANDS, find_question};
