#include "lang/luna/lint/hidden_words.h"

#include <ctype.h>

#include "base/containers.h"
#include "base/text.h"
#include "lang/luna/syntax/bounds.h"
#include "lang/luna/syntax/tree.h"

struct word_set {
    char *key;
};

struct hidden_words {
    struct word_set *words;
};

struct line {
    const struct luna_file *file;
    ptrdiff_t number;
};

/* What has left a trace in the tree. */
struct traces {
    struct {
        struct line key;
    } * lines;
    struct word_set *macros;
};

static void add_word(struct word_set **set, const char *word)
{
    shputs(*set, ((struct word_set){(char *)word}));
}

static void add_trace(struct traces *traces, struct luna_position position)
{
    hmputs(traces->lines, ((typeof(*traces->lines)){{position.file, position.line}}));
    if (position.macro)
        add_word(&traces->macros, position.macro);
}

static bool trace_expression(const struct luna_expression *expression, void *traces)
{
    add_trace(traces, expression->position);
    return true;
}

static void find_traces(const struct luna_program *program, struct traces *traces)
{
    FOR_EACH (sub, program->subs)
        add_trace(traces, (*sub)->position);
    FOR_EACH (symbol, program->symbols)
        add_trace(traces, (*symbol)->position);
    FOR_EACH (statement, program->statements) {
        add_trace(traces, (*statement)->position);
        luna_walk_statement(*statement, trace_expression, traces);
    }
}

/* Copies the next word of a line's code, and returns where it ends. NULL if there is none. */
static const char *next_word(const char *text, char word[LUNA_MAX_NAME_LENGTH + 1])
{
    for (; !isalpha((unsigned char)*text) && *text != '_'; text++) {
        if (!*text || *text == '\n' || strncmp(text, "//", strlen("//")) == 0)
            return NULL;
    }
    size_t length = 0;
    for (; isalnum((unsigned char)*text) || *text == '_'; text++) {
        if (length < LUNA_MAX_NAME_LENGTH)
            word[length++] = *text;
    }
    word[length] = '\0';
    return text;
}

/* Returns where a line's hidden text starts, or NULL. */
static const char *hidden_part(const char *text, struct line line, struct traces *traces, int *depth)
{
    char word[LUNA_MAX_NAME_LENGTH + 1];
    const char *rest = next_word(text, word);
    if (!rest)
        return NULL;
    const char *start = rest - strlen(word);
    if (start == text || start[-1] != '#')
        return *depth > 0 && hmgeti(traces->lines, line) < 0 ? text : NULL;
    *depth += text_equal(word, "ifdef") || text_equal(word, "ifndef");
    *depth -= text_equal(word, "endif") && *depth > 0;
    rest = text_equal(word, "define") ? next_word(rest, word) : NULL;
    return rest && (*depth > 0 || shgeti(traces->macros, word) < 0) ? rest : NULL;
}

static void scan_file(struct hidden_words *words, const struct luna_file *file, struct traces *traces)
{
    int depth = 0;
    struct line line = {file, 1};
    for (const char *text = file->text; *text; line.number++) {
        char word[LUNA_MAX_NAME_LENGTH + 1];
        const char *rest = hidden_part(text, line, traces, &depth);
        while (rest && (rest = next_word(rest, word)))
            add_word(&words->words, word);
        text += strcspn(text, "\n");
        text += *text == '\n';
    }
}

struct hidden_words *hidden_words_find(const struct luna_program *program)
{
    struct hidden_words *words = NEW(struct hidden_words);
    sh_new_arena(words->words);
    struct traces traces = {0};
    find_traces(program, &traces);
    FOR_EACH (file, program->files)
        scan_file(words, *file, &traces);
    hmfree(traces.lines);
    shfree(traces.macros);
    return words;
}

void hidden_words_destroy(struct hidden_words *words)
{
    if (!words)
        return;
    shfree(words->words);
    free(words);
}

bool hidden_words_hold(struct hidden_words *words, const char *name)
{
    return shgeti(words->words, name) >= 0;
}
