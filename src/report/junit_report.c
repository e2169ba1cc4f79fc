/* JUnit XML, as Jenkins and GitLab read it: a test case for the run itself, for each finding and for each
 * gap.
 */
#include <libxml/tree.h>

#include "base/containers.h"
#include "base/text.h"
#include "report/report.h"
#include "report/source_root.h"

enum result {
    PASSED,
    FAILED,
    BROKEN,
    SKIPPED,
    RESULT_COUNT
};

static const struct {
    const char *element;
    const char *total;
} RESULTS[RESULT_COUNT] = {
    [FAILED] = {"failure", "failures"}, [BROKEN] = {"error", "errors"}, [SKIPPED] = {"skipped", "skipped"}};

struct test_case {
    const char *group;
    const char *name;
    enum result result;
    const char *message;
    const char *details;
};

struct suite {
    xmlNode *node;
    const char *source_root;
    int totals[RESULT_COUNT];
    struct {
        char *key;
        int value;
    } * name_uses;
};

/* U+FFFE and U+FFFF are printable UTF-8, but XML forbids them. They become U+FFFD. */
static char *xml_characters(const char *text)
{
    static const char FIRST_BYTES[] = "\xEF\xBF";
    char *copy = text_copy(text);
    for (char *found = strstr(copy, FIRST_BYTES); found; found = strstr(found + 1, FIRST_BYTES)) {
        char *last = found + strlen(FIRST_BYTES);
        if (*last == '\xBE' || *last == '\xBF')
            *last = '\xBD';
    }
    return copy;
}

static void set_text(xmlNode *node, const char *attribute, const char *value)
{
    char *text = xml_characters(value);
    xmlNewProp(node, BAD_CAST attribute, BAD_CAST text);
    free(text);
}

static void set_number(xmlNode *node, const char *attribute, int value)
{
    char *text = text_format("%d", value);
    set_text(node, attribute, text);
    free(text);
}

static xmlNode *add_element(xmlNode *parent, const char *name, const char *content)
{
    char *text = content ? xml_characters(content) : NULL;
    xmlNode *node = xmlNewTextChild(parent, NULL, BAD_CAST name, BAD_CAST text);
    free(text);
    return node;
}

/* GitLab shows only one of the cases that share a name. */
static char *unique_name(struct suite *suite, const char *name)
{
    int uses = shget(suite->name_uses, name) + 1;
    shput(suite->name_uses, name, uses);
    return uses == 1 ? text_copy(name) : text_format("%s (%d)", name, uses);
}

static xmlNode *add_case(struct suite *suite, struct test_case test)
{
    xmlNode *node = add_element(suite->node, "testcase", NULL);
    char *class_name = text_format("parlens.%s", test.group);
    char *name = unique_name(suite, test.name);
    set_text(node, "classname", class_name);
    set_text(node, "name", name);
    free(name);
    free(class_name);
    suite->totals[test.result]++;

    bool is_red = test.result == FAILED || test.result == BROKEN;
    if (test.result != PASSED) {
        xmlNode *result = add_element(node, RESULTS[test.result].element, is_red ? test.details : NULL);
        set_text(result, "message", test.message);
        if (is_red)
            set_text(result, "type", test.group);
    }
    if (!is_red && test.details)
        add_element(node, "system-out", test.details);
    return node;
}

static void add_run(struct suite *suite, const struct diagnosis *diagnosis)
{
    char *problem = NULL;
    if (strcmp(diagnosis->outcome, OUTCOME_FINISHED) != 0)
        problem = text_format("the run did not finish; outcome: %s", diagnosis->outcome);
    else if (diagnosis->calls == 0)
        problem = text_copy("no MPI call or fragment was recorded, so nothing was checked");
    else if (diagnosis->exit_status > 0)
        problem = text_format("the command failed with status %d", diagnosis->exit_status);
    char *details = report_ending_text(diagnosis);
    add_case(suite,
             (struct test_case){"run", "the run finishes", problem ? BROKEN : PASSED, problem, details});
    free(details);
    free(problem);
}

static void add_reading(struct suite *suite, const struct diagnosis *diagnosis)
{
    char *details = report_ending_text(diagnosis);
    add_case(suite, (struct test_case){"lint", "the program is read", PASSED, NULL, details});
    free(details);
}

static enum result result_of(const struct finding *finding, enum threshold fail_on)
{
    if (finding->suppressed_by.text)
        return SKIPPED;
    return finding_reaches(finding, FAIL_ON_ERROR) || finding_reaches(finding, fail_on) ? FAILED : PASSED;
}

static void add_finding(struct suite *suite, const struct finding *finding, enum threshold fail_on)
{
    const struct frame *place = finding->locations ? &finding->locations[0].place : &(struct frame){0};
    const struct rule_origin *rule = &finding->suppressed_by;
    /* With no line number, so that the case keeps its history when the code moves. */
    char *where = frame_describe(&(struct frame){.function = place->function, .module = place->module});
    char *name = text_format("%s %s [%s]", finding->id, where, finding->fingerprint);
    char *message = rule->text ? text_format("suppressed by %s:%d: %s", rule->file, rule->line, rule->text)
                               : text_copy(finding->message);
    char *details = report_finding_text(finding);
    xmlNode *node =
        add_case(suite, (struct test_case){finding->id, name, result_of(finding, fail_on), message, details});
    char *relative = source_root_relative(suite->source_root, place->file);
    char *file = text_printable(relative ? relative : place->file);
    if (file)
        set_text(node, "file", file);
    if (file && place->line > 0)
        set_number(node, "line", place->line);
    free(file);
    free(relative);
    free(details);
    free(message);
    free(name);
    free(where);
}

static void set_totals(xmlNode *node, const struct suite *suite)
{
    int tests = suite->totals[PASSED];
    for (enum result result = FAILED; result < RESULT_COUNT; result++) {
        set_number(node, RESULTS[result].total, suite->totals[result]);
        tests += suite->totals[result];
    }
    set_number(node, "tests", tests);
}

void report_junit(FILE *out, const struct diagnosis *diagnosis, struct report_style style)
{
    xmlDoc *document = xmlNewDoc(BAD_CAST "1.0");
    xmlNode *suites = xmlNewNode(NULL, BAD_CAST "testsuites");
    xmlDocSetRootElement(document, suites);
    struct suite suite = {.node = add_element(suites, "testsuite", NULL), .source_root = style.source_root};
    sh_new_strdup(suite.name_uses);
    char *name = text_copy("parlens");
    FOR_EACH (word, diagnosis->command)
        text_append(&name, " %s", *word);
    set_text(suite.node, "name", name);
    free(name);

    if (diagnosis_is_of_a_run(diagnosis))
        add_run(&suite, diagnosis);
    else
        add_reading(&suite, diagnosis);
    FOR_EACH (finding, diagnosis->findings)
        add_finding(&suite, finding, diagnosis->fail_on);
    FOR_EACH (finding, diagnosis->suppressed)
        add_finding(&suite, finding, diagnosis->fail_on);
    FOR_EACH (gap, diagnosis->gaps)
        add_case(&suite, (struct test_case){"gap", "not checked", SKIPPED, *gap, *gap});
    set_totals(suite.node, &suite);
    set_totals(suites, &suite);

    xmlChar *text = NULL;
    int size = 0;
    xmlDocDumpFormatMemoryEnc(document, &text, &size, "UTF-8", true);
    fwrite(text, 1, (size_t)size, out);
    xmlFree(text);
    xmlFreeDoc(document);
    shfree(suite.name_uses);
}
