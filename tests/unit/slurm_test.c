/* squeue's answers, the schedule before a time limit, srun's lists of variables, and cgroups' files. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/cgroup.h"
#include "base/text.h"
#include "base/text_list.h"
#include "launch/slurm/slurm_query.h"
#include "launch/slurm/slurm_step.h"
#include "launch/slurm/srun_command.h"
#include "launch/slurm/time_limit.h"
#include "support/testing.h"

enum {
    ROUNDS = 300,
    MINUTE = 60,
    TEN_MINUTES = 600,
    HOUR = 3600,
    LONG_JOB = 36000,
    START = 1000 * 1000,
    JOB = 71
};

static int enter_empty_world(void **state)
{
    *state = make_folder();
    clearenv();
    setenv("PATH", "/bin:/usr/bin", true);
    setenv("LD_PRELOAD", "mine.so:/p/loader.so", true);
    setenv("PARLENS_RINGS", "/r", true);
    return chdir(*state);
}

static int leave_world(void **state)
{
    remove_folder(*state);
    return chdir("/");
}

static void answers_of_squeue(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        struct slurm_answer answer;
    } CASES[] = {
        {"71|1798227243|RUNNING|None\n", {WORD_JOB_GOES_ON, 1798227243}},
        {"71|NONE|RUNNING|None\n", {WORD_JOB_GOES_ON, 0}},
        {"71|5|COMPLETING|TimeLimit\n", {WORD_TIME_LIMIT, 5}},
        {"71|5|COMPLETING|None\n", {WORD_JOB_CANCELLED, 5}},
        {"71|5|COMPLETING|NonZeroExitCode\n", {WORD_NONE, 5}},
        {"72|9|TIMEOUT|TimeLimit\n71|5|RUNNING|None\n710|7|CANCELLED|None\n", {WORD_JOB_GOES_ON, 5}},
        {"71|5", {WORD_NONE, 0}},
        {NULL, {WORD_NONE, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        struct slurm_answer answer = slurm_answer_parse(CASES[i].text, JOB);
        assert_int_equal(answer.word, CASES[i].answer.word);
        assert_int_equal(answer.end_time, CASES[i].answer.end_time);
    }
}

static void the_own_step_is_none_to_judge(void **state)
{
    (void)state;
    assert_int_equal(slurm_step_of("slurm 71.2").job, JOB);
    assert_int_equal(slurm_step_of("pmix slurm.pmix.71.2 ").step, 2);
    assert_int_equal(slurm_step_of("pmix 71.2").job, 0);
    setenv("SLURM_JOB_ID", "71", true);
    setenv("SLURM_STEP_ID", "2", true);
    assert_int_equal(slurm_step_of("slurm 71.2").job, 0);
    assert_int_equal(slurm_step_of("slurm 71.3").job, JOB);
}

static void a_report_stands_before_any_limit_however_it_is_raised(void **state)
{
    (void)state;
    random_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        time_t end = START + MINUTE + random_below(round % 2 ? TEN_MINUTES : LONG_JOB);
        time_t raise_time = START + random_below((int)(end - START));
        struct time_limit limit = time_limit_start(START, round % 3 ? 0 : end);
        time_t report_time = 0;
        int questions = 0;
        for (time_t now = START; now < end; now++) {
            if (now == raise_time && random_below(2))
                end += MINUTE + random_below(HOUR);
            if (!time_limit_claim_question(&limit, now))
                continue;
            questions++;
            if (time_limit_move(&limit, now, end))
                report_time = 0;
            if (time_limit_claim_report(&limit, now))
                report_time = now;
        }
        assert_in_range(end - report_time, 5, 30);
        assert_in_range(questions, 1, 14 + (end - START) / TEN_MINUTES);
    }
}

static void assert_exports(const char *line, const char *expected)
{
    char *copy = text_copy(line);
    char **command = NULL;
    for (char *rest = copy; rest;)
        arrput(command, strsep(&rest, " "));
    arrput(command, NULL);
    char **words = srun_export_variables(command);
    char *result = NULL;
    for (char **word = words; *word; word++)
        text_append(&result, "%s%s", result ? " " : "", *word);
    assert_string_equal(result, expected ? expected : line);
    free(result);
    texts_free(words);
    arrfree(command);
    free(copy);
}

static void lists_of_variables_gain_ours_and_nothing_else(void **state)
{
    (void)state;
    assert_exports("srun --export=NONE app", "srun --export=LD_PRELOAD=/p/loader.so,PARLENS_RINGS app");
    assert_exports("srun -n 2 --expo A='1,2',LD_PRELOAD app",
                   "srun -n 2 --expo A='1,2',LD_PRELOAD,PARLENS_RINGS app");
    assert_exports("srun --export=ALL,LD_PRELOAD=x app", "srun --export=ALL,LD_PRELOAD=x:/p/loader.so app");
    assert_exports("srun app : --export=A app",
                   "srun app : --export=A,LD_PRELOAD=/p/loader.so,PARLENS_RINGS app");
    assert_exports("srun --export=ALL app", NULL);
    assert_exports("srun -n2 app --export=NONE", NULL);
    assert_exports("srun --label sh --export=NONE", NULL);
    assert_exports("app --export=NONE", NULL);
}

static void put(const char *path, const char *text)
{
    char *folder = text_copy(path);
    for (char *slash = strchr(folder, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(folder, S_IRWXU);
        *slash = '/';
    }
    free(folder);
    FILE *file = fopen(path, "we");
    fputs(text, file);
    fclose(file);
}

static void version_2_has_the_limit_above_the_task(void **state)
{
    (void)state;
    put("mounts", "cgroup2 my\\040root cgroup2 rw 0 0\n");
    put("membership", "0::/job/step/task\n");
    put("my root/job/memory.max", "1000\n");
    put("my root/job/memory.events", "oom_kill 9\n");
    put("my root/job/step/memory.max", "4000\n");
    put("my root/job/step/memory.events", "oom_kill 5\n");
    put("my root/job/step/task/memory.max", "max\n");
    put("my root/job/step/task/memory.events", "oom 7\noom_kill 2\noom_group_kill 0\n");
    struct memory_cgroup cgroup = memory_cgroup_find("membership", "mounts");
    assert_int_equal(cgroup.limit_bytes, 1000);
    assert_int_equal(arrlen(cgroup.kill_counters), 2);
    uint64_t kills = 0;
    assert_true(read_kill_count(cgroup.kill_counters[0], &kills));
    assert_int_equal(kills, 2);
    assert_string_equal(cgroup.kill_counters[1], "my root/job/step/memory.events");
    texts_free(cgroup.kill_counters);
}

static void version_1_in_a_container_without_a_limit(void **state)
{
    (void)state;
    put("mounts", "cgroup cpu cgroup rw,cpu 0 0\ncgroup memory cgroup rw,memory 0 0\n");
    put("membership", "5:cpu:/\n4:blkio,memory:/docker/1f\n0::/\n");
    put("memory/memory.limit_in_bytes", "9223372036854771712\n");
    put("memory/memory.oom_control", "oom_kill_disable 0\nunder_oom 0\noom_kill 3\n");
    struct memory_cgroup cgroup = memory_cgroup_find("membership", "mounts");
    assert_int_equal(cgroup.limit_bytes, 0);
    assert_int_equal(arrlen(cgroup.kill_counters), 1);
    uint64_t kills = 0;
    assert_true(read_kill_count(cgroup.kill_counters[0], &kills));
    assert_int_equal(kills, 3);
    texts_free(cgroup.kill_counters);
    assert_null(memory_cgroup_find("missing", "mounts").kill_counters);
}

static bool is_accepted(const char *line)
{
    struct error err;
    char **words = text_split(line, " ");
    arrput(words, NULL);
    bool is_fit = srun_check_use(words, false, &err) == 0;
    texts_free(words);
    return is_fit;
}

static void only_its_own_option_makes_sbatch_wait(void **state)
{
    (void)state;
    assert_true(is_accepted("sbatch --wait job.sh"));
    assert_true(is_accepted("sbatch -N 2 -n4 --time=5 --job-name job.sh -W job.sh"));
    assert_true(is_accepted("sbatch --exclusive -vW job.sh"));
    assert_true(is_accepted("sbatch --flag-of-a-site --wait job.sh"));
    assert_true(is_accepted("sbatch -n 1 : -n 2 --wait job.sh"));
    assert_false(is_accepted("sbatch job.sh --wait"));
    assert_false(is_accepted("sbatch -N 2 -n4 job.sh -W"));
    assert_false(is_accepted("sbatch --exclusive job.sh --wait"));
    assert_false(is_accepted("sbatch -Q job.sh --wait"));
    assert_false(is_accepted("sbatch -JWork --wait-all-nodes=1 job.sh"));
    assert_false(is_accepted("sbatch -N"));
}

#define IN_EMPTY_WORLD(test) cmocka_unit_test_setup_teardown(test, enter_empty_world, leave_world)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_of_squeue),
        cmocka_unit_test(a_report_stands_before_any_limit_however_it_is_raised),
        IN_EMPTY_WORLD(the_own_step_is_none_to_judge),
        IN_EMPTY_WORLD(lists_of_variables_gain_ours_and_nothing_else),
        IN_EMPTY_WORLD(only_its_own_option_makes_sbatch_wait),
        IN_EMPTY_WORLD(version_2_has_the_limit_above_the_task),
        IN_EMPTY_WORLD(version_1_in_a_container_without_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
