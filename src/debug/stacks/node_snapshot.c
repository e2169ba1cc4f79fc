#include "debug/stacks/node_snapshot.h"

#include <sys/resource.h>

#include "agent/stack_sampler.h"
#include "base/clock.h"
#include "base/containers.h"
#include "base/proc.h"
#include "base/text.h"
#include "base/text_list.h"
#include "debug/stacks/frame_folding.h"
#include "debug/stacks/question.h"
#include "debug/stacks/rank_search.h"
#include "debug/stacks/refusal.h"

enum {
    LINE_SIZE = 256
};

/* How likely it is that the main thread waits for a thread. */
enum worker_worth {
    WORKER_IDLE,
    WORKER_ASLEEP,
    WORKER_IN_MPI,
    WORKER_COMPUTING
};

struct subject {
    int rank;
    pid_t pid;
    struct job_stacks *job;
    struct stack_sampler *sampler;
    enum stack_outcome failure; /* the latest */
    size_t *ends;               /* the tree node of each sample */
    int running_count;
    /* In the current round. */
    size_t end; /* STACK_ROOT without a sample */
    bool is_running;
    pid_t joined_thread;
    bool awaits_team; /* at the end of an OpenMP region */
    bool awaits_threads;
    struct folded_stack worker;
    enum worker_worth worker_worth;
};

struct session {
    const struct sampling *sampling;
    struct subject *subjects;
    struct source_map *sources;
};

static size_t add_path(struct stack_tree *tree, size_t node, const struct stack_frame *frames, size_t count)
{
    for (size_t i = 0; i < count; i++)
        node = stack_tree_child(tree, node, &frames[i]);
    return node;
}

static size_t add_remark(struct stack_tree *tree, size_t node, enum frame_kind kind, const char *text)
{
    struct stack_frame frame = {.kind = kind, .function = (char *)text};
    return stack_tree_child(tree, stack_tree_without_details(tree, node), &frame);
}

/* Such a thread cannot be paused, but it is often the very one that holds the job up. */
static size_t add_kernel_wait(struct subject *subject)
{
    char place[LINE_SIZE];
    char *text = text_copy("blocked in the kernel, often by a disk or a file server");
    if (proc_read(subject->pid, "wchan", place, sizeof place) > 1)
        text_append(&text, ", in %s", place);
    size_t node = add_remark(&subject->job->tree, STACK_ROOT, FRAME_HELD, text);
    free(text);
    return node;
}

static struct folded_stack fold_answer(const struct session *session, const struct stack_request *request)
{
    return fold_stack(session->sources, request->frames, request->state == 'R',
                      session->sampling->shows_all_frames);
}

static void note_main_thread(const struct session *session, struct subject *subject,
                             const struct stack_request *request)
{
    struct stack_tree *tree = &subject->job->tree;
    subject->is_running = request->state == 'R';
    if (request->outcome != STACK_TAKEN) {
        subject->failure = request->outcome;
        subject->end = request->outcome == STACK_UNINTERRUPTIBLE ? add_kernel_wait(subject) : STACK_ROOT;
        return;
    }
    struct folded_stack stack = fold_answer(session, request);
    subject->end = add_path(tree, STACK_ROOT, stack.frames, arrlenu(stack.frames));
    if (request->state == 'T')
        subject->end = add_remark(tree, subject->end, FRAME_HELD, "stopped by a signal");
    else
        subject->awaits_threads = !stack.is_in_mpi && (stack.is_in_openmp || request->waits_on_futex);
    subject->joined_thread = request->joined_thread;
    subject->awaits_team = stack.is_in_openmp;
    folded_stack_free(&stack);
}

static struct stack_request request_for(const struct subject *subject, pid_t thread)
{
    return (struct stack_request){.sampler = subject->sampler, .thread = thread, .capacity = MAX_ADDRESSES};
}

static void sample_main_threads(const struct session *session)
{
    struct stack_request *requests = NULL;
    FOR_EACH (subject, session->subjects)
        arrput(requests, request_for(subject, subject->pid));
    stack_sampler_take_all(requests, arrlenu(requests));
    for (ptrdiff_t i = 0; i < arrlen(requests); i++) {
        note_main_thread(session, &session->subjects[i], &requests[i]);
        arrfree(requests[i].frames);
    }
    arrfree(requests);
}

struct thread_batch {
    struct subject *subject; /* whose threads are being listed */
    struct stack_request *requests;
    struct subject **owners;
};

static void add_thread(pid_t thread, void *context)
{
    struct thread_batch *batch = context;
    if (thread == batch->subject->pid)
        return;
    arrput(batch->requests, request_for(batch->subject, thread));
    arrput(batch->owners, batch->subject);
}

static enum worker_worth worth_as_worker(const struct subject *subject, const struct stack_request *request,
                                         const struct folded_stack *stack)
{
    if (!subject->awaits_threads || !stack->is_programs)
        return WORKER_IDLE;
    if (subject->joined_thread)
        return request->thread == subject->joined_thread ? WORKER_ASLEEP : WORKER_IDLE;
    if (subject->awaits_team && (!stack->is_of_team || stack->is_in_openmp))
        return WORKER_IDLE;
    if (stack->is_in_mpi)
        return WORKER_IN_MPI;
    if (request->state == 'R')
        return WORKER_COMPUTING;
    /* Outside a team, a sleeper may as well be a timer or a logger. */
    return subject->awaits_team ? WORKER_ASLEEP : WORKER_IDLE;
}

static void note_other_thread(const struct session *session, const struct thread_batch *batch, size_t index,
                              bool lists_all)
{
    struct subject *subject = batch->owners[index];
    const struct stack_request *request = &batch->requests[index];
    struct folded_stack stack = fold_answer(session, request);
    if (lists_all && (stack.is_programs || session->sampling->shows_all_frames)) {
        struct stack_tree *tree = &subject->job->other_threads;
        size_t end = add_path(tree, STACK_ROOT, stack.frames, arrlenu(stack.frames));
        arrput(tree->nodes[end].usual, subject->rank);
    }
    enum worker_worth worth = worth_as_worker(subject, request, &stack);
    if (worth <= subject->worker_worth) {
        folded_stack_free(&stack);
        return;
    }
    folded_stack_free(&subject->worker);
    subject->worker = stack;
    subject->worker_worth = worth;
    subject->is_running = request->state == 'R';
}

static void sample_other_threads(const struct session *session, bool lists_all)
{
    struct thread_batch batch = {0};
    FOR_EACH (subject, session->subjects) {
        char *folder = text_format("/proc/%d/task", subject->pid);
        batch.subject = subject;
        if (lists_all || subject->awaits_threads)
            proc_list(folder, add_thread, &batch);
        free(folder);
    }
    stack_sampler_take_all(batch.requests, arrlenu(batch.requests));
    for (size_t i = 0; i < arrlenu(batch.requests); i++) {
        if (batch.requests[i].outcome == STACK_TAKEN)
            note_other_thread(session, &batch, i, lists_all);
        arrfree(batch.requests[i].frames);
    }
    arrfree(batch.requests);
    arrfree(batch.owners);
}

/* A main thread that only waits for another stands for nothing, so that one's stack continues its own. */
static void end_round(struct subject *subject)
{
    struct stack_tree *tree = &subject->job->tree;
    size_t end = subject->end;
    if (subject->worker.frames) {
        end = add_remark(tree, end, FRAME_REMARK, "another thread");
        end = add_path(tree, end, subject->worker.frames, arrlenu(subject->worker.frames));
    }
    if (end != STACK_ROOT) {
        arrput(subject->ends, end);
        arrput(tree->nodes[end].seen, subject->rank);
        subject->running_count += subject->is_running;
    }
    folded_stack_free(&subject->worker);
    subject->worker_worth = WORKER_IDLE;
    subject->awaits_threads = false;
}

/* The latest sample at the most frequent place. */
static size_t usual_end(const struct stack_tree *tree, const size_t *ends)
{
    size_t usual = STACK_ROOT;
    int best_count = 0;
    FOR_EACH (end, ends) {
        int count = 0;
        FOR_EACH (other, ends)
            count += stack_tree_without_details(tree, *end) == stack_tree_without_details(tree, *other);
        if (count >= best_count) {
            best_count = count;
            usual = *end;
        }
    }
    return usual;
}

static void add_missing(const struct subject *subject)
{
    char *reason = refusal_explain(subject->pid, subject->failure);
    job_add_missing(subject->job, subject->rank, reason);
    free(reason);
}

static void conclude(struct subject *subject)
{
    struct job_stacks *job = subject->job;
    if (subject->ends)
        arrput(job->tree.nodes[usual_end(&job->tree, subject->ends)].usual, subject->rank);
    else
        add_missing(subject);
    if (2 * (ptrdiff_t)subject->running_count > arrlen(subject->ends))
        arrput(job->busy, subject->rank);
    arrfree(subject->ends);
    stack_sampler_destroy(subject->sampler);
}

static void enrol(struct snapshot *snapshot, const struct found_rank *rank)
{
    const struct process_entry *process = rank->process;
    struct job_stacks *job = snapshot_job(snapshot, process->world);
    char *program = text_printable(process_name(process));
    texts_add_once(&job->programs, program);
    free(program);
    job->uses_mpi |= rank->uses_mpi;
    if (job->size < process->size)
        job->size = process->size;
    job_add_home(job, (struct rank_home){process->rank, process->pid, snapshot->hosts[0]});
}

static struct subject *open_subjects(const struct snapshot *snapshot, struct module_files *files)
{
    /* Each sampler keeps two files open. */
    struct rlimit open_files;
    if (getrlimit(RLIMIT_NOFILE, &open_files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){open_files.rlim_max, open_files.rlim_max});
    struct subject *subjects = NULL;
    FOR_EACH (job, snapshot->jobs) {
        for (ptrdiff_t i = 0; i < hmlen(job->homes); i++) {
            const struct rank_home *home = &job->homes[i].value;
            struct error err;
            struct subject subject = {.rank = home->rank,
                                      .pid = home->pid,
                                      .job = job,
                                      .sampler = stack_sampler_create_sharing(home->pid, files, &err),
                                      .failure = STACK_UNREADABLE};
            if (!subject.sampler) {
                add_missing(&subject);
                continue;
            }
            stack_sampler_read_scripts(subject.sampler);
            arrput(subjects, subject);
        }
    }
    return subjects;
}

static void sample_homes(const struct snapshot *snapshot, const struct sampling *sampling)
{
    struct module_files *files = module_files_create();
    struct session session = {sampling, open_subjects(snapshot, files), source_map_create()};
    for (int round = 1; round <= sampling->samples && session.subjects; round++) {
        bool is_last = round == sampling->samples;
        sample_main_threads(&session);
        sample_other_threads(&session, is_last && sampling->shows_all_threads);
        FOR_EACH (subject, session.subjects)
            end_round(subject);
        if (!is_last)
            sleep_milliseconds((long)sampling->interval_ms);
    }
    FOR_EACH (subject, session.subjects)
        conclude(subject);
    arrfree(session.subjects);
    source_map_destroy(session.sources);
    module_files_destroy(files);
}

void snapshot_sample_once(const struct snapshot *snapshot)
{
    sample_homes(snapshot, &(struct sampling){.samples = 1});
}

struct snapshot node_snapshot_take(const struct question *question)
{
    struct snapshot snapshot = {0};
    arrput(snapshot.hosts, text_copy(own_host_name()));
    struct process_entry *table = process_table_read(question->selection.user);
    struct node_findings findings = rank_search(table, &question->selection);
    FOR_EACH (lead, findings.leads)
        arrput(snapshot.leads, text_copy(*lead));
    FOR_EACH (rank, findings.ranks)
        enrol(&snapshot, rank);
    node_findings_free(&findings);
    process_table_free(table);
    sample_homes(&snapshot, &question->sampling);
    return snapshot;
}
