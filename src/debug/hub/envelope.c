#include "debug/hub/envelope.h"

#include "base/containers.h"
#include "base/text.h"
#include "debug/hub/desk.h"
#include "debug/hub/folding.h"

const struct question GUESTS_QUESTION = {"guests", desk_ask_guests, fold_equal_items};

json_t *envelope_read(struct cursor bytes)
{
    json_t *object = json_loadb((const char *)bytes.at, (size_t)(bytes.end - bytes.at), JSON_ALLOW_NUL, NULL);
    if (json_is_object(object))
        return object;
    json_decref(object);
    return NULL;
}

static int append(const char *text, size_t size, void *bytes)
{
    bytes_append(bytes, (struct cursor){(const uint8_t *)text, (const uint8_t *)text + size});
    return 0;
}

void envelope_append(uint8_t **bytes, const json_t *object)
{
    json_dump_callback(object, append, (void *)bytes, JSON_COMPACT);
}

static void add_ranks_if_any(json_t *envelope, const char *key, const json_t *ranks)
{
    if (json_array_size(ranks) > 0)
        add_to_ranks(envelope, key, ranks);
}

json_t *envelope_answer(struct desk *desk, const struct question *question, const json_t *body,
                        const json_t *ranks)
{
    json_t *envelope = json_object();
    if (question) {
        json_object_set_new(envelope, "question", json_string(question->name));
        json_object_set_new(envelope, "answer", question->answer(desk, body, ranks));
    }
    json_object_set_new(envelope, "guests", desk_ranks(desk));
    json_t *silent = desk_take_silent_ranks(desk);
    add_ranks_if_any(envelope, "silent", silent);
    json_decref(silent);
    return envelope;
}

void envelope_fold(json_t *folded, const json_t *answer, const struct question *question)
{
    static const char *const SETS[] = {"guests", "silent", "oversized"};
    for (size_t i = 0; i < COUNT_OF(SETS); i++)
        add_ranks_if_any(folded, SETS[i], json_object_get(answer, SETS[i]));
    json_t *more = json_object_get(answer, "answer");
    json_t *so_far = json_object_get(folded, "answer");
    if (!question || !more ||
        !text_equal(json_string_value(json_object_get(answer, "question")), question->name))
        return;
    if (!so_far) {
        json_object_set_new(folded, "question", json_string(question->name));
        json_object_set(folded, "answer", more);
    } else if (json_typeof(so_far) == json_typeof(more)) {
        question->reduce(so_far, more);
    }
}

uint8_t *envelope_seal(json_t *answer)
{
    uint8_t *bytes = NULL;
    envelope_append(&bytes, answer);
    if (arrlenu(bytes) <= MOST_ENVELOPE_BYTES)
        return bytes;
    arrfree(bytes);
    json_object_del(answer, "answer");
    add_to_ranks(answer, "oversized", json_object_get(answer, "guests"));
    envelope_append(&bytes, answer);
    return bytes;
}

const struct question *envelope_question(const json_t *envelope, question_finder *find)
{
    const char *name = json_string_value(json_object_get(envelope, "question"));
    if (!name)
        return NULL;
    return text_equal(name, GUESTS_QUESTION.name) ? &GUESTS_QUESTION : find(name);
}

uint8_t *envelope_fold_sealed(uint8_t *const *answers, question_finder *find)
{
    if (arrlen(answers) == 1)
        return bytes_copy(bytes_cursor(answers[0]));
    json_t *folded = json_object();
    const struct question *question = NULL;
    FOR_EACH (bytes, answers) {
        json_t *answer = envelope_read(bytes_cursor(*bytes));
        question = question ? question : envelope_question(answer, find);
        envelope_fold(folded, answer, question);
        json_decref(answer);
    }
    uint8_t *sealed = envelope_seal(folded);
    json_decref(folded);
    return sealed;
}
