#include "cli/client_options.h"

#include <string.h>

bool parse_client_options(const struct arguments *arguments, struct console_plan *plan)
{
    const char *const *values = arguments->values;
    for (size_t row = 0; row < CLIENT_ROWS; row++) {
        const struct option_spec *option = &arguments->command->options[row];
        if (values[row] && option->value_name && !values[row][strspn(values[row], " ")]) {
            usage_error(arguments->command, "--%s takes a %s", option->name, option->value_name);
            return false;
        }
        if (values[row] && !values[CLIENT_SSH] &&
            (row == CLIENT_SSH_COMMAND || row == CLIENT_REMOTE_PARLENS)) {
            usage_error(arguments->command, "--%s goes with --ssh HOST", option->name);
            return false;
        }
    }
    *plan = (struct console_plan){.link = {.ssh_host = values[CLIENT_SSH],
                                           .ssh_command = values[CLIENT_SSH_COMMAND],
                                           .remote_parlens = values[CLIENT_REMOTE_PARLENS]},
                                  .script_path = values[CLIENT_BATCH],
                                  .init_path = values[CLIENT_INIT],
                                  .remote_shell = values[CLIENT_REMOTE_SHELL],
                                  .speaks_json = values[CLIENT_JSON] != NULL};
    return true;
}
