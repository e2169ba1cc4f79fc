#include "analysis/lint_record.h"

#include <unistd.h>

#include "analysis/diagnosis_json.h"
#include "base/containers.h"
#include "base/json_file.h"
#include "base/text.h"

enum {
    LINT_RECORD_FORMAT = 1
};

int lint_record_save(const struct diagnosis *lint, bool prevented_start, const struct run_folder *folder,
                     struct error *err)
{
    if (!lint->findings)
        return 0;
    json_t *document = json_pack("{s:i, s:b, s:o}", "format", LINT_RECORD_FORMAT, "prevented_start",
                                 prevented_start, "report", diagnosis_to_json(lint));
    int result = json_file_save(document, folder->lint_path, err);
    json_decref(document);
    return result;
}

struct lint_record {
    struct diagnosis *lint; /* NULL if there is no file, or a problem */
    bool prevented_start;
    struct error problem;
};

static struct lint_record load(const struct run_folder *folder)
{
    struct lint_record record = {0};
    if (!folder->lint_path || access(folder->lint_path, F_OK) < 0)
        return record;
    json_t *document = json_file_load(folder->lint_path, LINT_RECORD_FORMAT, &record.problem);
    json_t *report = json_object_get(document, "report");
    record.lint = report ? diagnosis_from_json(report) : NULL;
    record.prevented_start = json_is_true(json_object_get(document, "prevented_start"));
    if (document && !record.lint)
        fail(&record.problem, "%s is damaged", folder->lint_path);
    json_decref(document);
    return record;
}

struct diagnosis *lint_record_refusal(const struct run_folder *folder)
{
    struct lint_record record = load(folder);
    if (record.prevented_start)
        return record.lint;
    diagnosis_destroy(record.lint);
    return NULL;
}

static bool names_line(const struct finding *finding, const struct frame *line)
{
    FOR_EACH (location, finding->locations) {
        const struct frame *place = &location->place;
        if (place->line == line->line && place->file && line->file &&
            text_equal(path_leaf(place->file), path_leaf(line->file)))
            return true;
    }
    return false;
}

/* One wrong index leaves a key unwritten and writes another twice, and a run ends at the first of the two. */
static bool is_about_keys(const struct finding *finding)
{
    return text_equal(finding->id, "unset-fragment") || text_equal(finding->id, "double-assignment");
}

static bool have_one_cause(const struct finding *shown, const struct finding *foreseen)
{
    if (!text_equal(shown->id, foreseen->id) && !(is_about_keys(shown) && is_about_keys(foreseen)))
        return false;
    /* The statement that fills the memory may be any that the endless one spawns. */
    if (text_equal(shown->id, "runaway"))
        return true;
    FOR_EACH (location, foreseen->locations) {
        if (names_line(shown, &location->place))
            return true;
    }
    return false;
}

static bool is_shown(const struct finding *findings, ptrdiff_t count, const struct finding *foreseen)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        if (have_one_cause(&findings[i], foreseen))
            return true;
    }
    return false;
}

void lint_record_merge(struct diagnosis *run, const struct run_folder *folder)
{
    struct lint_record record = load(folder);
    if (record.problem.text[0])
        sentences_add(&run->gaps, "%s, so what lint found before the start is left out", record.problem.text);
    ptrdiff_t own_count = arrlen(run->findings);
    FOR_EACH (finding, record.lint ? record.lint->findings : NULL) {
        if (is_shown(run->findings, own_count, finding))
            continue;
        free(finding->severity);
        finding->severity = text_copy(SEVERITY_WARNING);
        sentences_add(&finding->notes, "Lint found this in the program's text, before the start.");
        arrput(run->findings, *finding);
        *finding = (struct finding){0};
    }
    diagnosis_destroy(record.lint);
}
