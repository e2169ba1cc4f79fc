/* Definitions that contradict each other: one name defined twice, or one C function imported in two ways. */
#include "base/containers.h"
#include "base/text.h"
#include "lang/luna/lint/checks.h"
#include "lang/luna/syntax/tree.h"

static void check_hidden(struct lint *lint, const struct luna_sub *hidden)
{
    const struct luna_sub *winner = hidden->replacement;
    const struct luna_file *main_file = lint->program->files[0];
    bool is_repeated = hidden->kind == LUNA_SUB_IMPORT && text_equal(hidden->c_name, winner->c_name) &&
                       luna_have_same_parameters(hidden, winner);
    bool is_included_twice =
        hidden->position.file == winner->position.file && hidden->position.offset == winner->position.offset;
    bool is_overridden = hidden->position.file != main_file && winner->position.file == main_file;
    bool matters = hidden->position.file == main_file || lint->is_reachable[winner->id];
    if (is_repeated || is_included_twice || is_overridden || !matters ||
        !lint_has_room(lint, FINDING_HIDDEN_DEFINITION))
        return;
    struct finding *finding =
        lint_report(lint, FINDING_HIDDEN_DEFINITION, false,
                    "%s is defined again, and the later definition serves every call", hidden->name);
    lint_locate(finding, hidden->position, NULL, "never used");
    lint_locate(finding, winner->position, NULL, "replaces it");
    lint_advise(finding, "rename one of the two, or remove the first.");
}

static void report_rival_imports(struct lint *lint, const struct luna_sub *first,
                                 const struct luna_sub *second)
{
    if (!lint_has_room(lint, FINDING_INVALID_ARGUMENT))
        return;
    struct finding *finding =
        lint_report(lint, FINDING_INVALID_ARGUMENT, false,
                    "the function %s is imported with two different lists of parameters", first->c_name);
    lint_locate(finding, second->position, NULL, NULL);
    lint_locate(finding, first->position, NULL, NULL);
    sentences_add(&finding->notes, "Both are called, and an import is not compared with its C++ definition.");
    lint_advise(finding, "give both imports the parameters that the function has.");
}

void check_definitions(struct lint *lint)
{
    FOR_EACH (hidden, lint->program->shadowed)
        check_hidden(lint, *hidden);
    struct {
        char *key;
        const struct luna_sub *value;
    } *imports = NULL;
    FOR_EACH (each, lint->program->subs) {
        const struct luna_sub *sub = *each;
        if (sub->kind != LUNA_SUB_IMPORT || !lint->is_reachable[sub->id])
            continue;
        const struct luna_sub *first = shget(imports, sub->c_name);
        if (!first)
            shput(imports, sub->c_name, sub);
        else if (!luna_have_same_parameters(first, sub))
            report_rival_imports(lint, first, sub);
    }
    shfree(imports);
}
