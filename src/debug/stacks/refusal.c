#include "debug/stacks/refusal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/proc.h"
#include "base/text.h"

enum {
    STATUS_SIZE = 8192,
    NAME_SIZE = 64,
    DECIMAL = 10
};

static pid_t tracer_of(pid_t pid)
{
    static const char FIELD[] = "\nTracerPid:";
    char status[STATUS_SIZE];
    const char *field = proc_read(pid, "status", status, sizeof status) > 0 ? strstr(status, FIELD) : NULL;
    return field ? (pid_t)strtol(field + strlen(FIELD), NULL, DECIMAL) : 0;
}

static char *explain_tracer(pid_t tracer)
{
    char name[NAME_SIZE] = "";
    proc_read(tracer, "comm", name, sizeof name);
    name[strcspn(name, "\n")] = '\0';
    char *printable = text_printable(name[0] ? name : "another tracer");
    char *words = text_format("already traced by %s; detach it and try again", printable);
    free(printable);
    return words;
}

/* The setting's digit, which is '0' without Yama. */
static int yama_scope(void)
{
    FILE *setting = fopen("/proc/sys/kernel/yama/ptrace_scope", "re");
    if (!setting)
        return '0';
    int digit = fgetc(setting);
    fclose(setting);
    return digit;
}

static char *explain_denial(pid_t pid)
{
    pid_t tracer = tracer_of(pid);
    if (tracer)
        return explain_tracer(tracer);
    int scope = yama_scope();
    if (scope == '1')
        return text_copy(
            "kernel.yama.ptrace_scope is 1, which forbids tracing; run this as root, have the setting "
            "changed to 0, or start the job with `parlens run`");
    if (scope == '2')
        return text_copy(
            "kernel.yama.ptrace_scope is 2, so only root may trace; run this as root, or have the "
            "setting changed to 0");
    if (scope == '3')
        return text_copy("kernel.yama.ptrace_scope is 3, which forbids all tracing until a reboot");
    return text_copy("the system forbids tracing; a container needs the capability SYS_PTRACE");
}

char *refusal_explain(pid_t pid, enum stack_outcome outcome)
{
    struct proc_stat stat;
    if (outcome == STACK_THREAD_ENDED || !proc_stat(pid, &stat) || stat.state == 'Z')
        return text_copy("ended meanwhile");
    if (outcome == STACK_DENIED)
        return explain_denial(pid);
    if (outcome == STACK_NO_PAUSE)
        return text_copy("busy in the kernel or starved of processor time, and did not pause");
    return text_copy("the process's memory could not be read");
}
