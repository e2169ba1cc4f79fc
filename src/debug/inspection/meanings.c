#include "debug/inspection/meanings.h"

#include "base/text.h"
#include "base/text_list.h"
#include "debug/inspection/position.h"
#include "debug/session/wording.h"

struct name_search {
    struct session *session;
    const json_t *ranks;
    json_t *position; /* NULL until it is needed */
};

static bool is_local(const json_t *position, const char *word)
{
    for (size_t i = 0; folded_item(position, i); i++) {
        if (local_value(folded_item(position, i), word))
            return true;
    }
    return false;
}

static void add_parameters(char ***words, const json_t *data)
{
    for (size_t i = 0; i < json_array_size(data); i++) {
        const char *parameter = member_text(json_array_get(data, i), "parameter");
        if (*parameter)
            texts_add_once(words, parameter);
    }
}

/* "peer, tag, comm", or NULL. */
static char *list_locals(const json_t *position)
{
    char **words = NULL;
    for (size_t i = 0; folded_item(position, i); i++) {
        const json_t *computation = folded_item(position, i);
        const char *word = NULL;
        json_t *value = NULL;
        json_object_foreach (json_object_get(computation, "variables"), word, value)
            texts_add_once(&words, word);
        add_parameters(&words, json_object_get(computation, "inputs"));
        add_parameters(&words, json_object_get(computation, "outputs"));
    }
    char *list = NULL;
    FOR_EACH (word, words)
        text_append(&list, "%s%s", list ? ", " : "", *word);
    texts_free(words);
    return list;
}

static int refuse(const struct name_search *search, const struct pattern *name, int subjects,
                  const struct error *unknown, struct error *err)
{
    char *locals = list_locals(search->position);
    if (session_model(search->session) == FOR_MPI && locals)
        fail(err, "the calls at which the ranks stand have no %s; they have %s", name->word, locals);
    else if (session_model(search->session) == FOR_MPI)
        fail(err, "%s has no value, as no rank stands at a call with variables; see `where`", name->word);
    else if (subjects > 0)
        fail(err, "%s is a computation, which has no value; try `info %s`", name->word, name->word);
    else
        fail(err, "%s%s%s", unknown->text, locals ? "; where the ranks stand there are " : "",
             locals ? locals : "");
    free(locals);
    return -1;
}

static int find_meaning(struct name_search *search, const struct pattern *name, enum meaning *meaning,
                        struct error *err)
{
    if (session_state(search->session) == JOB_ENDED)
        return fail(err, "%s has no value, as the job has ended", name->word);
    struct error unknown = {0};
    int subjects = session_subjects_of(search->session, name, &unknown);
    bool is_declared = subjects > 0 && subjects & SUBJECT_DATUM;
    bool is_qualified = name->sub || name->has_instance;
    *meaning = MEANS_DATUM;
    if (is_declared && (is_qualified || arrlen(name->ranges) > 0 || !name->is_open))
        return 0;
    if (!search->position)
        search->position = position_ask(search->session, search->ranks, err);
    if (!search->position)
        return -1;
    if (!is_qualified && is_local(search->position, name->word))
        *meaning = MEANS_LOCAL;
    else if (!is_declared && !is_qualified && text_equal(name->word, "rank"))
        *meaning = MEANS_RANK;
    else if (!is_declared)
        return refuse(search, name, subjects, &unknown, err);
    return 0;
}

enum meaning *meanings_find(struct session *session, const struct expression *expression, const json_t *ranks,
                            struct error *err)
{
    const struct pattern *const *names = expression_names(expression);
    enum meaning *meanings = allocate(arrlenu(names) + 1, sizeof *meanings);
    struct name_search search = {session, ranks, NULL};
    int status = 0;
    for (ptrdiff_t i = 0; status == 0 && i < arrlen(names); i++)
        status = find_meaning(&search, names[i], &meanings[i], err);
    json_decref(search.position);
    if (status == 0)
        return meanings;
    free(meanings);
    return NULL;
}
