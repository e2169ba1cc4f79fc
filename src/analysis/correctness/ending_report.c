#include "analysis/correctness/ending_report.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>

#include "analysis/places.h"
#include "analysis/tasks/failing_fragment.h"
#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"

/* No system maps the first page, so an address in it is a null pointer plus a small offset. */
enum {
    NULL_PAGE_SIZE = 4096
};

enum {
    BYTES_PER_MEBIBYTE = 1024 * 1024
};

static const char GAVE_UP_FIX[] =
    "the program gave up on purpose: see the condition before this line, and its output.";

static const char *phrase_signal(struct case_file *file, int number)
{
    static const char *const NAMES[NSIG] = {
        [SIGHUP] = "SIGHUP",   [SIGINT] = "SIGINT",   [SIGQUIT] = "SIGQUIT", [SIGILL] = "SIGILL",
        [SIGTRAP] = "SIGTRAP", [SIGABRT] = "SIGABRT", [SIGBUS] = "SIGBUS",   [SIGFPE] = "SIGFPE",
        [SIGKILL] = "SIGKILL", [SIGUSR1] = "SIGUSR1", [SIGSEGV] = "SIGSEGV", [SIGUSR2] = "SIGUSR2",
        [SIGPIPE] = "SIGPIPE", [SIGALRM] = "SIGALRM", [SIGTERM] = "SIGTERM", [SIGXCPU] = "SIGXCPU",
        [SIGXFSZ] = "SIGXFSZ", [SIGSYS] = "SIGSYS"};
    return number < NSIG && NAMES[number] ? NAMES[number] : phrase(file, "signal %d", number);
}

static bool stack_has_function(struct case_file *file, const struct site *site, const char *function)
{
    FOR_EACH (frame, place_of(file, site)->stack) {
        if (frame->function && strcmp(frame->function, function) == 0)
            return true;
    }
    return false;
}

static bool is_runaway_recursion(const struct site *stack)
{
    ptrdiff_t depth = arrlen(stack->frames);
    ptrdiff_t repeats = 0;
    FOR_EACH (frame, stack->frames)
        repeats +=
            frame->module == arrlast(stack->frames).module && frame->offset == arrlast(stack->frames).offset;
    return depth == MAX_STACK_FRAMES && repeats > 2;
}

struct explanation {
    const char *cause; /* NULL if the signal says it all */
    const char *fix;
};

static struct explanation explain_access(struct case_file *file, const struct ending *ending)
{
    const struct caught_signal *fault = &ending->process->fault;
    const char *cause = phrase(file, "an invalid access to address 0x%" PRIx64, fault->address);
    const char *fix = "check the indices and pointers on this line.";
    if (fault->code == SI_KERNEL) {
        cause = "an access through a wild pointer";
    } else if (fault->address < NULL_PAGE_SIZE) {
        cause = "an access through a null pointer";
        fix = "find out why the pointer is null on this rank.";
    } else if (is_runaway_recursion(fault->stack)) {
        cause = phrase(file, "%s, deep in a recursion", cause);
        fix = "this looks like a stack overflow: end the recursion sooner, or raise `ulimit -s`.";
    }
    if (ending->is_inside_mpi)
        fix = "it happened inside MPI: check the buffers, counts and handles passed to this call.";
    return (struct explanation){cause, fix};
}

static struct explanation explain_fault(struct case_file *file, const struct ending *ending)
{
    const struct caught_signal *fault = &ending->process->fault;
    bool from_processor = fault->code > 0;
    if (from_processor && (fault->number == SIGSEGV || fault->number == SIGBUS))
        return explain_access(file, ending);
    if (fault->number == SIGFPE && fault->code == FPE_INTDIV)
        return (struct explanation){"an integer division by zero",
                                    "find out why the divisor is zero on this rank."};
    if (fault->number == SIGABRT && stack_has_function(file, fault->stack, "std::terminate"))
        return (struct explanation){"an uncaught C++ exception", "catch it, or remove its cause."};
    if (fault->number == SIGABRT && stack_has_function(file, fault->stack, "__assert_fail"))
        return (struct explanation){"a failed assertion",
                                    "find out why the condition is false on this rank."};
    if (!from_processor && fault->sender != SENDER_SELF)
        return (struct explanation){"sent by another process", "find out who sent the signal."};
    return (struct explanation){NULL, "start at this line, and see what the program printed."};
}

static void describe_fault(struct case_file *file, struct finding *finding, const struct ending *ending,
                           const int *ranks)
{
    struct explanation explanation = explain_fault(file, ending);
    finding->message = text_format("%s %s of %s", phrase_ranks(file, ranks), for_ranks(ranks, "dies", "die"),
                                   phrase_signal(file, ending->signal));
    if (explanation.cause)
        text_append(&finding->message, ": %s", explanation.cause);
    finding->fix = text_copy(explanation.fix);
}

static void describe_memory_kill(struct finding *finding, const struct process *process, const char *who)
{
    const struct memory_kill *kill = &process->memory_kill;
    finding->message = text_format("%s is killed by the out-of-memory killer", who);
    if (kill->resident_bytes)
        sentences_add(&finding->notes, "It held %.0f MiB when it was last measured.",
                      (double)kill->resident_bytes / BYTES_PER_MEBIBYTE);
    if (kill->limit_bytes)
        sentences_add(&finding->notes, "Its cgroup, which other ranks may share, is limited to %.0f MiB.",
                      (double)kill->limit_bytes / BYTES_PER_MEBIBYTE);
    else
        sentences_add(&finding->notes, "No cgroup was seen to limit it, so the whole node may have run out.");
    finding->fix =
        text_copy("use less memory, or ask for more: with Slurm, --mem or fewer ranks on each node.");
}

static void describe_kill(struct case_file *file, struct finding *finding, const struct ending *ending,
                          const int *ranks)
{
    const char *who = phrase_ranks(file, ranks);
    if (process_ran_out_of_memory(ending->process)) {
        describe_memory_kill(finding, ending->process, who);
        return;
    }
    if (ending->process->memory_kill.word == WORD_MEMORY_KILL_ON_NODE)
        sentences_add(&finding->notes, "The out-of-memory killer ended some process of its node just then.");
    if (ending->signal)
        finding->message = text_format("%s is killed by %s", who, phrase_signal(file, ending->signal));
    else
        finding->message = text_format("%s vanishes without a trace: by SIGKILL, or through _exit()", who);
    if (ending->signal == 0 || ending->signal == SIGKILL)
        finding->fix =
            text_copy("if nobody sent it, the node probably ran out of memory: see the system's log.");
    else if (ending->signal == SIGPIPE)
        finding->fix = text_copy("it wrote to a pipe or a socket whose reader had gone, as `head` does.");
    else
        finding->fix = text_copy("find out who sent the signal, or which limit was passed.");
}

struct error_meaning {
    enum finding_id id;
    const char *fix;
};

/* What the class of a fatal error says that the program did wrong. */
static struct error_meaning meaning_of_error(struct case_file *file, const struct ending *ending)
{
    static const struct error_meaning MEANINGS[VIOLATION_KINDS] = {
        [VIOLATION_INVALID_ARGUMENT] = {FINDING_INVALID_ARGUMENT, "correct the argument that MPI names."},
        [VIOLATION_TRUNCATION] =
            {FINDING_TRUNCATION,
             "give the receiving side a count and a datatype that hold all that is sent."},
        [VIOLATION_REQUEST_MISUSE] =
            {FINDING_REQUEST_MISUSE,
             "pass a request that MPI has made and that is neither completed nor freed."},
        [VIOLATION_BUFFER_OVERRUN] = {FINDING_BUFFER_OVERRUN,
                                      "keep the target's displacement and count inside its window."},
        [VIOLATION_RMA_SYNC] =
            {FINDING_RMA_SYNC,
             "open an epoch before each access to a window, and close only those that are open."},
    };
    const struct mpi_abort *abort = &ending->mpi->abort;
    const char *call = place_of(file, ending->site)->call;
    bool is_raised_by_program = call && strstr(call, "_call_errhandler");
    if (abort->site && abort->names_violation && !is_raised_by_program && MEANINGS[abort->violation].fix)
        return MEANINGS[abort->violation];
    return (struct error_meaning){
        FINDING_CRASH, "check the arguments of this call, and of the one that it is matched with."};
}

/* MPICH's description goes on for many lines, of which the first and the last tell most. */
static void describe_mpi_error(struct case_file *file, struct finding *finding, const struct ending *ending,
                               const int *ranks)
{
    const char *error = ending->mpi->abort.error;
    char *text = text_format("%s %s stopped by a fatal error in %s", phrase_ranks(file, ranks),
                             for_ranks(ranks, "is", "are"), place_of(file, ending->site)->call);
    if (error)
        text_append(&text, ": %.*s", (int)strcspn(error, ",\n"), error);
    const char *last_line = error ? strrchr(error, '\n') : NULL;
    const char *detail = last_line ? strstr(last_line, ": ") : NULL;
    if (detail)
        sentences_add(&finding->notes, "MPI adds%s.", detail);
    finding->message = text_printable(text);
    finding->fix = text_copy(meaning_of_error(file, ending).fix);
    free(text);
}

static void describe_early_exit(struct case_file *file, struct finding *finding,
                                const struct process *process, const int *ranks)
{
    int status = process->exit.stack ? process->exit.status : WEXITSTATUS(process->end.wait_status);
    finding->message = text_format("%s %s with status %d before the run is over", phrase_ranks(file, ranks),
                                   for_ranks(ranks, "exits", "exit"), status);
    finding->fix =
        text_copy(status != 0 ? GAVE_UP_FIX
                              : "return from the function instead; the run ends when no fragment is left.");
}

const struct site *ending_site(struct case_file *file, const struct ending *ending)
{
    const struct process *process = ending->process;
    bool exited = ending->kind == ENDING_NO_FINALIZE || ending->kind == ENDING_NO_INIT ||
                  ending->kind == ENDING_LEFT_TASKS;
    if (exited && site_is_in_program(file, process->exit.stack))
        return process->exit.stack;
    if (ending->kind == ENDING_KILLED && site_is_in_program(file, process->termination.stack))
        return process->termination.stack;
    return ending->site;
}

static const char *location_note(const struct ending *ending, const struct site *site)
{
    bool is_stand_in =
        site == ending->site && (ending->kind == ENDING_KILLED || ending->kind == ENDING_NO_FINALIZE);
    if (!is_stand_in || !site)
        return NULL;
    return ending->is_inside_mpi ? "inside this call" : "its last MPI call";
}

static enum finding_id id_of_ending(struct case_file *file, const struct ending *ending)
{
    if (ending->kind == ENDING_NO_FINALIZE || ending->kind == ENDING_NO_INIT)
        return FINDING_LIFECYCLE;
    return ending->kind == ENDING_MPI_ERROR ? meaning_of_error(file, ending).id : FINDING_CRASH;
}

struct finding *report_ending(struct case_file *file, const struct ending *endings)
{
    const struct ending *first = &endings[0];
    struct finding *finding = diagnosis_add_finding(file->diagnosis, id_of_ending(file, first));
    const struct site *site = ending_site(file, first);
    FOR_EACH (ending, endings)
        locations_add(file, &finding->locations, site, ending->rank, location_note(first, site));
    const int *ranks = finding->locations[0].ranks;

    if (first->kind == ENDING_FAULT) {
        describe_fault(file, finding, first, ranks);
    } else if (first->kind == ENDING_KILLED) {
        describe_kill(file, finding, first, ranks);
    } else if (first->kind == ENDING_MPI_ERROR) {
        describe_mpi_error(file, finding, first, ranks);
    } else if (first->kind == ENDING_LEFT_TASKS) {
        describe_early_exit(file, finding, first->process, ranks);
    } else if (first->kind == ENDING_ABORT) {
        finding->message = text_format("%s %s MPI_Abort with error code %d", phrase_ranks(file, ranks),
                                       for_ranks(ranks, "calls", "call"), first->mpi->abort.code);
        finding->fix = text_copy(GAVE_UP_FIX);
    } else {
        bool lacks_init = first->kind == ENDING_NO_INIT;
        finding->message = text_format("%s %s without calling %s", phrase_ranks(file, ranks),
                                       for_ranks(ranks, "exits", "exit"),
                                       lacks_init ? "MPI_Init, in which the others wait" : "MPI_Finalize");
        finding->fix = text_copy(
            lacks_init ? "call MPI_Init on every rank before any may leave."
                       : "call MPI_Finalize on every path out of the program, or MPI_Abort to give up.");
        if (first->process->exit.stack && site != first->process->exit.stack)
            sentences_add(&finding->notes, "It returned from its main program.");
    }
    const struct task_case *tasks = task_case_of(file, first->process);
    if (tasks)
        place_ending_in_fragment(tasks, finding, first);
    return finding;
}
