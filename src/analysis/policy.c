#include "analysis/policy.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "analysis/diagnosis_json.h"
#include "analysis/fingerprint.h"
#include "base/containers.h"
#include "base/json_file.h"
#include "base/text.h"

enum {
    POLICY_FORMAT = 1,
    MOST_FILE_MEGABYTES = 4,
    MOST_FILE_BYTES = MOST_FILE_MEGABYTES << 20
};

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

static void forget_rules(struct policy *policy)
{
    FOR_EACH (rule, policy->rules)
        suppression_free(rule);
    arrfree(policy->rules);
}

void policy_free(struct policy *policy)
{
    forget_rules(policy);
    *policy = (struct policy){0};
}

static int add_rule(struct policy *policy, const char *file, int line, const char *text, struct error *err)
{
    struct suppression rule;
    int result = suppression_parse(&rule, file, line, text, err);
    if (result == 0 && rule.terms)
        arrput(policy->rules, rule);
    else
        suppression_free(&rule);
    return result;
}

/* `text` has room for one byte past the limit, and is zeroed. The file may be a pipe. */
static int read_text(const char *path, char *text, struct error *err)
{
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(text, 1, MOST_FILE_BYTES + 1, file) : 0;
    int result = 0;
    if (!file || ferror(file))
        result = fail(err, "cannot read the suppressions in %s: %s", path, strerror(errno));
    else if (memchr(text, '\0', size))
        result = fail(err, "%s:1: a suppression file is UTF-8 text, and this one is binary or UTF-16", path);
    else if (size > MOST_FILE_BYTES)
        result = fail(err, "%s is over the limit of %d MB for a suppression file", path, MOST_FILE_MEGABYTES);
    if (file)
        fclose(file);
    return result;
}

static int add_lines(struct policy *policy, const char *file, char *text, struct error *err)
{
    int result = 0;
    for (int line = 1; result == 0 && *text; line++) {
        /* Files that were joined have a mark in the middle. */
        if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
            text += strlen(BYTE_ORDER_MARK);
        char *end = text + strcspn(text, "\r\n");
        size_t ending_size = (*end != '\0') + (strncmp(end, "\r\n", strlen("\r\n")) == 0);
        *end = '\0';
        char *printable = text_printable(text);
        result = add_rule(policy, file, line, printable, err);
        free(printable);
        text = end + ending_size;
    }
    return result;
}

int policy_read_suppressions(struct policy *policy, const char *path, struct error *err)
{
    forget_rules(policy);
    char *text = allocate(MOST_FILE_BYTES + 1, 1);
    char *file = text_printable(path);
    int result = read_text(path, text, err) < 0 ? -1 : add_lines(policy, file, text, err);
    free(file);
    free(text);
    return result;
}

static char *stored_path(const char *run_path)
{
    return text_format("%s/policy.json", run_path);
}

int policy_save(const struct policy *policy, const char *run_path, struct error *err)
{
    if (policy->fail_on == FAIL_ON_ERROR && !policy->rules)
        return 0;
    json_t *rules = json_array();
    FOR_EACH (rule, policy->rules)
        json_array_append_new(rules, rule_origin_to_json(&rule->origin));
    json_t *document = json_pack("{s:i, s:s, s:o}", "format", POLICY_FORMAT, "fail_on",
                                 THRESHOLD_NAMES[policy->fail_on], "suppressions", rules);
    char *path = stored_path(run_path);
    int result = json_file_save(document, path, err);
    free(path);
    json_decref(document);
    return result;
}

static int take_document(struct policy *policy, const json_t *document, const char *path, struct error *err)
{
    const json_t *rules = json_object_get(document, "suppressions");
    policy->fail_on = threshold_named(json_string_value(json_object_get(document, "fail_on")));
    int result = json_is_array(rules) ? 0 : -1;
    for (size_t i = 0; result == 0 && i < json_array_size(rules); i++) {
        struct rule_origin origin = rule_origin_from_json(json_array_get(rules, i));
        result =
            origin.file && origin.text ? add_rule(policy, origin.file, origin.line, origin.text, err) : -1;
        rule_origin_free(&origin);
    }
    return result == 0 ? 0 : fail(err, "%s is damaged, or has rules of a newer Parlens", path);
}

int policy_load(struct policy *policy, const char *run_path, struct error *err)
{
    *policy = (struct policy){0};
    char *path = stored_path(run_path);
    int result = 0;
    if (access(path, F_OK) == 0) {
        json_t *document = json_file_load(path, POLICY_FORMAT, err);
        result = document ? take_document(policy, document, path, err) : -1;
        json_decref(document);
    }
    if (result < 0)
        policy_free(policy);
    free(path);
    return result;
}

static void put_gravest_first(struct diagnosis *diagnosis)
{
    struct finding *sorted = NULL;
    for (enum threshold level = FAIL_ON_ERROR; level <= FAIL_ON_ADVICE; level++) {
        FOR_EACH (finding, diagnosis->findings) {
            if (finding_level(finding) == level)
                arrput(sorted, *finding);
        }
    }
    arrfree(diagnosis->findings);
    diagnosis->findings = sorted;
}

/* Returns whether the rule matches any finding, even one that an earlier rule has taken. */
static bool mark_matches(const struct suppression *rule, struct finding *findings)
{
    bool is_used = false;
    FOR_EACH (finding, findings) {
        if (!suppression_matches(rule, finding))
            continue;
        is_used = true;
        if (!finding->suppressed_by.text)
            finding->suppressed_by = rule_origin_copy(&rule->origin);
    }
    return is_used;
}

void policy_apply(const struct policy *policy, struct diagnosis *diagnosis)
{
    diagnosis->fail_on = policy->fail_on;
    fingerprints_assign(diagnosis->findings);
    put_gravest_first(diagnosis);
    FOR_EACH (rule, policy->rules) {
        if (!mark_matches(rule, diagnosis->findings))
            arrput(diagnosis->unused_rules, rule_origin_copy(&rule->origin));
    }
    struct finding *kept = NULL;
    FOR_EACH (finding, diagnosis->findings) {
        if (finding->suppressed_by.text)
            arrput(diagnosis->suppressed, *finding);
        else
            arrput(kept, *finding);
    }
    arrfree(diagnosis->findings);
    diagnosis->findings = kept;
}
