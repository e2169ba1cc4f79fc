#include "analysis/tasks/naming.h"

#include <inttypes.h>

#include "analysis/job_names.h"
#include "analysis/places.h"
#include "base/containers.h"
#include "base/library_kind.h"
#include "base/rank_set.h"
#include "base/text.h"

const struct declaration *declaration_of(const struct task_case *task_case, const struct data_key *key)
{
    return task_job_declaration(task_case->job, key->declaration);
}

const struct statement *statement_of(const struct task_case *task_case, const struct fragment *fragment)
{
    return task_job_statement(task_case->job, fragment_statement(fragment));
}

uint32_t first_shown_index(const struct task_case *task_case, const struct data_key *key)
{
    uint32_t hidden = declaration_of(task_case, key)->hidden_indices;
    return hidden < key->count ? hidden : key->count;
}

const char *phrase_name(const struct task_case *task_case, const struct data_key *key)
{
    const char *name = declaration_of(task_case, key)->name;
    return name ? name : phrase(task_case->file, "<declaration %" PRIu32 ">", key->declaration);
}

const char *phrase_key_with(const struct task_case *task_case, const struct data_key *key, uint32_t position,
                            const char *words)
{
    char *text = text_copy(phrase_name(task_case, key));
    for (uint32_t i = first_shown_index(task_case, key); i < key->count; i++) {
        if (i == position)
            text_append(&text, "[%s]", words);
        else
            text_append(&text, "[%" PRId32 "]", key->indices[i]);
    }
    return phrase_keep(task_case->file, text);
}

const char *phrase_key(const struct task_case *task_case, const struct data_key *key)
{
    return phrase_key_with(task_case, key, key->count, "");
}

const char *phrase_statement(const struct task_case *task_case, int id)
{
    const struct statement *statement = task_job_statement(task_case->job, id);
    const char *name = statement->name;
    switch (statement->role) {
    case TASK_ROLE_COMPUTE:
        return name ? name : "a fragment";
    case TASK_ROLE_CALL:
        return name ? phrase(task_case->file, "the call of %s", name) : "a call";
    case TASK_ROLE_FOR:
        return "the for loop";
    case TASK_ROLE_WHILE:
        return "the while loop";
    default:
        return name ? phrase(task_case->file, "the `%s`", name) : "the statement";
    }
}

const char *phrase_fragment(const struct task_case *task_case, const struct fragment *fragment)
{
    return phrase_statement(task_case, fragment_statement(fragment));
}

const char *phrase_list(struct case_file *file, const char **items, uint64_t total)
{
    char *text = text_copy("");
    for (size_t i = 0; i < arrlenu(items); i++) {
        const char *separator = i + 1 == total ? " and " : ", ";
        text_append(&text, "%s%s", i > 0 ? separator : "", items[i]);
    }
    if (total > arrlenu(items))
        text_append(&text, " and %" PRIu64 " more", total - arrlenu(items));
    return phrase_keep(file, text);
}

const char *phrase_count(struct case_file *file, uint64_t count, const char *noun)
{
    return phrase(file, "%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

/* The chain is read from the inside, so each new part goes in front. */
static void add_context(struct frame *frame, char *owned)
{
    if (frame->context)
        text_append(&owned, ", %s", frame->context);
    free(frame->context);
    frame->context = owned;
}

static bool starts_frame(const struct statement *ancestor)
{
    return ancestor->role == TASK_ROLE_CALL || ancestor->role == TASK_ROLE_COMPUTE;
}

/* A vector, innermost first. The first fragment of all is called from nowhere, and has no frame. */
static struct frame *chain_of(const struct task_case *task_case, const struct fragment *fragment)
{
    struct frame *chain = NULL;
    int64_t left_out = 0;
    for (int64_t i = (int64_t)fragment->depth - 1; i >= 0; i--) {
        struct trail_step step = fragment->trail[i];
        if (step.statement == NO_STATEMENT) {
            left_out += step.counter;
            continue;
        }
        const struct statement *statement = task_job_statement(task_case->job, step.statement);
        if (!chain || (i > 0 && (left_out > 0 || starts_frame(statement)))) {
            arrput(chain, frame_copy(&place_of(task_case->file, statement->site)->place));
            if (left_out > 0)
                add_context(&arrlast(chain), text_format("%" PRId64 " steps further out", left_out));
            left_out = 0;
        }
        bool is_slice = fragment->is_entry && i + 1 == fragment->depth && statement->role == TASK_ROLE_FOR;
        if (statement->counter_name && !fragment_is_known_by_statement(fragment))
            add_context(&arrlast(chain), text_format("%s %s %" PRId32, statement->counter_name,
                                                     is_slice ? ">=" : "=", step.counter));
    }
    return chain;
}

static struct location location_like(const struct location *place, int rank, const char *note)
{
    struct location location = {
        .place = frame_copy(&place->place), .text = text_copy(place->text), .note = text_copy(note)};
    if (rank >= 0)
        rank_set_add(&location.ranks, rank);
    return location;
}

static void add_location(const struct task_case *task_case, struct location **locations,
                         struct location location)
{
    arrput(*locations, location);
    const struct site job = {.command_line = task_case->job->program->process->command_line};
    FOR_EACH (finding, task_case->file->diagnosis->findings) {
        if (locations == &finding->locations)
            name_job_of_site(task_case->file, finding, &job);
    }
}

void locations_add_fragment(const struct task_case *task_case, struct location **locations,
                            const struct fragment *fragment, const char *note)
{
    const struct location *place = place_of(task_case->file, statement_of(task_case, fragment)->site);
    /* Writers are told of by the rank that stores the key, wherever they ran. */
    bool is_writer = fragment->state == FRAGMENT_FIRST_WRITER || fragment->state == FRAGMENT_SECOND_WRITER;
    struct location location = location_like(place, is_writer ? -1 : fragment_rank(fragment), note);
    location.stack = chain_of(task_case, fragment);
    if (location.stack)
        location.place.context = text_copy(location.stack[0].context);
    add_location(task_case, locations, location);
}

void locations_add_statement(const struct task_case *task_case, struct location **locations, int statement,
                             const char *note)
{
    const struct location *place =
        place_of(task_case->file, task_job_statement(task_case->job, statement)->site);
    add_location(task_case, locations, location_like(place, -1, note));
}

/* The part of a stack that the runtime has called. */
static struct site *called_by_runtime(const struct site *stack)
{
    struct site *inner = NEW(struct site);
    bool has_program = false;
    FOR_EACH (frame, stack->frames) {
        enum library_kind kind = library_kind_of(frame->module);
        if (kind == LIBRARY_PARLENS && has_program)
            return inner;
        has_program |= kind == LIBRARY_PROGRAM;
        arrput(inner->frames, *frame);
    }
    /* Otherwise the program's frames are those that started the runtime. */
    if (arrlen(stack->frames) < MAX_STACK_FRAMES)
        arrfree(inner->frames);
    return inner;
}

bool locations_add_user_code(const struct task_case *task_case, struct location **locations,
                             const struct site *stack, const struct fragment *fragment, const char *note)
{
    if (!stack)
        return false;
    struct site *inner = called_by_runtime(stack);
    struct location *place = place_resolve(task_case->file, inner);
    bool is_known = place->place.module && library_kind_of(place->place.module) == LIBRARY_PROGRAM;
    if (is_known) {
        struct location location = location_like(place, fragment_rank(fragment), note);
        /* Between the runtime and the user's function lies glue, which has no lines. */
        while (place->place.file && !arrlast(place->stack).file) {
            struct frame glue = arrpop(place->stack);
            frame_free(&glue);
        }
        location.stack = place->stack;
        place->stack = NULL;
        add_location(task_case, locations, location);
    }
    location_free(place);
    free(place);
    arrfree(inner->frames);
    free(inner);
    return is_known;
}

void note_declaration(const struct task_case *task_case, struct finding *finding, const struct data_key *key,
                      const struct fragment *fragment)
{
    struct case_file *file = task_case->file;
    const struct site *site = declaration_of(task_case, key)->site;
    const struct frame *declared = &place_of(file, site)->place;
    const char *user = place_of(file, statement_of(task_case, fragment)->site)->place.function;
    if (declared->line && declared->function && !text_equal(declared->function, user))
        sentences_add(&finding->notes, "Here %s is the name that %s() declares %s.",
                      phrase_name(task_case, key), declared->function, phrase_place(file, site));
}
