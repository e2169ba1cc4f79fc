#include "debug/stacks/node_protocol.h"

#include "base/containers.h"
#include "base/json_file.h"
#include "base/json_members.h"
#include "base/text.h"
#include "debug/stacks/stacks_json.h"
#include "model/mpi/world.h"

enum {
    PROTOCOL_FORMAT = 1,
    /* Slurm keeps lines of up to 1024 bytes whole. */
    PIECE_SIZE = 640,
    ON_ONE_LINE = JSON_COMPACT | JSON_ENSURE_ASCII
};

static const char LINE_MARK[] = "parlens-stacks ";
static const char OTHER_VERSION[] = "the nodes have different versions of Parlens";

char *question_write(const struct question *question)
{
    const struct rank_selection *selection = &question->selection;
    const struct sampling *sampling = &question->sampling;
    json_t *document = json_pack(
        "{si sI so ss? ss? si sI sI sb sb}", "format", PROTOCOL_FORMAT, "user", (json_int_t)selection->user,
        "launches", json_from_texts(selection->launches), "slurm_job", selection->slurm_job, "slurm_step",
        selection->slurm_step, "samples", sampling->samples, "interval_ms", (json_int_t)sampling->interval_ms,
        "timeout_ms", (json_int_t)sampling->timeout_ms, "all_frames", sampling->shows_all_frames,
        "all_threads", sampling->shows_all_threads);
    char *text = json_dumps(document, ON_ONE_LINE);
    char *operand = text_format("%s%s", NODE_QUESTION_PREFIX, text);
    free(text);
    json_decref(document);
    return operand;
}

int question_read(struct question *question, const char *operand, struct error *err)
{
    json_t *document = json_loads(operand + strlen(NODE_QUESTION_PREFIX), 0, NULL);
    json_int_t format = member_number(document, "format");
    json_int_t samples = member_number(document, "samples");
    int result = 0;
    if (format > PROTOCOL_FORMAT)
        result = fail(err, "%s", OTHER_VERSION);
    else if (format != PROTOCOL_FORMAT || samples < 1 || samples > MAX_SAMPLES)
        result = fail(err, "the question to this node is damaged");
    else
        *question = (struct question){
            .selection = {.user = (uid_t)member_number(document, "user"),
                          .launches = json_texts_member(document, "launches"),
                          .slurm_job = json_text_member(document, "slurm_job"),
                          .slurm_step = json_text_member(document, "slurm_step")},
            .sampling = {.samples = (int)samples,
                         .interval_ms = (uint64_t)member_number(document, "interval_ms"),
                         .timeout_ms = (uint64_t)member_number(document, "timeout_ms"),
                         .shows_all_frames = json_is_true(json_object_get(document, "all_frames")),
                         .shows_all_threads = json_is_true(json_object_get(document, "all_threads"))}};
    json_decref(document);
    return result;
}

/* A list without the root, in which a parent comes before its children. */
static json_t *tree_to_json(const struct stack_tree *tree)
{
    json_t *list = json_array();
    for (size_t i = STACK_ROOT + 1; i < arrlenu(tree->nodes); i++) {
        const struct stack_node *node = &tree->nodes[i];
        json_t *object = json_from_frame(&node->frame);
        json_object_update_new(object,
                               json_pack("{sI so so}", "parent", (json_int_t)node->parent, "usual",
                                         json_from_ranks(node->usual), "seen", json_from_ranks(node->seen)));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *job_to_json(const struct job_stacks *job)
{
    json_t *homes = json_array();
    for (ptrdiff_t i = 0; i < hmlen(job->homes); i++)
        json_array_append_new(homes, json_pack("[ii]", job->homes[i].key, job->homes[i].value.pid));
    return json_pack("{ss so si sb so so so so so}", "key", job->key, "programs",
                     json_from_texts(job->programs), "size", job->size, "uses_mpi", job->uses_mpi, "homes",
                     homes, "tree", tree_to_json(&job->tree), "other_threads",
                     tree_to_json(&job->other_threads), "busy", json_from_ranks(job->busy), "missing",
                     json_from_missing(job->missing));
}

void answer_write(FILE *out, const char *sender, const struct snapshot *snapshot)
{
    json_t *jobs = json_array();
    FOR_EACH (job, snapshot->jobs)
        json_array_append_new(jobs, job_to_json(job));
    json_t *document = json_pack("{si ss so so}", "format", PROTOCOL_FORMAT, "host", snapshot->hosts[0],
                                 "leads", json_from_texts(snapshot->leads), "jobs", jobs);
    char *text = json_dumps(document, ON_ONE_LINE);
    size_t length = strlen(text);
    fputc('\n', out);
    for (size_t start = 0; start < length; start += PIECE_SIZE) {
        fprintf(out, "%s%s %.*s\n", LINE_MARK, sender, PIECE_SIZE, text + start);
        fflush(out);
    }
    fprintf(out, "%s%s \n", LINE_MARK, sender);
    free(text);
    json_decref(document);
}

/* Each must be one that the node has found. */
static bool read_ranks(int **ranks, const json_t *list, const struct job_stacks *job)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        int rank = (int)json_integer_value(json_array_get(list, i));
        if (!job_home_of(job, rank))
            return false;
        arrput(*ranks, rank);
    }
    return true;
}

static bool read_node(struct stack_tree *tree, const json_t *object, const struct job_stacks *job)
{
    struct stack_frame frame = {.function = json_text_member(object, "function"),
                                .file = json_text_member(object, "file"),
                                .line = (int)member_number(object, "line"),
                                .text = json_text_member(object, "text"),
                                .module = json_text_member(object, "module"),
                                .offset = (uint64_t)member_number(object, "offset")};
    const char *kind = json_string_value(json_object_get(object, "kind"));
    while (frame.kind < FRAME_KINDS && !text_equal(FRAME_KIND_NAMES[frame.kind], kind))
        frame.kind++;
    bool is_code = frame.kind == FRAME_PROGRAM || frame.kind == FRAME_LIBRARY || frame.kind == FRAME_DETAIL;
    size_t parent = (size_t)member_number(object, "parent");
    size_t index = arrlenu(tree->nodes);
    bool is_good = frame.kind < FRAME_KINDS && (frame.function || (frame.module && is_code)) &&
                   parent < index && tree->nodes[parent].depth < MAX_TREE_DEPTH &&
                   stack_tree_child(tree, parent, &frame) == index;
    stack_frame_free(&frame);
    return is_good && read_ranks(&tree->nodes[index].usual, json_object_get(object, "usual"), job) &&
           read_ranks(&tree->nodes[index].seen, json_object_get(object, "seen"), job);
}

static bool read_tree(struct stack_tree *tree, const json_t *list, const struct job_stacks *job)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!read_node(tree, json_array_get(list, i), job))
            return false;
    }
    return json_is_array(list);
}

static bool read_homes(struct job_stacks *job, const json_t *list, const char *host)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        struct rank_home home = {.host = host};
        if (json_unpack(json_array_get(list, i), "[ii]", &home.rank, &home.pid) < 0 || home.rank < 0 ||
            home.rank >= MAX_RANKS)
            return false;
        job_add_home(job, home);
    }
    return true;
}

static bool read_missing(struct job_stacks *job, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *object = json_array_get(list, i);
        arrput(job->missing, (struct missing_ranks){.reason = json_text_member(object, "reason")});
        struct missing_ranks *missing = &arrlast(job->missing);
        if (!missing->reason || !read_ranks(&missing->ranks, json_object_get(object, "ranks"), job))
            return false;
    }
    return true;
}

static bool read_job(struct snapshot *snapshot, const json_t *object)
{
    char *key = json_text_member(object, "key");
    struct job_stacks *job = key ? snapshot_job(snapshot, key) : NULL;
    free(key);
    json_int_t size = member_number(object, "size");
    if (!job || job->size > 0 || size < 1 || size > MAX_RANKS)
        return false;
    job->size = (int)size;
    job->programs = json_texts_member(object, "programs");
    job->uses_mpi = json_is_true(json_object_get(object, "uses_mpi"));
    return read_homes(job, json_object_get(object, "homes"), snapshot->hosts[0]) &&
           read_tree(&job->tree, json_object_get(object, "tree"), job) &&
           read_tree(&job->other_threads, json_object_get(object, "other_threads"), job) &&
           read_ranks(&job->busy, json_object_get(object, "busy"), job) &&
           read_missing(job, json_object_get(object, "missing"));
}

static struct node_answer read_answer(const char *sender, const char *pieces)
{
    struct node_answer answer = {.sender = text_printable(sender)};
    json_t *document = json_loadb(pieces, arrlenu(pieces), 0, NULL);
    json_int_t format = member_number(document, "format");
    const json_t *jobs = json_object_get(document, "jobs");
    arrput(answer.snapshot.hosts, json_text_member(document, "host"));
    answer.snapshot.leads = json_texts_member(document, "leads");
    bool is_good = format == PROTOCOL_FORMAT && answer.snapshot.hosts[0] && json_is_array(jobs);
    for (size_t i = 0; is_good && i < json_array_size(jobs); i++)
        is_good = read_job(&answer.snapshot, json_array_get(jobs, i));
    if (!is_good)
        answer.problem = text_copy(format > PROTOCOL_FORMAT ? OTHER_VERSION : "its answer is damaged");
    json_decref(document);
    return answer;
}

struct pieces_by_sender {
    char *key;
    char *value; /* a vector */
};

struct node_answer *answers_read(const char *output)
{
    struct node_answer *answers = NULL;
    struct pieces_by_sender *senders = NULL;
    char *copy = text_copy(output);
    for (char *rest = copy, *line; (line = strsep(&rest, "\r\n")) && rest;) {
        if (strncmp(line, LINE_MARK, strlen(LINE_MARK)) != 0)
            continue;
        char *piece = line + strlen(LINE_MARK);
        char *sender = strsep(&piece, " ");
        char *pieces = shget(senders, sender);
        if (piece && piece[0]) {
            size_t length = strlen(piece);
            memcpy(arraddnptr(pieces, length), piece, length);
        } else if (pieces) {
            arrput(answers, read_answer(sender, pieces));
            arrfree(pieces);
        }
        shput(senders, sender, pieces);
    }
    for (ptrdiff_t i = 0; i < shlen(senders); i++)
        arrfree(senders[i].value);
    shfree(senders);
    free(copy);
    return answers;
}

void answers_free(struct node_answer *answers)
{
    FOR_EACH (answer, answers) {
        free(answer->sender);
        free(answer->problem);
        snapshot_free(&answer->snapshot);
    }
    arrfree(answers);
}
