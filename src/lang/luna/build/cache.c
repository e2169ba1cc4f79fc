#include "lang/luna/build/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/byte_size.h"
#include "base/containers.h"
#include "base/path.h"
#include "base/text.h"
#include "base/text_list.h"
#include "launch/probes/workbench.h"

enum {
    READ_SIZE = 64 * 1024,
    LONGEST_STEM = 64,
    /* Another build, or a launcher, may be about to open what was used this recently. */
    SPARED_SECONDS = 10 * 60,
};

/* The number is the version of the layout, and of the rules by which a program is built. */
static const char LAYOUT_FOLDER[] = "luna-1";
static const char DEFAULT_SIZE_LIMIT[] = "1G";
static const char ADVICE[] = "set " CACHE_VARIABLE " to a folder that you can write and that all nodes see";

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] ? value : NULL;
}

static char *choose_folder(void)
{
    if (setting(CACHE_VARIABLE))
        return path_absolute(setting(CACHE_VARIABLE));
    const char *shared = setting("XDG_CACHE_HOME");
    if (shared && shared[0] == '/')
        return text_format("%s/parlens", shared);
    return setting("HOME") ? text_format("%s/.cache/parlens", setting("HOME")) : NULL;
}

int cache_open(struct cache *cache, struct error *err)
{
    *cache = (struct cache){.folder = choose_folder()};
    clock_gettime(CLOCK_REALTIME, &cache->opened);
    if (!cache->folder)
        return fail(err, "HOME is not set, so there is no place for built programs; %s", ADVICE);
    text_append(&cache->folder, "/%s", LAYOUT_FOLDER);
    const char *limit = setting(CACHE_SIZE_VARIABLE) ? setting(CACHE_SIZE_VARIABLE) : DEFAULT_SIZE_LIMIT;
    if (!byte_size_parse(limit, &cache->size_limit))
        return fail(err, CACHE_SIZE_VARIABLE " takes a size such as 500M or 2G, not '%s'", limit);
    return 0;
}

int cache_open_bench(struct cache *cache, struct error *err)
{
    cache->bench = workbench_create(cache->folder, ADVICE, err);
    return cache->bench ? 0 : -1;
}

int cache_check_access(const struct cache *cache, struct error *err)
{
    char *path = text_copy(cache->folder);
    char *nearest = path;
    while (access(nearest, F_OK) < 0 && errno == ENOENT)
        nearest = dirname(nearest);
    int result = 0;
    if (access(nearest, W_OK | X_OK) < 0)
        result = fail(err, "cannot write to %s: %s; %s", cache->folder, strerror(errno), ADVICE);
    free(path);
    return result;
}

struct cached_file {
    char *path;
    time_t used;
    uint64_t size;
};

static int compare_latest_first(const void *first, const void *second)
{
    time_t first_use = ((const struct cached_file *)first)->used;
    time_t second_use = ((const struct cached_file *)second)->used;
    return (first_use < second_use) - (first_use > second_use);
}

static void trim(const struct cache *cache)
{
    struct cached_file *files = NULL;
    DIR *listing = opendir(cache->folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        struct stat status;
        if (fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
            !S_ISREG(status.st_mode))
            continue;
        char *path = text_format("%s/%s", cache->folder, entry->d_name);
        arrput(files, ((struct cached_file){path, status.st_mtime, (uint64_t)status.st_size}));
    }
    if (listing)
        closedir(listing);
    if (files)
        qsort(files, arrlenu(files), sizeof *files, compare_latest_first);
    uint64_t total = 0;
    FOR_EACH (file, files) {
        total += file->size;
        if (total > cache->size_limit && cache->opened.tv_sec - file->used > SPARED_SECONDS)
            unlink(file->path);
        free(file->path);
    }
    arrfree(files);
}

void cache_close(struct cache *cache)
{
    if (cache->bench)
        trim(cache);
    workbench_destroy(cache->bench);
    free(cache->folder);
}

static void mark_used(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, 0);
}

static char *note_path(const struct cache *cache, const char *recipe, const char *suffix)
{
    XXH128_hash_t hash = XXH3_128bits(recipe, strlen(recipe));
    return text_format("%s/%016" PRIx64 "%016" PRIx64 "%s", cache->folder, hash.high64, hash.low64, suffix);
}

static void hash_file(XXH3_state_t *state, const char *path)
{
    char bytes[READ_SIZE];
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    int64_t size = file < 0 ? -1 : 0;
    for (ssize_t count; file >= 0 && (count = read(file, bytes, sizeof bytes)) > 0; size += count)
        XXH3_128bits_update(state, bytes, (size_t)count);
    XXH3_128bits_update(state, &size, sizeof size);
    XXH3_128bits_update(state, path, strlen(path) + 1);
    if (file >= 0)
        close(file);
}

static char *product_path(const struct cache *cache, struct cache_key key, char *const *inputs)
{
    XXH3_state_t *state = XXH3_createState();
    XXH3_128bits_reset(state);
    XXH3_128bits_update(state, key.recipe, strlen(key.recipe) + 1);
    FOR_EACH (input, inputs)
        hash_file(state, *input);
    XXH128_hash_t hash = XXH3_128bits_digest(state);
    XXH3_freeState(state);
    return text_format("%s/%.*s-%016" PRIx64 "%s", cache->folder, LONGEST_STEM, key.stem, hash.low64,
                       key.suffix);
}

/* A NUL ends each path. */
static char **read_list(FILE *list)
{
    char **paths = NULL;
    char *path = NULL;
    size_t capacity = 0;
    while (getdelim(&path, &capacity, '\0', list) > 0)
        arrput(paths, text_copy(path));
    free(path);
    return paths;
}

static int write_list(const char *path, char *const *paths)
{
    FILE *list = fopen(path, "we");
    if (!list)
        return -1;
    FOR_EACH (input, paths)
        fwrite(*input, 1, strlen(*input) + 1, list);
    bool has_failed = ferror(list);
    return fclose(list) != 0 || has_failed ? -1 : 0;
}

char *cache_find(const struct cache *cache, struct cache_key key, char ***inputs)
{
    char *list_path = note_path(cache, key.recipe, ".inputs");
    FILE *list = fopen(list_path, "re");
    char **paths = list ? read_list(list) : NULL;
    char *product = list ? product_path(cache, key, paths) : NULL;
    struct stat status;
    /* A machine that loses power may keep a file's name without its bytes. */
    if (product && stat(product, &status) == 0 && status.st_size > 0) {
        mark_used(list_path);
        /* This also tells a report that the executable is not older than its sources. */
        mark_used(product);
        for (ptrdiff_t i = 0; inputs && i < arrlen(paths); i++)
            texts_add_once(inputs, paths[i]);
    } else {
        free(product);
        product = NULL;
    }
    if (list)
        fclose(list);
    texts_free(paths);
    free(list_path);
    return product;
}

static bool is_later(struct timespec first, struct timespec second)
{
    return first.tv_sec != second.tv_sec ? first.tv_sec > second.tv_sec : first.tv_nsec > second.tv_nsec;
}

/* A time in the future comes from a file server's clock, and says nothing. */
static bool any_changed_meanwhile(const struct cache *cache, char *const *inputs)
{
    FOR_EACH (input, inputs) {
        struct stat status;
        struct timespec now;
        if (stat(*input, &status) == 0 && clock_gettime(CLOCK_REALTIME, &now) == 0 &&
            is_later(status.st_ctim, cache->opened) && !is_later(status.st_ctim, now))
            return true;
    }
    return false;
}

char *cache_keep(const struct cache *cache, struct cache_key key, const char *draft, char *const *inputs,
                 struct error *err)
{
    char *product = product_path(cache, key, inputs);
    /* It is not known which text the compiler saw, so the product gets a name that no search yields. */
    if (any_changed_meanwhile(cache, inputs)) {
        free(product);
        product = product_path(cache, (struct cache_key){draft, key.stem, key.suffix}, NULL);
    }
    char *list_draft = text_format("%s/inputs", cache->bench);
    char *list_path = note_path(cache, key.recipe, ".inputs");
    if (write_list(list_draft, inputs) < 0 || rename(draft, product) < 0 ||
        rename(list_draft, list_path) < 0) {
        fail(err, "cannot write to %s: %s; %s", cache->folder, strerror(errno), ADVICE);
        free(product);
        product = NULL;
    }
    free(list_draft);
    free(list_path);
    return product;
}

bool cache_was_wanted(const struct cache *cache, const char *recipe)
{
    char *path = note_path(cache, recipe, ".wanted");
    bool was_wanted = access(path, F_OK) == 0;
    write_list(path, NULL);
    free(path);
    return was_wanted;
}
