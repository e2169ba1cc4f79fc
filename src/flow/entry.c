/* Sets a run up from what the process finds around it: a launcher, a probe, and the user's settings. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/byte_size.h"
#include "base/flow_settings.h"
#include "flow/guide.h"
#include "flow/life.h"
#include "flow/net/transport_choice.h"
#include "flow/record/incidents.h"
#include "flow/work/context.h"

enum {
    LINGER_SECONDS = 5,
    DECIMAL = 10
};

/* A launcher may have bound the process to fewer cores, or to none while it shares the node. */
static unsigned share_of_cores(const struct transport *transport)
{
    long cores = sysconf(_SC_NPROCESSORS_ONLN) / (transport ? transport->ranks_on_node : 1);
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) < cores)
        cores = CPU_COUNT(&allowed);
    cores = cores < PARLENS_FLOW_MAX_THREADS ? cores : PARLENS_FLOW_MAX_THREADS;
    return cores > 0 ? (unsigned)cores : 1;
}

static const char *setting(const char *variable)
{
    const char *text = getenv(variable);
    return text && text[0] ? text : NULL;
}

/* Leaves 0 threads if nobody has chosen. */
static int read_settings(struct runtime_setup *setup, struct error *err)
{
    const char *limit = setting(FLOW_MEMORY_LIMIT_VARIABLE);
    if (!byte_size_parse(limit ? limit : FLOW_DEFAULT_MEMORY_LIMIT, &setup->graph_limit))
        return fail(err, "%s is \"%s\", which is no size such as 500M or 2G", FLOW_MEMORY_LIMIT_VARIABLE,
                    limit);
    setup->threads = setup->program->threads;
    if (setup->threads > PARLENS_FLOW_MAX_THREADS)
        return fail(err, "the program asks for %u threads; the limit is %d", setup->threads,
                    PARLENS_FLOW_MAX_THREADS);
    const char *threads = setting(FLOW_THREADS_VARIABLE);
    if (setup->threads || !threads)
        return 0;
    char *end = NULL;
    long count = strtol(threads, &end, DECIMAL);
    if (*end || count < 1 || count > PARLENS_FLOW_MAX_THREADS)
        return fail(err, "%s is \"%s\", which is no number from 1 to %d", FLOW_THREADS_VARIABLE, threads,
                    PARLENS_FLOW_MAX_THREADS);
    setup->threads = (unsigned)count;
    return 0;
}

static void check_program(const struct parlens_flow_program *program, const struct parlens_flow_task *first)
{
    static atomic_flag has_run = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&has_run))
        parlens_flow_fail("parlens_flow_run() may be called only once in a process");
    for (size_t i = 0; i < program->kind_count; i++) {
        if (!program->kinds[i].run)
            parlens_flow_fail("kind %zu has no function to run", i);
    }
    task_check(program, first);
}

static const struct task_probe *find_probe(void)
{
    task_attach_function *attach = (task_attach_function *)dlsym(RTLD_DEFAULT, TASK_ATTACH_NAME);
    return attach ? attach() : NULL;
}

int parlens_flow_run_guided(const struct parlens_flow_program *program, const struct parlens_flow_task *first,
                            const struct flow_guide *guide)
{
    check_program(program, first);
    struct runtime_setup setup = {.program = program,
                                  .probe = find_probe(),
                                  .guide = guide,
                                  .stays_after_hang = setting(FLOW_HOLD_VARIABLE) != NULL};
    struct error err;
    if (read_settings(&setup, &err) < 0 || transport_choose(&setup.transport, &err) < 0) {
        tell_user("%s", err.text);
        return EXIT_FAILURE;
    }
    if (setup.transport && setup.transport->is_for_one_thread)
        setup.threads = 1;
    if (!setup.threads)
        setup.threads = share_of_cores(setup.transport);
    if (setup.probe)
        setup.probe->watch_faults(incident_describe_running);

    struct runtime *runtime = runtime_create(&setup);
    process_place = (struct process_place){(int)runtime->rank, (int)runtime->ranks};
    enum task_ending ending = runtime_run(runtime, first);
    if ((ending == ENDING_HANG || ending == ENDING_ERROR) && setup.probe && setting(FLOW_LINGER_VARIABLE))
        sleep(LINGER_SECONDS);
    runtime_destroy(runtime);
    if (setup.transport)
        setup.transport->close(setup.transport);
    return ending == ENDING_FINISHED ? EXIT_SUCCESS : EXIT_FAILURE;
}

int parlens_flow_run(const struct parlens_flow_program *program, const struct parlens_flow_task *first)
{
    return parlens_flow_run_guided(program, first, NULL);
}
