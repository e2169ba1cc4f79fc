/* Properties of fingerprints and of the parser of suppression rules. */
#include "analysis/fingerprint.h"
#include "analysis/suppression.h"
#include "base/text.h"
#include "support/testing.h"

enum {
    ROUNDS = 2000,
    MOST_PIECES = 8,
    MOST_FINDINGS = 12,
    MOST_SHIFT = 2000,
    /* Few, so that findings often share them. */
    VARIANTS = 2
};

static void any_line_is_refused_or_reads_back(void **state)
{
    (void)state;
    static const char *const PIECES[] = {"id=crash",
                                         "id=",
                                         "file=",
                                         "function=",
                                         "library=",
                                         "fingerprint=",
                                         "0123456789abcdef",
                                         "\"",
                                         " ",
                                         " ",
                                         "#",
                                         "=",
                                         "*",
                                         "[",
                                         "\\",
                                         "é"};
    random_seed(1);
    int accepted = 0;
    for (int round = 0; round < ROUNDS; round++) {
        char *text = text_copy("");
        for (int left = random_below(MOST_PIECES); left > 0; left--)
            text_append(&text, "%s", PIECES[random_below(COUNT_OF(PIECES))]);
        struct error err;
        struct suppression rule;
        if (suppression_parse(&rule, "rules", 1, text, &err) == 0) {
            struct suppression again;
            assert_int_equal(suppression_parse(&again, "rules", 1, rule.origin.text, &err), 0);
            assert_string_equal(again.origin.text, rule.origin.text);
            accepted += rule.terms != NULL;
            suppression_free(&again);
        } else {
            assert_ptr_equal(strstr(err.text, "rules:1: "), err.text);
        }
        suppression_free(&rule);
        free(text);
    }
    assert_in_range(accepted, 1, ROUNDS - 1);
}

struct layout {
    const char *folder;
    int shift;
    bool is_reversed;
};

static struct location location_at(const struct layout *layout, int line, int variant)
{
    return (struct location){
        .place = {text_copy("main"), text_format("%s/a.c", layout->folder), .line = line + layout->shift},
        .text = text_format("%*scall(%d);", layout->shift, "", variant)};
}

/* Finding `index` has two lines of its own. A reversed layout reverses the findings and their locations. */
static struct diagnosis *diagnosis_in(const struct layout *layout, const int *variants, int count)
{
    struct diagnosis *diagnosis = diagnosis_create();
    for (int i = 0; i < count; i++) {
        int index = layout->is_reversed ? count - 1 - i : i;
        struct finding *finding = diagnosis_add_finding(diagnosis, FINDING_TYPE_MISMATCH);
        finding->fix = text_format("send %d values.", layout->shift);
        for (int end = 0; end < 2; end++) {
            int slot = 2 * index + (end ^ layout->is_reversed);
            arrput(finding->locations, location_at(layout, slot + 1, variants[slot]));
        }
    }
    fingerprints_assign(diagnosis->findings);
    return diagnosis;
}

static void fingerprints_differ_and_survive_a_move(void **state)
{
    (void)state;
    random_seed(2);
    for (int round = 0; round < ROUNDS / MOST_FINDINGS; round++) {
        int variants[2 * MOST_FINDINGS];
        for (size_t i = 0; i < COUNT_OF(variants); i++)
            variants[i] = random_below(VARIANTS);
        int count = 1 + random_below(MOST_FINDINGS);
        struct diagnosis *before = diagnosis_in(&(struct layout){"/here", 0, false}, variants, count);
        struct diagnosis *after =
            diagnosis_in(&(struct layout){"/there", random_below(MOST_SHIFT), true}, variants, count);
        for (int i = 0; i < count; i++) {
            assert_string_equal(before->findings[i].fingerprint, after->findings[count - 1 - i].fingerprint);
            for (int other = 0; other < i; other++)
                assert_string_not_equal(before->findings[i].fingerprint, before->findings[other].fingerprint);
        }
        diagnosis_destroy(before);
        diagnosis_destroy(after);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_line_is_refused_or_reads_back),
        cmocka_unit_test(fingerprints_differ_and_survive_a_move),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
