#include "lang/luna/build/generated.h"

#include <ctype.h>
#include <stdio.h>

#include "base/containers.h"
#include "base/path.h"
#include "base/text.h"
#include "lang/luna/syntax/tree.h"

/* Each takes the compiler a few milliseconds. */
enum {
    MOST_SPARES = 64
};

static const struct {
    const char *declaration;
    const char *member; /* of union luna_argument; NULL for a fragment */
} PARAMETER_FORMS[] = {
    [LUNA_PARAMETER_INT] = {"int ", "integer"},           [LUNA_PARAMETER_REAL] = {"double ", "real"},
    [LUNA_PARAMETER_STRING] = {"const char *", "string"}, [LUNA_PARAMETER_VALUE] = {"const InputDF &", NULL},
    [LUNA_PARAMETER_NAME] = {"OutputDF &", NULL},
};

/* GCC would fold two subs with equal bodies into one, and a crash in either would name the same line. */
static const char FOREIGN_PROLOGUE[] = "#include <ucenv.h>\n"
                                       "#if __has_attribute(no_icf)\n"
                                       "#define LUNA_SUB __attribute__((no_icf))\n"
                                       "#else\n"
                                       "#define LUNA_SUB\n"
                                       "#endif\n";

static void write_bytes(FILE *out, const char *bytes, size_t size)
{
    fputc('"', out);
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (isascii(byte) && isprint(byte) && !strchr("\"\\?", byte))
            fputc(byte, out);
        else
            fprintf(out, "\\%03o", byte);
    }
    fputc('"', out);
}

static void write_string(FILE *out, const char *text)
{
    write_bytes(out, text, strlen(text));
}

/* What is written next has this position, less `lead` bytes. */
static void move_to(FILE *out, struct luna_position position, size_t lead)
{
    char *path = path_absolute(position.file->name);
    fprintf(out, "\n#line %d ", position.line);
    write_string(out, path);
    free(path);
    const char *text = position.file->text;
    const char *line_end = memrchr(text, '\n', position.offset);
    size_t column = position.offset - (line_end ? (size_t)(line_end + 1 - text) : 0);
    fprintf(out, "\n%*s", (int)(column > lead ? column - lead : 0), "");
}

/* In C++ a sub has a prefix, so that a sub named `exit` can call exit(). Its symbol is the mangled form of
 * NAME(luna_sub), so reports and debuggers show its own name. */
static void write_symbol(FILE *out, const struct luna_sub *sub)
{
    if (sub->kind == LUNA_SUB_IMPORT)
        fprintf(out, " __asm__(\"%s\");", sub->c_name);
    else
        fprintf(out, " __asm__(\"_Z%zu%s8luna_sub\");", strlen(sub->name), sub->name);
}

static void write_foreign_sub(FILE *out, const struct luna_sub *sub)
{
    move_to(out, sub->position, 0);
    fprintf(out, "LUNA_SUB void luna_sub_%s(", sub->name);
    FOR_EACH (parameter, sub->parameters)
        fprintf(out, "%s%s", parameter == sub->parameters ? "" : ", ",
                PARAMETER_FORMS[parameter->type].declaration);
    fputc(')', out);
    write_symbol(out, sub);
    fprintf(out, " void luna_sub_%s(", sub->name);
    FOR_EACH (parameter, sub->parameters) {
        fprintf(out, "%s%s", parameter == sub->parameters ? "" : ", ",
                PARAMETER_FORMS[parameter->type].declaration);
        move_to(out, parameter->position, 0);
        fputs(parameter->name, out);
    }
    fputc(')', out);
    const struct luna_foreign *code = &sub->code;
    move_to(out, code->position, code->wants_braces ? strlen("{") : 0);
    fprintf(out, "%s%s", code->wants_braces ? "{" : "", code->text);
    if (!code->wants_braces)
        return;
    /* The text may end in a // comment, so the brace needs a line of its own. */
    struct luna_position end = code->position;
    for (const char *next = code->text; *next && !end.macro; next++, end.offset++)
        end.line += *next == '\n';
    move_to(out, end, 0);
    fputc('}', out);
}

char *generate_foreign_code(const struct luna_program *program)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    FOR_EACH (head, program->heads) {
        move_to(out, head->position, 0);
        fputs(head->text, out);
        fputc('\n', out);
    }
    FOR_EACH (sub, program->subs) {
        if ((*sub)->kind == LUNA_SUB_FOREIGN)
            write_foreign_sub(out, *sub);
    }
    fclose(out);
    char *whole = size > 0 ? text_format("%s%s\n", FOREIGN_PROLOGUE, text) : NULL;
    free(text);
    return whole;
}

static void write_fragment(FILE *out, const struct luna_parameter *parameter, ptrdiff_t index)
{
    fprintf(out, "    luna_fragment fragment_%td = ", index);
    if (parameter->type == LUNA_PARAMETER_VALUE)
        fprintf(out, "luna_glue_input(arguments[%td].value, ", index);
    else
        fputs("luna_glue_output(", out);
    if (parameter->name)
        fprintf(out, "\"argument %td (%s)\");\n", index + 1, parameter->name);
    else
        fprintf(out, "\"argument %td\");\n", index + 1);
}

/* On x86-64 a variadic call suits any function, and it is the only one that suits an import of printf(). */
static void write_thunk(FILE *out, const struct luna_sub *sub, bool is_spare)
{
    const struct luna_parameter *parameters = sub->parameters;
    fprintf(out, "\nextern \"C\" %svoid luna_function_%u(...)", is_spare ? "__attribute__((weak)) " : "",
            sub->id);
    write_symbol(out, sub);
    fprintf(out, "\nstatic void luna_glue_%u(luna_argument *arguments)\n{\n    luna_glue_enter();\n",
            sub->id);
    for (ptrdiff_t i = 0; i < arrlen(parameters); i++) {
        if (!PARAMETER_FORMS[parameters[i].type].member)
            write_fragment(out, &parameters[i], i);
    }
    fprintf(out, "    luna_function_%u(", sub->id);
    for (ptrdiff_t i = 0; i < arrlen(parameters); i++) {
        const char *member = PARAMETER_FORMS[parameters[i].type].member;
        fputs(i > 0 ? ", " : "", out);
        if (member)
            fprintf(out, "arguments[%td].%s", i, member);
        else
            fprintf(out, "&fragment_%td", i);
    }
    fputs(");\n", out);
    for (ptrdiff_t i = 0; i < arrlen(parameters); i++) {
        if (parameters[i].type == LUNA_PARAMETER_VALUE)
            fprintf(out, "    luna_glue_drop_input(&fragment_%td);\n", i);
        else if (parameters[i].type == LUNA_PARAMETER_NAME)
            fprintf(out, "    arguments[%td].value = luna_glue_take_output(&fragment_%td);\n", i, i);
    }
    fputs("}\n", out);
}

/* Each table ends with an empty row, as C++ has no empty arrays. */
static void write_functions(FILE *out, const struct luna_sub *const *called,
                            const struct luna_sub *const *spares)
{
    FOR_EACH (sub, called)
        write_thunk(out, *sub, false);
    FOR_EACH (sub, spares)
        write_thunk(out, *sub, true);
    fputs("\nstatic const luna_function luna_glue_functions[] = {\n", out);
    FOR_EACH (sub, called)
        fprintf(out, "    {\"%s\", luna_glue_%u},\n", (*sub)->name, (*sub)->id);
    FOR_EACH (sub, spares)
        fprintf(out, "    {\"%s\", luna_function_%u ? luna_glue_%u : nullptr},\n", (*sub)->name, (*sub)->id,
                (*sub)->id);
    fputs("    {}};\n", out);
}

static void write_sources(FILE *out, const struct luna_build_request *request)
{
    fputs("\nstatic const luna_embedded_file luna_glue_files[] = {\n", out);
    FOR_EACH (file, request->program->files) {
        fputs("    {", out);
        write_string(out, (*file)->name);
        fputs(", ", out);
        write_bytes(out, (*file)->text, (*file)->size);
        fprintf(out, ", %zu},\n", (*file)->size);
    }
    fputs("    {}};\n\nstatic const char *const luna_glue_definitions[] = {", out);
    FOR_EACH (definition, request->definitions) {
        write_string(out, *definition);
        fputs(", ", out);
    }
    fputs("nullptr};\n", out);
}

/* Where it does not matter it is left out, so that one executable serves from any directory. */
static char *working_directory(const struct luna_program *program)
{
    FOR_EACH (file, program->files) {
        if ((*file)->name[0] != '/')
            return path_absolute(".");
    }
    return text_copy("/");
}

char *generate_glue(const struct luna_build_request *request, const struct luna_sub *const *called,
                    const struct luna_sub *const *spares)
{
    const struct luna_program *program = request->program;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fputs("#include <parlens/luna/internal/glue.h>\n", out);
    write_functions(out, called, spares);
    write_sources(out, request);
    fputs("\nstatic const luna_image luna_glue_image = {luna_glue_files[0].path, ", out);
    char *directory = working_directory(program);
    write_string(out, directory);
    free(directory);
    fprintf(out, ", luna_glue_files, %td, luna_glue_definitions, %td, luna_glue_functions, %zu};\n",
            arrlen(program->files), arrlen(request->definitions), arrlenu(called) + arrlenu(spares));
    fputs(
        "\nint main(int argc, char **argv)\n{\n    return luna_glue_main(&luna_glue_image, argc, argv);\n}\n",
        out);
    fclose(out);
    return text;
}

struct reach {
    bool *is_reached; /* by a sub's id */
    const struct luna_sub **unvisited;
};

static void reach_sub(struct reach *reach, const struct luna_sub *sub)
{
    if (!reach->is_reached[sub->id] && sub->body)
        arrput(reach->unvisited, sub);
    reach->is_reached[sub->id] = true;
}

static bool reach_callee(const struct luna_statement *statement, void *reach)
{
    if (statement->callee)
        reach_sub(reach, statement->callee);
    return true;
}

const struct luna_sub **reachable_functions(const struct luna_program *program)
{
    struct reach reach = {.is_reached = allocate(arrlenu(program->subs), sizeof(bool))};
    reach_sub(&reach, program->main);
    while (arrlen(reach.unvisited) > 0)
        luna_walk_body(arrpop(reach.unvisited)->body, reach_callee, &reach);
    const struct luna_sub **functions = NULL;
    FOR_EACH (sub, program->subs) {
        if (reach.is_reached[(*sub)->id] && (*sub)->kind != LUNA_SUB_STRUCTURED)
            arrput(functions, *sub);
    }
    arrfree(reach.unvisited);
    free(reach.is_reached);
    return functions;
}

/* A second name for a function that is called would make that weak too. */
static bool can_stand_in(const struct luna_sub *sub, const struct luna_sub *const *called)
{
    bool has_match = false;
    FOR_EACH (other, called) {
        if (*other == sub || (sub->c_name && text_equal(sub->c_name, (*other)->c_name)))
            return false;
        has_match |= luna_have_same_parameters(sub, *other);
    }
    return has_match;
}

const struct luna_sub **spare_functions(const struct luna_program *program,
                                        const struct luna_sub *const *called)
{
    const struct luna_sub **spares = NULL;
    FOR_EACH (sub, program->subs) {
        if ((*sub)->kind != LUNA_SUB_STRUCTURED && arrlen(spares) < MOST_SPARES && can_stand_in(*sub, called))
            arrput(spares, *sub);
    }
    return spares;
}
