#include "analysis/tasks/failing_fragment.h"

#include <signal.h>

#include "analysis/places.h"
#include "analysis/tasks/naming.h"
#include "base/containers.h"
#include "base/rank_set.h"
#include "base/text.h"

enum {
    MOST_INPUTS = 12,
    MOST_RUNNING = 4
};

void note_inputs(const struct task_case *task_case, struct finding *finding, const struct fragment *fragment)
{
    const struct evidence *evidence = task_case->evidence;
    const char **inputs = NULL;
    uint64_t total = 0;
    FOR_EACH (input, evidence->input_values) {
        if (&evidence->fragments[input->fragment] != fragment || ++total > MOST_INPUTS)
            continue;
        const char *key = phrase_key(task_case, &input->key);
        arrput(inputs, input->words ? phrase(task_case->file, "%s = %s", key, input->words) : key);
    }
    if (inputs)
        sentences_add(&finding->notes, "Its input%s %s.", total == 1 ? " is" : "s are",
                      phrase_list(task_case->file, inputs, total));
    arrfree(inputs);
}

/* The struck thread tells of its fragment. If it could not, its entry names it. */
static const struct fragment *struck_fragment(const struct task_case *task_case, const struct ending *ending)
{
    const struct process *process = ending->process;
    const struct fragment *found = NULL;
    FOR_EACH (fragment, ending->kind == ENDING_FAULT ? task_case->evidence->entered : NULL) {
        if (fragment->worker->stream->number == process->fault.stream && fragment->worker->is_running)
            found = fragment;
    }
    FOR_EACH (fragment, task_case->evidence->fragments) {
        const struct stream *stream = fragment->worker->stream;
        bool is_struck = ending->kind == ENDING_FAULT ? stream->number == process->fault.stream
                                                      : stream->process == process;
        if (is_struck && fragment->state == FRAGMENT_FAILING && fragment->worker->is_running &&
            fragment_statement(fragment) == fragment->worker->statement)
            found = fragment;
    }
    return found;
}

static const char *stated_failure(const struct evidence *evidence, const struct ending *ending,
                                  const struct fragment *fragment)
{
    const char *message = NULL;
    FOR_EACH (failure, ending->signal == SIGABRT ? evidence->failures : NULL) {
        bool is_fragments = fragment && failure->worker == fragment->worker;
        if (is_fragments || (!message && failure->worker->stream->process == ending->process))
            message = failure->message;
    }
    return message;
}

static void replace_text(char **text, char *owned)
{
    free(*text);
    *text = owned;
}

static void drop_locations(struct finding *finding)
{
    FOR_EACH (location, finding->locations)
        location_free(location);
    arrfree(finding->locations);
}

/* Nothing says that they are the cause. */
static void add_running_fragments(const struct task_case *task_case, struct finding *finding,
                                  const struct process *process)
{
    int count = 0;
    FOR_EACH (fragment, task_case->evidence->entered) {
        const struct worker *worker = fragment->worker;
        if (worker->stream->process != process || !worker->is_running || ++count > MOST_RUNNING)
            continue;
        if (count == 1 && !finding->locations[0].place.line)
            drop_locations(finding);
        locations_add_fragment(
            task_case, &finding->locations, fragment,
            phrase(task_case->file, "%s was running", phrase_fragment(task_case, fragment)));
    }
}

static void place_in_fragment(const struct task_case *task_case, struct finding *finding,
                              const struct ending *ending, const struct fragment *fragment)
{
    const struct site *stack = ending->kind == ENDING_FAULT ? ending->site : ending->process->exit.stack;
    int *ranks = NULL;
    rank_set_add_all(&ranks, finding->locations[0].ranks);
    drop_locations(finding);
    locations_add_user_code(task_case, &finding->locations, stack, fragment, NULL);
    locations_add_fragment(task_case, &finding->locations, fragment,
                           finding->locations ? "the fragment that called it" : NULL);
    rank_set_add_all(&finding->locations[0].ranks, ranks);
    note_inputs(task_case, finding, fragment);
    arrfree(ranks);
}

void place_ending_in_fragment(const struct task_case *task_case, struct finding *finding,
                              const struct ending *ending)
{
    const struct fragment *fragment =
        ending->kind == ENDING_KILLED ? NULL : struck_fragment(task_case, ending);
    const char *failure = stated_failure(task_case->evidence, ending, fragment);
    const char *who = fragment ? phrase_fragment(task_case, fragment)
                               : phrase_ranks(task_case->file, finding->locations[0].ranks);
    if (failure) {
        replace_text(&finding->message, text_format("%s fails: %s", who, failure));
        replace_text(&finding->fix, text_copy("start at this line, with the values that it was given."));
    } else if (fragment) {
        replace_text(&finding->message, text_format("in %s, %s", who, finding->message));
    }
    if (fragment)
        place_in_fragment(task_case, finding, ending, fragment);
    else
        add_running_fragments(task_case, finding, ending->process);
}
