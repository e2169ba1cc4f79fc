#include "debug/console/own_command.h"

#include "debug/console/words.h"

const struct own_command *const OWN_COMMANDS[] = {&ALIAS_COMMAND, &DETACH_COMMAND, &GDB_COMMAND,
                                                  &SOURCE_COMMAND, NULL};

const struct own_command *own_command_of(const char *line)
{
    for (const struct own_command *const *command = OWN_COMMANDS; *command; command++) {
        if (words_after(line, (*command)->name))
            return *command;
    }
    return NULL;
}
