#include <stdlib.h>

#include "base/containers.h"
#include "base/exit_status.h"
#include "base/text.h"
#include "cli/command.h"
#include "debug/console/editor.h"
#include "lang/luna/build/readiness.h"
#include "launch/checkup.h"

static int doctor(const struct arguments *arguments)
{
    static const char *const LABELS[] = {
        [HEALTH_GOOD] = "ok", [HEALTH_LIMITED] = "note", [HEALTH_BROKEN] = "problem"};
    if (arguments->operand_count > 0)
        return usage_error(arguments->command, "doctor takes no arguments");
    puts("parlens " PARLENS_VERSION);
    int status = 0;
    struct observation *observations = checkup();
    luna_check_readiness(&observations);
    observe(&observations, EDITOR_IS_BUILT ? HEALTH_GOOD : HEALTH_LIMITED,
            text_copy(EDITOR_IS_BUILT
                          ? "debugger: the console has line editing, history and completion"
                          : "debugger: built without libedit, so the console has no history or completion"));
    FOR_EACH (observation, observations) {
        printf("%-9s%s\n", LABELS[observation->health], observation->text);
        status = observation->health == HEALTH_BROKEN ? EXIT_PARLENS_FAILED : status;
        free(observation->text);
    }
    arrfree(observations);
    return status;
}

const struct command DOCTOR_COMMAND = {
    .name = "doctor",
    .operands = "",
    .summary = "Say what this build has and what this machine lacks",
    .details = "The exit status is 125 if a problem would stop every run, and 0 otherwise.\n",
    .run = doctor,
};
