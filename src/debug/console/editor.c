#include "debug/console/editor.h"

#ifdef HAVE_LIBEDIT

#include <errno.h>
#include <histedit.h>
#include <limits.h>
#include <locale.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "base/containers.h"
#include "base/json_file.h"
#include "base/text.h"
#include "debug/console/help.h"
#include "debug/console/interrupts.h"
#include "debug/console/user_files.h"
#include "debug/console/words.h"
#include "debug/link/packet.h"

enum {
    HISTORY_LINES = 1000,
    USUAL_COLUMNS = 80,
    MOST_WORDS_LISTED = 200,
    GAP_BETWEEN_WORDS = 2
};

const bool EDITOR_IS_BUILT = true;

struct editor {
    struct client *client;
    EditLine *line;
    History *history;
    char *history_path;
    bool is_line_hidden;
};

static struct editor *editor_of(EditLine *line)
{
    void *editor = NULL;
    el_get(line, EL_CLIENTDATA, &editor);
    return editor;
}

static int terminal_columns(void)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return size.ws_col > 0 ? size.ws_col : USUAL_COLUMNS;
}

static char *text_before_cursor(const struct editor *editor)
{
    const LineInfo *info = el_line(editor->line);
    return text_format("%.*s", (int)(info->cursor - info->buffer), info->buffer);
}

/* The line may have wrapped. */
static void hide_line(void *context)
{
    struct editor *editor = context;
    if (editor->is_line_hidden)
        return;
    char *typed = text_before_cursor(editor);
    int rows_above = ((int)strlen(PROMPT) + text_width(typed, INT_MAX)) / terminal_columns();
    free(typed);
    if (rows_above > 0)
        printf("\033[%dA", rows_above);
    fputs("\r\033[J", stdout);
    fflush(stdout);
    editor->is_line_hidden = true;
}

static void restore_line(struct editor *editor)
{
    if (!editor->is_line_hidden)
        return;
    display_finish_line(&editor->client->display);
    el_set(editor->line, EL_REFRESH);
    editor->is_line_hidden = false;
}

/* A shell puts the terminal back in its own mode while the client is suspended. */
static void retake_terminal(struct editor *editor)
{
    hide_line(editor);
    el_resize(editor->line);
    el_set(editor->line, EL_PREP_TERM, false);
    el_set(editor->line, EL_PREP_TERM, true);
}

static bool await_key(struct editor *editor)
{
    while (client_is_connected(editor->client) && !interrupts_are_pending()) {
        if (interrupts_take_terminal_change())
            retake_terminal(editor);
        restore_line(editor);
        if (client_wait(editor->client, STDIN_FILENO) && !interrupts_are_pending()) {
            restore_line(editor);
            return true;
        }
    }
    return false;
}

/* Returns 1, or -1 to give the line up. */
static int read_character(EditLine *line, wchar_t *character)
{
    mbstate_t state = {0};
    char byte = 0;
    while (await_key(editor_of(line)) && read(STDIN_FILENO, &byte, 1) == 1) {
        size_t length = mbrtowc(character, &byte, 1, &state);
        if (length <= 1)
            return 1;
        if (length == (size_t)-1)
            state = (mbstate_t){0};
    }
    errno = EINTR;
    return -1;
}

static void list_words(struct editor *editor, char *const *words)
{
    int width = 0;
    FOR_EACH (word, words) {
        int needed = (int)strlen(*word) + GAP_BETWEEN_WORDS;
        width = needed > width ? needed : width;
    }
    hide_line(editor);
    int room = terminal_columns();
    for (ptrdiff_t i = 0; i < arrlen(words) && i < MOST_WORDS_LISTED; i++) {
        if (room < width && i > 0) {
            putchar('\n');
            room = terminal_columns();
        }
        room -= printf("%-*s", width, words[i]);
    }
    if (arrlen(words) > MOST_WORDS_LISTED)
        printf("\nand %td more", arrlen(words) - MOST_WORDS_LISTED);
    putchar('\n');
}

/* The words are sorted. The result ends with a whole character. */
static char *common_start(char *const *words)
{
    const char *first = words[0];
    const char *last = words[arrlen(words) - 1];
    size_t length = 0;
    while (first[length] && first[length] == last[length])
        length++;
    return text_format("%.*s", (int)(length - unfinished_character_bytes(first, length)), first);
}

static void complete_word(struct editor *editor, const char *typed, char *const *words)
{
    char *common = common_start(words);
    bool is_settled = arrlen(words) == 1;
    if (is_settled && common[0] && !strchr("/[(:.", common[strlen(common) - 1]))
        text_append(&common, " ");
    if (is_settled || strlen(common) > strlen(typed)) {
        el_deletestr(editor->line, (int)mbstowcs(NULL, typed, 0));
        el_insertstr(editor->line, common);
    } else {
        list_words(editor, words);
    }
    free(common);
}

static unsigned char complete(EditLine *line, int key)
{
    (void)key;
    struct editor *editor = editor_of(line);
    char *typed = text_before_cursor(editor);
    json_t *response = help_complete(editor->client, typed);
    char **words = json_texts_member(json_object_get(response, "data"), "words");
    restore_line(editor);
    if (words)
        complete_word(editor, typed + json_integer_value(packet_datum(response, "start")), words);
    restore_line(editor);
    unsigned char outcome = words ? CC_REFRESH : CC_REFRESH_BEEP;
    texts_free(words);
    json_decref(response);
    free(typed);
    return outcome;
}

static char *prompt(EditLine *line)
{
    (void)line;
    static char text[] = PROMPT;
    return text;
}

static void load_history(struct editor *editor)
{
    HistEvent event;
    editor->history = history_init();
    editor->history_path = user_history_path();
    history(editor->history, &event, H_SETSIZE, HISTORY_LINES);
    history(editor->history, &event, H_SETUNIQUE, true);
    if (editor->history_path)
        history(editor->history, &event, H_LOAD, editor->history_path);
    el_set(editor->line, EL_HIST, history, editor->history);
}

struct editor *editor_create(struct client *client)
{
    const char *terminal = getenv("TERM");
    if (!isatty(STDOUT_FILENO) || !terminal || !terminal[0] || text_equal(terminal, "dumb"))
        return NULL;
    /* In the C locale libedit would drop every letter beyond ASCII. */
    if (!setlocale(LC_CTYPE, "") || MB_CUR_MAX == 1)
        setlocale(LC_CTYPE, "C.UTF-8");
    EditLine *line = el_init("parlens", stdin, stdout, stderr);
    if (!line)
        return NULL;
    struct editor *editor = NEW(struct editor);
    *editor = (struct editor){.client = client, .line = line};
    el_set(line, EL_CLIENTDATA, editor);
    el_set(line, EL_EDITOR, "emacs");
    el_set(line, EL_PROMPT, prompt);
    el_wset(line, EL_GETCFN, read_character);
    el_set(line, EL_ADDFN, "complete", "Complete the word before the cursor", complete);
    el_set(line, EL_BIND, "^I", "complete", NULL);
    el_set(line, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(line, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_set(line, EL_BIND, "\033[3~", "ed-delete-next-char", NULL);
    load_history(editor);
    el_source(line, NULL);
    return editor;
}

void editor_destroy(struct editor *editor)
{
    if (!editor)
        return;
    el_end(editor->line);
    history_end(editor->history);
    free(editor->history_path);
    free(editor);
}

static void remember(struct editor *editor, const char *text)
{
    HistEvent event;
    char *entry = words_trim(text);
    if (entry[0])
        history(editor->history, &event, H_ENTER, entry);
    if (entry[0] && editor->history_path)
        history(editor->history, &event, H_SAVE, editor->history_path);
    free(entry);
}

bool editor_read(struct editor *editor, struct text_line *line)
{
    struct display *display = &editor->client->display;
    display_finish_line(display);
    display->make_room = hide_line;
    display->editor = editor;
    editor->is_line_hidden = false;
    /* Before the prompt shows, or what is typed at once would be echoed twice. */
    el_set(editor->line, EL_PREP_TERM, true);
    int count = 0;
    const char *text = el_gets(editor->line, &count);
    display->make_room = NULL;
    if (!text || count <= 0 || text[strlen(text) - 1] != '\n') {
        if (!editor->is_line_hidden)
            putchar('\n');
        fflush(stdout);
        return false;
    }
    remember(editor, text);
    *line = (struct text_line){text, strlen(text)};
    return true;
}

#else

const bool EDITOR_IS_BUILT = false;

struct editor *editor_create(struct client *client)
{
    (void)client;
    return NULL;
}

void editor_destroy(struct editor *editor)
{
    (void)editor;
}

bool editor_read(struct editor *editor, struct text_line *line)
{
    (void)editor;
    (void)line;
    return false;
}

#endif
