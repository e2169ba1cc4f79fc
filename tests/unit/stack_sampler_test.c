/* Stacks of live processes, which must carry on as if nobody had looked. */
#include "source_samples/sample_support.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

#include "agent/stack_sampler.h"
#include "source_samples/target.h"

enum {
    STACK_CAPACITY = 64,
    DECIMAL = 10,
    POLL_US = 1000,
    POLL_LIMIT = 10 * 1000
};

struct target {
    pid_t pid;
    pid_t thread;
    int input; /* closing it lets the target finish */
    struct stack_sampler *sampler;
    struct code_address stack[STACK_CAPACITY];
    struct error err;
};

static struct target start_target(const char *program, const char *task)
{
    int input[2];
    int output[2];
    assert_int_equal(pipe2(input, O_CLOEXEC), 0);
    assert_int_equal(pipe2(output, O_CLOEXEC), 0);
    struct target target = {.pid = fork(), .input = input[1]};
    assert_true(target.pid >= 0);
    if (target.pid == 0) {
        dup2(input[0], STDIN_FILENO);
        dup2(output[1], STDOUT_FILENO);
        execl(program, program, task, NULL);
        _exit(EXIT_FAILURE);
    }
    close(input[0]);
    close(output[1]);
    char announcement[BUFSIZ] = {0};
    assert_true(read(output[0], announcement, sizeof announcement - 1) > 0);
    close(output[0]);
    target.thread = (pid_t)strtol(announcement, NULL, DECIMAL);
    target.sampler = stack_sampler_create(target.pid, &target.err);
    assert_non_null(target.sampler);
    return target;
}

/* Returns the exit status. */
static int finish_target(struct target *target)
{
    close(target->input);
    stack_sampler_destroy(target->sampler);
    int status = 0;
    assert_int_equal(waitpid(target->pid, &status, 0), target->pid);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static bool status_holds(const struct target *target, const char *text)
{
    char *path = text_format("/proc/%d/status", target->thread);
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    char status[BUFSIZ] = {0};
    assert_true(fread(status, 1, sizeof status - 1, file) > 0);
    fclose(file);
    free(path);
    return strstr(status, text) != NULL;
}

static void wait_for_status(const struct target *target, const char *text)
{
    for (int polls = 0; !status_holds(target, text); polls++) {
        assert_true(polls < POLL_LIMIT);
        usleep(POLL_US);
    }
}

static int take(struct target *target)
{
    return stack_sampler_take(target->sampler, target->thread, target->stack, STACK_CAPACITY, &target->err);
}

/* Asserts that the stack passes through the marked line, and returns where. */
static int find_frame(struct source_map *map, const struct target *target, int depth, const char *function)
{
    for (int i = 0; i < depth; i++) {
        size_t count = 0;
        const struct source_frame *frames = source_map_resolve(map, &target->stack[i], NULL, &count);
        const struct source_frame *outermost = &frames[count - 1];
        if (outermost->function && strcmp(outermost->function, function) == 0) {
            assert_frame(outermost, function, "target.c", function);
            return i;
        }
    }
    print_error("no frame of %s among %d\n", function, depth);
    assert_true(false);
    return -1;
}

static void takes_the_stack_of_a_waiting_process(void **state)
{
    struct workshop *workshop = *state;
    struct target target = start_target(workshop->program, "wait");
    wait_for_status(&target, "State:\tS");
    int depth = take(&target);
    int inner = find_frame(workshop->map, &target, depth, "inner");
    assert_int_equal(find_frame(workshop->map, &target, depth, "outer"), inner + 1);
    assert_int_equal(find_frame(workshop->map, &target, depth, "main"), inner + 2);
    assert_non_null(strstr(target.stack[0].module, "/libc"));
    assert_true(status_holds(&target, "TracerPid:\t0\n"));

    struct code_address two[2];
    assert_int_equal(stack_sampler_take(target.sampler, target.thread, two, COUNT_OF(two), &target.err), 2);
    assert_int_equal(stack_sampler_take(target.sampler, target.thread, NULL, 0, &target.err), 0);
    assert_int_equal(finish_target(&target), TARGET_SUCCESS);
}

static void takes_the_stack_of_another_thread(void **state)
{
    struct workshop *workshop = *state;
    struct target target = start_target(SAMPLE("target"), "thread");
    assert_int_not_equal(target.thread, target.pid);
    wait_for_status(&target, "State:\tS");
    find_frame(workshop->map, &target, take(&target), "outer");
    assert_int_equal(finish_target(&target), TARGET_SUCCESS);
}

static void gives_the_exact_address_below_a_signal_handler(void **state)
{
    struct workshop *workshop = *state;
    struct target target = start_target(SAMPLE("target"), "fault");
    wait_for_status(&target, "State:\tS");
    find_frame(workshop->map, &target, take(&target), "fault");
    assert_int_equal(finish_target(&target), SIGSEGV);
}

static void names_a_deleted_program_by_its_old_path(void **state)
{
    struct workshop *workshop = *state;
    shell("cp '" SAMPLE("target") "' app && ln app kept");
    struct target target = start_target("./app", "wait");
    wait_for_status(&target, "State:\tS");
    shell("rm app");
    stack_sampler_destroy(target.sampler);
    target.sampler = stack_sampler_create(target.pid, &target.err);
    int depth = take(&target);
    shell("mv kept app");
    find_frame(workshop->map, &target, depth, "outer");
    assert_int_equal(finish_target(&target), TARGET_SUCCESS);
}

static void leaves_a_stopped_process_stopped(void **state)
{
    struct workshop *workshop = *state;
    struct target target = start_target(SAMPLE("target"), "wait");
    wait_for_status(&target, "State:\tS");
    kill(target.pid, SIGSTOP);
    wait_for_status(&target, "State:\tT");
    int depth = take(&target);
    wait_for_status(&target, "State:\tT");
    kill(target.pid, SIGCONT);
    find_frame(workshop->map, &target, depth, "outer");
    assert_int_equal(finish_target(&target), TARGET_SUCCESS);
}

/* The target checks its own part and says so by its exit status, which must survive a sample at any moment.
 */
static void sample_until_the_end(const char *task)
{
    struct target target = start_target(SAMPLE("target"), task);
    int samples = 0;
    while (!status_holds(&target, "State:\tZ")) {
        if (take(&target) > 0)
            samples++;
    }
    assert_true(samples > 0);
    assert_int_equal(finish_target(&target), TARGET_SUCCESS);
}

static void lets_a_sleep_last_its_full_time(void **state)
{
    (void)state;
    sample_until_the_end("sleep");
}

static void loses_no_signal(void **state)
{
    (void)state;
    sample_until_the_end("signals");
}

static void leaves_an_uninterruptible_thread_alone(void **state)
{
    (void)state;
    struct target target = start_target(SAMPLE("target"), "uninterruptible");
    wait_for_status(&target, "State:\tD");
    assert_int_equal(take(&target), -1);
    assert_non_null(strstr(target.err.text, "uninterruptible"));
    assert_true(status_holds(&target, "TracerPid:\t0\n"));
    assert_int_equal(finish_target(&target), TARGET_SUCCESS);
}

static void refuses_threads_that_are_not_there(void **state)
{
    (void)state;
    struct target target = start_target(SAMPLE("target"), "wait");
    assert_int_equal(stack_sampler_take(target.sampler, getpid(), target.stack, 1, &target.err), -1);
    close(target.input);
    target.input = -1;
    wait_for_status(&target, "State:\tZ");
    assert_int_equal(take(&target), -1);
    assert_non_null(strstr(target.err.text, "has ended"));
    assert_int_equal(finish_target(&target), TARGET_SUCCESS);
    assert_null(stack_sampler_create(target.pid, &target.err));
    assert_non_null(strstr(target.err.text, "cannot inspect process"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(takes_the_stack_of_a_waiting_process, "target"),
        SAMPLE_TEST(takes_the_stack_of_a_waiting_process, "target_fixed_address"),
        WORKSHOP_TEST(takes_the_stack_of_another_thread),
        WORKSHOP_TEST(gives_the_exact_address_below_a_signal_handler),
        WORKSHOP_TEST(names_a_deleted_program_by_its_old_path),
        WORKSHOP_TEST(leaves_a_stopped_process_stopped),
        cmocka_unit_test(lets_a_sleep_last_its_full_time),
        cmocka_unit_test(loses_no_signal),
        cmocka_unit_test(leaves_an_uninterruptible_thread_alone),
        cmocka_unit_test(refuses_threads_that_are_not_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
