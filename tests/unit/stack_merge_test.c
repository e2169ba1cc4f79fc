/* Merging the stacks of many nodes, their way over the wire, and the choice of outliers. */
#include "support/testing.h"

#include "base/rank_set.h"
#include "base/text.h"
#include "debug/stacks/groups.h"
#include "debug/stacks/node_protocol.h"
#include "debug/stacks/stack_views.h"

enum {
    ROUNDS = 200,
    SAMPLES = 3,
    MOST_HOSTS = 6,
    MOST_RANKS = 40,
    MOST_DEPTH = 4,
    CHOICES = 3,
    ONE_MISSING_IN = 15,
    CROWD = 20,
    MANY_RANKS = 100 * 1000,
    RANKS_PER_HOST = 100
};

/* A path is written as letters from main down: a capital is an MPI call, and a digit sets the line of the
 * letter before it. */
static size_t add_path(struct stack_tree *tree, const char *path)
{
    size_t node = STACK_ROOT;
    for (const char *letter = path; *letter;) {
        char name[] = {*letter++, '\0'};
        struct stack_frame frame = {.kind = FRAME_MPI, .function = name};
        if (name[0] >= 'a')
            frame = (struct stack_frame){FRAME_PROGRAM, name, "dir/ü.c", 1, "say(\"\\\");", "app", 0};
        if (*letter >= '0' && *letter <= '9')
            frame.line = *letter++ - '0';
        node = stack_tree_child(tree, node, &frame);
    }
    return node;
}

static struct job_stacks *job_on(struct snapshot *node, int host, int size)
{
    if (!node->hosts)
        arrput(node->hosts, text_format("host%d", host));
    struct job_stacks *job = snapshot_job(node, "job");
    job->size = size;
    return job;
}

/* The first path is the usual one. */
static void add_rank(struct snapshot *node, struct job_stacks *job, int rank, const char *const *paths)
{
    job_add_home(job, (struct rank_home){rank, rank + 1, node->hosts[0]});
    for (const char *const *path = paths; *path; path++) {
        size_t end = add_path(&job->tree, *path);
        arrput(job->tree.nodes[end].seen, rank);
        if (path == paths)
            arrput(job->tree.nodes[end].usual, rank);
    }
}

static char *random_path(void)
{
    char *path = text_copy("m");
    for (int depth = random_below(MOST_DEPTH); depth > 0; depth--)
        text_append(&path, "%c%d", 'a' + random_below(CHOICES), 1 + random_below(2));
    if (random_below(2))
        text_append(&path, "%c", 'A' + random_below(CHOICES));
    return path;
}

static void add_random_rank(struct snapshot *node, struct job_stacks *job, int rank, const char *common)
{
    char **paths = NULL;
    for (int i = 1 + random_below(SAMPLES); i > 0; i--)
        arrput(paths, random_below(2) ? text_copy(common) : random_path());
    arrput(paths, NULL);
    if (random_below(ONE_MISSING_IN) > 0) {
        add_rank(node, job, rank, (const char *const *)paths);
    } else if (random_below(2)) {
        add_rank(node, job, rank, (const char *[]){NULL});
        job_add_missing(job, rank, random_below(2) ? "ended" : "denied");
    }
    if (job_home_of(job, rank) && random_below(2))
        arrput(job->busy, rank);
    texts_free(paths);
}

static struct snapshot *random_nodes(void)
{
    struct snapshot *nodes = NULL;
    int size = 1 + random_below(MOST_RANKS);
    int hosts = 1 + random_below(MOST_HOSTS);
    do {
        struct snapshot node = {0};
        job_on(&node, (int)arrlen(nodes), size);
        arrput(nodes, node);
    } while (arrlen(nodes) < hosts);
    char *common = random_path();
    for (int rank = 0; rank < size; rank++) {
        struct snapshot *node = &nodes[random_below(hosts)];
        add_random_rank(node, node->jobs, rank, common);
    }
    free(common);
    return nodes;
}

static void free_nodes(struct snapshot *nodes)
{
    FOR_EACH (node, nodes)
        snapshot_free(node);
    arrfree(nodes);
}

/* All three views. It frees the snapshot. */
static char *render(struct snapshot *snapshot)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    snapshot_settle(snapshot);
    struct stack_view_style style = {.title = "test"};
    stacks_as_text(out, snapshot, style);
    stacks_as_json(out, snapshot, style);
    stacks_as_dot(out, snapshot, style);
    fclose(out);
    snapshot_free(snapshot);
    return text;
}

static char *fold_and_render(const struct snapshot *nodes)
{
    struct snapshot whole = {.samples = SAMPLES};
    FOR_EACH (node, nodes)
        snapshot_fold(&whole, node);
    return render(&whole);
}

static char *written(const struct snapshot *node)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    answer_write(out, node->hosts[0], node);
    fclose(out);
    return text;
}

static void order_and_repeats_of_nodes_do_not_matter(void **state)
{
    (void)state;
    random_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        struct snapshot *nodes = random_nodes();
        char *expected = fold_and_render(nodes);
        struct snapshot *shuffled = NULL;
        FOR_EACH (node, nodes) {
            for (int copies = 1 + random_below(2); copies > 0; copies--) {
                int position = random_below((int)arrlen(shuffled) + 1);
                arrins(shuffled, position, *node);
            }
        }
        char *actual = fold_and_render(shuffled);
        assert_string_equal(actual, expected);
        free(actual);
        free(expected);
        arrfree(shuffled);
        free_nodes(nodes);
    }
}

/* As srun does, amid what login scripts print. */
static char *interleaved_answers(const struct snapshot *nodes)
{
    char **texts = NULL;
    char **rests = NULL;
    FOR_EACH (node, nodes) {
        arrput(texts, written(node));
        arrput(rests, arrlast(texts));
    }
    char *output = text_copy("Welcome\n");
    while (arrlen(rests) > 0) {
        int index = random_below((int)arrlen(rests));
        const char *line = strsep(&rests[index], "\n");
        text_append(&output, "%s%s\n", line, random_below(2) ? "\r" : "");
        if (!rests[index])
            arrdel(rests, index);
    }
    arrfree(rests);
    texts_free(texts);
    return output;
}

static void answers_survive_the_wire(void **state)
{
    (void)state;
    random_seed(2);
    for (int round = 0; round < ROUNDS; round++) {
        struct snapshot *nodes = random_nodes();
        char *output = interleaved_answers(nodes);
        struct node_answer *answers = answers_read(output);
        assert_int_equal(arrlen(answers), arrlen(nodes));
        struct snapshot whole = {.samples = SAMPLES};
        FOR_EACH (answer, answers) {
            assert_null(answer->problem);
            snapshot_fold(&whole, &answer->snapshot);
        }
        char *expected = fold_and_render(nodes);
        char *actual = render(&whole);
        assert_string_equal(actual, expected);
        free(actual);
        free(expected);
        answers_free(answers);
        free(output);
        free_nodes(nodes);
    }
}

static void damaged_answers_are_refused_or_harmless(void **state)
{
    (void)state;
    random_seed(3);
    int refused = 0;
    for (int round = 0; round < ROUNDS * SAMPLES; round++) {
        struct snapshot *nodes = random_nodes();
        char *output = written(nodes);
        char *digit = strpbrk(output + random_below((int)strlen(output)), "0123456789");
        if (digit)
            *digit = "0123456789-x"[random_below((int)strlen("0123456789-x"))];
        struct node_answer *answers = answers_read(output);
        FOR_EACH (answer, answers) {
            struct snapshot whole = {.samples = SAMPLES};
            refused += answer->problem != NULL;
            if (!answer->problem)
                snapshot_fold(&whole, &answer->snapshot);
            free(render(&whole));
        }
        answers_free(answers);
        output[random_below((int)strlen(output))] = '\0';
        assert_null(answers_read(output));
        free(output);
        free_nodes(nodes);
    }
    assert_true(refused > 0);
}

struct behaviour {
    int count;
    const char *paths[SAMPLES + 1];
};

/* Ranks are numbered in the order of the behaviours, which end with a count of 0. */
static void assert_outliers(const struct behaviour *behaviours, const char *expected)
{
    struct snapshot node = {0};
    struct job_stacks *job = job_on(&node, 0, 1);
    int rank = 0;
    for (; behaviours->count > 0; behaviours++) {
        for (int i = 0; i < behaviours->count; i++)
            add_rank(&node, job, rank++, behaviours->paths);
    }
    snapshot_settle(&node);
    struct grouping grouping = grouping_make(job, SAMPLES);
    char *actual = text_copy("");
    FOR_EACH (group, grouping.groups) {
        char *ranks = rank_set_describe(group->ranks);
        if (group->is_outlier)
            text_append(&actual, "%s;", ranks);
        free(ranks);
    }
    assert_string_equal(actual, expected);
    free(actual);
    grouping_free(&grouping);
    snapshot_free(&node);
}

#define OUTLIERS(expected, ...) assert_outliers((const struct behaviour[]){__VA_ARGS__, {0}}, expected)

static void outliers_are_what_chance_does_not_explain(void **state)
{
    (void)state;
    /* The rank outside MPI comes before the neighbour that waits for it. */
    OUTLIERS("rank 1;rank 0;", {1, {"m1R"}}, {1, {"m2c"}}, {4, {"m3B"}});
    OUTLIERS("rank 1;", {1, {"m1B"}}, {1, {"m2c1", "m2c2"}});
    /* A rank that arrives during the samples neither stands out nor hides the one that never does. */
    OUTLIERS("rank 0;", {1, {"m2c"}}, {1, {"m2c", "m3B"}}, {4, {"m3B"}});
    /* A polling loop, and the lines of one function. */
    OUTLIERS("", {1, {"m1", "m1T"}}, {4, {"m1T"}});
    OUTLIERS("", {1, {"m1c1"}}, {4, {"m1c2"}});
    /* Two halves. */
    OUTLIERS("", {3, {"m1R"}}, {4, {"m2B"}});
    /* A few ranks that move may miss each other; a crowd does not. */
    OUTLIERS("", {1, {"m1a", "m2b"}}, {3, {"m3c", "m4d"}});
    OUTLIERS("rank 0;", {1, {"m1a", "m2b"}}, {CROWD, {"m3c", "m4d"}});
    OUTLIERS("rank 0;", {1, {"m1R"}}, {3, {"m3c", "m4d"}});
}

/* A quadratic step would take minutes. The ranks are dealt out in turn, which is the worst order. */
static void a_hundred_thousand_ranks_are_merged(void **state)
{
    (void)state;
    struct snapshot whole = {.samples = SAMPLES};
    int hosts = MANY_RANKS / RANKS_PER_HOST;
    for (int host = hosts - 1; host >= 0; host--) {
        struct snapshot node = {0};
        struct job_stacks *job = job_on(&node, host, MANY_RANKS);
        for (int rank = host; rank < MANY_RANKS; rank += hosts)
            add_rank(&node, job, rank, (const char *[]){rank == CROWD ? "m1c" : "m2B", NULL});
        snapshot_fold(&whole, &node);
        snapshot_free(&node);
    }
    char *text = render(&whole);
    assert_non_null(
        strstr(text, "Rank 20 is alone: it stands still in c() at ü.c:1, while 99999 ranks wait in B"));
    assert_non_null(strstr(text, "ranks 0-19,21-99999"));
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(order_and_repeats_of_nodes_do_not_matter),
        cmocka_unit_test(answers_survive_the_wire),
        cmocka_unit_test(damaged_answers_are_refused_or_harmless),
        cmocka_unit_test(outliers_are_what_chance_does_not_explain),
        cmocka_unit_test(a_hundred_thousand_ranks_are_merged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
