#include "analysis/assertion_record.h"

#include <unistd.h>

#include "analysis/diagnosis_json.h"
#include "base/containers.h"
#include "base/json_file.h"

enum {
    ASSERTION_RECORD_FORMAT = 1
};

int assertion_record_save(const struct diagnosis *assertions, const struct run_folder *folder,
                          struct error *err)
{
    json_t *document =
        json_pack("{s:i, s:o}", "format", ASSERTION_RECORD_FORMAT, "report", diagnosis_to_json(assertions));
    int result = json_file_save(document, folder->assertions_path, err);
    json_decref(document);
    return result;
}

static struct diagnosis *load(const char *path, struct error *err)
{
    json_t *document = json_file_load(path, ASSERTION_RECORD_FORMAT, err);
    json_t *report = json_object_get(document, "report");
    struct diagnosis *assertions = report ? diagnosis_from_json(report) : NULL;
    if (document && !assertions)
        fail(err, "%s is damaged", path);
    json_decref(document);
    return assertions;
}

void assertion_record_merge(struct diagnosis *run, const struct run_folder *folder)
{
    if (!folder->assertions_path || access(folder->assertions_path, F_OK) < 0)
        return;
    struct error err;
    struct diagnosis *assertions = load(folder->assertions_path, &err);
    if (!assertions) {
        sentences_add(&run->gaps, "%s, so what came of --assert is left out", err.text);
        return;
    }
    FOR_EACH (finding, assertions->findings)
        arrput(run->findings, *finding);
    ARRAY_CLEAR(assertions->findings);
    FOR_EACH (gap, assertions->gaps)
        sentences_add(&run->gaps, "%s", *gap);
    diagnosis_destroy(assertions);
}
