#include "debug/dap/settings.h"

#include "base/containers.h"
#include "base/text.h"
#include "debug/dap/adapter.h"

enum form {
    TEXT,
    FLAG,
    COUNT,
    TEXT_LIST,
    TEXT_MAP
};

static const char *const FORM_WORDS[] = {[TEXT] = "a string",
                                         [FLAG] = "true or false",
                                         [COUNT] = "a positive whole number",
                                         [TEXT_LIST] = "a list of strings",
                                         [TEXT_MAP] = "an object of strings"};

/* Editors add members of their own, so an unknown one is no error. */
static const struct {
    const char *name;
    enum form form;
} SETTINGS[] = {
    {"program", TEXT},       {"args", TEXT_LIST},     {"ranks", COUNT},        {"runOptions", TEXT_LIST},
    {"cwd", TEXT},           {"env", TEXT_MAP},       {"input", TEXT},         {"stopOnEntry", FLAG},
    {"run", TEXT},           {"listen", TEXT},        {"ssh", TEXT},           {"sshCommand", TEXT},
    {"remoteParlens", TEXT}, {"sourceMap", TEXT_MAP}, {"commands", TEXT_LIST},
};

static bool holds_only_texts(json_t *container)
{
    size_t index = 0;
    const char *key = NULL;
    json_t *member = NULL;
    json_array_foreach (container, index, member) {
        if (!json_is_string(member))
            return false;
    }
    json_object_foreach (container, key, member) {
        if (!json_is_string(member))
            return false;
    }
    return true;
}

static bool has_form(json_t *value, enum form form)
{
    /* Lua has one kind of table, so Neovim sends an empty list as an object. */
    bool is_empty_table = (json_is_object(value) && json_object_size(value) == 0) ||
                          (json_is_array(value) && json_array_size(value) == 0);
    switch (form) {
    case TEXT:
        return json_is_string(value);
    case FLAG:
        return json_is_boolean(value);
    case COUNT:
        return json_integer_value(value) > 0;
    case TEXT_LIST:
        return is_empty_table || (json_is_array(value) && holds_only_texts(value));
    case TEXT_MAP:
        return is_empty_table || (json_is_object(value) && holds_only_texts(value));
    }
    return false;
}

static int check_settings(const json_t *settings, bool launches, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++) {
        json_t *value = json_object_get(settings, SETTINGS[i].name);
        if (value && !json_is_null(value) && !has_form(value, SETTINGS[i].form))
            return fail(err, "the setting \"%s\" must be %s", SETTINGS[i].name, FORM_WORDS[SETTINGS[i].form]);
    }
    if (launches && !text_in(settings, "program"))
        return fail(err, "to launch, name the \"program\"");
    if (!launches && !text_in(settings, "run") == !text_in(settings, "listen"))
        return fail(err, "to attach, name either the \"run\" directory or a contact file to \"listen\" at");
    if (text_in(settings, "ssh") && json_object_size(json_object_get(settings, "env")) > 0)
        return fail(err, "\"env\" does not reach the other end of \"ssh\"; set the variables there");
    return 0;
}

static int set_variables(json_t *variables, struct error *err)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (variables, name, value) {
        if (setenv(name, json_string_value(value), 1) < 0)
            return fail(err, "'%s' in \"env\" is not the name of a variable", name);
    }
    return 0;
}

static void add_words(char ***words, const json_t *list)
{
    size_t index = 0;
    const json_t *word = NULL;
    json_array_foreach (list, index, word)
        arrput(*words, text_copy(json_string_value(word)));
}

static char **run_words(const json_t *settings)
{
    char **words = NULL;
    if (member_number(settings, "ranks") > 0) {
        arrput(words, text_copy("-n"));
        arrput(words, text_format("%" JSON_INTEGER_FORMAT, member_number(settings, "ranks")));
    }
    add_words(&words, json_object_get(settings, "runOptions"));
    arrput(words, text_copy("--"));
    arrput(words, text_copy(text_in(settings, "program")));
    add_words(&words, json_object_get(settings, "args"));
    arrput(words, NULL);
    return words;
}

struct link *settings_open_link(const json_t *settings, bool launches, struct error *err)
{
    if (check_settings(settings, launches, err) < 0 ||
        set_variables(json_object_get(settings, "env"), err) < 0)
        return NULL;
    char **words = launches ? run_words(settings) : NULL;
    enum link_way way_to_attach = text_in(settings, "run") ? LINK_ATTACH : LINK_LISTEN;
    struct link_plan plan = {.way = launches ? LINK_LAUNCH : way_to_attach,
                             .run_words = words,
                             .folder = text_in(settings, "cwd"),
                             .input_path = text_in(settings, "input"),
                             .run_folder = text_in(settings, "run"),
                             .contact_path = text_in(settings, "listen"),
                             .ssh_host = text_in(settings, "ssh"),
                             .ssh_command = text_in(settings, "sshCommand"),
                             .remote_parlens = text_in(settings, "remoteParlens")};
    struct link *link = link_open(&plan, err);
    texts_free(words);
    return link;
}
