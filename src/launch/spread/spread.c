#include "launch/spread/spread.h"

#include "base/containers.h"
#include "base/text.h"
#include "launch/program.h"
#include "launch/spread/host_lists.h"
#include "launch/spread/launcher_calls.h"
#include "launch/spread/mca_settings.h"

/* What one source says of the hosts. A later value outweighs an earlier one. */
enum reach {
    REACH_UNSAID,
    REACH_HERE,
    REACH_ELSEWHERE
};

static const char LIST_OPTIONS[] = "H host hosts hostlist orte_default_dash_host prte_default_dash_host";
static const char FILE_OPTIONS[] =
    "f hostfile machinefile machine default-hostfile rf rankfile orte_default_hostfile prte_default_hostfile "
    "orte_rankfile rmaps_rank_file_path HYDRA_HOST_FILE";
static const char NOT_HERE_OPTIONS[] = "nolocal no-local skip-launch-node dvm-uri dvm hnp";

static enum reach wider(enum reach first, enum reach second)
{
    return first > second ? first : second;
}

/* A name such as +n1 stands for a host of the allocation. */
static enum reach reach_of_list(const char *list)
{
    if (!list || !list[0] || list[0] == '+' || strcmp(list, "none") == 0)
        return REACH_UNSAID;
    return list_names_other_host(list) ? REACH_ELSEWHERE : REACH_HERE;
}

static enum reach reach_of_file(const char *path)
{
    if (!path || !path[0] || strcmp(path, "none") == 0)
        return REACH_UNSAID;
    return file_names_other_host(path) ? REACH_ELSEWHERE : REACH_HERE;
}

static enum reach reach_of_slurm_allocation(void)
{
    const char *nodes = getenv("SLURM_JOB_NODELIST");
    nodes = nodes ? nodes : getenv("SLURM_NODELIST");
    /* Slurm's name for a node need not be its host name. */
    return nodes && text_equal(nodes, getenv("SLURMD_NODENAME")) ? REACH_HERE : reach_of_list(nodes);
}

static enum reach reach_of_allocation(void)
{
    static const char *const LISTS[] = {"LSB_MCPU_HOSTS", "LSB_HOSTS"};
    static const char *const FILES[] = {"PBS_NODEFILE", "PE_HOSTFILE", "LSB_DJOB_HOSTFILE", "LOADL_HOSTFILE",
                                        "COBALT_NODEFILE"};
    enum reach reach = reach_of_slurm_allocation();
    for (size_t i = 0; i < COUNT_OF(LISTS); i++)
        reach = wider(reach, reach_of_list(getenv(LISTS[i])));
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        reach = wider(reach, reach_of_file(getenv(FILES[i])));
    return reach;
}

static enum reach reach_of_defaults(const char *launcher)
{
    static const char *const LISTS[] = {"orte_default_dash_host", "prte_default_dash_host"};
    static const char *const FILES[] = {"orte_default_hostfile", "prte_default_hostfile", "orte_rankfile",
                                        "rmaps_rank_file_path"};
    static const char *const SITE_FILES[] = {"openmpi-default-hostfile", "prte-default-hostfile"};
    enum reach reach = reach_of_file(getenv("HYDRA_HOST_FILE"));
    for (size_t i = 0; i < COUNT_OF(LISTS); i++) {
        char *list = mca_setting(launcher, LISTS[i]);
        reach = wider(reach, reach_of_list(list));
        free(list);
    }
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        char *path = mca_setting(launcher, FILES[i]);
        reach = wider(reach, reach_of_file(path));
        free(path);
    }
    for (size_t i = 0; i < COUNT_OF(SITE_FILES); i++) {
        char *path = mca_site_file(launcher, SITE_FILES[i]);
        reach = wider(reach, reach_of_file(path));
        free(path);
    }
    return reach;
}

/* As in --map-by rankfile:FILE=PATH:OVERSUBSCRIBE. */
static enum reach reach_of_mapping(const char *policy)
{
    static const char QUALIFIER[] = ":file=";
    const char *found = strcasestr(policy, QUALIFIER);
    if (!found)
        return strcasestr(policy, ":nolocal") ? REACH_ELSEWHERE : REACH_UNSAID;
    char *path = text_copy(found + strlen(QUALIFIER));
    path[strcspn(path, ":")] = '\0';
    enum reach reach = reach_of_file(path);
    free(path);
    return reach;
}

static enum reach reach_of_options(const struct launcher_call *call)
{
    enum reach reach = REACH_UNSAID;
    const char *starter = getenv("HYDRA_LAUNCHER");
    FOR_EACH (option, call->options) {
        if (is_one_of(option->name, LIST_OPTIONS))
            reach = wider(reach, reach_of_list(option->value));
        else if (is_one_of(option->name, FILE_OPTIONS))
            reach = wider(reach, reach_of_file(option->value));
        else if (is_one_of(option->name, NOT_HERE_OPTIONS))
            reach = REACH_ELSEWHERE;
        else if (strcmp(option->name, "map-by") == 0)
            reach = wider(reach, reach_of_mapping(option->value));
        else if (is_one_of(option->name, "launcher bootstrap HYDRA_LAUNCHER"))
            starter = option->value;
    }
    /* Hydra then only pretends to use the hosts. */
    return text_equal(starter, "fork") ? REACH_HERE : reach;
}

static bool slurm_has_other_host(void)
{
    char *hosts = program_output((char *[]){"sinfo", "--noheader", "--all", "--Node", "--format=%n", NULL});
    bool has_other = !hosts || list_names_other_host(hosts);
    free(hosts);
    return has_other;
}

static bool call_may_span_nodes(const struct launcher_call *call, enum reach allocation)
{
    if (is_one_of(path_leaf(call->launcher), "srun salloc"))
        return allocation == REACH_UNSAID ? slurm_has_other_host() : allocation == REACH_ELSEWHERE;
    enum reach reach = reach_of_options(call);
    if (reach == REACH_UNSAID)
        reach = wider(allocation, reach_of_defaults(call->launcher));
    return reach == REACH_ELSEWHERE;
}

bool command_may_span_nodes(char *const *command)
{
    struct launcher_call *calls = launcher_calls_of(command);
    enum reach allocation = reach_of_allocation();
    /* A driver such as CTest calls launchers that cannot be seen. */
    bool may_span = !calls && call_may_span_nodes(&(struct launcher_call){.launcher = "mpiexec"}, allocation);
    FOR_EACH (call, calls)
        may_span = may_span || call_may_span_nodes(call, allocation);
    launcher_calls_free(calls);
    return may_span;
}
