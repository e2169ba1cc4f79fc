#include "analysis/fingerprint.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

#include "base/containers.h"
#include "base/text.h"

struct print {
    uint64_t essence;
    char *particulars; /* what may change between runs, but orders the findings of one run */
    struct finding *finding;
};

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static char *without_spaces(const char *text)
{
    char *packed = text_copy(text);
    char *end = packed;
    for (; *text; text++) {
        if (*text != ' ')
            *end++ = *text;
    }
    *end = '\0';
    return packed;
}

static char *place_key(const struct location *location, enum finding_identity identity)
{
    const struct frame *place = &location->place;
    char *source = text_copy(path_leaf(or_empty(place->file ? place->file : place->module)));
    char *library_version = place->file ? NULL : strstr(source, ".so.");
    if (library_version)
        library_version[strlen(".so")] = '\0';
    char *text = without_spaces(identity == KNOWN_BY_FUNCTIONS ? "" : or_empty(location->text));
    char *key =
        text_format("%s\n%s\n%s\n%s", source, or_empty(place->function), or_empty(location->call), text);
    free(text);
    free(source);
    return key;
}

static int compare_texts(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

/* Appends the texts as a set, and frees them. Which location comes first, and how often one repeats, depends
 * on the number of ranks. */
static void append_set(char **whole, char **texts)
{
    if (texts)
        qsort(texts, arrlenu(texts), sizeof *texts, compare_texts);
    FOR_EACH (text, texts) {
        if (text == texts || strcmp(text[-1], *text) != 0)
            text_append(whole, "\n%s", *text);
    }
    texts_free(texts);
}

/* The fix tells two faults of one line apart. The message would too, but it varies with the job's ranks. */
static void append_wording(char **whole, const char *fix)
{
    for (; fix && *fix; fix++) {
        if (isalpha((unsigned char)*fix))
            text_append(whole, "%c", *fix);
    }
}

static struct print print_of(struct finding *finding)
{
    const struct finding_kind *kind = finding_kind_named(finding->id);
    enum finding_identity identity = kind ? kind->identity : KNOWN_BY_ALL_LINES;
    char **keys = NULL;
    char **lines = NULL;
    FOR_EACH (location, finding->locations) {
        arrput(keys, place_key(location, identity));
        arrput(lines, text_format("%s:%010d", or_empty(location->place.file), location->place.line));
        if (identity == KNOWN_BY_FIRST_LINE)
            break;
    }
    char *essence = text_copy(finding->id);
    append_set(&essence, keys);
    struct print print = {XXH3_64bits(essence, strlen(essence)), text_copy(""), finding};
    free(essence);
    append_set(&print.particulars, lines);
    append_wording(&print.particulars, finding->fix);
    return print;
}

static int compare_prints(const void *first_print, const void *second_print)
{
    const struct print *first = first_print;
    const struct print *second = second_print;
    if (first->essence != second->essence)
        return first->essence < second->essence ? -1 : 1;
    return strcmp(first->particulars, second->particulars);
}

void fingerprints_assign(struct finding *findings)
{
    struct print *prints = NULL;
    FOR_EACH (finding, findings)
        arrput(prints, print_of(finding));
    if (prints)
        qsort(prints, arrlenu(prints), sizeof *prints, compare_prints);
    uint64_t ordinal = 0;
    FOR_EACH (print, prints) {
        /* Equal prints are one cause that several jobs of the run have met. */
        if (print == prints || print[-1].essence != print->essence)
            ordinal = 0;
        else if (compare_prints(&print[-1], print) != 0)
            ordinal++;
        uint64_t hash = XXH3_64bits_withSeed(&print->essence, sizeof print->essence, ordinal);
        snprintf(print->finding->fingerprint, sizeof print->finding->fingerprint, "%016" PRIx64, hash);
    }
    FOR_EACH (print, prints)
        free(print->particulars);
    arrfree(prints);
}
