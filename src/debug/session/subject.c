#include "debug/session/subject.h"

#include "base/text.h"
#include "debug/session/wording.h"

enum {
    DECIMAL = 10
};

const json_t *event_subject(const json_t *event)
{
    const json_t *datum = json_object_get(event, "datum");
    return datum ? datum : json_object_get(event, "computation");
}

static int32_t *indices_of(const char *name)
{
    int32_t *indices = NULL;
    for (const char *bracket = strchr(name, '['); bracket; bracket = strchr(bracket + 1, '['))
        arrput(indices, (int32_t)strtol(bracket + 1, NULL, DECIMAL));
    return indices;
}

static bool name_fits(const char *name, const json_t *subject, const struct pattern *pattern)
{
    const char *sub = json_string_value(json_object_get(subject, "sub"));
    struct gate_source source = {sub ? sub : json_string_value(json_object_get(subject, "function")),
                                 json_string_value(json_object_get(subject, "file")),
                                 (int)member_number(subject, "line")};
    char *word = text_format("%.*s", (int)strcspn(name, "["), name);
    int32_t *indices = indices_of(name);
    bool fits = *word && pattern_fits_word(pattern, word, &source) &&
                pattern_fits_indices(pattern, &(struct gate_name){word, arrlenu(indices), indices});
    arrfree(indices);
    free(word);
    return fits;
}

int32_t *subject_indices(const json_t *subject, const struct pattern *pattern)
{
    const char *label = member_text(subject, "label");
    const char *name = member_text(subject, "name");
    return indices_of(*label && pattern && !name_fits(name, subject, pattern) ? label : name);
}

bool subject_fits(const json_t *subject, const struct pattern *pattern)
{
    if (pattern->has_instance && (uint64_t)member_number(subject, "instance") != pattern->instance)
        return false;
    /* An MPI call also goes by the function that makes it. */
    bool is_call = text_equal(member_text(subject, "role"), "mpi");
    return name_fits(member_text(subject, "name"), subject, pattern) ||
           name_fits(member_text(subject, is_call ? "function" : "label"), subject, pattern);
}
