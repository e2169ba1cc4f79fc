#include "lang/luna/build/complaints.h"

#include "base/containers.h"
#include "base/text.h"
#include "lang/luna/syntax/front_end.h"
#include "source/symbol_name.h"

/* How GNU ld, gold and lld name an undefined symbol. */
static const struct {
    const char *before;
    const char *after;
} LINKER_WORDINGS[] = {
    {"undefined reference to `", "'"}, {"undefined reference to '", "'"}, {"undefined symbol: ", "\n"}};

void show_messages(const struct unit *unit)
{
    if (unit->messages)
        fputs(unit->messages, stderr);
}

void complain_at(const struct luna_sub *import, char *message, char *advice)
{
    char *shown_message = text_printable(message);
    char *shown_advice = text_printable(advice);
    struct luna_program faulty = {0};
    arrput(faulty.errors,
           ((struct luna_error){LUNA_ERROR_NAME, import->position, shown_message, shown_advice, NULL}));
    luna_errors_print(&faulty, stderr);
    arrfree(faulty.errors);
    free(shown_message);
    free(shown_advice);
    free(message);
    free(advice);
}

void complain_of_rivals(const struct need *need, const struct unit *first, const struct unit *second)
{
    static const char ADVICE[] = "move one of them away, or name the right one with --cpp-source";
    char *name = symbol_name_readable(need->symbol, false);
    if (need->import)
        complain_at(need->import, text_format("both %s and %s define %s", first->path, second->path, name),
                    text_copy(ADVICE));
    else
        tell_user("both %s and %s define %s; %s", first->path, second->path, name, ADVICE);
    free(name);
}

static const struct unit *unit_with_cxx_linkage(const struct workshop *workshop, const char *name)
{
    char *mangled = text_format("_Z%zu%s", strlen(name), name);
    char *foreign_sub = text_format("%s8luna_sub", mangled);
    const struct unit *found = NULL;
    FOR_EACH (unit, workshop->units) {
        for (ptrdiff_t i = 0; i < shlen(unit->symbols.defined); i++) {
            const struct defined_symbol *symbol = &unit->symbols.defined[i];
            if (symbol->value == DEFINITION_STRONG && text_starts_with(symbol->key, mangled) &&
                strcmp(symbol->key, foreign_sub) != 0 && !unit->outline.has_main)
                found = unit;
        }
    }
    free(foreign_sub);
    free(mangled);
    return found;
}

static bool show_failed_units(const struct workshop *workshop, const struct need *needs, bool link_has_failed)
{
    bool has_shown = false;
    FOR_EACH (unit, workshop->units) {
        bool is_needed = false;
        for (ptrdiff_t i = 0; unit->state == UNIT_FAILED && i < arrlen(needs); i++)
            is_needed |= (link_has_failed || (needs[i].import && !unit->outline.has_main)) &&
                         outline_mentions(&unit->outline, needs[i].symbol);
        if (is_needed)
            show_messages(unit);
        has_shown |= is_needed;
    }
    return has_shown;
}

static bool complain_of_import(const struct workshop *workshop, const struct need *need)
{
    const struct unit *unit = unit_with_cxx_linkage(workshop, need->symbol);
    if (unit)
        complain_at(need->import,
                    text_format("%s defines %s only as a C++ function",
                                unit->text ? "a C++ head" : unit->path, need->symbol),
                    text_copy("put extern \"C\" before its definition"));
    return unit != NULL;
}

bool complain_of_botched_imports(const struct workshop *workshop)
{
    struct need *needs = unmet_needs(workshop);
    bool has_complained = show_failed_units(workshop, needs, false);
    FOR_EACH (need, needs)
        has_complained |= need->import && complain_of_import(workshop, need);
    arrfree(needs);
    FOR_EACH (sub, workshop->called) {
        if (!text_equal((*sub)->c_name, "main"))
            continue;
        complain_at(*sub, text_copy("the C function main cannot be imported"),
                    text_copy("rename that function"));
        has_complained = true;
    }
    return has_complained;
}

static bool linker_misses(const char *output, const char *symbol)
{
    bool is_named = false;
    for (size_t i = 0; i < COUNT_OF(LINKER_WORDINGS); i++) {
        char *wording = text_format("%s%s%s", LINKER_WORDINGS[i].before, symbol, LINKER_WORDINGS[i].after);
        is_named |= strstr(output, wording) != NULL;
        free(wording);
    }
    return is_named;
}

static bool complain_of_missing_imports(const struct workshop *workshop, const struct need *needs,
                                        const char *linker_output)
{
    bool has_complained = false;
    FOR_EACH (need, needs) {
        if (!need->import || !linker_misses(linker_output, need->symbol))
            continue;
        complain_at(need->import, text_format("no user code defines the imported function %s", need->symbol),
                    text_format("define it, as extern \"C\", in a .cpp file in %s, or say where it is with "
                                "--cpp-dir, --cpp-source or LDFLAGS",
                                workshop->folders[0]));
        has_complained = true;
    }
    return has_complained;
}

void complain_of_link(const struct workshop *workshop, const char *linker_output)
{
    struct need *needs = unmet_needs(workshop);
    if (!show_failed_units(workshop, needs, true)) {
        if (!complain_of_missing_imports(workshop, needs, linker_output))
            fputs(linker_output, stderr);
        /* A macro may make the missing name, so any of these may be the cause. */
        FOR_EACH (unit, workshop->units) {
            if (unit->state == UNIT_FAILED)
                tell_user("%s was left out, as it does not compile; --cpp-source with its name shows why",
                          unit->path);
        }
    }
    arrfree(needs);
}
