#include "base/text.h"
#include "lang/luna/syntax/parser.h"
#include "lang/luna/syntax/store.h"

enum form {
    BARE,     /* word; */
    COLON,    /* word: value; */
    LIST,     /* word ref, ref; */
    EQUATION, /* word ref = value; */
    ARROW,    /* word ref => value; */
};

static const struct {
    const char *word;
    enum form form;
    enum luna_rule_kind kind;
} KNOWN_RULES[] = {
    {"request", LIST, LUNA_RULE_REQUEST},
    {"request_preliminary", LIST, LUNA_RULE_REQUEST_PRELIMINARY},
    {"req_count", EQUATION, LUNA_RULE_REQ_COUNT},
    {"req_unlimited", LIST, LUNA_RULE_REQ_UNLIMITED},
    {"delete", LIST, LUNA_RULE_DELETE},
    {"afterpush", ARROW, LUNA_RULE_AFTERPUSH},
    {"wait", LIST, LUNA_RULE_WAIT},
    {"drop", LIST, LUNA_RULE_DROP},
    {"locator_cyclic", COLON, LUNA_RULE_PLACE},
    {"locator_cyclic", ARROW, LUNA_RULE_CYCLIC_MAP},
    {"locator_replicating", ARROW, LUNA_RULE_REPLICATING_MAP},
    {"stealable", BARE, LUNA_RULE_STEALABLE},
    {"nfparam", LIST, LUNA_RULE_NFPARAM},
    {"nfparam", ARROW, LUNA_RULE_NFPARAM_VALUE},
    {"unroll_at_once", BARE, LUNA_RULE_TUNING},
};

static struct luna_rule *add_rule(struct luna_reader *reader, struct luna_rule ***rules,
                                  const struct luna_token *word, enum form form)
{
    struct luna_rule *rule = LUNA_NEW(reader->program, struct luna_rule);
    *rule = (struct luna_rule){.kind = LUNA_RULE_IGNORED, .word = word->text, .position = word->position};
    for (size_t i = 0; i < COUNT_OF(KNOWN_RULES); i++) {
        if (KNOWN_RULES[i].form == form && text_equal(KNOWN_RULES[i].word, word->text))
            rule->kind = KNOWN_RULES[i].kind;
    }
    LUNA_APPEND(reader->program, *rules, rule);
    return rule;
}

static void parse_rule_with_refs(struct luna_reader *reader, struct luna_rule ***rules,
                                 const struct luna_token *word)
{
    struct luna_expression *ref = luna_parse_ref(reader, "a fragment");
    if (luna_sees(reader, "=") || luna_sees(reader, "=>")) {
        struct luna_rule *rule = add_rule(reader, rules, word, luna_sees(reader, "=") ? EQUATION : ARROW);
        luna_take(reader);
        rule->ref = ref;
        rule->value = luna_parse_expression(reader);
        return;
    }
    add_rule(reader, rules, word, LIST)->ref = ref;
    while (luna_accept(reader, ",")) {
        struct luna_rule *rule = add_rule(reader, rules, word, LIST);
        rule->ref = luna_parse_ref(reader, "a fragment");
    }
}

static void parse_rule(struct luna_reader *reader, struct luna_rule ***rules)
{
    struct luna_token word = luna_expect_name(reader, "a recommendation");
    if (luna_accept(reader, ":")) {
        struct luna_rule *rule = add_rule(reader, rules, &word, COLON);
        rule->value = luna_parse_expression(reader);
    } else if (reader->token.kind == LUNA_TOKEN_NAME) {
        parse_rule_with_refs(reader, rules, &word);
    } else {
        add_rule(reader, rules, &word, BARE);
        while (luna_accept(reader, ",")) {
            word = luna_expect_name(reader, "a recommendation");
            add_rule(reader, rules, &word, BARE);
        }
    }
    luna_expect(reader, ";", "after the recommendation");
}

void luna_parse_rules(struct luna_reader *reader, struct luna_rule ***rules)
{
    if (!luna_accept(reader, "@"))
        return;
    luna_expect(reader, "{", "after '@'");
    do
        parse_rule(reader, rules);
    while (!luna_sees(reader, "}") && !luna_at_end(reader));
    luna_expect(reader, "}", "to end the recommendations");
}
