/* `format`: how the blocks with certain names are shown. */
#include "base/text.h"
#include "debug/commands/table.h"
#include "debug/inspection/formats.h"
#include "debug/language/pattern.h"
#include "debug/language/print_format.h"
#include "debug/session/wording.h"

enum {
    MOST_FORMATS = 1000
};

static int list_formats(struct invocation *invocation, struct error *err)
{
    if (*invocation->words)
        return fail(err, "`format list` takes nothing more; for a fragment of that name, write `list[...]`");
    json_t *formats = session_formats(invocation->session);
    size_t place = 0;
    json_t *format = NULL;
    json_array_foreach (formats, place, format)
        text_append(&invocation->text, "%s %s\n", member_text(format, "pattern"),
                    member_text(format, "format"));
    if (place == 0)
        text_append(&invocation->text, "There are no formats.\n");
    json_object_set_new(invocation->data, "formats", json_deep_copy(formats));
    return 0;
}

static bool forget(json_t *formats, const char *pattern)
{
    for (size_t i = 0; i < json_array_size(formats); i++) {
        if (text_equal(member_text(json_array_get(formats, i), "pattern"), pattern))
            return json_array_remove(formats, i) == 0;
    }
    return false;
}

/* Reads the pattern, and gives it in its usual form. The caller frees it. */
static char *read_name(const char **text, struct error *err)
{
    struct pattern *pattern = pattern_read(text, err);
    char *words = pattern && pattern->word ? pattern_words(pattern) : NULL;
    if (pattern && !words)
        fail(err, "a format is for a name, and not for a line");
    pattern_destroy(pattern);
    return words;
}

static int add_format(json_t *formats, const char *name, const char *text, struct error *err)
{
    if (!*text)
        return fail(err, "the format is missing; try `format %s as double`", name);
    struct print_format *format = print_format_parse(text, err);
    if (!format)
        return -1;
    print_format_destroy(format);
    if (!forget(formats, name) && json_array_size(formats) == MOST_FORMATS)
        return fail(err, "there are %d formats already", MOST_FORMATS);
    json_array_append_new(formats, json_pack("{ssso}", "pattern", name, "format", json_of_text(text)));
    return 0;
}

/* The name is not looked up in the program, since one init file serves many. */
static int define_format(struct invocation *invocation, struct error *err)
{
    if (!*invocation->words)
        return list_formats(invocation, err);
    char *expanded = session_expand(invocation->session, invocation->words, err);
    const char *rest = expanded;
    char *name = expanded ? read_name(&rest, err) : NULL;
    int status = name ? add_format(session_formats(invocation->session), name, rest, err) : -1;
    free(name);
    free(expanded);
    return status;
}

static int remove_format(struct invocation *invocation, struct error *err)
{
    char *expanded = session_expand(invocation->session, invocation->words, err);
    const char *rest = expanded;
    char *name = expanded ? read_name(&rest, err) : NULL;
    int status = name ? 0 : -1;
    if (name && (*rest || !forget(session_formats(invocation->session), name)))
        status = fail(err, "there is no format for %s; see `format list`", expanded);
    free(name);
    free(expanded);
    return status;
}

const struct debug_command FORMAT_DEBUG_COMMAND = {
    .name = "format",
    .usage = "NAME [LABEL =] EXPRESSION, ...",
    .summary = "say how the blocks with a name are shown",
    .details = "In the expressions `value` is the block, and may be left out before `as`. Of the formats "
               "that fit a\n"
               "name, the latest counts. They are often kept in the init file.\n"
               "  format u[*] as double\n"
               "  format cell mass = as double[0], hits = as int[2], bytes = size(value)\n",
    .states = JOB_ANY_STATE,
    .models = FOR_ANY_MODEL,
    .run = define_format};

const struct debug_command FORMAT_LIST_DEBUG_COMMAND = {.name = "format list",
                                                        .usage = "",
                                                        .summary = "list the print formats",
                                                        .details = "",
                                                        .states = JOB_ANY_STATE,
                                                        .models = FOR_ANY_MODEL,
                                                        .run = list_formats};

const struct debug_command FORMAT_REMOVE_DEBUG_COMMAND = {.name = "format remove",
                                                          .usage = "NAME",
                                                          .summary = "remove a print format",
                                                          .details = "  format remove u[*]\n",
                                                          .states = JOB_ANY_STATE,
                                                          .models = FOR_ANY_MODEL,
                                                          .run = remove_format};
