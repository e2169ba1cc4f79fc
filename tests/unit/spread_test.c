/* Which commands may reach other hosts, and how our variables are sent there. */
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "launch/spread/spread.h"
#include "launch/spread/word_lines.h"
#include "support/testing.h"

enum {
    ROUNDS = 2000,
    MOST_PIECES = 12
};

static int enter_empty_world(void **state)
{
    char *folder = make_folder();
    *state = folder;
    clearenv();
    setenv("HOME", folder, true);
    setenv("PATH", folder, true);
    return chdir(folder);
}

static int leave_world(void **state)
{
    remove_folder(*state);
    return chdir("/");
}

/* HERE stands for this host's name. The caller frees the result. */
static char *with_own_name(const char *text)
{
    char own[HOST_NAME_MAX + 1] = "";
    gethostname(own, sizeof own - 1);
    char *result = text_copy("");
    for (const char *mark = strstr(text, "HERE"); mark; mark = strstr(text, "HERE")) {
        text_append(&result, "%.*s%s", (int)(mark - text), text, own);
        text = mark + strlen("HERE");
    }
    text_append(&result, "%s", text);
    return result;
}

static void save(const char *path, const char *text)
{
    char *content = with_own_name(text);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(content, file);
    fclose(file);
    chmod(path, S_IRWXU);
    free(content);
}

static void set_variable(const char *name, const char *text)
{
    char *value = with_own_name(text);
    setenv(name, value, true);
    free(value);
}

static bool spans(const char *line)
{
    char *text = with_own_name(line);
    struct word_line *lines = word_lines_of_text(text);
    char **words = lines[0].words;
    arrput(words, NULL);
    lines[0].words = words;
    bool result = command_may_span_nodes(words);
    word_lines_free(lines);
    free(text);
    return result;
}

static void hosts_on_the_command_line(void **state)
{
    (void)state;
    assert_false(spans("./app -H far"));
    assert_false(spans("mpiexec -n 4 ./app"));
    assert_false(spans("mpiexec -H localhost:2,127.0.1.1,me@HERE:2,::1 ./app"));
    assert_false(spans("mpiexec -n 4 ./app -f input --host far"));
    assert_false(spans("mpiexec --oversubscribe ./app -f input"));
    assert_false(spans("mpiexec -launcher fork -hosts far,farther ./app"));
    assert_false(spans("mpiexec -genv A -hosts -n 2 ./app"));
    assert_true(spans("mpiexec -H localhost:2,far:2 ./app"));
    assert_true(spans("mpiexec -H HEREx ./app"));
    assert_true(spans("mpiexec -hosts 203.0.113.9 ./app"));
    assert_true(spans("time /opt/bin/mpirun --map-by node --mca a b -x A --host=far ./app"));
    assert_true(spans("mpiexec.mpich -genv A B -genv C=D -l -hosts far ./app"));
    assert_true(spans("mpiexec -H HERE ./first -v : -H far ./second"));
    assert_true(spans("mpiexec --mca orte_default_dash_host far ./app"));
}

static void host_files_as_people_save_them(void **state)
{
    (void)state;
    static const char *const FORMS[] = {"HERE\n%s", "\xEF\xBB\xBFHERE slots=2\r\n\r\n%s slots=2\r\n",
                                        "# Jörg's hosts\n\n  HERE:2 # not far\n#far\n\t%s:2 binding=core\n",
                                        "rank 0=HERE slot=0\nrank 1 = %s slot=1\n",
                                        "^far\n%s 4 all.q@far UNDEFINED\n"};
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        for (int is_far = 0; is_far < 2; is_far++) {
            char *text = text_format(FORMS[i], is_far ? "far" : "LocalHost.localdomain");
            save("my hosts", text);
            assert_int_equal(spans("mpiexec --hostfile 'my hosts' ./app"), is_far);
            assert_int_equal(spans("mpiexec -f 'my hosts' ./app"), is_far);
            assert_int_equal(spans("mpiexec --map-by 'rankfile:FILE=my hosts:OVERSUBSCRIBE' ./app"), is_far);
            free(text);
        }
    }
}

static void host_file_that_is_a_pipe_is_not_opened(void **state)
{
    (void)state;
    assert_int_equal(mkfifo("pipe", S_IRWXU), 0);
    assert_true(spans("mpiexec -f pipe ./app"));
}

static void app_files_and_scripts(void **state)
{
    (void)state;
    for (int is_far = 0; is_far < 2; is_far++) {
        save("hosts", is_far ? "far\n" : "HERE\n");
        save("apps", "# two programs\r\n-n 1 ./first -H far\r\n-n 1 --hostfile hosts ./second\r\n");
        save("job",
             "#!/bin/sh\necho don't\n# mpirun -H far\ntime $MPIRUN $FLAGS \\\n  -f hosts ./app; ls -H a\n");
        save("exports", "export HYDRA_HOST_FILE=hosts\nmpiexec ./app\n");
        save("outer", "#!/bin/sh\n./job\n");
        assert_int_equal(spans("mpiexec --app apps"), is_far);
        assert_int_equal(spans("mpiexec -configfile apps"), is_far);
        assert_int_equal(spans("./job"), is_far);
        assert_int_equal(spans("timeout 9 outer"), is_far);
        assert_int_equal(spans("bash -e exports"), is_far);
        assert_int_equal(spans("env OMPI_MCA_orte_default_hostfile=hosts mpirun ./app"), is_far);
        assert_int_equal(spans("sh -c 'mpiexec ./first && mpiexec -f hosts ./second'"), is_far);
    }
    assert_true(spans("sh -c 'mpiexec -H $HOSTS ./app'"));
}

static void allocations_and_defaults(void **state)
{
    (void)state;
    static const char *const SETTINGS[][3] = {
        {"SLURM_JOB_NODELIST", "HERE", "n[01-04]"}, {"LSB_MCPU_HOSTS", "HERE 4 ", "HERE 4 far 4"},
        {"PBS_NODEFILE", "near", "both"},           {"PE_HOSTFILE", "near", "both"},
        {"HYDRA_HOST_FILE", "near", "both"},        {"PRTE_MCA_prte_default_hostfile", "none", "both"}};
    save("near", "HERE\nHERE\n");
    save("both", "HERE\nfar\n");
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        for (int is_far = 0; is_far < 2; is_far++) {
            set_variable(SETTINGS[i][0], SETTINGS[i][1 + is_far]);
            assert_int_equal(spans("mpiexec ./app"), is_far);
            assert_int_equal(spans("ctest"), is_far);
            assert_false(spans("mpiexec -H localhost ./app"));
        }
        unsetenv(SETTINGS[i][0]);
    }
    mkdir(".openmpi", S_IRWXU);
    save(".openmpi/mca-params.conf", "btl = self\r\norte_default_hostfile = both\r\n");
    assert_true(spans("mpiexec ./app"));
}

static void srun_goes_where_slurm_has_nodes(void **state)
{
    (void)state;
    save("sinfo", "#!/bin/sh\necho HERE\n");
    assert_false(spans("srun -n 2 ./app"));
    save("sinfo", "#!/bin/sh\necho HERE; echo far\n");
    assert_true(spans("srun -n 2 ./app"));
    set_variable("SLURM_JOB_NODELIST", "alias");
    assert_true(spans("srun -n 2 ./app"));
    set_variable("SLURMD_NODENAME", "alias");
    assert_false(spans("srun -n 2 ./app"));
}

static void daemons_get_the_loader_but_no_setting(void **state)
{
    (void)state;
    setenv("LD_PRELOAD", "/theirs.so /opt/é/loader.so", true);
    setenv("ASAN_OPTIONS", "log_path='$x':ours=0", true);
    setenv("PARLENS_CONTACT", "secret", true);
    setenv("PARLENS_PATH", "/a b#%", true);
    setenv("OMPI_PARLENS_STALE", "1", true);
    setenv("OMPI_MCA_orte_launch_agent", "nice orted", true);
    spread_environment((char *[]){"mpiexec", "./app", NULL});
    assert_string_equal(getenv("OMPI_MCA_orte_launch_agent"),
                        "/usr/bin/env LD_PRELOAD=/theirs.so:/opt/é/loader.so ASAN_OPTIONS=ours=0 nice orted");
    assert_string_equal(getenv("OMPI_PARLENS_CONTACT"), "secret");
    assert_string_equal(getenv("OMPI_PARLENS_PATH"), "/a%20b%23%25");
    assert_null(getenv("OMPI_PARLENS_STALE"));
    assert_null(getenv("HYDRA_CONFIG_FILE"));
}

static void any_script_is_read_and_only_a_host_option_spans(void **state)
{
    (void)state;
    static const char *const PIECES[] = {"mpiexec ", "-H ",  "--mca ", "-genv ", "-",  "=",
                                         ": ",       "far ", " ",      "'",      "\"", "\\",
                                         "\r",       "\n",   "#",      ";",      "$",  "\xEF"};
    random_seed(1);
    int spanning = 0;
    for (int round = 0; round < ROUNDS; round++) {
        char *text = text_copy("mpiexec ");
        for (int left = random_below(MOST_PIECES); left > 0; left--)
            text_append(&text, "%s", PIECES[random_below(COUNT_OF(PIECES))]);
        if (command_may_span_nodes((char *[]){"sh", "-c", text, NULL})) {
            assert_non_null(strstr(text, "-H"));
            spanning++;
        }
        free(text);
    }
    assert_true(spanning > 0);
}

#define IN_EMPTY_WORLD(test) cmocka_unit_test_setup_teardown(test, enter_empty_world, leave_world)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EMPTY_WORLD(hosts_on_the_command_line),
        IN_EMPTY_WORLD(host_files_as_people_save_them),
        IN_EMPTY_WORLD(host_file_that_is_a_pipe_is_not_opened),
        IN_EMPTY_WORLD(app_files_and_scripts),
        IN_EMPTY_WORLD(allocations_and_defaults),
        IN_EMPTY_WORLD(srun_goes_where_slurm_has_nodes),
        IN_EMPTY_WORLD(daemons_get_the_loader_but_no_setting),
        IN_EMPTY_WORLD(any_script_is_read_and_only_a_host_option_spans),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
