#include "debug/session/command_names.h"

#include "base/containers.h"
#include "base/spelling.h"
#include "base/text.h"
#include "base/text_list.h"
#include "debug/language/scanning.h"

enum {
    MOST_QUOTED_BYTES = 40
};

static const char BLANKS[] = " \t\r\n";

static size_t first_word_length(const struct debug_command *command)
{
    return strcspn(command->name, " ");
}

bool commands_are_kin(const struct debug_command *first, const struct debug_command *second)
{
    size_t length = first_word_length(first);
    return length == first_word_length(second) && strncmp(first->name, second->name, length) == 0;
}

static bool is_named(const struct debug_command *command, const char *word)
{
    return text_equal(command->synonym, word) ||
           (strlen(word) == first_word_length(command) && text_starts_with(command->name, word));
}

static bool is_abbreviated(const struct debug_command *command, const char *word)
{
    return text_starts_with(command->name, word) ||
           (command->synonym && text_starts_with(command->synonym, word));
}

static void fail_unknown(const struct command_set *set, enum job_model model, const char *word,
                         struct error *err)
{
    char **names = NULL;
    struct guess guess = {.typed = word};
    for (const struct debug_command *const *command = set->commands; *command; command++) {
        if (!((*command)->models & model))
            continue;
        arrput(names, text_format("%.*s", (int)first_word_length(*command), (*command)->name));
        guess_offer(&guess, arrlast(names));
        if ((*command)->synonym)
            guess_offer(&guess, (*command)->synonym);
    }
    if (guess.best)
        fail(err, "there is no command '%s'; did you mean '%s'?", word, guess.best);
    else
        fail(err, "there is no command '%.*s'; `help` lists them", MOST_QUOTED_BYTES, word);
    texts_free(names);
}

static void fail_ambiguous(char *const *names, const char *word, struct error *err)
{
    char *list = NULL;
    for (ptrdiff_t i = 0; i < arrlen(names); i++)
        text_append(&list, "%s%s", i == 0 ? "" : i == arrlen(names) - 1 ? " or " : ", ", names[i]);
    fail(err, "'%s' could mean %s", word, list);
    free(list);
}

/* Any command whose first word is meant. */
static const struct debug_command *find_family(const struct command_set *set, enum job_model model,
                                               const char *word, struct error *err)
{
    const struct debug_command *found = NULL;
    char **candidates = NULL;
    for (const struct debug_command *const *command = set->commands; *command; command++) {
        if (is_named(*command, word)) {
            texts_free(candidates);
            return *command;
        }
        if (!((*command)->models & model) || !is_abbreviated(*command, word))
            continue;
        found = *command;
        char *name = text_format("%.*s", (int)first_word_length(found), found->name);
        texts_add_once(&candidates, name);
        free(name);
    }
    if (arrlen(candidates) > 1) {
        fail_ambiguous(candidates, word, err);
        found = NULL;
    } else if (!found) {
        fail_unknown(set, model, word, err);
    }
    texts_free(candidates);
    return found;
}

/* How well the command fits the text after its first word: 0 for not at all. */
static int fitness(const struct debug_command *command, enum job_model model, const char *rest)
{
    const char *second = strchr(command->name, ' ');
    size_t length = strcspn(rest, BLANKS);
    if (second && (strlen(second + 1) != length || strncmp(second + 1, rest, length) != 0))
        return 0;
    return 1 + 2 * (second != NULL) + ((command->models & model) != 0);
}

const struct debug_command *command_find(const struct command_set *set, enum job_model model,
                                         const char **text, struct error *err)
{
    skip_blanks(text);
    size_t length = strcspn(*text, BLANKS);
    char *word = text_format("%.*s", (int)length, *text);
    const struct debug_command *family = find_family(set, model, word, err);
    free(word);
    if (!family)
        return NULL;
    *text += length;
    skip_blanks(text);

    const struct debug_command *best = NULL;
    int best_fitness = 0;
    for (const struct debug_command *const *command = set->commands; *command; command++) {
        int fit = commands_are_kin(*command, family) ? fitness(*command, model, *text) : 0;
        if (fit > best_fitness) {
            best = *command;
            best_fitness = fit;
        }
    }
    if (!best) {
        fail(err, "a word is missing, as in `%s`", family->name);
        return NULL;
    }
    if (strchr(best->name, ' '))
        *text += strcspn(*text, BLANKS);
    skip_blanks(text);
    return best;
}
