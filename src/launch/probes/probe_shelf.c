#include "launch/probes/probe_shelf.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <pwd.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/containers.h"
#include "base/json_file.h"
#include "base/path.h"
#include "base/site_probe.h"
#include "base/text.h"
#include "launch/installation.h"
#include "launch/probes/command_line.h"

enum {
    RECORD_FORMAT = 1
};

char *probe_shelf_folder(void)
{
    const char *chosen = getenv(PROBE_FOLDER_VARIABLE);
    if (chosen && chosen[0])
        return path_absolute(chosen);
    /* The XDG rules have a relative path ignored. */
    const char *data = getenv("XDG_DATA_HOME");
    if (data && data[0] == '/')
        return text_format("%s/parlens/probes", data);
    const char *home = getenv("HOME");
    if (!home || home[0] != '/') {
        const struct passwd *account = getpwuid(getuid());
        home = account ? account->pw_dir : NULL;
    }
    return home ? text_format("%s/.local/share/parlens/probes", home) : NULL;
}

void probe_shelf_export(void)
{
    char *folder = probe_shelf_folder();
    if (folder)
        setenv(PROBE_FOLDER_VARIABLE, folder, true);
    free(folder);
}

char *probe_shelf_link(const char *file)
{
    char *link = probe_shelf_folder();
    if (!link)
        return NULL;
    text_append(&link, "/links/%016" PRIx64, (uint64_t)XXH3_64bits(file, strlen(file)));
    bool has_folder = path_make_folders(link) == 0;
    text_append(&link, "/%s", path_leaf(file));
    if (has_folder && (symlink(file, link) == 0 || errno == EEXIST))
        return link;
    free(link);
    return NULL;
}

bool probe_shelf_serves(const char *library)
{
    char *own = probe_shelf_folder();
    char *installed = installed_path(LIBRARY_FOLDER);
    char path[PATH_MAX];
    bool is_found = site_probe_find(own ? own : "", installed, library, path);
    free(installed);
    free(own);
    return is_found;
}

static char *path_of_record(const char *probe)
{
    return text_format("%s.json", probe);
}

static enum probe_state state_of(const struct probe_record *record, const char *folder)
{
    char fitting[PATH_MAX];
    if (!record->library || !record->version || !record->mpicc)
        return PROBE_WITHOUT_RECORD;
    if (!site_probe_path(folder, record->library, fitting))
        return PROBE_OF_MISSING_MPI;
    if (strcmp(fitting, record->path) == 0)
        return PROBE_READY;
    return strstr(path_leaf(record->path), PROBE_STAMP) ? PROBE_OF_REPLACED_MPI : PROBE_OF_OTHER_PARLENS;
}

static struct probe_record read_record(const char *folder, const char *name)
{
    struct probe_record record = {.path = text_format("%s/%s", folder, name)};
    struct error ignored;
    char *path = path_of_record(record.path);
    json_t *document = json_file_load(path, RECORD_FORMAT, &ignored);
    record.library = json_text_member(document, "library");
    record.version = json_text_member(document, "version");
    record.mpicc = json_text_member(document, "mpicc");
    record.state = state_of(&record, folder);
    json_decref(document);
    free(path);
    return record;
}

static void list_folder(struct probe_record **records, const char *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (fnmatch(SITE_PROBE_PREFIX "*.so", entries[i]->d_name, 0) == 0)
            arrput(*records, read_record(folder, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
}

struct probe_record *probe_shelf_list(void)
{
    struct probe_record *records = NULL;
    char *own = probe_shelf_folder();
    char *installed = installed_path(LIBRARY_FOLDER);
    if (own && !text_equal(own, installed))
        list_folder(&records, own);
    list_folder(&records, installed);
    free(installed);
    free(own);
    return records;
}

void probe_records_free(struct probe_record *records)
{
    FOR_EACH (record, records) {
        free(record->path);
        free(record->library);
        free(record->version);
        free(record->mpicc);
    }
    arrfree(records);
}

char *probe_record_describe(const struct probe_record *record)
{
    static const char *const REASONS[] = {
        [PROBE_OF_OTHER_PARLENS] = "another build of Parlens made its probe",
        [PROBE_OF_REPLACED_MPI] = "the library has changed since its probe was built",
        [PROBE_OF_MISSING_MPI] = "the library is not on this machine",
    };
    if (record->state == PROBE_WITHOUT_RECORD)
        return text_format("%s has no record that can be read", record->path);
    char *text = text_format("%s, %s", record->version, record->library);
    if (record->state == PROBE_READY)
        return text;
    text_append(&text, ": %s", REASONS[record->state]);
    if (record->state == PROBE_OF_MISSING_MPI || probe_shelf_serves(record->library)) {
        text_append(&text, ", so %s is unused", record->path);
    } else {
        text_append(&text, "; build a new one with: parlens probe build --mpicc");
        command_line_add(&text, record->mpicc);
    }
    return text;
}

static void set_text(json_t *document, const char *key, const char *text)
{
    char *printable = text_printable(text);
    json_object_set_new(document, key, json_string(printable));
    free(printable);
}

static int move_file(const char *from, const char *to, struct error *err)
{
    return rename(from, to) == 0 ? 0 : fail(err, "cannot write %s: %s", to, strerror(errno));
}

int probe_shelf_put(const struct probe_record *record, const char *draft, struct error *err)
{
    json_t *document = json_pack("{si}", "format", RECORD_FORMAT);
    set_text(document, "library", record->library);
    set_text(document, "version", record->version);
    set_text(document, "mpicc", record->mpicc);
    char *draft_record = path_of_record(draft);
    char *final_record = path_of_record(record->path);
    bool has_failed = json_file_save(document, draft_record, err) < 0 ||
                      move_file(draft_record, final_record, err) < 0 ||
                      move_file(draft, record->path, err) < 0;
    free(final_record);
    free(draft_record);
    json_decref(document);
    return has_failed ? -1 : 0;
}
