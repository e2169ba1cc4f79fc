#include "debug/console/interrupts.h"

#include <signal.h>

#include "base/memory.h"

static volatile sig_atomic_t is_interrupted;
static volatile sig_atomic_t has_terminal_changed;
static volatile sig_atomic_t ending_signal;

static void note_signal(int number)
{
    if (number == SIGINT)
        is_interrupted = true;
    else if (number == SIGWINCH || number == SIGCONT)
        has_terminal_changed = true;
    else if (number != SIGPIPE)
        ending_signal = number;
}

void interrupts_catch(void)
{
    /* SIGPIPE is caught and not ignored, since a child would inherit the latter. */
    static const int CAUGHT[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGWINCH, SIGCONT};
    for (size_t i = 0; i < COUNT_OF(CAUGHT); i++) {
        struct sigaction before;
        sigaction(CAUGHT[i], &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART}, &before);
        bool is_under_nohup = CAUGHT[i] == SIGHUP && before.sa_handler == SIG_IGN;
        if (is_under_nohup)
            signal(SIGHUP, SIG_IGN);
    }
}

bool interrupts_take(void)
{
    if (!is_interrupted)
        return false;
    is_interrupted = false;
    return true;
}

bool interrupts_are_pending(void)
{
    return is_interrupted;
}

bool interrupts_take_terminal_change(void)
{
    if (!has_terminal_changed)
        return false;
    has_terminal_changed = false;
    return true;
}

int interrupts_ending_signal(void)
{
    return ending_signal;
}
