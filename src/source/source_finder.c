#include "source/source_finder.h"

#include <string.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/text.h"
#include "source/source_fit.h"
#include "source/source_path.h"

/* In a moved tree the binary may lie in the top folder, in build/ or in build/bin/. */
static const char *const WAYS_UP_FROM_BINARY[] = {".", "..", "../.."};

struct file_by_name {
    const char *key; /* the line table's own string, so its address tells the unit too */
    struct source_file value;
};

struct source_finder {
    struct binary *binary;
    char *binary_folder;
    struct source_texts *texts;
    struct file_by_name *files;
    bool accepts_newer;
};

struct source_finder *source_finder_create(struct binary *binary, const char *binary_path,
                                           struct source_texts *texts)
{
    struct source_finder *finder = NEW(struct source_finder);
    finder->binary = binary;
    finder->binary_folder = source_path_real_folder(binary_path);
    finder->texts = texts;
    return finder;
}

void source_finder_destroy(struct source_finder *finder)
{
    if (!finder)
        return;
    for (ptrdiff_t i = 0; i < hmlen(finder->files); i++)
        free(finder->files[i].value.path);
    hmfree(finder->files);
    free(finder->binary_folder);
    free(finder);
}

void source_finder_accept_newer(struct source_finder *finder)
{
    finder->accepts_newer = true;
}

static bool is_later(struct timespec time, struct timespec other)
{
    return time.tv_sec != other.tv_sec ? time.tv_sec > other.tv_sec : time.tv_nsec > other.tv_nsec;
}

static bool may_be_copied_with_binary(const struct source_text *text, struct timespec built)
{
    struct timespec end_of_copy = built;
    end_of_copy.tv_sec += SOURCE_COPY_SECONDS;
    return !is_later(built, text->created) && !is_later(text->modified, end_of_copy);
}

static const struct source_text *trusted_text(struct source_finder *finder, const struct place *place,
                                              const char *path, bool is_recorded_path)
{
    const struct source_text *text = source_texts_get(finder->texts, path);
    if (!text)
        return NULL;
    struct timespec built = binary_modified(finder->binary);
    bool is_newer = is_later(text->modified, built);
    if (is_newer && !finder->accepts_newer && !may_be_copied_with_binary(text, built))
        return NULL;
    if (is_recorded_path && !is_newer)
        return text;
    return source_fits(text, binary_debug_info(finder->binary), place) ? text : NULL;
}

static const struct source_text *search_for_tail(struct source_finder *finder, const struct place *place,
                                                 const char *tail)
{
    const struct source_text *text = NULL;
    for (size_t i = 0; !text && i < COUNT_OF(WAYS_UP_FROM_BINARY); i++) {
        char *candidate = text_format("%s/%s/%s", finder->binary_folder, WAYS_UP_FROM_BINARY[i], tail);
        text = trusted_text(finder, place, candidate, false);
        free(candidate);
    }
    return text ? text : trusted_text(finder, place, tail, false);
}

/* Tries ever shorter ends of the path: a/src/ring.c, src/ring.c, ring.c. */
static const struct source_text *search_for_moved_file(struct source_finder *finder,
                                                       const struct place *place, const char *path)
{
    const char *tail = path;
    while (tail) {
        tail += strspn(tail, "/");
        const struct source_text *text = search_for_tail(finder, place, tail);
        if (text)
            return text;
        tail = strchr(tail, '/');
    }
    return NULL;
}

const struct source_file *source_finder_find(struct source_finder *finder, const struct place *place)
{
    if (hmgeti(finder->files, place->file) < 0) {
        Dwarf_Die unit = place->unit;
        struct source_file file = {.path = source_path_join(die_string(&unit, DW_AT_comp_dir), place->file)};
        file.is_system_header = source_path_is_system_header(file.path);
        if (file.path[0] == '/' && access(file.path, F_OK) == 0)
            file.text = trusted_text(finder, place, file.path, true);
        else
            file.text = search_for_moved_file(finder, place, file.path);
        hmput(finder->files, place->file, file);
    }
    return &hmgetp(finder->files, place->file)->value;
}
