#pragma once

#include "debug/session/command.h"

extern const struct command_set DEBUG_COMMANDS;

#define COMMAND(name) extern const struct debug_command name##_DEBUG_COMMAND;
#include "debug/commands/commands.def"
#undef COMMAND
