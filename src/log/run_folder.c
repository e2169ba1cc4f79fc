#include "log/run_folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "base/containers.h"
#include "base/json_file.h"
#include "base/path.h"
#include "base/text.h"
#include "log/segments.h"

static struct run_folder *folder_at(const char *path)
{
    struct run_folder *folder = NEW(struct run_folder);
    folder->path = text_copy(path);
    for (size_t end = strlen(path); end > 1 && folder->path[end - 1] == '/'; end--)
        folder->path[end - 1] = '\0';
    folder->manifest_path = text_format("%s/run.json", folder->path);
    folder->events_path = text_format("%s/events.log", folder->path);
    folder->sources_path = text_format("%s/sources.json", folder->path);
    folder->findings_path = text_format("%s/findings.json", folder->path);
    folder->lint_path = text_format("%s/lint.json", folder->path);
    folder->assertions_path = text_format("%s/assertions.json", folder->path);
    return folder;
}

void run_folder_destroy(struct run_folder *folder)
{
    if (!folder)
        return;
    texts_free(folder->command);
    char *texts[] = {folder->path,          folder->manifest_path,  folder->events_path, folder->sources_path,
                     folder->findings_path, folder->lint_path,      folder->started,     folder->host,
                     folder->ring_folder,   folder->assertions_path};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    free(folder);
}

/* Takes the directory by making the manifest's name, so that two runs started at once cannot both have it. */
static int claim_directory(const struct run_folder *folder, struct error *err)
{
    DIR *listing = path_make_folders(folder->path) == 0 ? opendir(folder->path) : NULL;
    if (!listing)
        return fail(err, "cannot make the run directory %s: %s; choose another with -o", folder->path,
                    strerror(errno));
    bool empty = true;
    for (const struct dirent *entry; empty && (entry = readdir(listing));)
        empty = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0;
    closedir(listing);

    int claim =
        empty ? open(folder->manifest_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE) : -1;
    if (claim >= 0)
        return close(claim);
    if (!empty || errno == EEXIST)
        return fail(
            err, "%s is not empty, and an earlier run is never overwritten; choose another directory with -o",
            folder->path);
    return fail(err, "cannot write in the run directory %s: %s; choose another with -o", folder->path,
                strerror(errno));
}

static int save_manifest(const struct run_folder *folder, struct error *err)
{
    json_t *command = json_from_texts(folder->command);
    json_t *manifest = json_pack("{s:i, s:o, s:s, s:s, s:s, s:i}", "format", RUN_FORMAT, "command", command,
                                 "started", folder->started, "host", folder->host, "ring_folder",
                                 folder->ring_folder, "requested_ranks", folder->requested_ranks);
    int result = json_file_save(manifest, folder->manifest_path, err);
    json_decref(manifest);
    return result;
}

struct run_folder *run_folder_create(const char *path, char *const *command, int requested_ranks,
                                     const char *ring_folder, struct error *err)
{
    struct run_folder *folder = folder_at(path);
    for (char *const *word = command; *word; word++)
        arrput(folder->command, text_printable(*word));
    char started[sizeof "2000-01-01T00:00:00Z"];
    strftime(started, sizeof started, "%FT%TZ", gmtime(&(time_t){time(NULL)}));
    struct utsname system;
    uname(&system);
    folder->started = text_copy(started);
    folder->host = text_printable(system.nodename);
    folder->ring_folder = text_printable(ring_folder);
    folder->requested_ranks = requested_ranks;

    folder->is_new = access(path, F_OK) < 0;

    if (claim_directory(folder, err) == 0) {
        if (save_manifest(folder, err) == 0)
            return folder;
        run_folder_discard(folder);
    }
    run_folder_destroy(folder);
    return NULL;
}

void run_folder_discard(const struct run_folder *folder)
{
    uint64_t *numbers = later_segments(folder->events_path);
    FOR_EACH (number, numbers)
        segment_remove(folder->events_path, *number);
    arrfree(numbers);
    unlink(folder->events_path);
    unlink(folder->lint_path);
    unlink(folder->assertions_path);
    unlink(folder->manifest_path);
    if (folder->is_new)
        rmdir(folder->path);
}

static int load_manifest(struct run_folder *folder, struct error *err)
{
    bool is_newer = false;
    json_t *manifest =
        json_file_load_versioned(folder->manifest_path, RUN_FORMAT, &is_newer, &folder->manifest_problem);
    if (is_newer)
        return fail(err, "%s", folder->manifest_problem.text);
    folder->command = json_texts_member(manifest, "command");
    folder->started = json_text_member(manifest, "started");
    folder->host = json_text_member(manifest, "host");
    folder->ring_folder = json_text_member(manifest, "ring_folder");
    folder->requested_ranks = (int)json_integer_value(json_object_get(manifest, "requested_ranks"));
    json_decref(manifest);
    return 0;
}

static int check_directory(const struct run_folder *folder, struct error *err)
{
    DIR *listing = opendir(folder->path);
    if (!listing)
        return fail(err, "cannot open the run directory %s: %s", folder->path, strerror(errno));
    closedir(listing);
    if (!folder->started && access(folder->events_path, F_OK) < 0)
        return fail(err,
                    "%s is not a Parlens run directory: it has no events.log; `parlens run -o DIR` makes one",
                    folder->path);
    return 0;
}

struct run_folder *run_folder_open(const char *path, struct error *err)
{
    struct run_folder *folder = folder_at(path);
    if (load_manifest(folder, err) < 0 || check_directory(folder, err) < 0) {
        run_folder_destroy(folder);
        return NULL;
    }
    return folder;
}
