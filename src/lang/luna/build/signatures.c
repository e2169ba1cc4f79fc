#include "lang/luna/build/signatures.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/text.h"
#include "base/text_file.h"
#include "lang/luna/build/complaints.h"
#include "lang/luna/syntax/tree.h"
#include "source/die.h"

enum form {
    FORM_INTEGER,
    FORM_DOUBLE,
    FORM_FLOAT,
    FORM_TEXT,
    FORM_FRAGMENT,
    FORM_NUMBER_ADDRESS,
    FORM_STD_STRING,
    FORM_UNKNOWN /* it passes for any argument but a real */
};

static const char *const FORM_TITLES[] = {
    [FORM_INTEGER] = "an integer",
    [FORM_DOUBLE] = "a double",
    [FORM_FLOAT] = "a floating-point number that is no double",
    [FORM_TEXT] = "a string",
    [FORM_FRAGMENT] = "a fragment",
    [FORM_NUMBER_ADDRESS] = "the address of a number",
    [FORM_STD_STRING] = "a std::string",
    [FORM_UNKNOWN] = "an address",
};

static const enum form PASSED_FORMS[] = {
    [LUNA_PARAMETER_INT] = FORM_INTEGER,   [LUNA_PARAMETER_REAL] = FORM_DOUBLE,
    [LUNA_PARAMETER_STRING] = FORM_TEXT,   [LUNA_PARAMETER_VALUE] = FORM_FRAGMENT,
    [LUNA_PARAMETER_NAME] = FORM_FRAGMENT,
};

struct taken_parameter {
    enum form form;
    bool is_used;
};

struct inspection {
    const struct workshop *workshop;
    bool has_complained;
};

/* Without typedefs and qualifiers. False for void. */
static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) &&
           dwarf_peel_type(type, type) == 0;
}

static enum form form_of_class(Dwarf_Die *type)
{
    const char *name = dwarf_diename(type);
    if (text_equal(name, "DF"))
        return FORM_FRAGMENT;
    return name && text_starts_with(name, "basic_string<") ? FORM_STD_STRING : FORM_UNKNOWN;
}

static enum form form_of(Dwarf_Die *parameter)
{
    Dwarf_Die type;
    if (!type_of(parameter, &type))
        return FORM_UNKNOWN;
    int tag = dwarf_tag(&type);
    if (tag == DW_TAG_base_type && die_number(&type, DW_AT_encoding) == DW_ATE_float)
        return dwarf_bytesize(&type) == sizeof(double) ? FORM_DOUBLE : FORM_FLOAT;
    if (tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type)
        return FORM_INTEGER;
    if (tag != DW_TAG_pointer_type && tag != DW_TAG_reference_type && tag != DW_TAG_rvalue_reference_type)
        return form_of_class(&type);
    Dwarf_Die target;
    if (!type_of(&type, &target))
        return FORM_UNKNOWN;
    if (dwarf_tag(&target) == DW_TAG_base_type)
        return dwarf_bytesize(&target) == 1 ? FORM_TEXT : FORM_NUMBER_ADDRESS;
    return form_of_class(&target);
}

static struct outline outline_of_function(Dwarf_Die *function)
{
    const char *path = die_file(function, DW_AT_decl_file);
    char *text = path ? text_file_read(path) : NULL;
    struct outline body = outline_of_body(text ? text : "", die_number(function, DW_AT_decl_line));
    free(text);
    return body;
}

static struct taken_parameter *parameters_of(Dwarf_Die *function)
{
    struct outline body = outline_of_function(function);
    struct taken_parameter *parameters = NULL;
    for (Dwarf_Die child = {0}; die_next_child(function, &child);) {
        if (dwarf_tag(&child) != DW_TAG_formal_parameter)
            continue;
        const char *name = dwarf_diename(&child);
        arrput(parameters,
               ((struct taken_parameter){form_of(&child), name && outline_mentions(&body, name)}));
    }
    outline_free(&body);
    return parameters;
}

static bool is_floating(enum form form)
{
    return form == FORM_DOUBLE || form == FORM_FLOAT;
}

/* Reals travel apart from all else, so a program works though its import has them at other places. */
static bool gets_its_argument(const struct luna_sub *import, const struct taken_parameter *taken,
                              ptrdiff_t index)
{
    enum form form = taken[index].form;
    ptrdiff_t earlier = 0;
    for (ptrdiff_t i = 0; i < index; i++)
        earlier += is_floating(taken[i].form) == is_floating(form);
    FOR_EACH (parameter, import->parameters) {
        enum form passed = PASSED_FORMS[parameter->type];
        if (is_floating(passed) == is_floating(form) && earlier-- == 0)
            return form == passed || form == FORM_UNKNOWN;
    }
    return false;
}

/* Returns NULL if there is none. */
static char *describe_mismatch(const struct luna_sub *import, const struct taken_parameter *taken)
{
    bool is_sound = true;
    for (ptrdiff_t i = 0; i < arrlen(taken); i++)
        is_sound &= !taken[i].is_used || gets_its_argument(import, taken, i);
    if (is_sound)
        return NULL;
    ptrdiff_t count = arrlen(import->parameters);
    if (arrlen(taken) > count)
        return text_format("%s is imported with %td parameter%s, but the function takes %td", import->c_name,
                           count, count == 1 ? "" : "s", arrlen(taken));
    for (ptrdiff_t i = 0; i < arrlen(taken); i++) {
        enum luna_parameter_type type = import->parameters[i].type;
        bool may_be_same = taken[i].form == FORM_UNKNOWN && type != LUNA_PARAMETER_REAL;
        if (taken[i].is_used && taken[i].form != PASSED_FORMS[type] && !may_be_same)
            return text_format("parameter %td of %s is imported as '%s', but the function takes %s", i + 1,
                               import->c_name, luna_parameter_type_text(type), FORM_TITLES[taken[i].form]);
    }
    return text_format("the parameters of %s differ from those of its import", import->c_name);
}

static char *describe_remedy(Dwarf_Die *function)
{
    const char *file = die_file(function, DW_AT_decl_file);
    return text_format(
        "make the import agree with %s:%d; int is int, real is double, string is const char *, "
        "value is const InputDF &, and name is OutputDF &",
        file ? file : "the function", die_number(function, DW_AT_decl_line));
}

static int inspect_function(Dwarf_Die *function, void *context)
{
    struct inspection *inspection = context;
    /* An optimised copy refers to its origin, and may lack parameters. */
    if (dwarf_hasattr(function, DW_AT_abstract_origin) || !die_flag(function, DW_AT_external))
        return DWARF_CB_OK;
    const char *symbol = die_linkage_name(function) ? die_linkage_name(function) : dwarf_diename(function);
    FOR_EACH (sub, inspection->workshop->called) {
        if ((*sub)->kind != LUNA_SUB_IMPORT || !text_equal((*sub)->c_name, symbol))
            continue;
        struct taken_parameter *taken = parameters_of(function);
        char *mismatch = describe_mismatch(*sub, taken);
        if (mismatch)
            complain_at(*sub, mismatch, describe_remedy(function));
        inspection->has_complained |= mismatch != NULL;
        arrfree(taken);
    }
    return DWARF_CB_OK;
}

bool complain_of_signatures(const struct workshop *workshop, const char *executable)
{
    struct inspection inspection = {.workshop = workshop};
    int file = open(executable, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    Dwarf *dwarf = dwarf_begin(file, DWARF_C_READ);
    Dwarf_Die unit_die;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &unit_die, NULL) == 0;)
        dwarf_getfuncs(&unit_die, inspect_function, &inspection, 0);
    dwarf_end(dwarf);
    close(file);
    return inspection.has_complained;
}
